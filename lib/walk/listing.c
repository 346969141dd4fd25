#include "walk/listing.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct listed) <= 144, "the documented memory for an entry rests on this");

struct listed *listing_add(struct listing *listing, struct component name)
{
	const char *copy = arena_copy(&listing->arena, name.name, name.length);
	struct listed *entry = copy ? vector_add(&listing->entries, sizeof *entry) : NULL;

	if (entry)
		entry->name = copy;
	return entry;
}

struct listed *listing_get(const struct listing *listing, size_t index)
{
	return index < listing->entries.count ? (struct listed *)listing->entries.items + index
	                                      : NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct listed *)a)->name, ((const struct listed *)b)->name);
}

void listing_sort(struct listing *listing)
{
	vector_sort(&listing->entries, sizeof(struct listed), compare_names);
}

void listing_free(struct listing *listing)
{
	struct listed *entry;

	for (size_t i = 0; (entry = listing_get(listing, i)); i++) {
		nfsc_node_unref(entry->node);
		free(entry->target);
		free(entry->error);
	}
	free(listing->entries.items);
	arena_free(&listing->arena);
	*listing = (struct listing){0};
}

void listed_set_attrs(struct listed *entry, const nfsc_attrs *attrs)
{
	const nfsc_time times[] = {attrs->atime, attrs->mtime, attrs->ctime};

	entry->type = (uint8_t)attrs->type;
	entry->mode = (uint16_t)attrs->mode;
	entry->nlink = attrs->nlink;
	entry->uid = attrs->uid;
	entry->gid = attrs->gid;
	entry->major = attrs->major;
	entry->minor = attrs->minor;
	entry->size = attrs->size;
	entry->used = attrs->used;
	entry->fsid = attrs->fsid;
	entry->fileid = attrs->fileid;
	for (size_t i = 0; i < COUNT_OF(times); i++) {
		entry->seconds[i] = times[i].seconds;
		entry->nanoseconds[i] = (uint32_t)times[i].nanoseconds;
	}
}

nfsc_attrs listed_attrs(const struct listed *entry)
{
	if (entry->node)
		return entry->node->attrs;
	return (nfsc_attrs){
		.type = entry->type,
		.mode = entry->mode,
		.nlink = entry->nlink,
		.uid = entry->uid,
		.gid = entry->gid,
		.major = entry->major,
		.minor = entry->minor,
		.size = entry->size,
		.used = entry->used,
		.fsid = entry->fsid,
		.fileid = entry->fileid,
		.atime = {.seconds = entry->seconds[0], .nanoseconds = entry->nanoseconds[0]},
		.mtime = {.seconds = entry->seconds[1], .nanoseconds = entry->nanoseconds[1]},
		.ctime = {.seconds = entry->seconds[2], .nanoseconds = entry->nanoseconds[2]}};
}

int listed_node(const struct listed *entry, nfsc_node *directory, nfsc_node **node,
                nfsc_error *error)
{
	nfsc_handle handle = {.size = entry->handle_size};
	nfsc_attrs attrs;

	if (entry->node) {
		*node = nfsc_node_ref(entry->node);
		return 0;
	}
	if (handle.size > 0)
		memcpy(handle.bytes, entry->handle, handle.size);
	attrs = listed_attrs(entry);
	return node_new_child(directory, component_of(entry->name), &handle, &attrs, node, error);
}

bool error_ends_walk(const nfsc_error *error)
{
	return error->kind == NFSC_KIND_UNREACHABLE || error->code == ECANCELED ||
	       error->code == EINTR || error->code == ENOMEM;
}
