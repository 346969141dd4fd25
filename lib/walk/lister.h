/* Lists one directory, page by page: each name once, and none missed that was there throughout. */
#ifndef WALK_LISTER_H
#define WALK_LISTER_H

#include "base/set.h"
#include "proto/transfer.h"
#include "walk/listing.h"

struct lister {
	nfsc *client;
	nfsc_node *node;
	uint32_t flags; /* NFSC_WALK_* */
	bool has_begun, is_done, was_stale;
	uint32_t page_size;
	uint64_t cookie, verifier;
	struct set seen; /* names and pages' last cookies, each marked with the latest pass */
	uint16_t pass;   /* counts from 1, and rises when the listing starts over */
	unsigned fruitless_passes;
	size_t count, count_before_pass;
	struct proto_call *next_page; /* already asked for */
	/* The latest page, whose entries may still lack something. */
	bool is_incomplete;
	size_t page_first;
	uint64_t page_cookie, page_verifier;
};

enum { LISTER_WOULD_BLOCK = 1 };

void lister_init(struct lister *lister, nfsc *client, nfsc_node *node, uint32_t flags);
void lister_destroy(struct lister *lister);
/* Sends for the first page without blocking, if it can. `event` is raised when it has come. */
bool lister_send_first(struct lister *lister, struct event *event);
bool lister_page_has_come(struct lister *lister);
/*
 * Adds the next page's entries, complete with all that the flags ask for. If that would block and
 * it may not, or is interrupted, it returns LISTER_WOULD_BLOCK, and must be called again with the
 * same listing.
 */
int lister_next_page(struct lister *lister, struct listing *listing, bool may_block,
                     nfsc_error *error);

#endif
