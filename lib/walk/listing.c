#include "walk/listing.h"

#include "nfs3/convert.h"

#include <stdlib.h>
#include <string.h>

struct listed *listing_add(struct listing *listing, struct xdr_text name)
{
	const char *copy = arena_copy(&listing->arena, name.bytes, name.size);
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

nfsc_attrs listed_attrs(const struct listed *entry)
{
	return entry->node ? entry->node->attrs : attrs_from_wire(&entry->attrs);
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
	attrs = attrs_from_wire(&entry->attrs);
	return node_new_child(directory, (struct component){entry->name, strlen(entry->name)},
	                      &handle, &attrs, node, error);
}

bool error_ends_walk(const nfsc_error *error)
{
	return error->kind == NFSC_KIND_UNREACHABLE || error->code == ECANCELED ||
	       error->code == ENOMEM;
}
