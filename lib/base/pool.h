/* A bounded thread pool that grows as jobs need it. Its threads end when they have been idle. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/macros.h"
#include "base/queue.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

enum pool_flags {
	/* Without it a full pool refuses a job, as it must if its jobs wait for each other. */
	POOL_QUEUES = 1,
	/*
	 * The threads get the signal mask of pool_init's caller, instead of blocking
	 * all signals.
	 */
	POOL_KEEPS_SIGNAL_MASK = 2
};

struct job {
	TAILQ_ENTRY(job) link;
	bool is_queued;
	void (*run)(struct job *job);
};

struct pool {
	pthread_mutex_t lock;
	pthread_cond_t drained; /* of jobs, or of threads */
	TAILQ_HEAD(, job) queue;
	LIST_HEAD(, worker) idle;  /* the most recently used first: its stack is in the cache */
	LIST_HEAD(, worker) spare; /* without a thread; kept, since a late signal may reach one */
	pthread_t last_ended;      /* each thread that ends joins the one before */
	bool has_ended;
	unsigned count, flags;
	atomic_uint limit;
	size_t unfinished; /* jobs that are queued or running */
	size_t stack_size;
	sigset_t signal_mask;
	bool stopping;
};

/* Starts a thread with every signal blocked. A stack size of 0 is the system's. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *argument);

/* With a limit of 0, each job runs inside pool_submit. */
void pool_init(struct pool *pool, unsigned limit, size_t stack_size, unsigned flags);
/* For a pool that has threads. It takes effect as further jobs are submitted. */
void pool_raise_limit(struct pool *pool, unsigned limit);
/* Runs what is queued and ends the threads. */
void pool_destroy(struct pool *pool);
/* Returns a negative errno value if no thread will run the job. */
int pool_submit(struct pool *pool, struct job *job);
/* Takes back a submitted job, unless a thread has it. */
bool pool_withdraw(struct pool *pool, struct job *job);
/* Waits until no job is queued or running. Not for a job to call. */
void pool_drain(struct pool *pool);
/* For a job: whether there are others, and it may wait without holding them all up. */
bool pool_others_are_working(struct pool *pool);
/* Runs `each` for the indices below `count`, on this thread and on as many others as help. */
void pool_for_each(struct pool *pool, size_t count, void (*each)(void *context, size_t index),
                   void *context);

#endif
