#include "listing.h"

#include "../common/partial_name.h"
#include "destination.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct listed *)a)->name, ((const struct listed *)b)->name);
}

static bool add(struct listing *listing, const struct tree_entry *entry)
{
	size_t size = strlen(entry->path) + 1;
	struct listed *listed = malloc(sizeof *listed + size);

	if (!listed)
		return false;
	*listed = (struct listed){.name = memcpy(listed + 1, entry->path, size)};

	struct listed **kept = tsearch(listed, &listing->entries, by_name);

	if (!kept || *kept != listed) {
		free(listed);
		return kept != NULL;
	}
	listing->has_partials |= is_partial_name(listed->name);
	if (entry->attrs)
		listed->attrs = *entry->attrs;
	if (listed->attrs.type == NFSC_TYPE_DIRECTORY || listed->attrs.nlink > 1)
		listed->node = destination.tree->ref(entry->node);
	return true;
}

int listing_read(struct listing *listing, struct place folder, nfsc_error *error)
{
	struct tree_walk *walk = folder.tree->walk(folder, 0, NULL, NULL, error);
	struct tree_entry entry;
	int result;

	if (!walk)
		return -error->code;
	do {
		result = walk->next(walk, &entry, error);
		if (result > 0 && !add(listing, &entry))
			result = nfsc_error_set(error, ENOMEM, "cannot list");
	} while (result > 0);
	walk->end(walk);
	if (result < 0)
		listing_free(listing);
	return result;
}

struct listed *listing_take(struct listing *listing, const char *name)
{
	/* The root, like every node of a search tree, begins with a pointer to its item. */
	struct listed **found =
		name ? tfind(&(struct listed){.name = name}, &listing->entries, by_name)
		     : listing->entries;
	struct listed *listed = found ? *found : NULL;

	if (listed)
		tdelete(listed, &listing->entries, by_name);
	return listed;
}

void listed_free(struct listed *listed)
{
	destination.tree->unref(listed->node);
	free(listed);
}

void listing_free(struct listing *listing)
{
	while (listing->entries)
		listed_free(listing_take(listing, NULL));
}

int listing_is_empty(struct place folder, nfsc_error *error)
{
	struct tree_walk *walk = folder.tree->walk(folder, 0, NULL, NULL, error);
	struct tree_entry entry;

	if (!walk)
		return -error->code;
	int result = walk->next(walk, &entry, error);

	walk->end(walk);
	return result < 0 ? result : result == 0;
}
