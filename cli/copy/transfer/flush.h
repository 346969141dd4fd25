/*
 * Local files get their names only once they are on the disk. Flushing each would cost more than
 * copying it, so they wait here for a flush that serves many.
 */
#ifndef CLI_COPY_TRANSFER_FLUSH_H
#define CLI_COPY_TRANSFER_FLUSH_H

#include "../core/task.h"

/* Runs `then` on the pool once the task's file is stable, or flush_failure says why it is not. */
void flush_defer(struct task *task, void (*then)(struct job *job));
/* NULL unless a flush has failed. That is final, since it does not say which file was hit. */
const nfsc_error *flush_failure(struct copier *copier);
/* When the pool is idle: flushes the directories too, and reports a failure. */
void flush_all(struct copier *copier);

#endif
