/* What became of each entry: the counts, the messages and the JSON. Any thread may report. */
#ifndef CLI_NFSCP_OUTCOME_H
#define CLI_NFSCP_OUTCOME_H

#include "task.h"

enum action {
	ACTION_CREATE,
	ACTION_UPDATE,
	ACTION_METADATA,
	ACTION_DELETE,
	ACTION_SKIP,
	ACTION_NONE
};

enum side {
	AT_DEST,
	AT_SOURCE, /* in an entry that was found, and so may have vanished since */
	AT_NAME,   /* in finding what the user named */
};

void outcome_open(void);
/* Prints the summary. */
void outcome_close(void);

/* `path` is below `source`. */
void outcome_done(const struct source *source, const char *path, enum action action,
                  uint64_t bytes);
/* Returns -code. `source` is NULL for a failure of DEST as a whole. */
int outcome_fail(const struct source *source, const char *path, enum side side,
                 const nfsc_error *error);
/* The same, for a task's own entry. */
int outcome_fail_task(const struct task *task, enum side side, const nfsc_error *error);
/* Returns `allocation`. If that is NULL, it reports so and halts the run. */
void *outcome_need(void *allocation);

#endif
