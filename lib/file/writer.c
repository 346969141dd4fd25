/* The callers' side of writing: adding bytes when there is room, and waiting for them. */
#include "file/writer.h"

#include "base/clock.h"
#include "base/error.h"
#include "file/file.h"

/* Bounds the work of each step, when writes are small and scattered. */
enum { PIECES_MAX = 1024 };

void writer_init(nfsc_file *file)
{
	pieces_init(&file->writer.pieces, &file->client->server->writing);
	if (file->flags & NFSC_FILE_SYNC)
		file->writer.stability = PROTO_FILE_SYNC;
	else if (file->flags & NFSC_DATA_SYNC)
		file->writer.stability = PROTO_DATA_SYNC;
}

void writer_destroy(nfsc_file *file)
{
	if (writer_is_dirty(file))
		writer_fail(file, &(nfsc_error){.code = ECANCELED});
}

bool writer_is_dirty(const nfsc_file *file)
{
	const struct writer *writer = &file->writer;

	return writer->pieces.count > 0 || writer->commits[0].call || writer->commits[1].call;
}

bool writer_affects(nfsc_file *file, uint64_t offset, uint64_t size)
{
	bool affects;
	struct piece *piece;

	if (!(file->flags & NFSC_WRITE))
		return false;
	pthread_mutex_lock(&file->lock);
	/* Past the stable size, even a write elsewhere decides where the file ends. */
	affects = file->writer.failure.code != 0 ||
	          (writer_is_dirty(file) && offset + size > file->size);
	TAILQ_FOREACH (piece, &file->writer.pieces.list, link)
		affects |= piece_overlaps(piece, offset, size);
	pthread_mutex_unlock(&file->lock);
	return affects;
}

uint64_t writer_end(nfsc_file *file)
{
	uint64_t end = 0;
	struct piece *piece;

	pthread_mutex_lock(&file->lock);
	TAILQ_FOREACH (piece, &file->writer.pieces.list, link)
		end = GREATER(end, GREATER(file->size, piece->offset + piece->data.size));
	pthread_mutex_unlock(&file->lock);
	return end;
}

/* Under the lock: the writer's failure, or else what a caller that cannot go on must do. */
static int blocked_result(const struct writer *writer, nfsc_error *error)
{
	if (writer->failure.code != 0)
		return fail_again(error, &writer->failure);
	return writer->handle_state == HANDLE_STALE ? PROGRESS_NEED_THREAD : PROGRESS_WAIT;
}

/* Under the lock: whether every write up to `serial` has passed the state `last`. */
static int await_serial(nfsc_file *file, uint64_t serial, enum piece_state last, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct piece *piece;

	if (last == PIECE_COMMITTING)
		writer->flush_serial = GREATER(writer->flush_serial, serial);
	else if (writer->pieces.bytes[PIECE_FILLING] > 0)
		pieces_set_state(&writer->pieces, TAILQ_LAST(&writer->pieces.list, piece_list),
		                 PIECE_QUEUED);
	writer_exchange(file);
	TAILQ_FOREACH (piece, &writer->pieces.list, link)
		if (piece->serial <= serial && piece->state <= last)
			return blocked_result(writer, error);
	return writer->failure.code != 0 ? blocked_result(writer, error) : PROGRESS_DONE;
}

static struct flow_plan plan_of(nfsc_file *file)
{
	return file_plan(file, file->writer.pieces.flow, file->sizes.write);
}

/* Under the lock. A file may always have one piece, so that none starves. */
static int await_room(nfsc_file *file, struct flow_plan plan, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	const struct pieces *pieces = &writer->pieces;
	bool is_full;

	writer_exchange(file);
	is_full =
		pieces->count >= PIECES_MAX || (!budget_has_room(&pieces->flow->budget) &&
	                                        pieces->count > (pieces->bytes[PIECE_FILLING] > 0));
	/* Only a COMMIT frees memory. */
	if (is_full && pieces->bytes[PIECE_COMMITTING] == 0) {
		writer->is_short_of_room = true;
		writer_exchange(file);
	}
	if (is_full || writer->failure.code != 0 ||
	    pieces->bytes[PIECE_QUEUED] + pieces->bytes[PIECE_SENT] >= plan.window)
		return blocked_result(writer, error);
	return PROGRESS_DONE;
}

/* Calls the source without the lock. An end of the source shortens the request. */
static int stage(nfsc_file *file, struct write_request *request, size_t piece_size,
                 nfsc_error *error)
{
	struct slice *staged = &request->staged;
	size_t capacity = (size_t)LESSER(piece_size, request->size - request->done);

	if (slice_allocate(staged, rpc_engine_buffers(file->client->server->backend.engine),
	                   capacity) < 0)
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

/* Overlapping WRITEs are never in flight together: either might land last. */
static int add_staged(nfsc_file *file, struct write_request *request, size_t piece_size,
                      nfsc_error *error)
{
	struct writer *writer = &file->writer;
	uint64_t offset = request->offset + request->done;
	struct piece *piece;

	file_assert_locked(file);
	if (writer->failure.code != 0)
		return blocked_result(writer, error);
	TAILQ_FOREACH (piece, &writer->pieces.list, link)
		if (piece->state == PIECE_SENT &&
		    piece_overlaps(piece, offset, request->staged.size))
			return blocked_result(writer, error);
	request->serial = ++writer->serial;
	if (pieces_add(&writer->pieces, request->staged, offset, request->serial, piece_size) < 0) {
		/* Older bytes of this range may have been dropped already, so data is lost. */
		fail_memory(error);
		writer_fail(file, error);
		return -ENOMEM;
	}
	reader_invalidate(file);
	request->done += request->staged.size;
	return PROGRESS_DONE;
}

static int write_piece(nfsc_file *file, struct write_request *request, nfsc_error *error)
{
	struct flow_plan plan = plan_of(file);
	int result = PROGRESS_DONE;

	pthread_mutex_lock(&file->lock);
	if (request->staged.buffer)
		writer_exchange(file);
	else
		result = await_room(file, plan, error);
	pthread_mutex_unlock(&file->lock);
	if (result != PROGRESS_DONE ||
	    (!request->staged.buffer && (result = stage(file, request, plan.piece, error)) < 0))
		return result;
	pthread_mutex_lock(&file->lock);
	if (request->staged.size > 0)
		result = add_staged(file, request, plan.piece, error);
	pthread_mutex_unlock(&file->lock);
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
	pthread_mutex_lock(&file->lock);
	if (file->flags & (NFSC_DATA_SYNC | NFSC_FILE_SYNC)) {
		result = await_serial(file, request->serial, PIECE_COMMITTING, error);
	} else if (file->flags & NFSC_DIRECT) {
		result = await_serial(file, request->serial, PIECE_SENT, error);
	} else {
		if (file->writer.pieces.bytes[PIECE_QUEUED] > 0)
			writer_exchange(file);
		result = file->writer.failure.code != 0 ? blocked_result(&file->writer, error)
		                                        : PROGRESS_DONE;
	}
	pthread_mutex_unlock(&file->lock);
	return result;
}

int writer_advance_flush(nfsc_file *file, uint64_t *serial, nfsc_error *error)
{
	int result;

	pthread_mutex_lock(&file->lock);
	if (*serial == 0 && writer_is_dirty(file))
		*serial = file->writer.serial;
	result = await_serial(file, *serial, PIECE_COMMITTING, error);
	pthread_mutex_unlock(&file->lock);
	return result;
}

void writer_recover(nfsc_file *file)
{
	struct writer *writer = &file->writer;
	nfsc_error error;
	int result;

	pthread_mutex_lock(&file->lock);
	if (writer->handle_state == HANDLE_STALE) {
		writer->handle_state = HANDLE_CHECKING;
		pthread_mutex_unlock(&file->lock);
		result = file_find_again(file, file->client, &error);
		pthread_mutex_lock(&file->lock);
		writer->handle_state = HANDLE_CHECKED;
		writer->handle_checked_at = clock_now();
		if (result < 0)
			writer_fail(file, &error);
		event_raise(&file->event);
	}
	pthread_mutex_unlock(&file->lock);
}

/* Does what a step that could not finish asked for. False once there is no need. */
static bool await_step(nfsc_file *file, int progress, uint64_t seen)
{
	if (progress == PROGRESS_WAIT)
		event_wait(&file->event, seen);
	else if (progress == PROGRESS_NEED_THREAD)
		writer_recover(file);
	return progress > PROGRESS_DONE;
}

int writer_write(nfsc_file *file, struct write_request *request, nfsc_error *error)
{
	uint64_t seen;
	int result;

	do {
		seen = event_count(&file->event);
		result = writer_advance(file, request, error);
	} while (await_step(file, result, seen));
	slice_release(&request->staged);
	return result;
}

int writer_flush(nfsc_file *file, const nfsc *waiter, nfsc_error *error)
{
	uint64_t serial = 0, seen;
	int result;

	do {
		seen = event_count(&file->event);
		result = writer_advance_flush(file, &serial, error);
		if (result > PROGRESS_DONE && waiter != file->client &&
		    rpc_caller_is_cancelled(&waiter->caller))
			return fail_errno(error, ECANCELED);
	} while (await_step(file, result, seen));
	return result < 0 ? result : serial > 0;
}
