#include "names/node.h"

#include "base/error.h"
#include "nfs3/convert.h"

#include <stdlib.h>
#include <string.h>

static int allocate(struct server *server, const char *directory, struct component name,
                    nfsc_node **node, nfsc_error *error)
{
	size_t size = path_join_size(directory, name.length);

	if (size - 1 > PATH_LIMIT)
		return path_fail_too_long(error);
	if (!(*node = malloc(sizeof **node + size)))
		return fail_memory(error);
	**node = (nfsc_node){.references = 1, .server = server_ref(server)};
	path_join((*node)->path, directory, name);
	(*node)->name_at = strlen((*node)->path) - name.length;
	return 0;
}

int node_new_top(struct server *server, struct mount *mount, const char *path,
                 const nfsc_handle *handle, nfsc_node **node, nfsc_error *error)
{
	int result = allocate(server, "", (struct component){path, strlen(path)}, node, error);

	if (result < 0)
		return result;
	(*node)->mount = mount;
	if (handle)
		(*node)->handle = *handle;
	/* These stand in for real ones above the exports, and until an export's root is asked. */
	if (path[0] == '/')
		(*node)->attrs =
			(nfsc_attrs){.type = NFSC_TYPE_DIRECTORY, .mode = 0555, .nlink = 2};
	return 0;
}

int node_new_child(nfsc_node *parent, struct component name, const nfsc_handle *handle,
                   const nfsc_attrs *attrs, nfsc_node **node, nfsc_error *error)
{
	int result = allocate(parent->server, parent->path, name, node, error);

	if (result < 0)
		return result;
	(*node)->mount = parent->mount;
	(*node)->parent = parent->mount ? nfsc_node_ref(parent) : NULL;
	(*node)->handle = *handle;
	(*node)->attrs = *attrs;
	return 0;
}

nfsc_node *nfsc_node_from_handle(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	nfsc_node *node = NULL;

	if (!client || !handle || handle->size == 0 || handle->size > XDR_HANDLE3_MAX)
		return NULL_AFTER(FAIL_MISUSE(error));
	node_new_top(client->server, &client->server->mounts.unknown, ".", handle, &node, error);
	return node;
}

nfsc_node *nfsc_node_ref(nfsc_node *node)
{
	if (node)
		atomic_fetch_add(&node->references, 1);
	return node;
}

void nfsc_node_unref(nfsc_node *node)
{
	while (node && atomic_fetch_sub(&node->references, 1) == 1) {
		nfsc_node *parent = node->parent;

		server_unref(node->server);
		free(node);
		node = parent;
	}
}

void node_replace(nfsc_node **node, nfsc_node *other)
{
	nfsc_node_unref(*node);
	*node = other;
}

bool node_is_directory(const nfsc_node *node)
{
	return node->attrs.type == NFSC_TYPE_DIRECTORY;
}

struct component node_name(const nfsc_node *node)
{
	return (struct component){node->path + node->name_at, strlen(node->path + node->name_at)};
}

const char *nfsc_node_path(const nfsc_node *node)
{
	return node ? node->path : NULL;
}

const nfsc_handle *nfsc_node_handle(const nfsc_node *node)
{
	return node ? &node->handle : NULL;
}

const char *nfsc_node_export(const nfsc_node *node)
{
	return node && node->mount ? node->mount->path : NULL;
}

int node_fail_above_exports(nfsc_error *error)
{
	return FAIL(error, EACCES, "it is above the server's exports");
}

int node_run(nfsc *client, const nfsc_node *node, enum nfs_procedure procedure,
             const void *arguments, void *result, bool *replayed, nfsc_error *error)
{
	struct proto_route route = client_route(client, node->mount);

	if (!node->mount)
		return node_fail_above_exports(error);
	return nfs_run(&route, procedure, arguments, result, replayed, error);
}

int node_getattr(nfsc *client, const struct mount *mount, const nfsc_handle *handle,
                 nfsc_attrs *attrs, nfsc_error *error)
{
	struct proto_route route = client_route(client, mount);
	fattr3 wire;
	int result = nfs_run(&route, NFS_GETATTR, handle, &wire, NULL, error);

	if (result < 0)
		return result;
	*attrs = attrs_from_wire(&wire);
	return attrs->type != 0
	               ? 0
	               : FAIL_MALFORMED(error, "a file has the unknown type %u", wire.type);
}

int node_lookup(nfsc *client, nfsc_node *directory, struct component name, nfsc_node **child,
                nfsc_error *error)
{
	diropargs3 arguments = {directory->handle, {name.name, (u_int)name.length}};
	LOOKUP3resok found;
	nfsc_attrs attrs;
	int result = node_run(client, directory, NFS_LOOKUP, &arguments, &found, NULL, error);

	if (result < 0)
		return result;
	if (found.object.size == 0)
		return FAIL_MALFORMED(error, "LOOKUP gave an empty handle");
	attrs = attrs_from_optional(&found.attrs);
	if (attrs.type == 0 &&
	    (result = node_getattr(client, directory->mount, &found.object, &attrs, error)) < 0)
		return result;
	return node_new_child(directory, name, &found.object, &attrs, child, error);
}

int node_readlink(nfsc *client, const struct mount *mount, const nfsc_handle *handle, char **target,
                  nfsc_error *error)
{
	struct proto_route route = client_route(client, mount);
	char text[XDR_PATH_MAX + 1];
	READLINK3resok reply;
	struct nfs_call call;
	int result;

	nfs_start(&call, &route, &(struct nfs_request){NFS_READLINK, .arguments = handle});
	if ((result = nfs_finish(&call, &reply, error)) == 0)
		result = target_from_wire(reply.target, text, error);
	nfs_release(&call);
	if (result == 0 && !(*target = strdup(text)))
		return fail_memory(error);
	return result;
}
