/* The source's extended attributes, for -a and -X. */
#ifndef CLI_COPY_METADATA_EXTENDED_H
#define CLI_COPY_METADATA_EXTENDED_H

#include "../core/task.h"

bool extended_are_kept(const struct task *task);
/* Sets the task's `xattrs_differ`. `old` is its old entry, of the same type as the source. */
void extended_compare(struct task *task, struct place old);
/* Gives them to a copy, which `is_bare` if it can have none yet. A loss is counted or reported. */
int extended_give(const struct task *task, struct place copy, bool is_bare, nfsc_error *error);
/* Says how many entries lost some. */
void extended_finish(struct copier *copier);

#endif
