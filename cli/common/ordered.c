#include "ordered.h"

#include "jobs.h"
#include "memory.h"

#include <stdbool.h>
#include <stdlib.h>

struct entry {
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
	size_t window;
	struct entry entries[];
};

struct ordered *ordered_new(ordered_fn *report, uint32_t at_once, size_t window)
{
	struct ordered *ordered = must(calloc(1, sizeof *ordered + window * sizeof(struct entry)));

	ordered->jobs = at_once > 0 ? jobs_new(at_once) : NULL;
	ordered->report = report;
	ordered->window = window;
	return ordered;
}

static int64_t run(void *context, nfsc_error *error)
{
	const struct entry *entry = context;

	return entry->job(entry->item, error);
}

static void done(void *context, int64_t result, const nfsc_error *error)
{
	struct entry *entry = context;

	entry->done = true;
	entry->result = result;
	if (error)
		*(entry->error = must(malloc(sizeof *error))) = *error;
}

static void run_here(struct entry *entry)
{
	nfsc_error error;
	int64_t result = run(entry, &error);

	done(entry, result, result < 0 ? &error : NULL);
}

/* Reports what is due, and waits until at most `left` items are unreported. */
static void report_due(struct ordered *ordered, size_t left)
{
	while (ordered->reported < ordered->added) {
		struct entry *entry = &ordered->entries[ordered->reported % ordered->window];

		if (entry->done) {
			ordered->report(entry->item, entry->result, entry->error);
			free(entry->error);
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
	struct entry *entry = &ordered->entries[ordered->added++ % ordered->window];

	*entry = (struct entry){.job = job, .item = item, .done = !job};
	if (job && ordered->jobs)
		jobs_start(ordered->jobs, run, done, entry);
	else if (job)
		run_here(entry);
	report_due(ordered, ordered->window - 1);
}

void ordered_free(struct ordered *ordered)
{
	report_due(ordered, 0);
	jobs_free(ordered->jobs);
	free(ordered);
}
