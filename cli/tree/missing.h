/* Tells a name that vanished during a walk from one that is listed but cannot be opened. */
#ifndef CLI_TREE_MISSING_H
#define CLI_TREE_MISSING_H

#include "tree.h"

/*
 * If `error` says that `path`, which a walk of `root` gave, does not exist, this lists its
 * directory again, and sets the kind to NFSC_KIND_CHANGED if it is gone and NFSC_KIND_NOT_FOUND if
 * not.
 */
void missing_explain(struct tree *tree, struct tree_node *root, const char *path,
                     nfsc_error *error);
/* Frees what was kept to answer the next time. */
void missing_forget(void);

#endif
