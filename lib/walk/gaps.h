/* Fills in what a page of a listing left out: attributes, handles, and where symlinks lead. */
#ifndef WALK_GAPS_H
#define WALK_GAPS_H

#include "walk/listing.h"

/* The last entries of a listing, from `first` on, and how to ask for them again. */
struct page {
	nfsc *client;
	nfsc_node *directory;
	uint32_t flags; /* NFSC_WALK_* */
	size_t first;
	READDIR3args arguments;
	uint64_t last_cookie;
};

bool gaps_exist(const struct page *page, const struct listing *listing);
/* Blocks. An entry that cannot be filled in gets an error of its own, or has vanished. */
int gaps_fill(const struct page *page, struct listing *listing, nfsc_error *error);

#endif
