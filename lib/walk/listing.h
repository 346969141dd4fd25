/* Entries of one directory, as the lister has taken them from the server's pages. */
#ifndef WALK_LISTING_H
#define WALK_LISTING_H

#include "base/arena.h"
#include "base/vector.h"
#include "names/node.h"

/* Compact, since a whole directory may be held. */
struct listed {
	const char *name;
	const uint8_t *handle;
	fattr3 attrs; /* the type is 0 if they are not known */
	uint8_t handle_size;
	uint8_t verdict;
	bool has_vanished;
	nfsc_node *node; /* set if it took a look-up of its own, and then it is what counts */
	char *target;
	nfsc_error *error;
	struct directory *directory; /* the walk's, if it is entered */
};

/* A zeroed one is empty. */
struct listing {
	struct vector entries;
	struct arena arena;
};

/* Gives an entry that has only its name. NULL without memory. */
struct listed *listing_add(struct listing *listing, struct xdr_text name);
struct listed *listing_get(const struct listing *listing, size_t index);
void listing_sort(struct listing *listing);
void listing_free(struct listing *listing);
nfsc_attrs listed_attrs(const struct listed *entry);
int listed_node(const struct listed *entry, nfsc_node *directory, nfsc_node **node,
                nfsc_error *error);
/* Whether a failure about one entry says that no other will fare better. */
bool error_ends_walk(const nfsc_error *error);

#endif
