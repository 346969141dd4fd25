/* Removes entries from the bottom up, many at once. A directory goes after all that is in it. */
#ifndef CLI_TREE_REMOVAL_H
#define CLI_TREE_REMOVAL_H

#include "base/pool.h"
#include "boundaries.h"

#include <semaphore.h>

/* One entry that is due to go. */
struct removal {
	struct job job; /* first, so that a job can be cast to its removal */
	struct remover *remover;
	struct removal *parent;
	/* With an empty name it owns the node. A file that has a name is looked up again first. */
	struct place place;
	uint64_t fsid, fileid;
	void *context;
	atomic_size_t holds;   /* one for its maker, and one for each removal in it */
	atomic_size_t emptied; /* for its maker to count the entries that have gone from it */
	atomic_bool stays;
	bool is_directory;
	bool takes_room;
	char path[];
};

/* Runs once for each removal, on the pool. `result` is 0 too for one that `stays`. */
typedef void removal_done_fn(struct removal *removal, int result, const nfsc_error *error);

struct remover {
	struct pool *pool;
	bool (*may_remove)(struct removal *removal); /* asked at the last moment; may be NULL */
	removal_done_fn *done;
	void *context;
	bool pretends; /* for a dry run */
	sem_t room;    /* bounds what removal_start has under way */
};

void remover_init(struct remover *remover, struct pool *pool,
                  bool (*may_remove)(struct removal *removal), removal_done_fn *done,
                  void *context);

/* The caller gives it its place, and then releases, starts or cancels it. NULL without memory. */
struct removal *removal_new(struct remover *remover, struct removal *parent, const char *path,
                            const nfsc_attrs *attrs, void *context);
/* It stays, and so do the directories above it. Takes NULL. */
void removal_keep(struct removal *removal);
/* It goes as soon as all in it has gone. */
void removal_release(struct removal *removal);
/* The same, after waiting while too many are under way. Not for a job to call. */
void removal_start(struct removal *removal);
/* Keeps a file and frees its removal, with no callback. Its parent has not been released. */
void removal_cancel(struct removal *removal);

/*
 * Removes `top`, and those entries of a sorted, recursive walk below it that `admit` lets go. It
 * ends the walk, and waits for the pool. If `walk` is NULL, `error` says why. `failed` gets the
 * walk's failures, each with the innermost directory that the walk was in.
 */
void removal_walk(struct removal *top, struct tree_walk *walk, nfsc_error *error,
                  bool (*admit)(struct removal *parent, const struct tree_entry *entry),
                  void (*failed)(struct removal *parent, const char *path,
                                 const nfsc_error *error));

#endif
