/* The partial file and the state behind --resume. nfscp(1) describes the format. */
#ifndef CLI_COPY_TRANSFER_RESUME_H
#define CLI_COPY_TRANSFER_RESUME_H

#include "../core/task.h"
#include "transfer.h"

enum { RESUME_STEP = 32 << 20 };

bool resume_applies(const struct transfer *transfer);
/* Opens `to`, gives its `name`, and sets `offset` past the bytes that are known to be there. */
int resume_open(struct transfer *transfer, char name[PARTIAL_NAME_MAX]);
/* Makes all before `offset` stable, and then records that. */
int resume_record(struct transfer *transfer);
/* Fails with EBUSY if another run has since taken over the file under `name`. */
int resume_check_ours(struct transfer *transfer, const char *name);
/* Moves the finished file to a `name` that no later run can reach, and checks that none has. */
int resume_claim(struct transfer *transfer, char name[PARTIAL_NAME_MAX]);
/* After a failure, puts the file back for the next run if it was claimed. */
void resume_give_back(const struct task *task, const char *name);
/* Removes the state. */
void resume_forget(const struct task *task);

#endif
