/* Event loops. */
#include "api.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/wait.h>

#define BLOCK (20 * KIB)

enum { REQUESTS = 48 };

struct request {
	int completions;
	int64_t number, result;
	uint8_t bytes[BLOCK];
};

static struct request requests[REQUESTS];
static nfsc_loop *loop;
static nfsc *client;
static nfsc_file *file;
static const uint8_t *bytes;
static bool may_complete;
static sem_t begun, released;

static void on_done(void *context, int64_t result, const nfsc_error *error)
{
	struct request *request = context;
	ck_assert_msg(may_complete, "a completion ran outside dispatch");
	ck_assert(result < 0 ? error && error->code == -result && error->message[0] : !error);
	ck_assert_int_eq(++request->completions, 1);
	request->result = result;
}

static void begin(const char *options, uint32_t flags)
{
	bytes = fixture_bytes(REQUESTS * BLOCK, 1);
	fixture_put("file", bytes, REQUESTS * BLOCK);
	client = client_with(options);
	file = create_file(client, "file", flags);
	loop = MUST(nfsc_loop_new(1, &why));
	ck_assert(sem_init(&begun, 0, 0) == 0 && sem_init(&released, 0, 0) == 0);
}

static void free_loop(void)
{
	may_complete = true;
	nfsc_loop_free(loop);
	loop = NULL;
}

static void end(void)
{
	free_loop();
	OK(nfsc_close(file, &why));
}

static void start(size_t index, bool is_write, uint64_t offset)
{
	struct request *request = &requests[index];
	nfsc_iovec vector[] = {{request->bytes, 7}, {request->bytes + 7, BLOCK - 7}};
	if (is_write)
		memcpy(request->bytes, bytes + index * BLOCK, BLOCK);
	request->completions = 0;
	request->number = (is_write ? nfsc_loop_write : nfsc_loop_read)(
		loop, file, vector, 2, offset, on_done, request, &why);
	ck_assert_msg(request->number > 0, "%s", why.message);
	memset(vector, 0, sizeof vector); /* it was copied */
}

static void submit(size_t index, nfsc_job_fn *job)
{
	requests[index].number = nfsc_loop_submit(loop, job, on_done, &requests[index], &why);
	ck_assert_int_gt(requests[index].number, 0);
}

static int64_t await(size_t index)
{
	struct pollfd ready = {nfsc_loop_fd(loop), POLLIN, 0};
	while (requests[index].completions == 0) {
		ck_assert_msg(poll(&ready, 1, 20000) == 1, "request %zu never completes", index);
		may_complete = true;
		ck_assert_int_ge(nfsc_loop_dispatch(loop, &why), 0);
		may_complete = false;
	}
	return requests[index].result;
}

static void transfer_all(bool is_write)
{
	for (size_t i = 0; i < REQUESTS; i++) {
		memset(requests[i].bytes, 0, BLOCK);
		start(i, is_write, i * BLOCK);
	}
	for (size_t i = 0; i < REQUESTS; i++) {
		ck_assert_int_eq(await(i), BLOCK);
		ck_assert(memcmp(requests[i].bytes, bytes + i * BLOCK, BLOCK) == 0);
	}
}

START_TEST(transfers_complete_once_and_need_no_thread)
{
	const uint32_t flags[] = {0, NFSC_DIRECT, NFSC_DATA_SYNC};
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		begin("rsize=8K&wsize=8K&nconnect=1", NFSC_TRUNCATE | flags[i]);
		fixture_fault("READ,WRITE jitter=3 short=5000");
		size_t threads = thread_count();
		int fd = nfsc_loop_fd(loop);
		transfer_all(true);
		transfer_all(false);
		/* The upkeep of open files may start one, and another while that goes idle. */
		ck_assert(thread_count() <= threads + 2 && nfsc_loop_fd(loop) == fd);
		GIVES(nfsc_loop_dispatch(loop, &why), 0);
		end();
		fixture_assert_holds("file", bytes, REQUESTS * BLOCK);
	}
}

START_TEST(a_read_ends_with_the_file_and_then_the_descriptor_is_quiet)
{
	begin(NULL, 0);
	start(0, false, REQUESTS * BLOCK - 5);
	start(1, false, REQUESTS * BLOCK);
	ck_assert_int_gt(nfsc_loop_read(loop, file, NULL, 0, 0, on_done, &requests[2], &why), 0);
	ck_assert(await(0) == 5 && await(1) == 0 && await(2) == 0);
	GIVES(nfsc_loop_dispatch(loop, &why), 0);
	ck_assert_int_eq(poll(&(struct pollfd){nfsc_loop_fd(loop), POLLIN, 0}, 1, 0), 0);
	end();
}

START_TEST(transfers_outlast_restarts_and_new_handles)
{
	begin("rsize=8K&wsize=8K", 0);
	OK(nfsc_close(file, &why));
	file = open_file(client, "file", NFSC_READ);
	fixture_fault("READ nth=3 restart=ports");
	fixture_fault("READ nth=200 expire");
	fixture_fault("READ every=50 status=JUKEBOX");
	transfer_all(false);
	transfer_all(false);

	fixture_command("now expire=all");
	transfer_all(false);
	end();
}

START_TEST(a_write_recovers_from_a_passing_stale_handle)
{
	begin("wsize=8K", NFSC_TRUNCATE | NFSC_DIRECT);
	fixture_fault("WRITE nth=5 status=STALE");
	fixture_fault("WRITE nth=50 restart");
	transfer_all(true);
	end();
	fixture_assert_holds("file", bytes, REQUESTS * BLOCK);
}

START_TEST(failures_reach_the_completion)
{
	begin(BRIEF, NFSC_DIRECT);
	fixture_fault("READ from=1 drop=call");
	fixture_fault("READ status=IO");
	fixture_fault("WRITE status=NOSPC");
	start(0, false, 0);
	start(1, false, BLOCK);
	ck_assert(await(0) == -EIO && await(1) == -ETIMEDOUT);
	start(2, true, 0);
	ck_assert_int_eq(await(2), -ENOSPC);
	free_loop();
	FAILS(nfsc_close(file, &why), ENOSPC);
}

START_TEST(a_cancelled_read_leaves_its_buffer_alone)
{
	static const uint8_t untouched[BLOCK];
	begin("nconnect=1", 0);
	fixture_fault("READ delay=100");
	start(0, false, 0);
	start(1, false, BLOCK);
	OK(nfsc_loop_cancel(loop, requests[0].number, &why));
	OK(nfsc_loop_cancel(loop, requests[0].number, &why));
	ck_assert_int_eq(await(0), -ECANCELED);
	memset(requests[0].bytes, 0, BLOCK);
	ck_assert_int_eq(await(1), BLOCK);
	OK(nfsc_loop_cancel(loop, requests[1].number, &why));
	assert_reads(file, bytes, BLOCK, 0);
	end();
	ck_assert(memcmp(requests[0].bytes, untouched, BLOCK) == 0);
}

START_TEST(a_cancelled_write_no_longer_needs_its_buffer)
{
	begin(NULL, NFSC_TRUNCATE | NFSC_DIRECT);
	fixture_fault("WRITE nth=1 delay=100 status=JUKEBOX");
	start(0, true, 0);
	OK(nfsc_loop_cancel(loop, requests[0].number, &why));
	ck_assert_int_eq(await(0), -ECANCELED);
	memset(requests[0].bytes, 0, BLOCK);
	end();
	fixture_assert_holds("file", bytes, BLOCK);
}

START_TEST(cancelling_the_client_completes_its_transfers)
{
	begin("timeout=0", 0);
	fixture_fault("READ drop=call");
	start(0, false, 0);
	nfsc_cancel(client);
	ck_assert_int_eq(await(0), -ECANCELED);
	nfsc_resume(client);
	end();
}

static int64_t wait_for_release(void *context, nfsc_error *error)
{
	(void)context, (void)error;
	sem_post(&begun);
	return sem_wait(&released) + 42;
}

static int64_t find_nothing(void *context, nfsc_error *error)
{
	return nfsc_stat(client, NULL, "absent", 0, &(nfsc_attrs){0}, context ? error : NULL);
}

static int64_t fail_silently(void *context, nfsc_error *error)
{
	(void)context, (void)error;
	return -EDOM;
}

START_TEST(jobs_run_apart_and_can_be_cancelled_until_they_begin)
{
	begin(NULL, 0);
	submit(0, wait_for_release);
	submit(1, wait_for_release);
	submit(2, find_nothing);
	submit(3, fail_silently);
	ck_assert_int_eq(sem_wait(&begun), 0);
	OK(nfsc_loop_cancel(loop, requests[0].number, &why));
	OK(nfsc_loop_cancel(loop, requests[1].number, &why));
	ck_assert_int_eq(await(1), -ECANCELED);
	fixture_fault("READ nth=1 status=STALE");
	start(4, false, 0);
	ck_assert_int_eq(await(4), BLOCK);
	ck_assert_int_eq(requests[2].completions, 0);
	sem_post(&released);
	ck_assert(await(0) == 42 && await(2) == -ENOENT && await(3) == -EDOM);
	end();
}

static void close_and_go_on(void *context, int64_t result, const nfsc_error *error)
{
	on_done(context, result, error);
	OK(nfsc_close(file, &why));
	file = NULL;
	submit(1, fail_silently);
}

START_TEST(a_completion_may_call_the_library)
{
	begin(NULL, 0);
	nfsc_iovec vector = {requests[0].bytes, 1};
	ck_assert_int_gt(nfsc_loop_read(loop, file, &vector, 1, 0, close_and_go_on, requests, &why),
	                 0);
	ck_assert(await(0) == 1 && await(1) == -EDOM);
	end();
}

static int64_t linger(void *context, nfsc_error *error)
{
	(void)context, (void)error;
	sem_post(&begun);
	return usleep(300000) + 42;
}

static void try_to_go_on(void *context, int64_t result, const nfsc_error *error)
{
	on_done(context, result, error);
	FAILS(nfsc_loop_submit(loop, linger, on_done, NULL, &why), ECANCELED);
	FAILS(nfsc_loop_read(loop, file, NULL, 0, 0, on_done, NULL, &why), ECANCELED);
}

START_TEST(freeing_completes_all_that_is_outstanding)
{
	/* An idle client keeps one thread, and a sanitizer may start another. */
	size_t at_rest = thread_count() + 2;
	begin("timeout=0&nconnect=1", NFSC_DIRECT);
	size_t threads = thread_count();
	fixture_fault("READ nth=1 status=STALE");
	fixture_fault("nfs after=1 drop=call");
	start(0, false, 0);
	while (thread_count() == threads) { /* until the first read is being recovered */
		ck_assert_int_eq(poll(&(struct pollfd){nfsc_loop_fd(loop), POLLIN, 0}, 1, 5000), 1);
		GIVES(nfsc_loop_dispatch(loop, &why), 0);
	}
	for (size_t i = 1; i < 8; i++)
		start(i, i > 4, i * BLOCK);
	ck_assert_int_gt(nfsc_loop_submit(loop, linger, try_to_go_on, &requests[8], &why), 0);
	ck_assert_int_eq(sem_wait(&begun), 0);
	free_loop();
	for (size_t i = 0; i <= 8; i++)
		ck_assert(requests[i].completions == 1 &&
		          requests[i].result == (i < 8 ? -ECANCELED : 42));
	nfsc_abandon(file);
	for (int step = 0; step < 10000 && thread_count() > at_rest; step++)
		usleep(2000);
	ck_assert_uint_le(thread_count(), at_rest);
}

START_TEST(a_loop_fails_in_a_child)
{
	int status;
	begin(NULL, 0);
	start(0, false, 0);
	pid_t child = fork();
	if (child == 0) {
		status = nfsc_loop_dispatch(loop, &why);
		nfsc_loop_free(loop);
		_exit(status != -ENOTCONN);
	}
	ck_assert(waitpid(child, &status, 0) == child && status == 0);
	ck_assert_int_eq(await(0), BLOCK);
	end();
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		transfers_complete_once_and_need_no_thread,
		a_read_ends_with_the_file_and_then_the_descriptor_is_quiet,
		transfers_outlast_restarts_and_new_handles,
		a_write_recovers_from_a_passing_stale_handle, failures_reach_the_completion,
		a_cancelled_read_leaves_its_buffer_alone,
		a_cancelled_write_no_longer_needs_its_buffer,
		cancelling_the_client_completes_its_transfers,
		jobs_run_apart_and_can_be_cancelled_until_they_begin,
		a_completion_may_call_the_library, freeing_completes_all_that_is_outstanding,
		a_loop_fails_in_a_child);
}
