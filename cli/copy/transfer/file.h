/* The copy of one regular file or stream, from opening it to publishing it. */
#ifndef CLI_COPY_TRANSFER_FILE_H
#define CLI_COPY_TRANSFER_FILE_H

#include "../core/task.h"

/* Whether --inplace applies to the old entry. */
bool file_may_overwrite(const struct task *task);
/*
 * Returns an enum put, and reports its failures. If it sets the task's `partial`, the copy has yet
 * to be flushed, and then to be given to file_publish.
 */
int file_copy(struct task *task, bool overwrites, uint64_t *bytes);

/* For a dry run: whether the old file could be opened for --inplace. Returns as file_copy does. */
int file_try_overwriting(const struct task *task);
/* Likewise. */
int file_publish(struct task *task);

/*
 * special.c: Entries that one call makes: symlinks, devices, FIFOs, sockets and hard links. These
 * return an enum put, and report their failures.
 */

int special_copy(const struct task *task);
int special_link(const struct task *task, const struct tree_item *copy);

/* As special_link, but it reports nothing. */
int special_try_link(const struct task *task, const struct tree_item *copy, nfsc_error *error);

#endif
