/* Turns the entries of a source into tasks, on the main thread. */
#ifndef CLI_COPY_SCAN_H
#define CLI_COPY_SCAN_H

#include "directory.h"

/* The verdict of the rules on a path below a source. */
int scan_judge(const struct source *source, const char *path, const nfsc_attrs *attrs);
/*
 * Adds an entry to `parent`, as far as `verdict` and --shard allow. Returns the new directory if it
 * is one, which the caller must close.
 */
struct directory *scan_entry(struct directory *parent, const char *path,
                             const struct tree_item *from, int verdict);
/* Adds all that lies below a directory. */
void scan_walk(struct directory *top);

/* items.c: --files-from: the items of a list in the place of a walk. */

/* Adds the listed paths, and the directories above them, to the source's directory. */
void items_scan(struct directory *top);

#endif
