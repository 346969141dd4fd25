#include "listing.h"

#include "../../common/partial_name.h"
#include "../../tree/folding.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int by_key(const void *a, const void *b)
{
	return strcmp(((const struct spellings *)a)->key, ((const struct spellings *)b)->key);
}

struct spellings *listing_spellings(struct listing *listing, const char *name)
{
	struct spellings *added = calloc(1, sizeof *added);
	struct spellings **kept = NULL;

	if (added && (added->key = folding_key(name)))
		kept = tsearch(added, &listing->entries, by_key);
	if (added && (!kept || *kept != added)) {
		free(added->key);
		free(added);
	}
	return kept ? *kept : NULL;
}

static bool add(struct listing *listing, struct tree *tree, const struct tree_entry *entry)
{
	size_t size = strlen(entry->path) + 1;
	struct spellings *spellings = listing_spellings(listing, entry->path);
	struct listed *listed = spellings ? malloc(sizeof *listed + size) : NULL;

	if (!listed)
		return false;
	*listed = (struct listed){.name = memcpy(listed + 1, entry->path, size),
	                          .next = spellings->listed,
	                          .tree = tree};
	spellings->listed = listed;
	listing->has_partials |= is_partial_name(listed->name);
	if (entry->attrs)
		listed->attrs = *entry->attrs;
	if (listed->attrs.type == NFSC_TYPE_DIRECTORY || listed->attrs.nlink > 1)
		listed->node = tree->ref(entry->node);
	return true;
}

int listing_read(struct listing *listing, struct place dir, nfsc_error *error)
{
	struct tree_walk *walk = dir.tree->walk(dir, 0, NULL, NULL, error);
	struct tree_entry entry;
	int result;

	if (!walk)
		return -error->code;
	do {
		result = walk->next(walk, &entry, error);
		if (result > 0 && !add(listing, dir.tree, &entry))
			result = nfsc_error_set(error, ENOMEM, "cannot list");
	} while (result > 0);
	walk->end(walk);
	if (result < 0)
		listing_free(listing);
	return result;
}

struct listed *spellings_take(struct spellings *spellings, const char *name)
{
	struct listed **link = &spellings->listed;

	while (*link && strcmp((*link)->name, name) != 0)
		link = &(*link)->next;

	struct listed *listed = *link;

	if (listed)
		*link = listed->next;
	return listed;
}

struct listed *listing_take(struct listing *listing)
{
	while (listing->entries) {
		/* The root, like every node of a search tree, begins with a pointer to its item. */
		struct spellings *spellings = *(struct spellings **)listing->entries;

		if (spellings->listed)
			return spellings_take(spellings, spellings->listed->name);
		tdelete(spellings, &listing->entries, by_key);
		free(spellings->brought);
		free(spellings->key);
		free(spellings);
	}
	return NULL;
}

void listed_free(struct listed *listed)
{
	listed->tree->unref(listed->node);
	free(listed);
}

void listing_free(struct listing *listing)
{
	for (struct listed *listed; (listed = listing_take(listing));)
		listed_free(listed);
}

int listing_is_empty(struct place dir, nfsc_error *error)
{
	struct tree_walk *walk = dir.tree->walk(dir, 0, NULL, NULL, error);
	struct tree_entry entry;

	if (!walk)
		return -error->code;
	int result = walk->next(walk, &entry, error);

	walk->end(walk);
	return result < 0 ? result : result == 0;
}
