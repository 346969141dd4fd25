#include "client/roots.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "proto/exports.h"

#include <assert.h>

/* For a server that states no limit: every one of them takes this much. */
#define TRANSFER_SAFE (32 * KIB)

/* Those who waited for a thread that lost the server do not each wait for it again. */
static int enter_gate(struct gate *gate, nfsc_error *error)
{
	unsigned losses;
	int result = 0;

	pthread_mutex_lock(&gate->lock);
	for (losses = gate->losses;
	     gate->is_closed && gate->losses == losses && !interrupt_is_pending();) {
		uint64_t seen = event_count(&gate->opened);

		pthread_mutex_unlock(&gate->lock);
		event_wait(&gate->opened, seen);
		pthread_mutex_lock(&gate->lock);
	}
	if (gate->losses != losses)
		result = fail_again(error, &gate->loss);
	else if (gate->is_closed)
		result = fail_errno(error, EINTR);
	gate->is_closed |= result == 0;
	pthread_mutex_unlock(&gate->lock);
	return result;
}

static void leave_gate(struct gate *gate, int result, const nfsc_error *error)
{
	pthread_mutex_lock(&gate->lock);
	assert(gate->is_closed);
	if (result < 0 && (error->kind == NFSC_KIND_UNREACHABLE || result == -ECANCELED)) {
		gate->loss = *error;
		gate->losses++;
	}
	gate->is_closed = false;
	event_raise(&gate->opened);
	pthread_mutex_unlock(&gate->lock);
}

/* Where no export was found, the list may be out of date. */
static int discover(nfsc *client, const char *path, enum proto_search search,
                    struct proto_root *root, nfsc_error *error)
{
	struct version *version = &client->server->version;
	struct proto_route route = client_route(client, NULL);
	bool had_list = route.server->exports != NULL;
	int result = version_root(version, &route, path, search, root, error), changed;

	if (!had_list ||
	    (result == 0 ? root->export != NULL
	                 : error->kind != NFSC_KIND_NOT_FOUND && error->kind != NFSC_KIND_DENIED))
		return result;
	route = client_route(client, NULL);
	if ((changed = exports_refresh(&route, error)) > 0)
		return version_root(version, &route, path, search, root, error);
	return changed < 0 ? changed : result;
}

int client_find_root(nfsc *client, const char *path, enum proto_search search,
                     struct proto_root *root, nfsc_error *error)
{
	struct proto_route route = client_route(client, NULL);
	int result =
		version_root(&client->server->version, &route, path, PROTO_ROOT_KNOWN, root, error);

	if (result < 0 || root->export || (result = enter_gate(&client->gate, error)) < 0)
		return result;
	result = discover(client, path, search, root, error);
	leave_gate(&client->gate, result, error);
	return result;
}

int client_renew_root(nfsc *client, struct proto_root *root, nfsc_error *error)
{
	struct proto_route route = client_route(client, root->export);

	return route.ops->root(&route, root->export->path, PROTO_ROOT_RENEW, root, error);
}

int nfsc_get_export(nfsc *client, size_t index, const nfsc_export **item, nfsc_error *error)
{
	const struct export_item *found;
	const struct exports *exports;
	struct proto_route route;
	nfsc_error failure;
	int result;

	if (!client || !item)
		return FAIL_MISUSE(error);
	route = client_route(client, NULL);
	if ((result = client_check(client, &failure)) < 0 ||
	    (index == 0 && (result = exports_refresh(&route, &failure)) < 0) ||
	    (result = version_exports(&client->server->version, &route, &exports, &failure)) < 0)
		return error_report(result, &failure, error);
	if (index == 0 || !client->exports)
		client->exports = exports;
	exports = client->exports;
	if (exports->is_missing)
		return FAIL(error, ENOTSUP, "the server gives no export list");
	if ((found = exports_get(exports, index)))
		*item = &found->public;
	return found != NULL;
}

static uint32_t usable_size(uint32_t most, uint32_t wanted)
{
	uint32_t size =
		(uint32_t)LESSER(most ? most : TRANSFER_SAFE, wanted ? wanted : PROTO_TRANSFER_MAX);

	return wanted || size < 4 * KIB ? size : size - size % (uint32_t)(4 * KIB);
}

int sizes_get(nfsc *client, const nfsc_node *node, struct transfer_sizes *sizes, nfsc_error *error)
{
	if (!node->mount->has_limits) {
		struct proto_route route = client_route(client, node->mount);
		nfsc_limits limits = {0};
		int result = route.ops->limits(&route, &node->handle, &limits, error);

		if (result < 0 && result != -ENOTSUP)
			return result;
		proto_note_limits(node->mount, &limits);
	}
	sizes->read = usable_size(node->mount->read_max, client->server->settings.read_size);
	sizes->write = usable_size(node->mount->write_max, client->server->settings.write_size);
	return 0;
}
