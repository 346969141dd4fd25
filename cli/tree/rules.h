/* The user's rules for walks, applied alike to either kind of tree. */
#ifndef CLI_TREE_RULES_H
#define CLI_TREE_RULES_H

#include <nfsclient.h>

#include <stdbool.h>

/* Whether this is a folder in which a file system shows its snapshots. */
bool rules_is_snapshot(const char *path, const nfsc_attrs *attrs);
/*
 * An nfsc_filter_fn over an nfsc_walk. A snapshot folder is not even reported: it belongs to its
 * file system, so no copy has it. Without `attrs`, only a glob can leave a name out.
 */
int rules_judge(void *rules, const char *path, const nfsc_attrs *attrs);

#endif
