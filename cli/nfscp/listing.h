/* What a folder in DEST holds. It is listed once, so that no name needs a look-up. */
#ifndef CLI_NFSCP_LISTING_H
#define CLI_NFSCP_LISTING_H

#include "../tree/tree.h"

struct listed {
	const char *name;
	struct tree_node *node; /* only for a folder or a file with several names */
	nfsc_attrs attrs;       /* of type 0 if it could not be examined */
};

struct listing {
	void *entries; /* a search tree */
	bool has_partials;
};

int listing_read(struct listing *listing, struct place folder, nfsc_error *error);
/* Removes an entry and returns it, or NULL. Without a name, any entry will do. */
struct listed *listing_take(struct listing *listing, const char *name);
void listed_free(struct listed *listed);
void listing_free(struct listing *listing);

/* Returns 1 or 0, and reads no further than that takes. */
int listing_is_empty(struct place folder, nfsc_error *error);

#endif
