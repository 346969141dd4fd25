/* Transfers over simulated links. These bounds are what any tuning must keep to. */
#include "unit.h"

#include "base/clock.h"
#include "proto/flow.h"
#include "walk/page.h"

enum { FLIGHT_MAX = 1024 };

struct link {
	double rate; /* bytes a second */
	int64_t round_trip;
};

struct flight {
	struct flow_mark mark;
	size_t size;
	int64_t due;
};

/* Pieces queue for the link in turn, and each takes a round trip on top. */
struct transfer {
	struct flow flow;
	struct flight flights[FLIGHT_MAX];
	size_t started, ended, bytes_in_flight;
	int64_t now, link_free_at;
};

struct measures {
	double share; /* of the link's rate */
	size_t most_in_flight;
	int64_t longest_wait;
};

static struct transfer transfer;

static void begin(void)
{
	transfer = (struct transfer){.now = SECOND};
	flow_init(&transfer.flow, 64 * MIB);
}

static void fill_window(struct link link, size_t piece_max)
{
	struct flow_plan plan = flow_plan(&transfer.flow, link.round_trip, piece_max);

	EXPECT(plan.piece > 0 && plan.piece <= piece_max && plan.window >= plan.piece,
	       "pieces of %zu in a window of %zu", plan.piece, plan.window);
	while (transfer.bytes_in_flight + plan.piece <= plan.window) {
		EXPECT(transfer.started - transfer.ended < FLIGHT_MAX, "too many calls in flight");
		transfer.link_free_at = GREATER(transfer.link_free_at, transfer.now) +
		                        (int64_t)((double)plan.piece / link.rate * SECOND);
		transfer.flights[transfer.started++ % FLIGHT_MAX] =
			(struct flight){.mark = flow_mark(&transfer.flow, transfer.now),
		                        .size = plan.piece,
		                        .due = transfer.link_free_at + link.round_trip};
		transfer.bytes_in_flight += plan.piece;
	}
}

static struct measures run(struct link link, size_t piece_max, int64_t duration)
{
	struct measures measures = {0};
	int64_t start = transfer.now;
	double moved = 0;

	while (transfer.now - start < duration) {
		struct flight flight;
		int64_t latency;

		fill_window(link, piece_max);
		measures.most_in_flight =
			GREATER(measures.most_in_flight, transfer.bytes_in_flight);
		flight = transfer.flights[transfer.ended++ % FLIGHT_MAX];
		latency = flight.due - flight.mark.at;
		transfer.now = GREATER(transfer.now, flight.due);
		transfer.bytes_in_flight -= flight.size;
		flow_note(&transfer.flow, flight.mark, flight.size,
		          (struct flow_times){.now = transfer.now,
		                              .latency = latency,
		                              .round_trip = link.round_trip});
		measures.longest_wait = GREATER(measures.longest_wait, latency);
		moved += (double)flight.size;
	}
	measures.share = moved / clock_seconds(transfer.now - start) / link.rate;
	return measures;
}

START_TEST(the_window_fills_each_link_within_bounded_memory)
{
	static const struct link links[] = {{3e9, MILLISECOND / 20},   {1.2e9, 2 * MILLISECOND},
	                                    {1.2e9, 10 * MILLISECOND}, {120e6, 100 * MILLISECOND},
	                                    {12e6, 30 * MILLISECOND},  {125e3, 50 * MILLISECOND}};
	static const size_t piece_limits[] = {MIB, 100000};

	for (size_t i = 0; i < 2 * COUNT_OF(links); i++) {
		struct link link = links[i / 2];
		size_t piece_max = piece_limits[i % 2];
		int64_t duration = 20 * link.round_trip + (int64_t)(8e6 / link.rate * SECOND);
		struct measures start, steady;

		begin();
		start = run(link, piece_max, duration);
		steady = run(link, piece_max, duration);
		ck_assert_msg(start.share > 0.5 && steady.share > 0.9, "case %zu: %g, and then %g",
		              i, start.share, steady.share);
		ck_assert_uint_le(GREATER(start.most_in_flight, steady.most_in_flight), 64 * MIB);
	}
}

START_TEST(the_first_round_trip_shows_how_much_the_path_holds)
{
	const struct link link = {1.2e9, 10 * MILLISECOND};
	const double path_holds = link.rate * clock_seconds(link.round_trip);

	begin();
	run(link, MIB, link.round_trip + MILLISECOND);
	ck_assert_double_ge((double)flow_plan(&transfer.flow, link.round_trip, MIB).window,
	                    path_holds);
}

START_TEST(a_long_link_is_filled_past_the_budget_until_replies_are_dropped)
{
	struct link link = {1.2e9, 100 * MILLISECOND};

	begin();
	run(link, MIB, 2 * SECOND);
	ck_assert_double_gt(run(link, MIB, SECOND).share, 0.9);
	for (int i = 0; i < 4; i++)
		flow_note_overrun(&transfer.flow);
	ck_assert_uint_le(flow_plan(&transfer.flow, link.round_trip, MIB).window, 64 * MIB);
	run(link, MIB, 3 * SECOND);
	ck_assert_double_gt(run(link, MIB, SECOND).share, 0.9);
}

START_TEST(a_short_link_gets_a_small_window)
{
	begin();
	ck_assert_uint_le(run((struct link){2e9, MILLISECOND / 20}, MIB, SECOND).most_in_flight,
	                  8 * MIB);
}

/* After 20 s without an answer, a connection would be replaced. */
START_TEST(no_call_waits_long_behind_our_own_on_a_slow_link)
{
	const struct link slow = {125e3, 50 * MILLISECOND};

	begin();
	run(slow, MIB, 120 * SECOND);
	ck_assert_int_lt(run(slow, MIB, 120 * SECOND).longest_wait, 5 * SECOND);
}

START_TEST(the_window_follows_a_link_that_changes)
{
	const struct link fast = {120e6, 20 * MILLISECOND}, slow = {1e6, 20 * MILLISECOND};

	begin();
	run(fast, MIB, 2 * SECOND);
	run(slow, MIB, 120 * SECOND);
	ck_assert_int_lt(run(slow, MIB, 10 * SECOND).longest_wait, 5 * SECOND);
	run(fast, MIB, 3 * SECOND);
	ck_assert_double_gt(run(fast, MIB, SECOND).share, 0.9);
}

START_TEST(a_pause_of_the_callers_does_not_close_the_window)
{
	const struct link link = {120e6, 100 * MILLISECOND};

	begin();
	run(link, MIB, 5 * SECOND);
	transfer.now += 10 * SECOND;
	run(link, MIB, SECOND);
	ck_assert_double_gt(run(link, MIB, SECOND).share, 0.9);
}

START_TEST(tiny_pieces_do_not_make_endless_calls)
{
	begin();
	ck_assert_uint_le(run((struct link){1e9, 100 * MILLISECOND}, 512, SECOND).most_in_flight,
	                  (size_t)FLIGHT_MAX * 512);
}

START_TEST(pages_grow_only_while_the_server_fills_them_quickly)
{
	ck_assert_uint_eq(page_next_size(256 * KIB, 255 * KIB, 3 * MILLISECOND), 512 * KIB);
	ck_assert_uint_eq(page_next_size(MIB, MIB, MILLISECOND), MIB);
	ck_assert_uint_eq(page_next_size(256 * KIB, 64 * KIB, MILLISECOND), 256 * KIB);
	ck_assert_uint_eq(page_next_size(512 * KIB, 511 * KIB, 15 * MILLISECOND), 512 * KIB);
	ck_assert_uint_eq(page_next_size(MIB, MIB, 50 * MILLISECOND), 256 * KIB);
}

void add_flow_tests(Suite *suite)
{
	UNIT_ADD(suite, the_window_fills_each_link_within_bounded_memory,
	         the_first_round_trip_shows_how_much_the_path_holds,
	         a_long_link_is_filled_past_the_budget_until_replies_are_dropped,
	         a_short_link_gets_a_small_window, no_call_waits_long_behind_our_own_on_a_slow_link,
	         the_window_follows_a_link_that_changes,
	         a_pause_of_the_callers_does_not_close_the_window,
	         tiny_pieces_do_not_make_endless_calls,
	         pages_grow_only_while_the_server_fills_them_quickly);
}
