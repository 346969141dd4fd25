#include "pool.h"

#include "../common/memory.h"
#include "../common/report.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { STACK_SIZE = 512 * 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
static pthread_cond_t drained = PTHREAD_COND_INITIALIZER;
static struct job_queue jobs;
static size_t unfinished;
static pthread_t *threads;
static uint32_t thread_count;
static uint32_t thread_limit;
static bool closing;

void queue_push(struct job_queue *queue, struct job *job)
{
	job->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = job;
	queue->last = job;
}

struct job *queue_pop(struct job_queue *queue)
{
	struct job *job = queue->first;

	if (job)
		queue->first = job->next;
	return job;
}

void pool_open(uint32_t limit)
{
	thread_limit = limit;
	threads = must(calloc(limit + 1, sizeof *threads));
}

static void *serve(void *unused)
{
	pthread_mutex_lock(&lock);
	while (!closing) {
		struct job *job = queue_pop(&jobs);

		if (!job) {
			pthread_cond_wait(&work, &lock);
			continue;
		}
		pthread_mutex_unlock(&lock);
		job->run(job);
		pthread_mutex_lock(&lock);
		if (--unfinished == 0)
			pthread_cond_signal(&drained);
	}
	pthread_mutex_unlock(&lock);
	return unused;
}

/* Fewer threads will do, but not none. */
static void add_thread(void)
{
	pthread_attr_t attributes;
	nfsc_error error;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);

	int code = pthread_create(&threads[thread_count], &attributes, serve, NULL);

	pthread_attr_destroy(&attributes);
	if (code == 0) {
		thread_count++;
	} else if (thread_count > 0) {
		thread_limit = thread_count;
	} else {
		nfsc_error_set(&error, code, "cannot start a thread");
		report_fatal(NULL, &error);
	}
}

void pool_submit(struct job *job, void (*run)(struct job *job))
{
	job->run = run;
	pthread_mutex_lock(&lock);
	if (thread_limit == 0) {
		pthread_mutex_unlock(&lock);
		run(job);
		return;
	}
	queue_push(&jobs, job);
	if (++unfinished > thread_count && thread_count < thread_limit)
		add_thread();
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&work);
}

bool pool_others_are_working(void)
{
	pthread_mutex_lock(&lock);

	bool are_working = unfinished > 1 && thread_count > 1;

	pthread_mutex_unlock(&lock);
	return are_working;
}

void pool_drain(void)
{
	pthread_mutex_lock(&lock);
	while (unfinished > 0)
		pthread_cond_wait(&drained, &lock);
	pthread_mutex_unlock(&lock);
}

void pool_close(void)
{
	pool_drain();
	pthread_mutex_lock(&lock);
	closing = true;
	pthread_cond_broadcast(&work);
	pthread_mutex_unlock(&lock);
	for (uint32_t i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}
