#ifndef TESTS_SOAK_H
#define TESTS_SOAK_H

#include "../api/api.h"

#include <pthread.h>
#include <stdatomic.h>

enum { WORKERS = 32, VIEWS = 8, PATHS = 200, OPENS_PER_PATH = 5, TRANSFER_MAX = 96 * 1024 };

struct view {
	nfsc *client;
	atomic_uint cancel_edges;  /* rises before a cancel and after its resume: odd in between */
	pthread_mutex_t no_cancel; /* held from a cancel to its resume, or to keep one away */
};

struct opened {
	nfsc_file *file;
	struct view *view;
	uint32_t flags;
};

/* A file on the server, its open files, and the bytes that it must hold. */
struct path {
	char name[16];
	pthread_rwlock_t lock;     /* shared by the steps that keep the size and the positions */
	pthread_mutex_t halves[2]; /* each such step takes the half of the file that it works in */
	struct opened opens[OPENS_PER_PATH];
	uint8_t *bytes; /* zero beyond the size */
	size_t size, capacity;
};

struct soak {
	struct view views[VIEWS];
	struct path paths[PATHS];
	const uint8_t *noise; /* 2 * TRANSFER_MAX bytes, from which writes take theirs */
	unsigned seed, pause_ms;
	atomic_bool stopping;
	atomic_ullong steps, bytes_checked, bytes_written, calls_canceled;
};

struct worker {
	struct soak *soak;
	pthread_t thread;
	struct path *path; /* of the step in hand */
	struct opened *opened;
	unsigned cancel_edges; /* the view's, before the latest call */
	unsigned random;
	uint8_t buffer[TRANSFER_MAX];
};

static inline size_t below(unsigned *random, size_t limit)
{
	return (size_t)rand_r(random) % limit;
}

/* Opens the worker's `opened` on its `path`, with a random view and flags. */
void step_open(struct worker *worker);
/* Does one random thing to a random open file, and fails the test if the result is wrong. */
void step_take(struct worker *worker);

#endif
