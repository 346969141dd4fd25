/* Removes files and trees, many entries at once. Failures are reported here. */
#ifndef CLI_NFSTOOL_REMOVAL_H
#define CLI_NFSTOOL_REMOVAL_H

#include "../common/found.h"
#include "../common/jobs.h"

/* Starts to remove one name. With `force`, one that is gone already is no failure. */
void remove_name(struct jobs *jobs, const struct remote *remote, const struct found *found,
                 bool force);
/*
 * Removes a folder with all below it. Under the walk flags it removes only what they choose, and
 * of the folders only those that this leaves empty, but never the top one.
 */
void remove_tree(struct jobs *jobs, const struct remote *remote, const struct found *found,
                 bool force);

#endif
