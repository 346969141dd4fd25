/*
 * The part of a walk that runs ahead: the directories that will be needed soonest are listed first,
 * while what is waiting to be read stays within a bound. The reader asks for each first page
 * itself, since most directories need no more; the rest is for jobs on the server's pool.
 */
#ifndef WALK_PREFETCH_H
#define WALK_PREFETCH_H

#include "walk/lister.h"

/* Entries of one directory: all of them if the walk is sorted, else a page. */
struct batch {
	struct list link;
	struct directory *directory;
	struct listing listing;
	nfsc_node *node; /* the directory's, once mounted or found again */
	size_t next, weight;
	bool is_last;
};

struct directory {
	struct list link; /* among those not yet listed whole, in depth-first order */
	struct list all_link, asking_link;
	struct job job;
	struct prefetch *prefetch;
	struct directory *parent;
	nfsc_node *node;
	uint32_t depth;
	size_t unfinished;     /* its own listing, and the directories in it */
	struct batch *arrived; /* in a sorted walk, until it is due */

	/* The job's, while it runs. */
	struct lister lister;
	struct batch *filling; /* never NULL before the end, so that the end needs no memory */
	nfsc_error *failure;
	bool is_catching_up;

	bool is_running, is_listed; /* under the lock */
	atomic_bool is_awaited;
	char path[];
};

struct prefetch {
	nfsc *client; /* a scope of its own */
	uint32_t flags;
	struct list unlisted, all;
	struct list asking; /* the directories whose first page is on its way */
	atomic_size_t held; /* entries */
	atomic_uint catching_up;
	struct event news;
	uint64_t news_seen;

	pthread_mutex_t lock;
	struct list arrivals;
	unsigned running;
	nfsc_error end; /* a failure that ends the walk */
};

/* Takes over the scope. */
void prefetch_init(struct prefetch *prefetch, nfsc *scope, uint32_t flags);
/* Frees every directory, and the batches that have not been taken. */
void prefetch_destroy(struct prefetch *prefetch);

/* Adds a directory to be listed after `after`, which is a link of `unlisted`. NULL without memory.
 */
struct directory *prefetch_add(struct prefetch *prefetch, struct directory *parent, nfsc_node *node,
                               const char *path, struct list *after);
void directory_free(struct directory *directory);
void batch_free(struct batch *batch);

/* Lists one page of a directory that no job has, on this thread. */
void prefetch_step(struct directory *directory);
/* Starts jobs as the bounds allow. */
void prefetch_launch(struct prefetch *prefetch);
/* Gets the earliest directory going whatever the bounds, and waits for any news. */
void prefetch_wait(struct prefetch *prefetch);
/* Takes in the pages that have come, and says whether anything has happened. */
bool prefetch_has_news(struct prefetch *prefetch);
/* Returns 1 with the next batch that has arrived, or 0. */
int prefetch_take(struct prefetch *prefetch, struct batch **batch, nfsc_error *error);

#endif
