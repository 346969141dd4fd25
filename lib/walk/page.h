/* One page of a listing: its size, and fetching the attributes, handles and targets it lacks. */
#ifndef WALK_PAGE_H
#define WALK_PAGE_H

#include "proto/transfer.h"
#include "walk/listing.h"

#define PAGE_SIZE_FIRST ((uint32_t)(256 * KIB))

/* The last entries of a listing, from `first` on, and how to ask for them again. */
struct page {
	nfsc *client;
	nfsc_node *directory;
	uint32_t flags; /* NFSC_WALK_* */
	size_t first;
	struct proto_list request;
	uint64_t last_cookie;
};

/* The size to ask for, after a page that took `busy` on top of the round trip. */
uint32_t page_next_size(uint32_t asked, size_t received, int64_t busy);
bool page_is_complete(const struct page *page, const struct listing *listing);
/* Blocks. An entry that cannot be completed gets an error of its own, or has vanished. */
int page_complete(const struct page *page, struct listing *listing, nfsc_error *error);

#endif
