#include "ordered.h"

#include "../common/jobs.h"
#include "../common/memory.h"
#include "../tree/tree.h"

#include <nfsclient.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* The others go on past one large file, by so many items. */
enum { JOBS = 64, WINDOW = 4096 };

struct slot {
	nfsc_job_fn *job;
	void *item;
	bool done;
	int64_t result;
	nfsc_error *error;
};

struct ordered {
	struct jobs *jobs;
	ordered_fn *report;
	size_t added;
	size_t reported;
	struct slot slots[WINDOW];
};

struct ordered *ordered_new(ordered_fn *report)
{
	struct ordered *ordered = must(calloc(1, sizeof *ordered));

	ordered->jobs = jobs_new(tree_job_limit(JOBS));
	ordered->report = report;
	return ordered;
}

static int64_t run(void *context, nfsc_error *error)
{
	const struct slot *slot = context;

	return slot->job(slot->item, error);
}

static void done(void *context, int64_t result, const nfsc_error *error)
{
	struct slot *slot = context;

	slot->done = true;
	slot->result = result;
	if (error)
		*(slot->error = must(malloc(sizeof *error))) = *error;
}

/* Reports what is due, and waits until at most `left` items are unreported. */
static void report_due(struct ordered *ordered, size_t left)
{
	while (ordered->reported < ordered->added) {
		struct slot *slot = &ordered->slots[ordered->reported % WINDOW];

		if (slot->done) {
			ordered->report(slot->item, slot->result, slot->error);
			free(slot->error);
			ordered->reported++;
		} else if (ordered->added - ordered->reported > left) {
			jobs_wait(ordered->jobs);
		} else {
			break;
		}
	}
}

void ordered_add(struct ordered *ordered, nfsc_job_fn *job, void *item)
{
	struct slot *slot = &ordered->slots[ordered->added++ % WINDOW];

	*slot = (struct slot){.job = job, .item = item, .done = !job};
	if (job)
		jobs_start(ordered->jobs, run, done, slot);
	report_due(ordered, WINDOW - 1);
}

void ordered_free(struct ordered *ordered)
{
	report_due(ordered, 0);
	jobs_free(ordered->jobs);
	free(ordered);
}
