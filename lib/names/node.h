/* Nodes never change: finding a file again makes a new one. */
#ifndef NAMES_NODE_H
#define NAMES_NODE_H

#include "base/path.h"
#include "client/client.h"

struct nfsc_node {
	atomic_uint references;
	struct server *server;
	struct mount *mount; /* NULL above the exports */
	nfsc_node *parent;   /* NULL for an export's root, a saved handle, and above the exports */
	nfsc_handle handle;
	nfsc_attrs attrs; /* as they were; the type is 0 for a saved handle */
	size_t name_at;
	char path[];
};

int node_new_top(struct server *server, struct mount *mount, const char *path,
                 const nfsc_handle *handle, nfsc_node **node, nfsc_error *error);
int node_new_child(nfsc_node *parent, struct component name, const nfsc_handle *handle,
                   const nfsc_attrs *attrs, nfsc_node **node, nfsc_error *error);
/* Releases `*node` and puts `other`, whose reference it takes over, in its place. */
void node_replace(nfsc_node **node, nfsc_node *other);
bool node_is_directory(const nfsc_node *node);
struct component node_name(const nfsc_node *node);
int node_fail_above_exports(nfsc_error *error);

/* One call each, on a node inside an export. */
int node_run(nfsc *client, const nfsc_node *node, enum nfs_procedure procedure,
             const void *arguments, void *result, bool *replayed, nfsc_error *error);
int node_getattr(nfsc *client, const struct mount *mount, const nfsc_handle *handle,
                 nfsc_attrs *attrs, nfsc_error *error);
/* The child has fresh attributes. */
int node_lookup(nfsc *client, nfsc_node *directory, struct component name, nfsc_node **child,
                nfsc_error *error);
/* The target is for free(). */
int node_readlink(nfsc *client, const struct mount *mount, const nfsc_handle *handle, char **target,
                  nfsc_error *error);

#endif
