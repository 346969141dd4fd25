/* Turns the entries of a source into tasks, on the main thread. */
#ifndef CLI_NFSCP_FEED_H
#define CLI_NFSCP_FEED_H

#include "folder.h"

/* The verdict of the rules on a path below a source. */
int feed_judge(const struct source *source, const char *path, const nfsc_attrs *attrs);
/*
 * Adds an entry to `parent`, as far as `verdict` and --shard allow. Returns the new folder if it
 * is one, which the caller must close.
 */
struct folder *feed_entry(struct folder *parent, const char *path, const struct tree_item *from,
                          int verdict);
/* Feeds all that lies below a folder. */
void feed_walk(struct folder *top);
/* Whether a walk has met anything, chosen or not, beside snapshots and partial files. */
bool feed_met_entries(void);

#endif
