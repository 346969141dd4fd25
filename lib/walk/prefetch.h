/*
 * The part of a walk that runs ahead: the directories that will be needed soonest are listed first,
 * while what is waiting to be read stays within a bound. The reader asks for each first page
 * itself, since most directories need no more; the rest is for jobs on the server's pool.
 */
#ifndef WALK_PREFETCH_H
#define WALK_PREFETCH_H

#include "base/queue.h"
#include "walk/lister.h"

/* Entries of one directory: all of them if the walk is sorted, else a page. */
struct part {
	TAILQ_ENTRY(part) link;
	struct directory *directory;
	struct listing listing;
	nfsc_node *node; /* the directory's, once mounted or found again */
	size_t next, weight;
	bool is_last;
};

TAILQ_HEAD(part_list, part);

struct directory {
	TAILQ_ENTRY(directory) link; /* among those not yet listed whole, in depth-first order */
	TAILQ_ENTRY(directory) all_link, requested_link;
	bool is_requested; /* it is running, with no job: the reader has asked for its first page */
	struct job job;
	struct prefetch *prefetch;
	struct directory *parent;
	nfsc_node *node;
	uint32_t depth;
	size_t unfinished;  /* its own listing, and the directories in it */
	struct part *whole; /* in a sorted walk, until it is due */

	/* The job's, while it runs. */
	struct lister lister;
	struct part *filling; /* never NULL before the end, so that the end needs no memory */
	nfsc_error *failure;
	bool has_restarted;

	bool is_running, is_listed; /* under the lock */
	atomic_bool is_awaited;
	char path[];
};

struct prefetch {
	nfsc *client; /* a scope of its own */
	uint32_t flags;
	TAILQ_HEAD(, directory) unlisted, all, requested; /* only the reader uses these */
	atomic_size_t held;                               /* entries */
	atomic_uint restarted; /* in a sorted walk, unfinished listings that had to start over */
	struct event event;    /* raised when a first page comes, a part is ready or a job stops */
	uint64_t event_seen;

	pthread_mutex_t lock;
	struct part_list ready;
	unsigned running;
	nfsc_error end; /* a failure that ends the walk */
};

/* The scope is freed by prefetch_destroy. */
void prefetch_init(struct prefetch *prefetch, nfsc *scope, uint32_t flags);
/* Frees every directory, and the parts that have not been taken. */
void prefetch_destroy(struct prefetch *prefetch);

/* Adds a directory to be listed after `after`, which is NULL for the top. NULL without memory. */
struct directory *prefetch_add(struct prefetch *prefetch, struct directory *parent, nfsc_node *node,
                               const char *path, struct directory *after);
void directory_free(struct directory *directory);
void part_free(struct part *part);
void parts_free(struct part_list *parts);

/* Lists one page of a directory that no job has, on this thread. */
void prefetch_step(struct directory *directory);
/* Starts jobs as the bounds allow. */
void prefetch_start(struct prefetch *prefetch);
/* Starts the earliest directory whatever the bounds, and waits for the event. */
void prefetch_wait(struct prefetch *prefetch);
/* Takes in the first pages that have come, and says whether the event was raised. */
bool prefetch_poll(struct prefetch *prefetch);
/* Gives the next part that is ready, or NULL. */
int prefetch_take(struct prefetch *prefetch, struct part **part, nfsc_error *error);

#endif
