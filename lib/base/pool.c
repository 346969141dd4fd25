#include "base/pool.h"

#include "base/clock.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

#define IDLE_LIMIT (2 * SECOND)
enum { FOR_EACH_HELPERS = 63 };

struct worker {
	LIST_ENTRY(worker) link;
	struct pool *pool;
	struct job *job; /* handed over, so that each job wakes one thread */
	pthread_cond_t wake;
};

int thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	sigset_t all, before;
	int code = pthread_attr_init(&attributes);

	if (code != 0)
		return error_result(code);
	if (stack_size > 0)
		pthread_attr_setstacksize(&attributes, stack_size);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	code = pthread_create(thread, &attributes, run, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return code == 0 ? 0 : error_result(code);
}

static void count_finished(struct pool *pool)
{
	if (--pool->unfinished == 0)
		pthread_cond_broadcast(&pool->drained);
}

static void unqueue(struct pool *pool, struct job *job)
{
	TAILQ_REMOVE(&pool->queue, job, link);
	job->is_queued = false;
}

static void await_job(struct worker *worker)
{
	struct pool *pool = worker->pool;
	int64_t deadline = clock_now() + IDLE_LIMIT;

	LIST_INSERT_HEAD(&pool->idle, worker, link);
	while (!worker->job && !pool->stopping &&
	       clock_wait_until(&worker->wake, &pool->lock, deadline))
		continue;
	if (!worker->job)
		LIST_REMOVE(worker, link);
}

/* Releases the lock. */
static void retire(struct worker *worker)
{
	struct pool *pool = worker->pool;
	pthread_t previous = pool->last_ended;
	bool has_previous = pool->has_ended;

	pool->last_ended = pthread_self();
	pool->has_ended = true;
	LIST_INSERT_HEAD(&pool->spare, worker, link);
	if (--pool->count == 0)
		pthread_cond_broadcast(&pool->drained);
	pthread_mutex_unlock(&pool->lock);
	if (has_previous)
		pthread_join(previous, NULL);
}

/* Waits for the job after the one that has just run. NULL if the thread is to end. */
static struct job *next_job(struct worker *worker)
{
	struct pool *pool = worker->pool;
	struct job *job;

	pthread_mutex_lock(&pool->lock);
	count_finished(pool);
	worker->job = TAILQ_FIRST(&pool->queue);
	if (worker->job)
		unqueue(pool, worker->job);
	else
		await_job(worker);
	if ((job = worker->job))
		pthread_mutex_unlock(&pool->lock);
	else
		retire(worker);
	return job;
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	if (worker->pool->flags & POOL_KEEPS_SIGNAL_MASK)
		pthread_sigmask(SIG_SETMASK, &worker->pool->signal_mask, NULL);
	for (struct job *job = worker->job; job; job = next_job(worker))
		job->run(job);
	return NULL;
}

static int add_spare(struct pool *pool)
{
	struct worker *worker = calloc(1, sizeof *worker);

	if (!worker)
		return -ENOMEM;
	worker->pool = pool;
	clock_init_condition(&worker->wake);
	LIST_INSERT_HEAD(&pool->spare, worker, link);
	return 0;
}

static int add_worker(struct pool *pool, struct job *job)
{
	struct worker *worker;
	pthread_t thread;
	int result;

	if (pool->count == pool->limit)
		return -EAGAIN;
	if (LIST_EMPTY(&pool->spare) && (result = add_spare(pool)) < 0)
		return result;
	worker = LIST_FIRST(&pool->spare);
	worker->job = job;
	if ((result = thread_start(&thread, pool->stack_size, work, worker)) < 0)
		return result;
	LIST_REMOVE(worker, link);
	pool->count++;
	return 0;
}

void pool_init(struct pool *pool, unsigned limit, size_t stack_size, unsigned flags)
{
	*pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
	                      .drained = PTHREAD_COND_INITIALIZER,
	                      .limit = limit,
	                      .stack_size = stack_size,
	                      .flags = flags};
	TAILQ_INIT(&pool->queue);
	pthread_sigmask(SIG_BLOCK, NULL, &pool->signal_mask);
}

void pool_raise_limit(struct pool *pool, unsigned limit)
{
	pthread_mutex_lock(&pool->lock);
	pool->limit = GREATER(pool->limit, limit);
	pthread_mutex_unlock(&pool->lock);
}

void pool_destroy(struct pool *pool)
{
	struct worker *worker, *next;

	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	LIST_FOREACH (worker, &pool->idle, link)
		pthread_cond_signal(&worker->wake);
	while (pool->count > 0)
		pthread_cond_wait(&pool->drained, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	if (pool->has_ended)
		pthread_join(pool->last_ended, NULL);
	for (worker = LIST_FIRST(&pool->spare); worker; worker = next) {
		next = LIST_NEXT(worker, link);
		pthread_cond_destroy(&worker->wake);
		free(worker);
	}
	pthread_cond_destroy(&pool->drained);
	pthread_mutex_destroy(&pool->lock);
}

int pool_submit(struct pool *pool, struct job *job)
{
	struct worker *woken = NULL;
	int result = 0;

	job->is_queued = false;
	if (pool->limit == 0) {
		job->run(job);
		return 0;
	}
	pthread_mutex_lock(&pool->lock);
	if (pool->stopping) {
		result = -ECANCELED;
	} else if ((woken = LIST_FIRST(&pool->idle))) {
		LIST_REMOVE(woken, link);
		woken->job = job;
	} else if ((result = add_worker(pool, job)) < 0 && (pool->flags & POOL_QUEUES) &&
	           pool->count > 0) {
		TAILQ_INSERT_TAIL(&pool->queue, job, link);
		job->is_queued = true;
		result = 0;
	}
	pool->unfinished += result == 0;
	pthread_mutex_unlock(&pool->lock);
	if (woken)
		pthread_cond_signal(&woken->wake);
	return result;
}

bool pool_withdraw(struct pool *pool, struct job *job)
{
	bool queued;

	pthread_mutex_lock(&pool->lock);
	queued = job->is_queued;
	if (queued) {
		unqueue(pool, job);
		count_finished(pool);
	}
	pthread_mutex_unlock(&pool->lock);
	return queued;
}

void pool_drain(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	while (pool->unfinished > 0)
		pthread_cond_wait(&pool->drained, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}

bool pool_others_are_working(struct pool *pool)
{
	bool are_working;

	pthread_mutex_lock(&pool->lock);
	are_working = pool->unfinished > 1 && pool->count > 1;
	pthread_mutex_unlock(&pool->lock);
	return are_working;
}

struct for_each {
	void (*each)(void *context, size_t index);
	void *context;
	size_t count;
	atomic_size_t next;
	pthread_mutex_t lock;
	pthread_cond_t helper_done;
	size_t helpers_done;
};

struct helper {
	struct job job;
	struct for_each *loop;
};

static void take_indices(struct for_each *loop)
{
	size_t index;

	while ((index = atomic_fetch_add(&loop->next, 1)) < loop->count)
		loop->each(loop->context, index);
}

static void help(struct job *job)
{
	struct for_each *loop = CONTAINER_OF(job, struct helper, job)->loop;

	take_indices(loop);
	pthread_mutex_lock(&loop->lock);
	loop->helpers_done++;
	pthread_cond_signal(&loop->helper_done);
	pthread_mutex_unlock(&loop->lock);
}

void pool_for_each(struct pool *pool, size_t count, void (*each)(void *context, size_t index),
                   void *context)
{
	struct for_each loop = {.each = each,
	                        .context = context,
	                        .count = count,
	                        .lock = PTHREAD_MUTEX_INITIALIZER,
	                        .helper_done = PTHREAD_COND_INITIALIZER};
	struct helper helpers[FOR_EACH_HELPERS];
	size_t submitted = 0, begun = 0;

	for (; submitted < FOR_EACH_HELPERS && submitted + 1 < count; submitted++) {
		helpers[submitted] = (struct helper){.job.run = help, .loop = &loop};
		if (pool_submit(pool, &helpers[submitted].job) < 0)
			break;
	}
	take_indices(&loop);
	/* A job may call this, so it must never wait for one that is still queued. */
	for (size_t i = 0; i < submitted; i++)
		begun += !pool_withdraw(pool, &helpers[i].job);
	pthread_mutex_lock(&loop.lock);
	while (loop.helpers_done < begun)
		pthread_cond_wait(&loop.helper_done, &loop.lock);
	pthread_mutex_unlock(&loop.lock);
}
