/* Nodes never change: finding a file again makes a new one. */
#ifndef CLIENT_NODE_H
#define CLIENT_NODE_H

#include "base/path.h"
#include "client/client.h"

struct nfsc_node {
	atomic_uint references;
	struct server *server;
	struct proto_export *mount; /* NULL above the exports */
	nfsc_node *parent; /* NULL for an export's root, a saved handle, and above the exports */
	nfsc_handle handle;
	nfsc_attrs attrs; /* as they were; the type is 0 for a saved handle */
	size_t name_at;
	char path[];
};

int node_new_top(struct server *server, struct proto_export *mount, const char *path,
                 const nfsc_handle *handle, nfsc_node **node, nfsc_error *error);
int node_new_child(nfsc_node *parent, struct component name, const nfsc_handle *handle,
                   const nfsc_attrs *attrs, nfsc_node **node, nfsc_error *error);
/* Releases `*node`, and stores the caller's reference to `other` there. */
void node_replace(nfsc_node **node, nfsc_node *other);
bool node_is_directory(const nfsc_node *node);
struct component node_name(const nfsc_node *node);
struct proto_file node_file(const nfsc_node *node);
int node_fail_above_exports(nfsc_error *error);

#endif
