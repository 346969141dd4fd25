#include "flush.h"

#include <poll.h>
#include <pthread.h>

enum { BATCH_MAX = 4096, WAIT_MAX_MS = 250, WAIT_STEP_MS = 2 };

static void flush(struct copier *copier)
{
	if (!copier->flush.has_failed && tree_local_flush(&copier->flush.failure) < 0)
		copier->flush.has_failed = true;
}

/* It gathers files for as long as other threads are making them. */
static void run(struct job *job)
{
	struct copier *copier = CONTAINER_OF(job, struct copier, flush.job);
	struct job_queue due = TAILQ_HEAD_INITIALIZER(due);

	for (int waited = 0; waited < WAIT_MAX_MS && copier->flush.batch_size < BATCH_MAX &&
	                     pool_others_are_working(&copier->pool);
	     waited += WAIT_STEP_MS)
		poll(NULL, 0, WAIT_STEP_MS);
	pthread_mutex_lock(&copier->flush.lock);
	TAILQ_CONCAT(&due, &copier->flush.batch, link);
	copier->flush.batch_size = 0;
	pthread_mutex_unlock(&copier->flush.lock);
	flush(copier);
	while ((job = queue_pop(&due)))
		copier_submit(copier, job, job->run);
	pthread_mutex_lock(&copier->flush.lock);
	copier->flush.is_running = !TAILQ_EMPTY(&copier->flush.batch);
	if (copier->flush.is_running)
		copier_submit(copier, &copier->flush.job, run);
	pthread_mutex_unlock(&copier->flush.lock);
}

void flush_defer(struct task *task, void (*then)(struct job *job))
{
	struct copier *copier = task->copier;

	task->job.run = then;
	pthread_mutex_lock(&copier->flush.lock);
	TAILQ_INSERT_TAIL(&copier->flush.batch, &task->job, link);
	copier->flush.batch_size++;

	bool was_running = copier->flush.is_running;

	copier->flush.is_running = true;
	pthread_mutex_unlock(&copier->flush.lock);
	if (!was_running)
		copier_submit(copier, &copier->flush.job, run);
}

const nfsc_error *flush_failure(struct copier *copier)
{
	return copier->flush.has_failed ? &copier->flush.failure : NULL;
}

void flush_all(struct copier *copier)
{
	bool had_failed = copier->flush.has_failed;

	flush(copier);
	if (copier->flush.has_failed && !had_failed)
		outcome_fail(copier, NULL, "", AT_DEST, &copier->flush.failure);
}
