/* The copy of one regular file or stream, from opening it to publishing it. */
#ifndef CLI_NFSCP_FILE_H
#define CLI_NFSCP_FILE_H

#include "task.h"

/*
 * Returns 1 if it was copied, and 0 if -n has kept another. It reports its failures. Without
 * `may_overwrite`, even --inplace replaces the old file.
 */
int file_copy(struct task *task, bool may_overwrite, uint64_t *bytes);

#endif
