/*
 * 32 threads use 1,000 open files of one client, while its views are cancelled and the server
 * restarts. No byte may be wrong, and memory, threads and descriptors must stay flat.
 *
 * SOAK_SECONDS is how long: 2 in `make check`, and 60 in `make check-soak`. With SOAK_PAUSE_MS,
 * each thread rests so long after each step. NFSC_TEST_SEED picks other steps, though not how the
 * threads interleave. However long it runs, the files take at most 21 MiB.
 */
#include "soak.h"
#include "usage.h"

#include <time.h>

enum { ROUNDS = 8, RESTART_EVERY_MS = 1000, CANCEL_MS_MAX = 20, LARGE_EVERY = 25 };

static struct soak soak;
static struct worker workers[WORKERS];
static unsigned random_state, cancels, restarts;

static int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void make_path(size_t number)
{
	struct path *path = &soak.paths[number];
	snprintf(path->name, sizeof path->name, "file%zu", number);
	pthread_rwlock_init(&path->lock, NULL);
	for (size_t i = 0; i < 2; i++)
		pthread_mutex_init(&path->halves[i], NULL);
	path->capacity = number % LARGE_EVERY == 0 ? MIB : 64 * KIB;
	path->bytes = MUST(calloc(1, path->capacity));
	path->size = below(&random_state, 64 * KIB);
	memcpy(path->bytes, soak.noise + number, path->size);
	fixture_put(path->name, path->bytes, path->size);
	workers->path = path;
	for (size_t i = 0; i < OPENS_PER_PATH; i++) {
		workers->opened = &path->opens[i];
		step_open(workers);
	}
}

static void begin(void)
{
	nfsc *client = MUST(nfsc_new(fixture_url("rsize=32768&wsize=32768"), NULL, &why));
	random_state = soak.seed = setting("NFSC_TEST_SEED", 1);
	soak.pause_ms = setting("SOAK_PAUSE_MS", 0);
	soak.noise = fixture_bytes((size_t)2 * TRANSFER_MAX, soak.seed);
	for (struct view *view = soak.views; view < soak.views + VIEWS; view++) {
		view->client = MUST(nfsc_view(client, NULL, &why));
		pthread_mutex_init(&view->no_cancel, NULL);
	}
	nfsc_free(client);
	for (struct worker *worker = workers; worker < workers + WORKERS; worker++) {
		worker->soak = &soak;
		worker->random = (unsigned)rand_r(&random_state);
	}
	for (size_t i = 0; i < PATHS; i++)
		make_path(i);
}

static void *work(void *worker)
{
	do {
		step_take(worker);
		if (soak.pause_ms)
			usleep(soak.pause_ms * 1000);
	} while (!soak.stopping);
	return NULL;
}

static void pause_briefly(void)
{
	usleep((useconds_t)below(&random_state, (size_t)CANCEL_MS_MAX * 1000));
}

static void cancel_a_view(void)
{
	struct view *view = &soak.views[below(&random_state, VIEWS)];
	if (pthread_mutex_trylock(&view->no_cancel) != 0)
		return;
	view->cancel_edges++;
	nfsc_cancel(view->client);
	pause_briefly();
	nfsc_resume(view->client);
	view->cancel_edges++;
	pthread_mutex_unlock(&view->no_cancel);
	cancels++;
}

/* Each way undoes the writes that are not yet stable. */
static void restart_server(void)
{
	static const char *const ways[] = {"now restart", "now lose", "now down=50", "now lose"};
	fixture_command(ways[restarts++ % COUNT_OF(ways)]);
}

static void run_round(int64_t length_ms)
{
	int64_t end = now_ms() + length_ms;
	soak.stopping = false;
	for (struct worker *worker = workers; worker < workers + WORKERS; worker++)
		ck_assert_int_eq(pthread_create(&worker->thread, NULL, work, worker), 0);
	for (int64_t restart_at = now_ms() + 100; now_ms() < end; pause_briefly()) {
		cancel_a_view();
		if (now_ms() >= restart_at) {
			restart_server();
			restart_at = now_ms() + RESTART_EVERY_MS;
		}
	}
	soak.stopping = true;
	for (struct worker *worker = workers; worker < workers + WORKERS; worker++)
		ck_assert_int_eq(pthread_join(worker->thread, NULL), 0);
}

/* With all files open but nothing in flight or cached, samples differ little unless something
 * leaks. */
static struct usage usage_at_rest(void)
{
	for (struct path *path = soak.paths; path < soak.paths + PATHS; path++)
		for (size_t i = 0; i < OPENS_PER_PATH; i++) {
			OK(nfsc_fsync(path->opens[i].file, &why));
			OK(nfsc_file_forget(path->opens[i].file, &why));
		}
	return usage_now();
}

static void close_and_compare(void)
{
	for (struct path *path = soak.paths; path < soak.paths + PATHS; path++)
		for (size_t i = 0; i < OPENS_PER_PATH; i++)
			OK(nfsc_close(path->opens[i].file, &why));
	for (size_t i = 0; i < VIEWS; i++)
		nfsc_free(soak.views[i].client);
	restart_server();
	for (struct path *path = soak.paths; path < soak.paths + PATHS; path++) {
		fixture_assert_holds(path->name, path->bytes, path->size);
		free(path->bytes);
	}
}

static void print_figures(unsigned seconds, const struct usage *samples)
{
	printf("NOTE: soak of %u s, seed %u: %llu steps, %llu MiB written, %llu MiB read and "
	       "checked, %u cancels that ended %llu calls, %u restarts that undid %s writes",
	       seconds, soak.seed, (unsigned long long)soak.steps, soak.bytes_written / MIB,
	       soak.bytes_checked / MIB, cancels, (unsigned long long)soak.calls_canceled, restarts,
	       fixture_command("undone"));
	for (enum resource resource = 0; resource < RESOURCES; resource++) {
		printf("; %s", usage_name(resource));
		for (size_t i = 0; i < ROUNDS; i++)
			printf(" %zu", samples[i].of[resource]);
	}
	ck_assert(puts("") >= 0 && fflush(stdout) == 0);
}

static unsigned soak_seconds(void)
{
	return setting("SOAK_SECONDS", 2);
}

START_TEST(stays_right_and_flat)
{
	struct usage samples[ROUNDS];
	FIXTURE_SERVE("--log=/dev/null");
	size_t descriptors = descriptor_count();
	begin();
	for (size_t i = 0; i < ROUNDS; i++) {
		run_round((int64_t)soak_seconds() * 1000 / ROUNDS);
		samples[i] = usage_at_rest();
	}
	close_and_compare();
	print_figures(soak_seconds(), samples);
	enum resource grown = usage_growth(samples, ROUNDS);
	ck_assert_msg(grown == RESOURCES, "growth in %s", usage_name(grown));
	ck_assert_uint_eq(descriptor_count(), descriptors);
	ck_assert_msg(strcmp(fixture_command("undone"), "0") != 0, "no restart lost anything");
}

static enum resource growth_since(struct usage before)
{
	struct usage samples[] = {before, before, before, usage_now()};
	return usage_growth(samples, COUNT_OF(samples));
}

static void *wait_at(void *barrier)
{
	pthread_barrier_wait(barrier);
	return NULL;
}

START_TEST(growth_is_noticed)
{
	enum { LEAKS = 5 };
	pthread_t threads[LEAKS];
	pthread_barrier_t barrier;
	struct usage before = usage_now();
	ck_assert_int_eq(growth_since(before), RESOURCES);
	for (int i = 0; i < LEAKS; i++)
		ck_assert_int_ge(dup(STDERR_FILENO), 0);
	ck_assert_int_eq(growth_since(before), DESCRIPTORS);
	pthread_barrier_init(&barrier, NULL, LEAKS + 1);
	for (int i = 0; i < LEAKS; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, wait_at, &barrier), 0);
	ck_assert_int_eq(growth_since(before), THREADS);
	fixture_bytes(before.of[HEAP_KIB] ? 5 * MIB : 40 * MIB, 1);
	ck_assert_int_le(growth_since(before), RESIDENT_KIB);
	wait_at(&barrier);
	for (int i = 0; i < LEAKS; i++)
		ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
}

int main(void)
{
	fixture_allow_longer(2 * soak_seconds() + 60);
	/* Check has a forked test report its time in microseconds, which overflow at 35 minutes. */
	if (soak_seconds() > 30 * 60 && setenv("CK_FORK", "no", 1) < 0)
		return EXIT_FAILURE;
	return FIXTURE_RUN_SCRIPTED(stays_right_and_flat, growth_is_noticed);
}
