#include "client/node.h"

#include "base/error.h"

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
	path_append((*node)->path, directory, name);
	(*node)->name_at = strlen((*node)->path) - name.length;
	return 0;
}

int node_new_top(struct server *server, struct proto_export *mount, const char *path,
                 const nfsc_handle *handle, nfsc_node **node, nfsc_error *error)
{
	int result = allocate(server, "", component_of(path), node, error);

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

	if (!client || !handle || handle->size == 0 ||
	    handle->size > server_backend(client->server)->ops->handle_max)
		return NULL_AFTER(FAIL_MISUSE(error));
	node_new_top(client->server, &server_backend(client->server)->unknown, ".", handle, &node,
	             error);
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
	return component_of(node->path + node->name_at);
}

struct proto_file node_file(const nfsc_node *node)
{
	return (struct proto_file){.handle = node->handle, .attrs = node->attrs};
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
