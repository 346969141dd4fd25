#include "unit.h"

#include "base/event.h"
#include "base/pool.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>

enum { LIMIT = 3, JOBS = 8, INDICES = 20 };

/* Holds its thread until the gate is raised. */
struct gated_job {
	struct job job;
	int runs;
};

static struct pool pool;
static struct event gate;
static struct gated_job jobs[JOBS];

static void pass_gate(struct job *job)
{
	event_wait(&gate, 0);
	CONTAINER_OF(job, struct gated_job, job)->runs++;
}

static void start_pool(unsigned flags)
{
	event_init(&gate);
	pool_init(&pool, LIMIT, 0, flags);
	for (size_t i = 0; i < JOBS; i++)
		jobs[i] = (struct gated_job){.job.run = pass_gate};
}

static void finish_pool(void)
{
	event_raise(&gate);
	pool_destroy(&pool);
	event_destroy(&gate);
}

START_TEST(a_pool_grows_to_its_limit_and_runs_each_job_once)
{
	start_pool(POOL_QUEUES);
	for (unsigned i = 0; i < JOBS; i++) {
		ck_assert_uint_eq(pool.count, LESSER(i, LIMIT));
		ck_assert_int_eq(pool_submit(&pool, &jobs[i].job), 0);
	}
	finish_pool();
	for (size_t i = 0; i < JOBS; i++)
		ck_assert_int_eq(jobs[i].runs, 1);
}

START_TEST(a_pool_without_a_queue_refuses_when_full)
{
	start_pool(0);
	for (size_t i = 0; i < JOBS; i++)
		ck_assert_int_eq(pool_submit(&pool, &jobs[i].job), i < LIMIT ? 0 : -EAGAIN);
	finish_pool();
	for (size_t i = 0; i < JOBS; i++)
		ck_assert_int_eq(jobs[i].runs, i < LIMIT);
}

START_TEST(only_a_queued_job_can_be_withdrawn)
{
	start_pool(POOL_QUEUES);
	for (size_t i = 0; i < JOBS; i++)
		ck_assert_int_eq(pool_submit(&pool, &jobs[i].job), 0);
	ck_assert(!pool_withdraw(&pool, &jobs[0].job) && pool_withdraw(&pool, &jobs[LIMIT].job));
	finish_pool();
	for (size_t i = 0; i < JOBS; i++)
		ck_assert_int_eq(jobs[i].runs, i != LIMIT);
}

START_TEST(draining_waits_for_queued_jobs_but_not_for_withdrawn_ones)
{
	start_pool(POOL_QUEUES);
	for (size_t i = 0; i < JOBS; i++) {
		ck_assert_int_eq(pool_others_are_working(&pool), i > 1);
		ck_assert_int_eq(pool_submit(&pool, &jobs[i].job), 0);
	}
	ck_assert(pool_withdraw(&pool, &jobs[LIMIT].job));
	event_raise(&gate);
	pool_drain(&pool);
	ck_assert(!pool_others_are_working(&pool));
	for (size_t i = 0; i < JOBS; i++)
		ck_assert_int_eq(jobs[i].runs, i != LIMIT);
	finish_pool();
}

START_TEST(a_pool_without_threads_runs_a_job_at_once)
{
	start_pool(0);
	pool.limit = 0;
	event_raise(&gate);
	ck_assert_int_eq(pool_submit(&pool, &jobs[0].job), 0);
	ck_assert(jobs[0].runs == 1 && pool.count == 0);
	finish_pool();
}

static unsigned count_threads(void)
{
	unsigned count;

	pthread_mutex_lock(&pool.lock);
	count = pool.count;
	pthread_mutex_unlock(&pool.lock);
	return count;
}

/* This program's clock is far behind the system's, so each timed wait ends at once. */
START_TEST(idle_threads_end_and_later_jobs_get_new_ones)
{
	start_pool(POOL_QUEUES);
	event_raise(&gate);
	for (int round = 1; round <= 20; round++) {
		for (size_t i = 0; i < JOBS; i++)
			ck_assert_int_eq(pool_submit(&pool, &jobs[i].job), 0);
		while (count_threads() > 0)
			sched_yield();
		for (size_t i = 0; i < JOBS; i++)
			ck_assert_int_eq(jobs[i].runs, round);
	}
	finish_pool();
}

static void visit_cell(void *row, size_t index)
{
	((int *)row)[index]++;
}

static void visit_row(void *rows, size_t index)
{
	pool_for_each(&pool, INDICES, visit_cell, (int *)rows + index * INDICES);
}

static void assert_visits_each_once(void)
{
	int visits[INDICES * INDICES] = {0};

	pool_for_each(&pool, INDICES, visit_row, visits);
	for (size_t i = 0; i < COUNT_OF(visits); i++)
		EXPECT(visits[i] == 1, "%d visits to %zu", visits[i], i);
}

START_TEST(for_each_nests_and_needs_no_free_thread)
{
	start_pool(POOL_QUEUES);
	assert_visits_each_once();
	for (size_t i = 0; i < JOBS; i++)
		ck_assert_int_eq(pool_submit(&pool, &jobs[i].job), 0);
	assert_visits_each_once();
	finish_pool();
}

static void *read_mask(void *mask)
{
	pthread_sigmask(SIG_BLOCK, NULL, mask);
	return NULL;
}

START_TEST(a_thread_takes_no_signal_and_leaves_its_starters_mask_alone)
{
	pthread_t thread;
	sigset_t mask;

	sigemptyset(&mask);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	ck_assert_int_eq(thread_start(&thread, 0, read_mask, &mask), 0);
	pthread_join(thread, NULL);
	ck_assert(sigismember(&mask, SIGINT) && sigismember(&mask, SIGPIPE));
	read_mask(&mask);
	ck_assert(!sigismember(&mask, SIGINT));
}

static sigset_t job_mask;

static void read_job_mask(struct job *job)
{
	(void)job;
	read_mask(&job_mask);
}

START_TEST(a_pool_can_keep_its_makers_signal_mask)
{
	struct job job = {.run = read_job_mask};
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGINT);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	start_pool(POOL_KEEPS_SIGNAL_MASK);
	ck_assert_int_eq(pool_submit(&pool, &job), 0);
	finish_pool();
	ck_assert(sigismember(&job_mask, SIGINT) && !sigismember(&job_mask, SIGPIPE));
}

void add_pool_tests(Suite *suite)
{
	UNIT_ADD(suite, a_pool_grows_to_its_limit_and_runs_each_job_once,
	         a_pool_without_a_queue_refuses_when_full, only_a_queued_job_can_be_withdrawn,
	         draining_waits_for_queued_jobs_but_not_for_withdrawn_ones,
	         a_pool_without_threads_runs_a_job_at_once, a_pool_can_keep_its_makers_signal_mask,
	         for_each_nests_and_needs_no_free_thread,
	         idle_threads_end_and_later_jobs_get_new_ones,
	         a_thread_takes_no_signal_and_leaves_its_starters_mask_alone);
}
