/* A node stands for one file for ever. Finding that file again gives the node a successor. */
#ifndef CLIENT_NODE_H
#define CLIENT_NODE_H

#include "base/path.h"
#include "client/client.h"

struct nfsc_node {
	atomic_uint references;
	struct server *server;
	struct proto_export *mount; /* NULL above the exports */
	nfsc_node *parent; /* NULL for an export's root, a saved handle, and above the exports */
	nfsc_node *former; /* with no parent: a directory that was above it, if any is known */
	nfsc_node *_Atomic successor; /* the same file, after the server has renewed its handles */
	nfsc_handle handle;
	nfsc_attrs attrs; /* as they were; the type is 0 for a saved handle */
	size_t name_at;
	char path[];
};

int node_new_top(struct server *server, struct proto_export *mount, const char *path,
                 const nfsc_handle *handle, nfsc_node **node, nfsc_error *error);
int node_new_child(nfsc_node *parent, struct component name, const nfsc_handle *handle,
                   const nfsc_attrs *attrs, nfsc_node **node, nfsc_error *error);
/* For a file that was found at a name in `parent`, perhaps in another export. */
int node_new_found(nfsc_node *parent, struct component name, const struct proto_file *file,
                   nfsc_node **node, nfsc_error *error);
/* A node for another client of the same host: a saved handle, or a path above the exports. */
int node_copy_to(struct server *server, nfsc_node *original, nfsc_node **node, nfsc_error *error);
/* Lends its last successor, or itself. Takes NULL. */
nfsc_node *node_latest(nfsc_node *node);
bool node_is_export_root(const nfsc_node *node);
/* Releases `*node`, and stores the caller's reference to `other` there. */
void node_replace(nfsc_node **node, nfsc_node *other);
bool node_is_directory(const nfsc_node *node);
struct component node_name(const nfsc_node *node);
struct proto_file node_file(const nfsc_node *node);
int node_fail_above_exports(nfsc_error *error);

#endif
