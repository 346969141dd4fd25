/* Turns what became of each entry into events. Any thread may report. */
#ifndef CLI_COPY_CORE_OUTCOME_H
#define CLI_COPY_CORE_OUTCOME_H

#include "context.h"

struct task;

enum side {
	AT_DEST,
	AT_SOURCE, /* in an entry that was found, and so may have vanished since */
	AT_NAME,   /* in finding what the user named */
};

/* `path` is below `source`. */
void outcome_done(const struct source *source, const char *path, enum action action,
                  uint64_t bytes);
/* Returns -code. `source` is NULL for a failure of DEST as a whole. */
int outcome_fail(struct copier *copier, const struct source *source, const char *path,
                 enum side side, const nfsc_error *error);
/* For an operand that is neither a SOURCE nor DEST. */
void outcome_fail_operand(struct copier *copier, const struct operand *operand,
                          const nfsc_error *error);
/* As outcome_fail, for a task's own entry. */
int outcome_fail_task(const struct task *task, enum side side, const nfsc_error *error);
/* For one at DEST that has cost no data, and so holds nothing back. */
void outcome_fail_harmlessly(const struct task *task, const nfsc_error *error);
/* Reports a failure that the run cannot survive, and stops it. */
void outcome_abort(struct copier *copier, int code, const char *what);
/* Returns `allocation`. If that is NULL, it aborts. */
void *outcome_need(struct copier *copier, void *allocation);
/* Reports an operand that does not fit the settings. Returns -EINVAL. */
int outcome_misuse(struct copier *copier, const struct operand *operand, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void outcome_note(struct copier *copier, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Remembers a kind of failure, for the decision whether to delete. */
void outcome_count(struct copier *copier, int kind);
/* Only describes the failure. Returns -ENOMEM. */
int outcome_no_memory(nfsc_error *error);

#endif
