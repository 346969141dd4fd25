/*
 * How much data to keep in flight in one direction, and in what pieces: twice what the path holds,
 * by the measured rate and round trip. It is handed the time and does no I/O.
 */
#ifndef PROTO_FLOW_H
#define PROTO_FLOW_H

#include "base/macros.h"
#include "proto/budget.h"

#include <pthread.h>
#include <stdint.h>

struct flow {
	pthread_mutex_t lock;
	struct budget budget;
	_Atomic uint64_t delivered;
	double rate;           /* bytes a second; 0 until measured */
	int64_t least_latency; /* of a large piece */
	size_t window_max;     /* may be above the budget: bytes in flight take no memory */
};

/* Taken when a piece starts. */
struct flow_mark {
	int64_t at;
	uint64_t delivered;
};

struct flow_times {
	int64_t now;
	int64_t latency; /* the server's and the network's part of a piece's time */
	int64_t round_trip;
};

struct flow_plan {
	size_t window, piece;
};

void flow_init(struct flow *flow, size_t budget);
struct flow_mark flow_mark(const struct flow *flow, int64_t now);
/* Measures the rate by a piece that has been delivered. */
void flow_note(struct flow *flow, struct flow_mark mark, size_t size, struct flow_times times);
/* Bytes beyond the budget came faster than they were taken, and were dropped. */
void flow_note_overrun(struct flow *flow);
struct flow_plan flow_plan(struct flow *flow, int64_t round_trip, size_t piece_max);

#endif
