/* A bounded thread pool that grows as jobs need it. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/list.h"

#include <pthread.h>

struct job {
	struct list link;
	void (*run)(struct job *job);
};

struct pool {
	pthread_mutex_t lock;
	struct list queue;
	struct list idle; /* the most recently used first, while its stack is warm */
	struct worker *workers;
	unsigned count, limit;
	size_t stack_size;
	bool jobs_may_queue, stopping;
};

/* Starts a thread with every signal blocked. A stack size of 0 is the system's. */
int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *argument);

/* A pool whose jobs wait for each other must not let them queue: it refuses them instead. */
void pool_init(struct pool *pool, unsigned limit, size_t stack_size, bool jobs_may_queue);
/* Runs what is queued and ends the threads. */
void pool_destroy(struct pool *pool);
/* Returns a negative errno value if no thread will run the job. */
int pool_submit(struct pool *pool, struct job *job);
/* Takes back a submitted job, unless a thread has it. */
bool pool_withdraw(struct pool *pool, struct job *job);
/* Runs `each` for the indices below `count`, on this thread and on as many others as help. */
void pool_for_each(struct pool *pool, size_t count, void (*each)(void *context, size_t index),
                   void *context);

#endif
