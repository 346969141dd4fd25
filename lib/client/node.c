#include "client/node.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static int allocate(struct server *server, const char *directory, struct component name,
                    nfsc_node **node, nfsc_error *error)
{
	size_t size = path_join_size(directory, name.length);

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

int node_new_found(nfsc_node *parent, struct component name, const struct proto_file *file,
                   nfsc_node **node, nfsc_error *error)
{
	int result = node_new_child(parent, name, &file->handle, &file->attrs, node, error);

	if (result == 0 && file->export)
		(*node)->mount = file->export;
	return result;
}

int node_copy_to(struct server *server, nfsc_node *original, nfsc_node **node, nfsc_error *error)
{
	if (!original->mount)
		return node_new_top(server, NULL, original->path, NULL, node, error);
	return node_new_top(server, &server_backend(server)->unknown, ".",
	                    &node_latest(original)->handle, node, error);
}

nfsc_node *nfsc_node_from_handle(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	nfsc_node *node = NULL;

	if (!client || !handle || handle->size == 0 ||
	    handle->size > version_handle_max(&client->server->version))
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

/* Puts a node that loses its last reference on a list, which is linked through `successor`. */
static void drop(nfsc_node **unused, nfsc_node *node)
{
	while (node && atomic_fetch_sub(&node->references, 1) == 1) {
		nfsc_node *successor = node->successor;

		atomic_init(&node->successor, *unused);
		*unused = node;
		node = successor;
	}
}

void nfsc_node_unref(nfsc_node *node)
{
	nfsc_node *unused = NULL;

	drop(&unused, node);
	while ((node = unused)) {
		unused = node->successor;
		drop(&unused, node->parent);
		drop(&unused, node->former);
		server_unref(node->server);
		free(node);
	}
}

nfsc_node *node_latest(nfsc_node *node)
{
	while (node && node->successor)
		node = node->successor;
	return node;
}

bool node_is_export_root(const nfsc_node *node)
{
	return node->parent ? node->mount != node->parent->mount
	                    : node->mount && node->path[0] == '/';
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
