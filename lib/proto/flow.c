#include "proto/flow.h"

#include "base/clock.h"

#define PIECE_MIN (32 * KIB)
/* Before anything is measured: small enough for a slow link, and room for a quick start. */
#define PIECE_FIRST (128 * KIB)
#define RATE_FIRST 400e6
#define WINDOW_FIRST_MAX (8 * MIB)
#define WINDOW_MAX (192 * MIB)
/* A window grows past the budget only as far as a path of so many bytes a second needs. */
#define RATE_PAST_BUDGET 2e9
/* After an overrun, the window regains one byte for so many that are delivered. */
enum { REGROWTH = 8 };
/* No piece should take longer than this, so that progress shows well within any timeout. */
#define PIECE_SECONDS 0.25
/* The window is this many times what the path holds, so it can grow as fast each round trip. */
#define GAIN 2.0
#define SERVER_GAIN 1.5
enum { FIRST_LEAP_MAX = 16, PIECES_MIN = 2, PIECES_MAX = 256 };

void flow_init(struct flow *flow, size_t budget)
{
	*flow = (struct flow){.lock = PTHREAD_MUTEX_INITIALIZER,
	                      .budget.limit = budget,
	                      .window_max = WINDOW_MAX};
}

struct flow_mark flow_mark(const struct flow *flow, int64_t now)
{
	return (struct flow_mark){.at = now, .delivered = flow->delivered};
}

/*
 * The first pieces leave together, so after a round trip of silence they arrive as fast as the path
 * allows. That shows its rate at once, where growing to it would take several round trips.
 */
static int64_t time_to_deliver(struct flow_mark mark, int64_t round_trip, int64_t now)
{
	int64_t elapsed = now - mark.at;

	if (mark.delivered == 0)
		elapsed = GREATER(elapsed - round_trip, elapsed / FIRST_LEAP_MAX);
	return GREATER(elapsed, 1);
}

void flow_note(struct flow *flow, struct flow_mark mark, size_t size, struct flow_times times)
{
	uint64_t delivered = atomic_fetch_add(&flow->delivered, size) + size;
	double rate = (double)(delivered - mark.delivered) /
	              clock_seconds(time_to_deliver(mark, times.round_trip, times.now));

	/* Small pieces measure the caller, not the path. */
	if (size < PIECE_MIN)
		return;
	pthread_mutex_lock(&flow->lock);
	/* Up at once and down slowly: a pause of the caller's is no sign of a slower path. */
	flow->rate = rate > flow->rate ? rate : flow->rate + (rate - flow->rate) / 16;
	if (flow->least_latency == 0 || times.latency < flow->least_latency)
		flow->least_latency = times.latency;
	flow->window_max = LESSER(flow->window_max + size / REGROWTH, WINDOW_MAX);
	pthread_mutex_unlock(&flow->lock);
}

void flow_note_overrun(struct flow *flow)
{
	pthread_mutex_lock(&flow->lock);
	flow->window_max = GREATER(flow->window_max - flow->window_max / 4, flow->budget.limit);
	pthread_mutex_unlock(&flow->lock);
}

static size_t at_most(double bytes, size_t most)
{
	return bytes < (double)most ? (size_t)bytes : most;
}

struct flow_plan flow_plan(struct flow *flow, int64_t round_trip, size_t piece_max)
{
	struct flow_plan plan = {
		.window = at_most(GAIN * RATE_FIRST * clock_seconds(round_trip), WINDOW_FIRST_MAX),
		.piece = PIECE_FIRST};
	size_t pieces;

	pthread_mutex_lock(&flow->lock);
	if (flow->rate > 0) {
		/*
		 * On a short path, the server's latency counts; a larger window only
		 * fills caches.
		 */
		double seconds = GREATER(GAIN * clock_seconds(round_trip),
		                         SERVER_GAIN * clock_seconds(flow->least_latency));
		size_t most =
			at_most(RATE_PAST_BUDGET * clock_seconds(round_trip), flow->window_max);

		plan.window = at_most(flow->rate * seconds, GREATER(most, flow->budget.limit));
		plan.piece = PIECE_MIN;
		while (plan.piece < piece_max &&
		       (double)plan.piece * 2 <= flow->rate * PIECE_SECONDS)
			plan.piece *= 2;
	}
	pthread_mutex_unlock(&flow->lock);
	plan.piece = LESSER(plan.piece, piece_max);
	/* Rounded up, or a window of a few pieces could never grow by a whole one. */
	pieces = (plan.window + plan.piece - 1) / plan.piece;
	plan.window = LESSER(GREATER(pieces, PIECES_MIN), PIECES_MAX) * plan.piece;
	return plan;
}
