/* A plain copy within one tree, for where a hard link cannot be made. */
#ifndef ___TREE_DUPLICATE_H
#define ___TREE_DUPLICATE_H

#include "identity.h"

/* For an entry that is no directory. `to` is a name that nobody can guess, and may stay. */
int duplicate_entry(const struct tree_item *from, struct place to, nfsc_error *error);
/*
 * Gives a new entry that only its owner can use the owner, mode and ACL of `model`, with `added`
 * bits. What cannot be given narrows the mode until nobody gains.
 */
int duplicate_access(const struct tree_item *model, struct place to, uint32_t added,
                     nfsc_error *error);

#endif
