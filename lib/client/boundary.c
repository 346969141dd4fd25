#include "client/boundary.h"

#include "names/node.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"

#include <string.h>

int boundary_is_plain_directory(nfsc *client, struct mount *outer, const struct mount *inner,
                                nfsc_error *error)
{
	const char *rest = inner->path + strlen(outer->path);
	nfsc_node *node = NULL, *child;
	int result = mounts_root(client->server, outer, &node, error);

	while (result == 0 && !path_is_spent(rest))
		if ((result = node_lookup(client, node, path_next(&rest), &child, error)) == 0)
			node_replace(&node, child);
	if (result == 0)
		result = handle_equals(&node->handle, &inner->grant.root);
	else if (nfs_error_is_status(error) || error->kind == NFSC_KIND_DENIED)
		result = 0;
	nfsc_node_unref(node);
	return result;
}
