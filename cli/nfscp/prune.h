/*
 * --delete. While the copy runs, what no task has claimed is only noted, down to the last file of
 * each extra folder. So it is known how much would go before anything does, and only that goes.
 */
#ifndef CLI_NFSCP_PRUNE_H
#define CLI_NFSCP_PRUNE_H

#include "folder.h"

/* Notes what is left in a folder's listing. */
void prune_collect(struct folder *folder);
/* Takes over a task that a full folder is in the way of, until that has been removed. */
void prune_make_way(struct task *task);

/* The rest is for the time when the pool is idle. */

bool prune_is_due(void);
/* Whether no failure so far forbids deletions. */
bool prune_may_run(void);
/* Forgets what was noted, for another pass. */
void prune_forget(void);
/* Removes all that was noted, or nothing, as when `has_uncopied`. `source` may be NULL. */
void prune_close(const struct source *source, const atomic_bool *has_uncopied);

/* Removes a doomed folder that nothing holds any more. */
void prune_finish(struct folder *folder);

#endif
