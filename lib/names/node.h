/* The names by which lib/file and lib/walk still reach the client and the table. */
#ifndef NAMES_NODE_H
#define NAMES_NODE_H

#include "client/roots.h"
#include "names/attrs.h"
#include "proto/exports.h"

#define mounts_start_at(mounts, path)                                                              \
	server_is_root(CONTAINER_OF(mounts, struct server, backend), path)

void writers_add(struct writers *files, nfsc_file *file);
void writers_remove(struct writers *files, nfsc_file *file);

static inline int node_readlink(nfsc *client, struct proto_export *mount, const nfsc_handle *handle,
                                char **target, nfsc_error *error)
{
	struct proto_route route = client_route(client, mount);

	return route.ops->readlink(&route, handle, target, error);
}

#endif
