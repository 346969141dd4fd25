#include "node.h"

#include "../common/memory.h"
#include "../common/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool node_is_root(const nfsc_node *node)
{
	const char *export = nfsc_node_export(node);

	return !export || strcmp(export, nfsc_node_path(node)) == 0;
}

int node_refuse(nfsc_error *error, const char *what, const char *why)
{
	*error = (nfsc_error){.code = EINVAL, .kind = NFSC_KIND_FAILED};
	snprintf(error->message, sizeof error->message, "%s: %s", what, why);
	return -EINVAL;
}

int node_find_movable(struct found *found, const struct remote *remote, const char *what,
                      nfsc_error *error)
{
	char *path = must(path_trim(remote->path));
	bool ends_with_dots = path_is_dots(path_name(path));

	if (!ends_with_dots)
		found->node = nfsc_lookup(remote->client, NULL, path, NFSC_NOFOLLOW, &found->attrs,
		                          error);
	free(path);
	if (ends_with_dots)
		return node_refuse(error, what, "the path ends with '.' or '..'");
	if (!found->node)
		return -error->code;
	if (node_is_root(found->node))
		return node_refuse(error, what, "it is the root of an export, or lies above one");
	if (found->attrs.type != NFSC_TYPE_DIRECTORY && path_ends_with_slash(remote->path))
		return nfsc_error_set(error, ENOTDIR, what);
	return 0;
}
