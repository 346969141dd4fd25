/*
 * Finds the exports in the pseudo file system (RFC 5661, 7.3). Nothing marks its directories, so
 * one is taken for such if nobody may change it and it holds only directories and symlinks. Any
 * other, and any on another file system, is an export.
 */
#include "base/error.h"
#include "nfs4/exports.h"

#include <stdlib.h>
#include <string.h>

/* Beyond these bounds, a directory is taken for an export. */
enum { DEPTH_MAX = 8, LISTINGS_MAX = 256, PAGES_MAX = 64 };

struct child {
	const char *path;
	nfsc_handle handle; /* of size 0 for an export */
	unsigned depth;
};

struct search {
	struct proto_route route;
	struct exports *exports;
	struct vector found; /* of struct child, in the order in which they are looked at */
};

static int add_child(struct search *search, const struct child *parent,
                     const struct proto_entry *entry, nfsc_error *error)
{
	char *path = arena_allocate(&search->exports->arena,
	                            path_join_size(parent->path, entry->name.length));
	struct child *child = path ? vector_add(&search->found, sizeof *child) : NULL;

	if (!child)
		return fail_memory(error);
	path_append(path, parent->path, entry->name);
	*child = (struct child){.path = path, .depth = parent->depth + 1};
	if (entry->attrs.type != 0)
		child->handle = entry->handle;
	return 0;
}

/* Returns 1 while it looks like a pseudo directory. A listing hides an export's attributes. */
static int read_page(struct search *search, const struct child *parent, struct proto_list *list,
                     bool *eof, nfsc_error *error)
{
	const struct proto_ops *ops = search->route.ops;
	struct proto_call *call = ops->start_list(&search->route, list);
	struct proto_entry entry = {.eof = false};
	struct proto_page page;
	int result = call ? ops->finish_list(call, &page, error) : fail_memory(error);

	while (result == 0 && (result = ops->next_entry(call, &entry, error)) > 0) {
		list->cookie = entry.cookie;
		list->verifier = page.verifier;
		if (entry.attrs.type == NFSC_TYPE_SYMLINK || component_is(entry.name, ".") ||
		    component_is(entry.name, ".."))
			result = 0;
		else if (entry.attrs.type == 0 || entry.attrs.type == NFSC_TYPE_DIRECTORY)
			result = add_child(search, parent, &entry, error);
	}
	ops->release(call);
	*eof = entry.eof;
	return result < 0 ? result : result == 0;
}

/* Returns 1 if it is a pseudo directory, and has then added its children. */
static int expand(struct search *search, const struct child *parent, nfsc_error *error)
{
	struct proto_list list = {.handle = &parent->handle, .size = 64 * KIB};
	const struct proto_route *route = &search->route;
	size_t count = search->found.count;
	int result = route->ops->access(route, &parent->handle, NFSC_MAY_MODIFY, error);
	bool eof = false;

	if (result >= 0)
		result = result == 0;
	for (unsigned pages = 0; result > 0 && !eof; pages++)
		result = pages < PAGES_MAX ? read_page(search, parent, &list, &eof, error) : 0;
	if (result > 0 && (search->found.count > count || parent->depth == 0))
		return 1;
	search->found.count = count;
	return result < 0 && !nfs4_is_refusal(result, error) ? result : 0;
}

/* NFSv4 does not say who may use an export. */
int nfs4_exports(const struct proto_route *route, struct exports *exports, nfsc_error *error)
{
	static const char *const everyone[] = {NULL};
	struct search search = {.route = proto_route_to(route, &session_of(route)->root->head),
	                        .exports = exports};
	struct child *root = vector_add(&search.found, sizeof *root);
	nfsc_attrs attrs;
	int result = root ? route->ops->getattr(&search.route, &nfs4_root_handle, &attrs, error)
	                  : fail_memory(error);

	if (root)
		*root = (struct child){.path = "/", .handle = nfs4_root_handle};
	for (size_t i = 0, listings = 0; result >= 0 && i < search.found.count; i++) {
		struct child child = ((struct child *)search.found.items)[i];

		result = child.handle.size > 0 && child.depth < DEPTH_MAX &&
		                         listings++ < LISTINGS_MAX
		                 ? expand(&search, &child, error)
		                 : 0;
		if (result == 0)
			result = exports_add(exports, child.path, everyone, error);
	}
	free(search.found.items);
	return LESSER(result, 0);
}
