/* The callers' side of writing: adding bytes when there is room, and waiting for them. */
#include "file/writer.h"

#include "base/error.h"
#include "file/file.h"

/* Bounds the work of each step, when writes are small and scattered. */
enum { PIECES_MAX = 1024 };
/* A piece is unstable for its own round trip, a COMMIT's, and part of the one before that. */
enum { WINDOWS_UNSTABLE = 3 };

void writer_init(nfsc_file *file)
{
	file->writer.caller.timeout = file->client->caller.timeout;
	pieces_init(&file->writer.pieces, &file->client->server->writing);
	if (file->flags & NFSC_FILE_SYNC)
		file->writer.stability = PROTO_FILE_SYNC;
	else if (file->flags & NFSC_DATA_SYNC)
		file->writer.stability = PROTO_DATA_SYNC;
}

void writer_destroy(nfsc_file *file)
{
	struct writer *writer = &file->writer;
	struct shared_file *shared = file->shared;

	shared_lock(shared);
	if (writer_is_dirty(file))
		writer_fail(file, &(nfsc_error){.code = ECANCELED});
	while (writer->handle_state == HANDLE_CHECKING &&
	       !pool_withdraw(&shared->server->pool, &writer->check)) {
		uint64_t seen;

		nfsc_cancel(writer->checker);
		seen = event_count(&shared->event);
		shared_unlock(shared);
		event_wait_uninterrupted(&shared->event, seen);
		shared_lock(shared);
	}
	shared_unlock(shared);
	nfsc_free(writer->checker);
	original_close(&writer->original);
}

bool writer_any_is_dirty(struct shared_file *shared)
{
	nfsc_file *file;

	LIST_FOREACH (file, &shared->writers, writers_link)
		if (writer_is_dirty(file))
			return true;
	return false;
}

bool writer_any_is_in_flight(struct shared_file *shared)
{
	nfsc_file *file;

	LIST_FOREACH (file, &shared->writers, writers_link) {
		const size_t *bytes = file->writer.pieces.bytes;

		writer_exchange(file);
		if (bytes[PIECE_FILLING] + bytes[PIECE_QUEUED] + bytes[PIECE_SENT] > 0)
			return true;
	}
	return false;
}

uint64_t writer_end(struct shared_file *shared, enum piece_state least)
{
	uint64_t end = 0;
	struct piece *piece;
	nfsc_file *file;

	LIST_FOREACH (file, &shared->writers, writers_link)
		TAILQ_FOREACH (piece, &file->writer.pieces.list, link)
			if (piece->state >= least)
				end = GREATER(end, piece->offset + piece->data.size);
	return end;
}

/* The serial of the newest piece in a range, or 0 if there is none. */
static uint64_t newest_within(nfsc_file *file, uint64_t offset, uint64_t size)
{
	uint64_t serial = 0;
	struct piece *piece;

	TAILQ_FOREACH (piece, &file->writer.pieces.list, link)
		if (piece_overlaps(piece, offset, size))
			serial = GREATER(serial, piece->serial);
	return serial;
}

bool writer_affects(nfsc_file *file, uint64_t offset, uint64_t size)
{
	struct shared_file *shared = file->shared;
	bool affects;
	nfsc_file *each;

	shared_lock(shared);
	/* Past the stable size, even a write elsewhere decides where the file ends. */
	affects = file->writer.failure.code != 0 ||
	          (offset + size > shared->stable_size && writer_any_is_dirty(shared));
	LIST_FOREACH (each, &shared->writers, writers_link)
		affects |= newest_within(each, offset, size) > 0;
	shared_unlock(shared);
	return affects;
}

static int failure_of(const nfsc_file *file, nfsc_error *error)
{
	return file->writer.failure.code != 0 ? fail_again(error, &file->writer.failure)
	                                      : PROGRESS_DONE;
}

/* Under the lock, for a caller that needs this file's calls to end: it waits, or gives up. */
static int wait_on(nfsc_file *file, int64_t *waits_since, nfsc_error *error)
{
	struct outage *outage = &file->writer.outage;

	if (*waits_since == 0)
		*waits_since = clock_now();
	if (*waits_since <= outage->concerns_until)
		return fail_again(error, &outage->error);
	if (outage->resume_at != 0) {
		outage->resume_at = 0;
		writer_exchange(file);
	}
	return PROGRESS_WAIT;
}

/* Under the lock: whether each write up to `serial` has passed the state `last`, or has failed. */
static int await_serial(nfsc_file *file, uint64_t serial, enum piece_state last,
                        int64_t *waits_since, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct piece *piece;

	if (last == PIECE_COMMITTING)
		writer->flush_serial = GREATER(writer->flush_serial, serial);
	else
		pieces_end_filling(&writer->pieces);
	writer_exchange(file);
	TAILQ_FOREACH (piece, &writer->pieces.list, link)
		if (piece->serial <= serial && piece->state <= last)
			return wait_on(file, waits_since, error);
	return PROGRESS_DONE;
}

static struct flow_plan plan_of(nfsc_file *file)
{
	return file_plan(file, file->writer.pieces.flow, file->sizes.write);
}

/* Under the lock. Where the path holds more than the budget, an original stands in for memory. */
static bool has_memory(nfsc_file *file, struct flow_plan plan)
{
	struct writer *writer = &file->writer;
	struct budget *budget = &writer->pieces.flow->budget;
	size_t needed = WINDOWS_UNSTABLE * plan.window;

	writer->relies_on_original = writer->original.is_set && needed > budget->limit;
	if (budget_has_room(budget) ||
	    (writer->relies_on_original && buffer_pressure() < BUFFERS_SCARCE &&
	     pieces_size(&writer->pieces) < needed))
		return true;
	tend_reclaim(file->shared->server, budget);
	return false;
}

/* Under the lock. A file may always have one piece, so that none starves. */
static int await_room(nfsc_file *file, struct write_request *request, struct flow_plan plan,
                      nfsc_error *error)
{
	struct writer *writer = &file->writer;
	const struct pieces *pieces = &writer->pieces;
	bool is_full;

	writer_exchange(file);
	is_full = (!has_memory(file, plan) && pieces->count > (pieces->bytes[PIECE_FILLING] > 0)) ||
	          pieces->count >= PIECES_MAX;
	/* Only a COMMIT frees memory. */
	if (is_full && pieces->bytes[PIECE_COMMITTING] == 0) {
		writer->wants_commit = true;
		writer_exchange(file);
	}
	if (writer->failure.code == 0 &&
	    (is_full || pieces->bytes[PIECE_QUEUED] + pieces->bytes[PIECE_SENT] >= plan.window))
		return wait_on(file, &request->waits_since, error);
	return failure_of(file, error);
}

/* Calls the source without the lock. An end of the source shortens the request. */
static int stage(nfsc_file *file, struct write_request *request, size_t piece_size,
                 nfsc_error *error)
{
	struct rpc_engine *engine = server_backend(file->client->server)->engine;
	struct slice *staged = &request->staged;
	size_t capacity = (size_t)LESSER(piece_size, request->size - request->done);

	if (slice_allocate(staged, rpc_engine_buffers(engine), capacity) < 0)
		return fail_memory(error);
	for (staged->size = 0; staged->size < capacity;) {
		int64_t size = request->source(request->context, staged->bytes + staged->size,
		                               capacity - staged->size);

		if (size < 0 || (uint64_t)size > capacity - staged->size)
			return fail_errno(error, size < 0 ? (int)-size : EINVAL);
		if (size == 0) {
			request->size = request->done + staged->size;
			break;
		}
		staged->size += (size_t)size;
	}
	return 0;
}

/*
 * Overlapping WRITEs are never in flight together: either might land last. Another open file's
 * bytes must even be stable, since it would send them again after a restart.
 */
static int await_older(nfsc_file *file, struct write_request *request, nfsc_error *error)
{
	uint64_t offset = request->offset + request->done, size = request->staged.size;
	struct piece *piece;
	nfsc_file *other;

	LIST_FOREACH (other, &file->shared->writers, writers_link) {
		uint64_t serial = other == file ? 0 : newest_within(other, offset, size);
		int result;

		if (serial > 0 &&
		    (result = await_serial(other, serial, PIECE_COMMITTING, &request->waits_since,
		                           error)) != PROGRESS_DONE)
			return result;
	}
	TAILQ_FOREACH (piece, &file->writer.pieces.list, link)
		if (piece->state == PIECE_SENT && piece_overlaps(piece, offset, size))
			return wait_on(file, &request->waits_since, error);
	return PROGRESS_DONE;
}

static int add_staged(nfsc_file *file, struct write_request *request, size_t piece_size,
                      nfsc_error *error)
{
	struct writer *writer = &file->writer;
	uint64_t offset = request->offset + request->done;
	int result;

	shared_assert_locked(file->shared);
	if ((result = failure_of(file, error)) < 0 ||
	    (result = await_older(file, request, error)) != PROGRESS_DONE)
		return result;
	request->serial = ++file->shared->serial;
	writer_schedule(file);
	if (pieces_add(&writer->pieces, request->staged, offset, request->serial, piece_size) < 0) {
		/* Older bytes of this range may have been dropped already, so data is lost. */
		fail_memory(error);
		writer_fail(file, error);
		return -ENOMEM;
	}
	shared_note_write(file->shared, 0);
	request->waits_since = 0;
	request->done += request->staged.size;
	return PROGRESS_DONE;
}

static int write_piece(nfsc_file *file, struct write_request *request, nfsc_error *error)
{
	struct flow_plan plan = plan_of(file);
	int result = PROGRESS_DONE;

	shared_lock(file->shared);
	if (request->staged.buffer)
		writer_exchange(file);
	else
		result = await_room(file, request, plan, error);
	shared_unlock(file->shared);
	if (result != PROGRESS_DONE ||
	    (!request->staged.buffer && (result = stage(file, request, plan.piece, error)) < 0))
		return result;
	shared_lock(file->shared);
	if (request->staged.size > 0)
		result = add_staged(file, request, plan.piece, error);
	shared_unlock(file->shared);
	if (result == PROGRESS_DONE)
		slice_release(&request->staged);
	return result;
}

int writer_advance(nfsc_file *file, struct write_request *request, nfsc_error *error)
{
	int result = PROGRESS_DONE;

	while (result == PROGRESS_DONE && request->done < request->size)
		result = write_piece(file, request, error);
	if (result != PROGRESS_DONE)
		return result;
	shared_lock(file->shared);
	if (file->flags & (NFSC_DATA_SYNC | NFSC_FILE_SYNC))
		result = await_serial(file, request->serial, PIECE_COMMITTING,
		                      &request->waits_since, error);
	else if (file->flags & NFSC_DIRECT)
		result = await_serial(file, request->serial, PIECE_SENT, &request->waits_since,
		                      error);
	else if (file->writer.pieces.bytes[PIECE_QUEUED] > 0)
		writer_exchange(file);
	if (result == PROGRESS_DONE)
		result = failure_of(file, error);
	shared_unlock(file->shared);
	return result;
}

static int flush_each(struct shared_file *shared, struct flush *flush, nfsc_error *error)
{
	enum piece_state last = flush->kind == FLUSH_TO_SERVER ? PIECE_SENT : PIECE_COMMITTING;
	int progress = PROGRESS_DONE;
	nfsc_file *file;

	LIST_FOREACH (file, &shared->writers, writers_link) {
		int result;

		if (flush->kind == FLUSH_TO_CLOSE && file != flush->file)
			continue;
		result = await_serial(file, flush->serial, last, &flush->waits_since, error);
		if (result == PROGRESS_DONE &&
		    (file == flush->file || flush->kind == FLUSH_BEFORE_CHANGE))
			result = failure_of(file, error);
		if (result < 0)
			return result;
		if (result == PROGRESS_WAIT)
			progress = result;
	}
	return progress;
}

int writer_advance_flush(struct shared_file *shared, struct flush *flush, nfsc_error *error)
{
	int result;

	shared_lock(shared);
	if (!flush->has_begun) {
		flush->has_begun = true;
		flush->serial = shared->serial;
		flush->has_found_writes = writer_any_is_dirty(shared);
	}
	result = flush_each(shared, flush, error);
	shared_unlock(shared);
	return result;
}

int writer_write(nfsc_file *file, struct write_request *request, nfsc_error *error)
{
	uint64_t seen;
	int result;

	do {
		seen = event_count(&file->shared->event);
		result = writer_advance(file, request, error);
	} while (result == PROGRESS_WAIT &&
	         (result = shared_wait(file->shared, file->client, seen, error)) == 0);
	slice_release(&request->staged);
	return result;
}

int writer_flush(struct shared_file *shared, const nfsc *waiter, struct flush *flush,
                 nfsc_error *error)
{
	for (;;) {
		uint64_t seen = event_count(&shared->event);
		int result = writer_advance_flush(shared, flush, error);

		if (result != PROGRESS_WAIT)
			return result;
		if (flush->kind == FLUSH_TO_CLOSE && !rpc_caller_is_cancelled(&waiter->caller))
			event_wait_uninterrupted(&shared->event, seen);
		else if ((result = shared_wait(shared, waiter, seen, error)) < 0)
			return result;
	}
}
