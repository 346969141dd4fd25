#include "pump.h"

#include "../common/times.h"
#include "halt.h"
#include "progress.h"
#include "settings.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>

enum { HOLE_SIZE = 4096, STEPS_A_SECOND = 16, NAP_MS = 50 };

/* A failure in a callback is the real one, not what the call around it makes of it. */
struct flow {
	struct pump *pump;
	bool sparse;
	bool failed;
};

static size_t step_size(size_t size)
{
	uint64_t step = settings.rate / STEPS_A_SECOND + 1;

	return settings.rate && step < size ? (size_t)step : size;
}

/* All files share one schedule. Time that went unused is made up for, but only one step of it. */
static void keep_to_rate(size_t size)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static double booked_until;
	double now = stopwatch();

	pthread_mutex_lock(&lock);
	if (booked_until < now - 1.0 / STEPS_A_SECOND)
		booked_until = now;
	booked_until += (double)size / (double)settings.rate;

	double due = booked_until;

	pthread_mutex_unlock(&lock);
	while (!halted() && (now = stopwatch()) < due)
		poll(NULL, 0, (due - now) * 1000 < NAP_MS ? (int)((due - now) * 1000) + 1 : NAP_MS);
}

static void advance(struct pump *pump, uint64_t size)
{
	pump->offset += size;
	pump->task->moved += size;
	progress_add(size);
}

static int fail(struct flow *flow, enum side side)
{
	flow->failed = true;
	flow->pump->side = side;
	return -flow->pump->error.code;
}

/* Every byte comes through here, just before it is written. */
static int admit(struct flow *flow, const void *bytes, size_t size)
{
	struct pump *pump = flow->pump;

	if (settings.rate)
		keep_to_rate(size);
	if (halted())
		nfsc_error_set(&pump->error, ECANCELED, "cannot copy");
	else if (pump->digest && digest_add(pump->digest, bytes, size) < 0)
		nfsc_error_set(&pump->error, EIO, "cannot compute the digest");
	else
		return 0;
	return fail(flow, AT_DEST);
}

/* The length of the run of blocks at the start that are all zeros, or all not. */
static size_t run_length(const char *bytes, size_t size, uint64_t offset, bool *zeros)
{
	size_t length = 0;

	while (length < size) {
		const char *block = bytes + length;
		size_t count = HOLE_SIZE - (size_t)((offset + length) % HOLE_SIZE);

		if (count > size - length)
			count = size - length;
		bool empty = !block[0] && memcmp(block, block + 1, count - 1) == 0;

		if (length > 0 && empty != *zeros)
			break;
		*zeros = empty;
		length += count;
	}
	return length;
}

static int sink(void *context, const void *bytes, size_t size)
{
	struct flow *flow = context;
	struct pump *pump = flow->pump;

	for (const char *next = bytes, *end = next + size; next < end; next += size) {
		bool hole = false;

		size = step_size((size_t)(end - next));
		if (flow->sparse)
			size = run_length(next, size, pump->offset, &hole);
		if (admit(flow, next, size) < 0)
			return -pump->error.code;
		if (!hole &&
		    pump->to->tree->write(pump->to, next, size, pump->offset, &pump->error) < 0)
			return fail(flow, AT_DEST);
		pump->ends_in_hole = hole;
		advance(pump, size);
	}
	return 0;
}

static int64_t source(void *context, void *buffer, size_t size)
{
	struct flow *flow = context;
	struct pump *pump = flow->pump;
	int64_t count = reading_into(&pump->reading, buffer, step_size(size), &pump->error);

	if (count < 0)
		return fail(flow, AT_SOURCE);
	if (admit(flow, buffer, (size_t)count) < 0)
		return -pump->error.code;
	advance(pump, (uint64_t)count);
	return count;
}

static bool makes_holes(const struct pump *pump)
{
	const nfsc_attrs *attrs = &pump->from->attrs;

	if (pump->to->stream || settings.sparse != SPARSE_AUTO)
		return !pump->to->stream && settings.sparse == SPARSE_ALWAYS;
	return !pump->from->stream && attrs->size > HOLE_SIZE && attrs->used < attrs->size;
}

/* Passes over a hole that the source knows of, and returns how much data follows. */
static uint64_t skip_hole(struct pump *pump)
{
	uint64_t length = pump->digest ? UINT64_MAX : reading_skip_hole(&pump->reading);

	pump->ends_in_hole |= pump->reading.offset > pump->offset;
	advance(pump, pump->reading.offset - pump->offset);
	return length;
}

int pump_run(struct pump *pump, uint64_t size)
{
	struct flow flow = {.pump = pump, .sparse = makes_holes(pump) && pump->old_size == 0};
	struct tree *from = pump->from->tree;
	struct tree *to = pump->to->tree;
	bool pulls = !flow.sparse && from->read && to->write_from;
	uint64_t data = flow.sparse ? skip_hole(pump) : UINT64_MAX;
	nfsc_error error;

	if (size > data)
		size = data;
	int64_t count = pulls ? to->write_from(pump->to, source, &flow, size, pump->offset, &error)
	                      : reading_to(&pump->reading, sink, &flow, size, &error);

	if (count >= 0)
		return (uint64_t)count == size;
	if (!flow.failed) {
		pump->error = error;
		pump->side = pulls ? AT_DEST : AT_SOURCE;
	}
	return -pump->error.code;
}

/* Holes need an empty file, but only one that is known to be another may be emptied first. */
int pump_overwrite(struct pump *pump)
{
	struct tree_item from = {pump->from->tree, pump->from->node, pump->from->attrs};
	struct tree_item to = {pump->to->tree, pump->to->node, pump->to->attrs};

	pump->old_size = to.attrs.size;
	if (!makes_holes(pump) || pump->from->stream ||
	    identity_judge(&from, &to) != IDENTITY_DIFFERENT)
		return 0;
	return pump_fill_out(pump);
}

int pump_fill_out(struct pump *pump)
{
	nfsc_change change = {.set = NFSC_SET_SIZE, .size = pump->offset};

	if (!pump->ends_in_hole && pump->old_size <= pump->offset)
		return 0;
	pump->ends_in_hole = false;
	pump->old_size = 0;
	pump->side = AT_DEST;
	return pump->to->tree->fsetattr(pump->to, &change, &pump->error);
}
