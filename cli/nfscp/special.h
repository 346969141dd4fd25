/*
 * Entries that one call makes: symlinks, devices, FIFOs, sockets and hard links. These return 1 if
 * the entry was made, and 0 if -n has kept another. They report their failures.
 */
#ifndef CLI_NFSCP_SPECIAL_H
#define CLI_NFSCP_SPECIAL_H

#include "task.h"

int special_copy(const struct task *task);
int special_link(const struct task *task, const struct tree_item *copy);

#endif
