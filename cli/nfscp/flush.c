#include "flush.h"

#include "outcome.h"

#include <poll.h>
#include <pthread.h>

enum { BATCH_MAX = 4096, WAIT_MAX_MS = 250, WAIT_STEP_MS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct job_queue batch;
static atomic_size_t batch_size;
static struct job flusher;
static bool is_flushing;
static nfsc_error failure;
static atomic_bool has_failed;

static void flush(void)
{
	if (!has_failed && tree_local_flush(&failure) < 0)
		has_failed = true;
}

/* It gathers files for as long as other threads are making them. */
static void run(struct job *job)
{
	for (int waited = 0;
	     waited < WAIT_MAX_MS && batch_size < BATCH_MAX && pool_others_are_working();
	     waited += WAIT_STEP_MS)
		poll(NULL, 0, WAIT_STEP_MS);
	pthread_mutex_lock(&lock);

	struct job_queue due = batch;

	batch = (struct job_queue){0};
	batch_size = 0;
	pthread_mutex_unlock(&lock);
	flush();
	while ((job = queue_pop(&due)))
		pool_submit(job, job->run);
	pthread_mutex_lock(&lock);
	is_flushing = batch.first != NULL;
	if (is_flushing)
		pool_submit(&flusher, run);
	pthread_mutex_unlock(&lock);
}

void flush_defer(struct task *task, void (*then)(struct job *job))
{
	task->job.run = then;
	pthread_mutex_lock(&lock);
	queue_push(&batch, &task->job);
	batch_size++;
	if (!is_flushing)
		pool_submit(&flusher, run);
	is_flushing = true;
	pthread_mutex_unlock(&lock);
}

const nfsc_error *flush_failure(void)
{
	return has_failed ? &failure : NULL;
}

void flush_all(void)
{
	bool had_failed = has_failed;

	flush();
	if (has_failed && !had_failed)
		outcome_fail(NULL, "", AT_DEST, &failure);
}
