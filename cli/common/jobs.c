#include "jobs.h"

#include "base/macros.h"
#include "memory.h"
#include "report.h"

#include <poll.h>
#include <stdlib.h>

struct jobs {
	nfsc_loop *loop;
	size_t limit;
	size_t pending;
	bool dispatching;
};

uint32_t jobs_for_link(nfsc *client, uint32_t usual)
{
	enum { SHORT_ROUND_TRIP_NS = 2500000, FACTOR_MAX = 8 };
	nfsc_counters counters;

	if (!client || nfsc_get_counters(client, &counters, NULL) < 0)
		return usual;

	uint64_t factor = counters.rtt_min_ns / SHORT_ROUND_TRIP_NS;

	return usual * (uint32_t)LESSER(GREATER(factor, 1), FACTOR_MAX);
}

struct jobs *jobs_new(uint32_t limit)
{
	nfsc_error error;
	nfsc_loop *loop = nfsc_loop_new(limit, &error);

	if (!loop)
		report_fatal(NULL, &error);
	struct jobs *jobs = must(malloc(sizeof *jobs));

	*jobs = (struct jobs){.loop = loop, .limit = limit};
	return jobs;
}

void jobs_free(struct jobs *jobs)
{
	if (!jobs)
		return;
	jobs_finish(jobs);
	nfsc_loop_free(jobs->loop);
	free(jobs);
}

void jobs_start(struct jobs *jobs, nfsc_job_fn *job, nfsc_done_fn *done, void *context)
{
	nfsc_error error;

	while (!jobs->dispatching && jobs->pending >= jobs->limit)
		jobs_wait(jobs);
	int64_t request = nfsc_loop_submit(jobs->loop, job, done, context, &error);

	if (request < 0)
		done(context, request, &error);
	else
		jobs->pending++;
}

bool jobs_wait(struct jobs *jobs)
{
	struct pollfd due = {.fd = nfsc_loop_fd(jobs->loop), .events = POLLIN};
	nfsc_error error;
	int completed = 0;

	if (jobs->pending == 0)
		return false;
	jobs->dispatching = true;
	while (completed == 0) {
		poll(&due, 1, -1);
		completed = nfsc_loop_dispatch(jobs->loop, &error);
	}
	jobs->dispatching = false;
	if (completed < 0)
		report_fatal(NULL, &error);
	jobs->pending -= (size_t)completed;
	return true;
}

void jobs_finish(struct jobs *jobs)
{
	while (jobs_wait(jobs))
		continue;
}
