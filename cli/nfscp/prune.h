/*
 * --delete. While the copy runs, what no task has claimed is only noted, down to the last file of
 * each extra folder. So it is known how much would go before anything does, and only that goes.
 */
#ifndef CLI_NFSCP_PRUNE_H
#define CLI_NFSCP_PRUNE_H

#include "folder.h"

void prune_open(void);
/* Notes what is left in a folder's listing. */
void prune_collect(struct folder *folder);
/* Takes over a task that a full folder is in the way of, until that has been removed. */
void prune_make_way(struct task *task);
/* Once the copying is done: removes all that was noted, or nothing. `source` may be NULL. */
void prune_close(const struct source *source);
/* Removes a doomed folder that nothing holds any more. */
void prune_finish(struct folder *folder);

#endif
