/* What a directory in DEST holds, and the names that SOURCE has brought to it. */
#ifndef CLI_COPY_CORE_LISTING_H
#define CLI_COPY_CORE_LISTING_H

#include "../../tree/tree.h"

struct listed {
	const char *name;
	struct listed *next; /* with the same folding key */
	struct tree *tree;
	struct tree_node *node; /* for a directory or a file with several names */
	nfsc_attrs attrs;       /* of type 0 if it could not be examined */
};

/* The names that a file system which folds names could take for one. */
struct spellings {
	char *key;
	struct listed *listed; /* those in DEST that no task has claimed */
	char *brought;         /* the first from SOURCE, or NULL */
};

struct listing {
	void *entries; /* a search tree of spellings */
	bool has_partials;
};

/* It is listed once, so that no name needs a look-up. */
int listing_read(struct listing *listing, struct place dir, nfsc_error *error);
/* Adds them if need be. NULL without memory. */
struct spellings *listing_spellings(struct listing *listing, const char *name);
/* Removes the entry with exactly this name and returns it, or NULL. */
struct listed *spellings_take(struct spellings *spellings, const char *name);
/* The same for any entry. */
struct listed *listing_take(struct listing *listing);
void listed_free(struct listed *listed);
void listing_free(struct listing *listing);

/* Returns 1 or 0, and reads no further than that takes. */
int listing_is_empty(struct place dir, nfsc_error *error);

#endif
