/* The mode, owner and times that a copy gets. */
#ifndef CLI_NFSCP_METADATA_H
#define CLI_NFSCP_METADATA_H

#include "task.h"

/* The mode to create it with, in which its owner can fill it. */
uint32_t metadata_first_mode(const struct task *task);
bool metadata_times_match(const struct task *task);
/* Whether the old entry lacks something that the flags keep, leaving out its time if asked. */
bool metadata_differs(const struct task *task, bool with_time);

/*
 * Give a task's copy its attributes; it is new, or else the old entry. What the other side refuses
 * to keep is reported here, and is no reason to throw the copy away. The rest is returned.
 */
int metadata_apply(const struct task *task, struct place place, bool is_new, nfsc_error *error);
int metadata_apply_to_file(const struct task *task, struct tree_file *file, bool is_new,
                           nfsc_error *error);

#endif
