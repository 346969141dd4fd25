/* Works on many items at once, and reports them in the order in which they were added. */
#ifndef CLI_COMMON_ORDERED_H
#define CLI_COMMON_ORDERED_H

#include <nfsclient.h>

struct ordered;

/* Reports and frees an item, on the thread that added it. `error` is NULL unless its job failed. */
typedef void ordered_fn(void *item, int64_t result, nfsc_error *error);

/*
 * Up to `window` items may be unreported, so that the others can go on past a slow one. With
 * `at_once` 0, the jobs run on the caller's thread.
 */
struct ordered *ordered_new(ordered_fn *report, uint32_t at_once, size_t window);
/* Waits while the window is full. An item with no job has the result 0. */
void ordered_add(struct ordered *ordered, nfsc_job_fn *job, void *item);
/* Reports the rest first. */
void ordered_free(struct ordered *ordered);

#endif
