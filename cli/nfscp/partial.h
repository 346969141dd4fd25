/* An entry that waits beside its destination, under a partial name, until it is whole. */
#ifndef CLI_NFSCP_PARTIAL_H
#define CLI_NFSCP_PARTIAL_H

#include "../common/partial_name.h"
#include "task.h"

struct place partial_place(const struct task *task, const char *name);
/* Gives `partial` the task's name, in the place of whatever has it. */
int partial_replace(const struct task *task, struct place partial, nfsc_error *error);
/* Whether a rename may have worked after all: its reply was lost, and the handles have changed. */
bool partial_may_have_moved(const nfsc_error *error);
/* Removes a name, even when the run has been halted. If it `existed`, a failure gets a note. */
void partial_discard(const struct task *task, const char *name, bool existed);

/* Says, once in a run, that a partial name could not be removed. */
void partial_note_left(const char *name, const nfsc_error *error);

#endif
