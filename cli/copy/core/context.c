#include "context.h"

#include <assert.h>

enum { BACKLOG_FULL = 16384, BACKLOG_LOW = 12288 };

bool copier_defer_exit(struct copier *copier)
{
	copier->exit_deferrals++;
	if (!copier->stopped)
		return true;
	copier->exit_deferrals--;
	return false;
}

void copier_allow_exit(struct copier *copier)
{
	assert(copier->exit_deferrals > 0);
	copier->exit_deferrals--;
}

/* The pool has had a thread from the start, so it queues what it cannot run. */
void copier_submit(struct copier *copier, struct job *job, void (*run)(struct job *job))
{
	job->run = run;
	pool_submit(&copier->pool, job);
}

struct job *queue_pop(struct job_queue *queue)
{
	struct job *job = TAILQ_FIRST(queue);

	if (job)
		TAILQ_REMOVE(queue, job, link);
	return job;
}

bool is_locked(pthread_mutex_t *lock)
{
	return pthread_mutex_trylock(lock) != 0 || pthread_mutex_unlock(lock) != 0;
}

void backlog_add(struct copier *copier)
{
	copier->backlog.count++;
}

void backlog_remove(struct copier *copier)
{
	if (--copier->backlog.count != BACKLOG_LOW)
		return;
	pthread_mutex_lock(&copier->backlog.lock);
	pthread_cond_signal(&copier->backlog.has_room);
	pthread_mutex_unlock(&copier->backlog.lock);
}

void backlog_wait(struct copier *copier)
{
	if (copier->backlog.count < BACKLOG_FULL)
		return;
	pthread_mutex_lock(&copier->backlog.lock);
	while (copier->backlog.count > BACKLOG_LOW)
		pthread_cond_wait(&copier->backlog.has_room, &copier->backlog.lock);
	pthread_mutex_unlock(&copier->backlog.lock);
}
