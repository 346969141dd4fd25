#include "boundaries.h"

#include "../common/found.h"
#include "../common/memory.h"
#include "../common/partial_name.h"
#include "../common/path.h"

#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* An export that is meant for other hosts is, to us, an ordinary entry of the outer one. */
static bool is_in_force(nfsc *client, const char *path)
{
	nfsc_attrs attrs;
	nfsc_node *node = nfsc_lookup(client, NULL, path, NFSC_NOFOLLOW, &attrs, NULL);
	bool in_force = !node || is_export_root(node);

	nfsc_node_unref(node);
	return in_force;
}

struct boundaries boundaries_find(const struct tree_item *top)
{
	struct boundaries found = {.fsid = top->attrs.fsid, .top = (nfsc_node *)top->node};
	nfsc *client = top->tree->client;
	const char *path = nfsc_node_path(found.top);
	const nfsc_export *export;

	for (size_t i = 0; nfsc_get_export(client, i, &export, NULL) > 0; i++) {
		if (!path_is_below(export->path, path) || !is_in_force(client, export->path))
			continue;
		found.exports = must_grow(found.exports, found.count, sizeof *found.exports);
		found.exports[found.count++] = export->path + strlen(path) + 1;
	}
	if (found.count > 0)
		qsort(found.exports, found.count, sizeof *found.exports, compare_paths);
	return found;
}

void boundaries_free(struct boundaries *boundaries)
{
	free(boundaries->exports);
}

enum spared boundaries_judge(const struct boundaries *boundaries, const char *path,
                             const struct tree_item *entry)
{
	const nfsc_attrs *attrs = &entry->attrs;
	const nfsc_node *node =
		entry->node && entry->tree->client ? (nfsc_node *)entry->node : NULL;
	/* In a walk, an entry that could not be examined has no numbers at all. */
	bool has_fsid = !boundaries->top || attrs->fsid || attrs->fileid;

	if (boundaries->count > 0 && bsearch(&path, boundaries->exports, boundaries->count,
	                                     sizeof *boundaries->exports, compare_paths))
		return SPARED_EXPORT;
	/* Only directories count: on an overlay file system, a file has the fsid of its layer. */
	if (attrs->type == NFSC_TYPE_DIRECTORY && has_fsid && attrs->fsid != boundaries->fsid)
		return SPARED_FILE_SYSTEM;
	if (node && (boundaries->top ? !same_export(node, boundaries->top) : is_export_root(node)))
		return SPARED_BY_NODE;
	return is_open_elsewhere(path_name(path), attrs) ? SPARED_OPEN_FILE : SPARED_NOT;
}
