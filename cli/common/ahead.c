#include "ahead.h"

#include "jobs.h"
#include "memory.h"
#include "remote.h"
#include "servers.h"

#include <stdlib.h>

struct slot {
	const struct ahead *ahead;
	const struct remote *remote;
	void *result;
	bool done;
	bool failed;
	nfsc_error error;
};

static int64_t fetch(void *context, nfsc_error *error)
{
	struct slot *slot = context;

	return slot->ahead->fetch(slot->ahead->context, slot->remote, slot->result, error);
}

static void fetched(void *context, int64_t result, const nfsc_error *error)
{
	struct slot *slot = context;

	slot->done = true;
	slot->failed = result < 0;
	if (slot->failed)
		slot->error = *error;
}

/* Without `jobs` it fetches at once: one operand is not worth a thread. */
static void start(struct slot *slot, const struct ahead *ahead, const struct remote *remote,
                  struct jobs *jobs)
{
	nfsc_error error;

	*slot = (struct slot){.ahead = ahead, .remote = remote};
	slot->result = must(calloc(1, ahead->result_size ? ahead->result_size : 1));
	if (jobs)
		jobs_start(jobs, fetch, fetched, slot);
	else
		fetched(slot, fetch(slot, &error), &error);
}

/* False to stop. */
static bool use(struct slot *slot)
{
	const struct ahead *ahead = slot->ahead;

	if (slot->failed)
		remote_report(slot->remote, "", &slot->error);
	return slot->failed || !ahead->use ||
	       ahead->use(ahead->context, slot->remote, slot->result);
}

void ahead_run(const struct ahead *ahead, const struct remotes *remotes)
{
	struct slot *ring = must(calloc(AHEAD_WIDTH, sizeof *ring));
	struct jobs *jobs = remotes->count > 1 ? jobs_new(AHEAD_WIDTH) : NULL;
	size_t end = remotes->count;
	size_t started = 0;
	bool stopped = false;

	for (size_t next = 0; next < end; next++) {
		struct slot *slot = &ring[next % AHEAD_WIDTH];

		for (; started < end && started < next + AHEAD_WIDTH; started++)
			start(&ring[started % AHEAD_WIDTH], ahead, remotes->items[started], jobs);
		while (!slot->done)
			jobs_wait(jobs);
		if (!stopped && !use(slot)) {
			stopped = true;
			end = started;
			servers_cancel();
		}
		if (ahead->release)
			ahead->release(slot->result);
		free(slot->result);
	}
	jobs_free(jobs);
	free(ring);
}
