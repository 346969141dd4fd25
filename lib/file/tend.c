#include "file/tend.h"

#include "file/file.h"

#define PERIOD (100 * MILLISECOND)
#define PERIOD_WHILE_SHORT (10 * MILLISECOND)

static struct rpc_engine *engine_of(struct server *server)
{
	return server_backend(server)->engine;
}

static void run(struct job *job);

/* On the I/O thread, which must not wait for a file's lock. */
static void fire(struct rpc_timer *timer)
{
	struct server *server = CONTAINER_OF(timer, struct server, writers.timer);
	struct writers *table = &server->writers;

	if (atomic_exchange(&table->job_is_busy, true))
		return;
	table->job.run = run;
	if (pool_submit(&server->pool, &table->job) == 0)
		return;
	table->job_is_busy = false;
	rpc_timer_set(engine_of(server), timer, clock_now() + PERIOD);
}

/* Under the table's lock. */
static void set_timer(struct server *server)
{
	bool is_short = server->reading.budget.is_wanted || server->writing.budget.is_wanted;

	if (!server->writers.timer.fire)
		server->writers.timer.fire = fire;
	server->writers.is_tending = true;
	rpc_timer_set(engine_of(server), &server->writers.timer,
	              clock_now() + (is_short ? PERIOD_WHILE_SHORT : PERIOD));
}

static void tend(struct shared_file *shared, struct tending *tending)
{
	bool holds_bytes = false;
	nfsc_file *file;

	shared_lock(shared);
	tending->now = clock_now();
	LIST_FOREACH (file, &shared->files, files_link) {
		holds_bytes |= reader_tend(file, tending);
		holds_bytes |= writer_tend(file, tending);
	}
	shared->is_tended = false;
	if (holds_bytes)
		tend_later(shared);
	shared_unlock(shared);
}

static void run(struct job *job)
{
	struct server *server = CONTAINER_OF(job, struct server, writers.job);
	struct writers *table = &server->writers;
	struct tending tending = {
		.is_short_for_reads = atomic_exchange(&server->reading.budget.is_wanted, false),
		.is_short_for_writes = atomic_exchange(&server->writing.budget.is_wanted, false),
		.spared = server->reading.budget.limit / 8};
	struct shared_list due = LIST_HEAD_INITIALIZER(due);
	struct shared_file *shared;

	pthread_mutex_lock(&table->lock);
	while ((shared = LIST_FIRST(&table->tended))) {
		LIST_REMOVE(shared, tended_link);
		LIST_INSERT_HEAD(&due, shared, tended_link);
	}
	while ((shared = LIST_FIRST(&due))) {
		LIST_REMOVE(shared, tended_link);
		shared->has_tended_link = false;
		shared->references++;
		pthread_mutex_unlock(&table->lock);
		tend(shared, &tending);
		shared_unref(shared);
		pthread_mutex_lock(&table->lock);
	}
	table->job_is_busy = false;
	table->is_tending = false;
	if (!LIST_EMPTY(&table->tended))
		set_timer(server);
	pthread_mutex_unlock(&table->lock);
}

void tend_later(struct shared_file *shared)
{
	struct writers *table = &shared->server->writers;

	shared_assert_locked(shared);
	if (shared->is_tended)
		return;
	shared->is_tended = true;
	pthread_mutex_lock(&table->lock);
	LIST_INSERT_HEAD(&table->tended, shared, tended_link);
	shared->has_tended_link = true;
	if (!table->is_tending)
		set_timer(shared->server);
	pthread_mutex_unlock(&table->lock);
}

void tend_reclaim(struct server *server, struct budget *budget)
{
	if (atomic_exchange(&budget->is_wanted, true))
		return;
	pthread_mutex_lock(&server->writers.lock);
	set_timer(server);
	pthread_mutex_unlock(&server->writers.lock);
}

void tend_stop(struct server *server)
{
	if (server->writers.timer.fire)
		rpc_timer_cancel(engine_of(server), &server->writers.timer);
	server->writers.is_tending = false;
}
