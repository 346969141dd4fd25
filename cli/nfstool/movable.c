#include "movable.h"

#include "../common/failure.h"
#include "../common/memory.h"
#include "../common/path.h"

#include <errno.h>
#include <stdlib.h>

int movable_find(struct found *found, const struct remote *remote, const char *what,
                 nfsc_error *error)
{
	char *path = must(path_trim(remote->path));
	bool ends_with_dots = path_is_dots(path_name(path));

	if (!ends_with_dots)
		found->node = nfsc_lookup(remote->client, NULL, path, NFSC_NOFOLLOW, &found->attrs,
		                          error);
	free(path);
	if (ends_with_dots)
		return failure_refuse(error, what, "the path ends with '.' or '..'");
	if (!found->node)
		return -error->code;
	if (is_export_root(found->node))
		return failure_refuse(error, what,
		                      "it is the root of an export, or lies above one");
	if (found->attrs.type != NFSC_TYPE_DIRECTORY && path_ends_with_slash(remote->path))
		return nfsc_error_set(error, ENOTDIR, what);
	return 0;
}
