/* Paths whose last directories may be missing. */
#ifndef ___TREE_PARENTS_H
#define ___TREE_PARENTS_H

#include "identity.h"

/*
 * Finds the directory at a path or, if that is missing, the nearest above it. Returns the length of
 * the part of the path that exists. Release the node.
 */
int parents_find(struct place place, struct tree_item *found, nfsc_error *error);
/*
 * Makes the directories of a relative path below `dir`, which then is the last of them. That one
 * gets at most `mode`.
 */
int parents_make(struct tree_item *dir, const char *path, uint32_t mode, nfsc_error *error);
/* Makes one, unless somebody else just has. NULL on failure. */
struct tree_node *parents_make_one(struct place place, uint32_t mode, nfsc_attrs *attrs,
                                   nfsc_error *error);

#endif
