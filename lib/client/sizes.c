#include "client/sizes.h"

#include "names/node.h"

/* For a server that states no limit: every one of them takes this much. */
#define TRANSFER_SAFE (32 * KIB)

void sizes_start(nfsc *client, const nfsc_node *node, struct sizes_request *request)
{
	struct proto_route route = client_route(client, node->mount);

	request->mount = node->mount;
	nfs_start(&request->call, &route,
	          &(struct nfs_request){NFS_FSINFO, .arguments = &node->handle});
}

static uint32_t usable_size(uint32_t most, uint32_t wanted)
{
	uint32_t size =
		(uint32_t)LESSER(most ? most : TRANSFER_SAFE, wanted ? wanted : NFS_TRANSFER_MAX);

	return wanted || size < 4 * KIB ? size : size - size % (uint32_t)(4 * KIB);
}

static int take_answer(struct server *server, struct sizes_request *request, nfsc_error *error)
{
	FSINFO3resok info;
	int result = nfs_finish(&request->call, &info, error);

	if (result < 0 && result != -ENOTSUP)
		return result;
	pthread_mutex_lock(&server->mounts.lock);
	request->mount->sizes.read = usable_size(info.rtmax, server->settings.read_size);
	request->mount->sizes.write = usable_size(info.wtmax, server->settings.write_size);
	pthread_mutex_unlock(&server->mounts.lock);
	return 0;
}

void sizes_finish(nfsc *client, struct sizes_request *request, bool is_wanted)
{
	nfsc_error ignored; /* whoever needs them asks again */

	if (!request->mount)
		return;
	if (is_wanted || nfs_advance(&request->call))
		take_answer(client->server, request, &ignored);
	nfs_release(&request->call);
}

static struct transfer_sizes known_sizes(const nfsc_node *node)
{
	struct transfer_sizes sizes;

	pthread_mutex_lock(&node->server->mounts.lock);
	sizes = node->mount->sizes;
	pthread_mutex_unlock(&node->server->mounts.lock);
	return sizes;
}

int sizes_get(nfsc *client, const nfsc_node *node, struct transfer_sizes *sizes, nfsc_error *error)
{
	struct sizes_request request;
	int result;

	*sizes = known_sizes(node);
	if (sizes->read > 0)
		return 0;
	sizes_start(client, node, &request);
	result = take_answer(client->server, &request, error);
	nfs_release(&request.call);
	*sizes = known_sizes(node);
	return result;
}
