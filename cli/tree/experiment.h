/*
 * Finds out what a file system really does, with an entry under a name that nobody can guess. Each
 * of these removes its entry again, and puts back the directory's time.
 */
#ifndef CLI_TREE_EXPERIMENT_H
#define CLI_TREE_EXPERIMENT_H

#include "tree.h"

/* Whether any of `views` is `directory`, reached in another way: 1 or 0. */
int experiment_is_among(struct place directory, const struct place *views, size_t count,
                        nfsc_error *error);
/* Whether `directory` takes two names for one: 1 or 0. */
int experiment_folds(struct place directory, const char *a, const char *b, nfsc_error *error);
/* The precision with which it stores a time of modification, in nanoseconds. */
int64_t experiment_time_step(struct place directory, nfsc_error *error);
/* Whether a symlink's times go to the symlink, and neither to its target nor nowhere: 1 or 0. */
int experiment_keeps_symlink_times(struct place directory, nfsc_error *error);

#endif
