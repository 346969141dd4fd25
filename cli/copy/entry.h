/* The job that deals with one entry that is no directory. */
#ifndef CLI_COPY_ENTRY_H
#define CLI_COPY_ENTRY_H

#include "core/task.h"

/* Adds a task for an entry to `dir`. With `from` of type 0, it only spares the name. */
void entry_add(const struct source *source, struct directory *dir, const char *path,
               const struct tree_item *from);
/* Takes over a task whose directory is ready. */
void entry_start(struct task *task);
/* Copies a task that was put off, under a partial name. It then waits for entry_publish. */
void entry_stage(struct task *task);
/* Ends a task that was put off. It gets its name if `way_is_free`. */
void entry_publish(struct task *task, bool way_is_free);
/* Frees a task. */
void entry_end(struct task *task);

#endif
