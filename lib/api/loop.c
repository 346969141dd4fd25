/*
 * Requests for an event loop. Reads and writes advance inside dispatch, without blocking; only a
 * step that must block goes to a thread.
 */
#include "base/error.h"
#include "base/fork_guard.h"
#include "file/file.h"
#include "file/iovec.h"

#include <stdlib.h>
#include <string.h>

enum { THREADS_DEFAULT = 16, THREADS_MAX = 1024, RECOVERY_THREADS = 16 };

TAILQ_HEAD(request_queue, request);

struct nfsc_loop {
	struct wakeup wakeup;
	struct pool jobs, recovery; /* apart, so that long jobs hold up no read */
	struct request_queue transfers, working, ended;
	pthread_mutex_t lock; /* for `working` and `ended`, and what threads hand back */
	int64_t latest;
	struct fork_guard fork_guard;
	bool is_closing;
};

struct request {
	TAILQ_ENTRY(request) link;
	struct request_queue *queue; /* that holds it, or NULL */
	struct job job;
	nfsc_loop *loop;
	int64_t number;
	nfsc_done_fn *done;
	nfsc_job_fn *work; /* NULL for a transfer */
	void *context;
	int64_t result;
	nfsc_error error;
};

struct transfer {
	struct request request;
	struct event_listener listener;
	nfsc_file *file;
	nfsc *scope;
	bool is_write, has_window;
	uint64_t offset;
	struct flush flush; /* before a read */
	struct window window;
	struct read_request read;
	struct write_request write;
	struct iovec_cursor cursor;
	nfsc_iovec vector[];
};

/* Takes it off its queue, and puts it at the end of `queue` unless that is NULL. */
static void move_to(struct request_queue *queue, struct request *request)
{
	if (request->queue)
		TAILQ_REMOVE(request->queue, request, link);
	if (queue)
		TAILQ_INSERT_TAIL(queue, request, link);
	request->queue = queue;
}

static struct transfer *transfer_of(struct request *request)
{
	return CONTAINER_OF(request, struct transfer, request);
}

static int check(const nfsc_loop *loop, nfsc_error *error)
{
	if (!loop)
		return FAIL_USAGE(error, "the loop is null");
	if (fork_guard_has_forked(&loop->fork_guard))
		return FAIL(error, ENOTCONN,
		            "the loop was made before a fork; make a new one in the child");
	return 0;
}

nfsc_loop *nfsc_loop_new(uint32_t threads, nfsc_error *error)
{
	nfsc_loop *loop;
	int result;

	if (threads > THREADS_MAX)
		return NULL_AFTER(
			FAIL_USAGE(error, "a loop can have at most %d threads", THREADS_MAX));
	if (!(loop = malloc(sizeof *loop)))
		return NULL_AFTER(fail_memory(error));
	*loop = (nfsc_loop){.lock = PTHREAD_MUTEX_INITIALIZER};
	if ((result = wakeup_open(&loop->wakeup)) < 0) {
		free(loop);
		return NULL_AFTER(nfsc_error_set(error, -result, "cannot make a loop"));
	}
	pool_init(&loop->jobs, threads ? threads : THREADS_DEFAULT, 0, POOL_QUEUES);
	pool_init(&loop->recovery, RECOVERY_THREADS, 0, POOL_QUEUES);
	fork_guard_arm(&loop->fork_guard);
	TAILQ_INIT(&loop->transfers);
	TAILQ_INIT(&loop->working);
	TAILQ_INIT(&loop->ended);
	return loop;
}

int nfsc_loop_fd(const nfsc_loop *loop)
{
	return loop ? loop->wakeup.read_fd : -EINVAL;
}

/* From any thread. Dispatch takes it from here. */
static void hand_back(struct request *request)
{
	nfsc_loop *loop = request->loop;

	pthread_mutex_lock(&loop->lock);
	if (TAILQ_EMPTY(&loop->ended))
		wakeup_signal(&loop->wakeup);
	move_to(&loop->ended, request);
	pthread_mutex_unlock(&loop->lock);
}

static int give_to_thread(struct request *request, struct pool *pool, nfsc_error *error)
{
	nfsc_loop *loop = request->loop;
	int result;

	pthread_mutex_lock(&loop->lock);
	move_to(&loop->working, request);
	pthread_mutex_unlock(&loop->lock);
	if ((result = pool_submit(pool, &request->job)) == 0)
		return 0;
	pthread_mutex_lock(&loop->lock);
	move_to(NULL, request);
	pthread_mutex_unlock(&loop->lock);
	return nfsc_error_set(error, -result, "cannot start a thread");
}

static void run_work(struct job *job)
{
	struct request *request = CONTAINER_OF(job, struct request, job);

	request->error.code = 0;
	request->result = request->work(request->context, &request->error);
	if (request->result < 0 && request->error.code == 0)
		error_describe(&request->error, (int)-request->result);
	hand_back(request);
}

static int prepare(nfsc_loop *loop, struct request *request, nfsc_done_fn *done, void *context,
                   nfsc_error *error)
{
	if (!request)
		return fail_memory(error);
	request->loop = loop;
	request->number = ++loop->latest;
	request->done = done;
	request->context = context;
	return loop->is_closing ? fail_errno(error, ECANCELED) : 0;
}

int64_t nfsc_loop_submit(nfsc_loop *loop, nfsc_job_fn *job, nfsc_done_fn *done, void *context,
                         nfsc_error *error)
{
	int result = job && done ? check(loop, error) : FAIL_MISUSE(error);
	struct request *request = result == 0 ? calloc(1, sizeof *request) : NULL;

	if (result == 0 && (result = prepare(loop, request, done, context, error)) == 0) {
		request->work = job;
		request->job.run = run_work;
		result = give_to_thread(request, &loop->jobs, error);
	}
	if (result == 0)
		return loop->latest;
	free(request);
	return result;
}

static int advance_read(struct transfer *transfer, nfsc_error *error)
{
	nfsc_file *file = transfer->file;
	int result;

	if (!transfer->has_window) {
		if ((transfer->flush.has_begun ||
		     writer_affects(file, transfer->offset, transfer->read.size)) &&
		    (result = writer_advance_flush(file->shared, &transfer->flush, error)) !=
		            PROGRESS_DONE)
			return result;
		reader_open_window(file, &transfer->window, WINDOW_ONE_POLLED_READ,
		                   transfer->offset);
		transfer->window.client = transfer->scope;
		transfer->has_window = true;
	}
	return window_read(&transfer->window, &transfer->read, false, error);
}

static void end_transfer(struct transfer *transfer, int result)
{
	struct request *request = &transfer->request;

	request->result = result < 0 ? result
	                             : (int64_t)(transfer->is_write ? transfer->write.done
	                                                            : transfer->read.done);
	if (result < 0)
		error_prefix(&request->error, transfer->is_write ? "cannot write" : "cannot read");
}

/* Finishes a read that needs a step that blocks. */
static void run_recovery(struct job *job)
{
	struct transfer *transfer = transfer_of(CONTAINER_OF(job, struct request, job));

	end_transfer(transfer, window_read(&transfer->window, &transfer->read, true,
	                                   &transfer->request.error));
	hand_back(&transfer->request);
}

static void advance(struct transfer *transfer)
{
	struct request *request = &transfer->request;
	nfsc_error *error = &request->error;
	int result = client_check(transfer->scope, error);

	transfer->listener.heard = false;
	if (result == 0)
		result = transfer->is_write
		                 ? writer_advance(transfer->file, &transfer->write, error)
		                 : advance_read(transfer, error);
	if (result == PROGRESS_WAIT ||
	    (result == PROGRESS_NEED_THREAD &&
	     (result = give_to_thread(request, &request->loop->recovery, error)) == 0))
		return;
	end_transfer(transfer, result);
	hand_back(request);
}

static void transfer_free(struct transfer *transfer)
{
	if (transfer->has_window)
		window_seek(&transfer->window, 0);
	slice_release(&transfer->write.staged);
	event_stop_listening(&transfer->file->shared->event, &transfer->listener);
	nfsc_free(transfer->scope);
	free(transfer);
}

static struct transfer *transfer_new(nfsc_file *file, const nfsc_iovec *vector, size_t count,
                                     uint64_t offset, uint64_t size)
{
	struct transfer *transfer = calloc(1, sizeof *transfer + count * sizeof *vector);

	if (!transfer || !(transfer->scope = client_scope(file->client, NULL))) {
		free(transfer);
		return NULL;
	}
	if (count > 0)
		memcpy(transfer->vector, vector, count * sizeof *vector);
	transfer->request.job.run = run_recovery;
	transfer->file = file;
	transfer->offset = offset;
	transfer->flush = (struct flush){.kind = FLUSH_ALL, .file = file};
	transfer->cursor.part = transfer->vector;
	transfer->read = (struct read_request){iovec_fill, &transfer->cursor, .size = size};
	transfer->write =
		(struct write_request){iovec_drain, &transfer->cursor, offset, .size = size};
	return transfer;
}

static int64_t start_transfer(nfsc_loop *loop, nfsc_file *file, uint32_t direction,
                              const nfsc_iovec *vector, size_t count, uint64_t offset,
                              nfsc_done_fn *done, void *context, nfsc_error *error)
{
	int64_t result = done ? check(loop, error) : FAIL_USAGE(error, "the completion is null");
	struct transfer *transfer;

	if (result < 0 || (result = file_check(file, direction, offset, error)) < 0 ||
	    (result = iovec_check(vector, count, offset, error)) < 0)
		return result;
	if (!(transfer = transfer_new(file, vector, count, offset, (uint64_t)result)))
		return fail_memory(error);
	if ((result = prepare(loop, &transfer->request, done, context, error)) < 0) {
		transfer_free(transfer);
		return result;
	}
	transfer->is_write = direction == NFSC_WRITE;
	transfer->listener.wakeup = &loop->wakeup;
	event_listen(&file->shared->event, &transfer->listener);
	move_to(&loop->transfers, &transfer->request);
	advance(transfer);
	return loop->latest;
}

int64_t nfsc_loop_read(nfsc_loop *loop, nfsc_file *file, const nfsc_iovec *vector, size_t count,
                       uint64_t offset, nfsc_done_fn *done, void *context, nfsc_error *error)
{
	return start_transfer(loop, file, NFSC_READ, vector, count, offset, done, context, error);
}

int64_t nfsc_loop_write(nfsc_loop *loop, nfsc_file *file, const nfsc_iovec *vector, size_t count,
                        uint64_t offset, nfsc_done_fn *done, void *context, nfsc_error *error)
{
	return start_transfer(loop, file, NFSC_WRITE, vector, count, offset, done, context, error);
}

/* The request is freed first, so that its completion may close the file. */
static void complete(struct request *request)
{
	struct request ended = *request;

	move_to(NULL, request);
	if (request->work)
		free(request);
	else
		transfer_free(transfer_of(request));
	ended.done(ended.context, ended.result, ended.result < 0 ? &ended.error : NULL);
}

int nfsc_loop_dispatch(nfsc_loop *loop, nfsc_error *error)
{
	int count = check(loop, error);
	struct request_queue due = TAILQ_HEAD_INITIALIZER(due);
	struct request *request, *next;

	if (count < 0)
		return count;
	wakeup_clear(&loop->wakeup);
	TAILQ_FOREACH_SAFE (request, &loop->transfers, link, next)
		if (transfer_of(request)->listener.heard)
			advance(transfer_of(request));
	/* Only those due now, so that completions which start more cannot keep the caller here. */
	pthread_mutex_lock(&loop->lock);
	while ((request = TAILQ_FIRST(&loop->ended)))
		move_to(&due, request);
	pthread_mutex_unlock(&loop->lock);
	for (; (request = TAILQ_FIRST(&due)); count++)
		complete(request);
	return count;
}

/* `number` 0 stands for all. */
static void cancel(nfsc_loop *loop, int64_t number)
{
	struct request_queue withdrawn = TAILQ_HEAD_INITIALIZER(withdrawn);
	struct request *request, *next;

	TAILQ_FOREACH_SAFE (request, &loop->transfers, link, next) {
		if (number == 0 || request->number == number) {
			nfsc_cancel(transfer_of(request)->scope);
			advance(transfer_of(request));
		}
	}
	pthread_mutex_lock(&loop->lock);
	TAILQ_FOREACH_SAFE (request, &loop->working, link, next) {
		if (number != 0 && request->number != number)
			continue;
		if (!request->work) {
			nfsc_cancel(transfer_of(request)->scope);
		} else if (pool_withdraw(&loop->jobs, &request->job)) {
			request->result = fail_errno(&request->error, ECANCELED);
			move_to(&withdrawn, request);
		}
	}
	pthread_mutex_unlock(&loop->lock);
	while ((request = TAILQ_FIRST(&withdrawn)))
		hand_back(request);
}

int nfsc_loop_cancel(nfsc_loop *loop, int64_t request, nfsc_error *error)
{
	int result = check(loop, error);

	if (result < 0)
		return result;
	if (request <= 0 || request > loop->latest)
		return FAIL_MISUSE(error);
	cancel(loop, request);
	return 0;
}

void nfsc_loop_free(nfsc_loop *loop)
{
	if (check(loop, NULL) < 0)
		return;
	loop->is_closing = true;
	cancel(loop, 0);
	pool_destroy(&loop->jobs);
	pool_destroy(&loop->recovery);
	while (!TAILQ_EMPTY(&loop->ended))
		nfsc_loop_dispatch(loop, NULL);
	wakeup_close(&loop->wakeup);
	fork_guard_destroy(&loop->fork_guard);
	pthread_mutex_destroy(&loop->lock);
	free(loop);
}
