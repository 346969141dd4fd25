/* Works on many items at once, and reports them in the order in which they were added. */
#ifndef CLI_NFSTOOL_ORDERED_H
#define CLI_NFSTOOL_ORDERED_H

#include <nfsclient.h>

struct ordered;

/* Reports and frees an item, on the thread that added it. `error` is NULL unless its job failed. */
typedef void ordered_fn(void *item, int64_t result, nfsc_error *error);

struct ordered *ordered_new(ordered_fn *report);
/* Waits while too many are unreported. An item with no job has the result 0. */
void ordered_add(struct ordered *ordered, nfsc_job_fn *job, void *item);
/* Reports the rest first. */
void ordered_free(struct ordered *ordered);

#endif
