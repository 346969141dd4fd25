/*
 * Threads share a client and its files, on any server. They assert nothing themselves: Check takes
 * a lock for that, which would hide races from ThreadSanitizer.
 */
#include "api.h"

#include <pthread.h>

enum { THREADS = 32, ROUNDS = 6, FILE_MAX = 150000, RECORD = 1000, RECORDS = 20 };

struct worker {
	pthread_t thread;
	bool (*step)(struct worker *worker, unsigned round);
	unsigned number, rounds, done;
	nfsc_error error;
	uint8_t buffer[FILE_MAX + 1];
};

static struct worker workers[THREADS];
static pthread_barrier_t start;
static nfsc *client;
static nfsc_file *shared;
static const uint8_t *bytes;

static void *work(void *context)
{
	struct worker *worker = context;
	pthread_barrier_wait(&start);
	while (worker->done < worker->rounds && worker->step(worker, worker->done))
		worker->done++;
	return NULL;
}

static void run_all(bool (*step)(struct worker *, unsigned), unsigned rounds)
{
	ck_assert_int_eq(pthread_barrier_init(&start, NULL, THREADS), 0);
	for (unsigned i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){.number = i, .step = step, .rounds = rounds};
		ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
	}
	for (unsigned i = 0; i < THREADS; i++)
		ck_assert_int_eq(pthread_join(workers[i].thread, NULL), 0);
	for (unsigned i = 0; i < THREADS; i++)
		ck_assert_msg(workers[i].done == rounds, "thread %u, round %u: %s", i,
		              workers[i].done,
		              workers[i].error.code ? workers[i].error.message : "other bytes");
	pthread_barrier_destroy(&start);
}

static bool live_a_file(struct worker *worker, unsigned round)
{
	size_t size = (worker->number * 7919 + round * 104729) % FILE_MAX;
	const uint8_t *own = bytes + worker->number;
	nfsc_error *error = &worker->error;
	char path[32];
	snprintf(path, sizeof path, "shared/%u", worker->number % 4);
	if (nfsc_mkdir(client, NULL, path, NFSC_PARENTS, 0755, error) < 0)
		return false;
	snprintf(path, sizeof path, "shared/%u/%u", worker->number % 4, worker->number);
	nfsc_file *file = nfsc_open(client, NULL, path, NFSC_WRITE | NFSC_CREATE | NFSC_EXCLUSIVE,
	                            0644, error);
	if (!file || nfsc_write(file, own, size, error) < 0 || nfsc_close(file, error) < 0)
		return false;
	file = nfsc_open(client, NULL, path, NFSC_READ | (round % 2 ? NFSC_SEQUENTIAL : 0), 0,
	                 error);
	return file && nfsc_read(file, worker->buffer, size + 1, error) == (int64_t)size &&
	       memcmp(worker->buffer, own, size) == 0 && nfsc_close(file, error) == 0 &&
	       nfsc_unlink(client, NULL, path, 0, error) == 0;
}

START_TEST(threads_create_write_read_compare_and_remove)
{
	client = client_with("rsize=32K&wsize=32K");
	bytes = fixture_bytes(FILE_MAX + THREADS, 1);
	run_all(live_a_file, ROUNDS);
	FAILS(nfsc_glob(client, NULL, "shared/*/*", 0, &why), ENOENT);
}

static bool write_and_read_a_record(struct worker *worker, unsigned round)
{
	size_t at = ((size_t)round * THREADS + worker->number) * RECORD;
	return nfsc_pwrite(shared, bytes + at, RECORD, at, &worker->error) == RECORD &&
	       (round % 4 > 0 ||
	        (nfsc_pread(shared, worker->buffer, RECORD, at, &worker->error) == RECORD &&
	         memcmp(worker->buffer, bytes + at, RECORD) == 0));
}

static bool read_a_record(struct worker *worker, unsigned round)
{
	size_t at = ((size_t)round * THREADS + worker->number) * RECORD;
	return nfsc_pread(shared, worker->buffer, RECORD, at, &worker->error) == RECORD &&
	       memcmp(worker->buffer, bytes + at, RECORD) == 0;
}

START_TEST(threads_share_a_file_by_offset)
{
	const size_t size = (size_t)THREADS * RECORDS * RECORD;
	bytes = fixture_bytes(size, 2);
	shared = create_file(client_with("rsize=16K&wsize=16K"), "file", NFSC_SEQUENTIAL);
	run_all(write_and_read_a_record, RECORDS);
	OK(nfsc_fsync(shared, &why));
	run_all(read_a_record, RECORDS);
	OK(nfsc_close(shared, &why));
	fixture_assert_holds("file", bytes, size);
}

static bool append_a_record(struct worker *worker, unsigned round)
{
	memset(worker->buffer, (int)(worker->number + round), RECORD);
	return nfsc_write(shared, worker->buffer, RECORD, &worker->error) == RECORD;
}

static bool take_a_whole_record(struct worker *worker, unsigned round)
{
	(void)round;
	return nfsc_read(shared, worker->buffer, RECORD, &worker->error) == RECORD &&
	       memcmp(worker->buffer, worker->buffer + 1, RECORD - 1) == 0;
}

START_TEST(threads_take_turns_with_the_position)
{
	char byte;
	shared = create_file(client_with("rsize=16K&wsize=16K"), "file", NFSC_APPEND);
	run_all(append_a_record, RECORDS);
	GIVES(nfsc_seek(shared, 0, NFSC_SEEK_SET, &why), 0);
	run_all(take_a_whole_record, RECORDS);
	GIVES(nfsc_read(shared, &byte, 1, &why), 0);
	OK(nfsc_close(shared, &why));
}

int main(void)
{
	return FIXTURE_RUN(threads_create_write_read_compare_and_remove,
	                   threads_share_a_file_by_offset, threads_take_turns_with_the_position);
}
