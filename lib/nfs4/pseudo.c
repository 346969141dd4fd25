/*
 * Finds the exports in the pseudo file system (RFC 5661, 7.3). Nothing marks its directories, so
 * one is taken for such if we may not change it and it holds only directories and symlinks. Linux
 * makes them of the server's own, so they can be on any file system; one that is not on the root's
 * must also lead to yet another. Any other directory is an export.
 */
#include "base/error.h"
#include "nfs4/exports.h"

#include <stdlib.h>
#include <string.h>

/* Beyond these bounds, a directory is taken for an export. */
enum { DEPTH_MAX = 8, LISTINGS_MAX = 512, PAGES_MAX = 64, SIBLINGS_MAX = 16 };

struct directory {
	const char *path;
	struct component name;
	size_t parent; /* its index */
	unsigned depth;
	struct proto_file file; /* the type is 0 until it is known */
	bool starts_fs, is_pseudo, leads_to_fs;
	size_t siblings;
};

struct search {
	const struct proto_route *route;
	struct arena *arena;
	struct vector found; /* of struct directory, each after its parent */
};

static struct directory *directory_at(const struct search *search, size_t index)
{
	return (struct directory *)search->found.items + index;
}

/* A listing gives no attributes where another file system starts. */
static int add_child(struct search *search, size_t index, const struct proto_entry *entry,
                     nfsc_error *error)
{
	const struct directory parent = *directory_at(search, index);
	char *path = arena_allocate(search->arena, path_join_size(parent.path, entry->name.length));
	struct directory *child = path ? vector_add(&search->found, sizeof *child) : NULL;

	if (!child)
		return fail_memory(error);
	path_append(path, parent.path, entry->name);
	*child = (struct directory){.path = path,
	                            .name = component_of(strrchr(path, '/') + 1),
	                            .parent = index,
	                            .depth = parent.depth + 1,
	                            .file = {.export = parent.file.export},
	                            .starts_fs = entry->attrs.type == 0};
	if (entry->attrs.type != 0 && entry->handle.size > 0) {
		child->file.handle = entry->handle;
		child->file.attrs = entry->attrs;
	}
	return 0;
}

/* Returns 1 while it looks like a pseudo directory. */
static int read_page(struct search *search, size_t index, const struct proto_route *route,
                     struct proto_list *list, bool *eof, nfsc_error *error)
{
	struct proto_call *call = route->ops->start_list(route, list);
	struct proto_entry entry = {.eof = false};
	struct proto_page page = {0};
	int result = call ? route->ops->finish_list(call, &page, error) : fail_memory(error);

	while (result == 0 && (result = route->ops->next_entry(call, &entry, error)) > 0) {
		list->cookie = entry.cookie;
		list->verifier = page.verifier;
		if (entry.attrs.type == NFSC_TYPE_SYMLINK || component_is(entry.name, ".") ||
		    component_is(entry.name, ".."))
			result = 0;
		else if (entry.attrs.type == 0 || entry.attrs.type == NFSC_TYPE_DIRECTORY)
			result = add_child(search, index, &entry, error);
	}
	route->ops->release(call);
	*eof = entry.eof;
	return result < 0 ? result : result == 0;
}

static int look_up(const struct search *search, struct directory *directory, nfsc_error *error)
{
	const struct directory *parent = directory_at(search, directory->parent);
	struct proto_route route = proto_route_to(search->route, parent->file.export);
	int result;

	route.directory_path = parent->path;
	route.wants_no_hints = true;
	result = proto_lookup(
		&route,
		(struct proto_name){.directory = &parent->file.handle, .name = directory->name},
		&directory->file, error);
	if (!directory->file.export)
		directory->file.export = parent->file.export;
	return result;
}

/* Returns 1 if it looks like a pseudo directory, and has then added its children. */
static int examine(struct search *search, size_t index, nfsc_error *error)
{
	struct directory *directory = directory_at(search, index);
	int result = directory->file.attrs.type == 0 ? look_up(search, directory, error) : 0;
	struct proto_route route = proto_route_to(search->route, directory->file.export);
	nfsc_handle handle = directory->file.handle;
	struct proto_list list = {.handle = &handle, .size = 64 * KIB};
	bool eof = false;

	if (result == 0)
		result = route.ops->access(&route, &handle, NFSC_MAY_MODIFY, error);
	if (result >= 0)
		result = result == 0;
	for (unsigned pages = 0; result > 0 && !eof; pages++)
		result = pages < PAGES_MAX ? read_page(search, index, &route, &list, &eof, error)
		                           : 0;
	return result;
}

/* Among many file systems side by side, each is taken for an export, at no cost. */
static int explore(struct search *search, nfsc_error *error)
{
	for (size_t i = 0, listings = 0; i < search->found.count && listings < LISTINGS_MAX; i++) {
		const struct directory *directory = directory_at(search, i);
		size_t count = search->found.count;
		int result;

		if (directory->depth == DEPTH_MAX ||
		    (directory->starts_fs && directory->siblings > SIBLINGS_MAX))
			continue;
		listings++;
		if ((result = examine(search, i, error)) < 0 && error->kind != NFSC_KIND_DENIED &&
		    !nfs4_is_refusal(result, error))
			return result;
		if (result <= 0)
			search->found.count = count;
		directory_at(search, i)->is_pseudo =
			result > 0 && (i == 0 || search->found.count > count);
		for (size_t child = count; child < search->found.count; child++)
			directory_at(search, child)->siblings = search->found.count - count;
	}
	return 0;
}

/* NFSv4 does not say who may use an export. */
static int collect(const struct search *search, struct exports *exports, nfsc_error *error)
{
	static const char *const everyone[] = {NULL};
	int result = 0;

	for (size_t i = search->found.count - 1; i > 0; i--) {
		struct directory *directory = directory_at(search, i);

		directory->is_pseudo &= !directory->starts_fs || directory->leads_to_fs;
		directory_at(search, directory->parent)->leads_to_fs |=
			directory->starts_fs || directory->leads_to_fs;
	}
	for (size_t i = 0; result == 0 && i < search->found.count; i++) {
		struct directory *directory = directory_at(search, i);

		if (i > 0 && !directory_at(search, directory->parent)->is_pseudo)
			directory->is_pseudo = false;
		else if (!directory->is_pseudo)
			result = exports_add(exports, directory->path, everyone, error);
	}
	return result;
}

int nfs4_exports(const struct proto_route *route, struct exports *exports, nfsc_error *error)
{
	struct proto_route at_root = proto_route_to(route, &session_of(route)->root->head);
	struct search search = {.route = route, .arena = &exports->arena};
	struct directory *root = vector_add(&search.found, sizeof *root);
	int result;

	if (!root)
		return fail_memory(error);
	*root = (struct directory){.path = "/",
	                           .file = {.handle = nfs4_root_handle, .export = at_root.export}};
	if ((result = route->ops->getattr(&at_root, &nfs4_root_handle, &root->file.attrs, error)) ==
	            0 &&
	    (result = explore(&search, error)) == 0)
		result = collect(&search, exports, error);
	free(search.found.items);
	return result;
}
