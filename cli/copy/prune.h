/*
 * --delete. While the copy runs, what no task has claimed is only noted, down to the last file of
 * each extra directory. So it is known how much would go before anything does, and only that goes.
 */
#ifndef CLI_COPY_PRUNE_H
#define CLI_COPY_PRUNE_H

#include "directory.h"

void prune_init(struct copier *copier);
/* Notes what is left in a directory's listing. Any mirror clears away dead runs' partial files. */
void prune_collect(struct directory *dir);
/* Takes over a task that a full directory is in the way of, until that has been removed. */
void prune_make_way(struct task *task);

/* The rest is for the time when the pool is idle. */

bool prune_is_due(struct copier *copier);
/* Whether no failure so far forbids deletions. */
bool prune_may_run(struct copier *copier);
/* Forgets what was noted, for another pass. */
void prune_forget(struct copier *copier);
/* Removes all that was noted, or nothing. `source` may be NULL. */
void prune_close(struct copier *copier, const struct source *source);

/*
 * passes.c: A walk can miss an entry that is moved meanwhile, and --delete would then remove its
 * only copy. So where deletions are due, SOURCE is walked again until it stops changing, and what
 * is new is copied. Only a name that no pass has seen may go. These are for the main thread.
 */

/* Notes an entry of SOURCE, and says whether an earlier pass has met it. */
bool passes_note(struct copier *copier, const char *path, const nfsc_attrs *attrs);
bool passes_have_seen(struct copier *copier, const char *path);
/* After the first pass: makes the others, and then the deletions. `source` may be NULL. */
void passes_finish(struct copier *copier, struct source *source);

/* --delete-before: the same after a first pass that copied nothing. Then it starts the copy. */
void passes_finish_ahead(struct copier *copier, struct source *source);

#endif
