/* The copy of one regular file or stream, from opening it to publishing it. */
#ifndef CLI_NFSCP_FILE_H
#define CLI_NFSCP_FILE_H

#include "task.h"

/* Whether --inplace applies to the old entry. */
bool file_may_overwrite(const struct task *task);
/*
 * Returns 1 if it was copied, and 0 if -n has kept another. It reports its failures. If it sets the
 * task's `partial`, the copy has yet to be flushed, and then to be given to file_publish.
 */
int file_copy(struct task *task, bool overwrites, uint64_t *bytes);

/* For a dry run: whether the old file could be opened for --inplace. Returns as file_copy does. */
int file_try_overwriting(const struct task *task);
/* Likewise. */
int file_publish(struct task *task);

#endif
