/*
 * --remove-source-files. The sources go at the very end, when every copy has its final path and all
 * directories are stable.
 */
#ifndef MOVES_H
#define MOVES_H

#include "core/task.h"

/* For a task whose name in DEST now holds its source. */
void moves_add(const struct task *task);
/* When the pool is idle, and all is flushed. */
void moves_finish(struct copier *copier);

#endif
