/* The WRITEs and COMMITs that take a file's pieces to stable storage. None is waited for here. */
#include "file/writer.h"

#include "base/error.h"
#include "file/file.h"

/* Committing early keeps the server's disk busy, and frees our copies before memory is short. */
#define COMMIT_AFTER (8 * MIB)
/* The longest that a small write waits for more, and an unstable one for its COMMIT. */
#define SEND_DELAY (400 * MILLISECOND)
#define COMMIT_DELAY (2 * SECOND)
#define PAUSE_AFTER_OUTAGE SECOND
enum { LOSSES_BEFORE_STABLE = 3, LOSSES_MAX = 8 };

bool writer_is_dirty(const nfsc_file *file)
{
	const struct writer *writer = &file->writer;

	return writer->pieces.count > 0 || writer->commits[0].call || writer->commits[1].call;
}

void writer_fail(nfsc_file *file, const nfsc_error *failure)
{
	struct writer *writer = &file->writer;
	struct piece *piece, *next;

	if (writer->failure.code == 0)
		writer->failure = *failure;
	TAILQ_FOREACH_SAFE (piece, &writer->pieces.list, link, next) {
		proto_drop(&piece->call);
		pieces_drop(&writer->pieces, piece);
	}
	for (size_t i = 0; i < COMMITS_MAX; i++)
		proto_drop(&writer->commits[i].call);
	shared_forget(file->shared);
	event_raise(&file->shared->event);
}

/* Starts a WRITE if there is a payload, and else a COMMIT. */
static int start_call(nfsc_file *file, struct proto_call **call, struct proto_io io,
                      nfsc_error *error)
{
	struct proto_route route = file_route(file, file->client);

	route.caller = &file->writer.caller;
	io.handle = &file->handle;
	io.state = file->state;
	io.event = &file->shared->event;
	*call = (io.payload.buffer ? route.ops->start_write : route.ops->start_commit)(&route, &io);
	return *call ? 0 : fail_memory(error);
}

/* The first stale handle is checked, once; a call that fails after that check is final. */
static int note_stale(struct writer *writer, int64_t started_at)
{
	if (writer->handle_state == HANDLE_GOOD && started_at >= writer->handle_checked_at)
		writer->handle_state = HANDLE_STALE;
	return writer->handle_state == HANDLE_CHECKED && started_at >= writer->handle_checked_at
	               ? -ESTALE
	               : 0;
}

static void note_outage(struct outage *outage, int64_t started_at, const nfsc_error *error)
{
	int64_t now = clock_now();

	outage->error = *error;
	/*
	 * One who came late in the call's life gets a new try, since the server may
	 * just be back.
	 */
	outage->concerns_until =
		GREATER(outage->concerns_until, started_at + (now - started_at) / 2);
	outage->resume_at = now + PAUSE_AFTER_OUTAGE;
}

static bool is_final(const nfsc_file *file, const nfsc_error *error)
{
	return proto_is_refusal(client_failure(file->client, error)) || error->code == ESTALE ||
	       error->code == EPROTO;
}

/* Returns 0 if the call is to be sent again. */
static int note_failure(nfsc_file *file, int64_t started_at, const nfsc_error *error)
{
	if (client_failure(file->client, error) == PROTO_STALE)
		return note_stale(&file->writer, started_at);
	if (is_final(file, error))
		return error_result(error->code);
	note_outage(&file->writer.outage, started_at, error);
	return 0;
}

static void note_success(struct writer *writer)
{
	if (writer->handle_state == HANDLE_CHECKED)
		writer->handle_state = HANDLE_GOOD;
}

static void drop_stable(nfsc_file *file, struct piece *piece)
{
	shared_note_write(file->shared, piece->offset + piece->data.size);
	pieces_drop(&file->writer.pieces, piece);
}

static bool is_stable(const nfsc_file *file, enum proto_stability reached)
{
	return reached == PROTO_FILE_SYNC ||
	       (reached == PROTO_DATA_SYNC && file->writer.stability == PROTO_DATA_SYNC);
}

static int finish_write(nfsc_file *file, struct piece *piece, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct proto_io_result reply;
	int result = piece->call->ops->finish_io(piece->call, &reply, error);

	proto_drop(&piece->call);
	pieces_set_state(&writer->pieces, piece, PIECE_QUEUED);
	if (result == -ENOBUFS && !piece->data.buffer)
		return 0;
	if (result < 0)
		return note_failure(file, piece->mark.at, error);
	if (reply.count == 0 || reply.count > piece->data.size)
		return FAIL(error, EIO, "the server took %u bytes of a WRITE of %zu", reply.count,
		            piece->data.size);
	if (reply.count < piece->data.size && !pieces_split(&writer->pieces, piece, reply.count))
		return fail_memory(error);
	note_success(writer);
	file_measure(file, writer->pieces.flow, piece->mark, &reply);
	piece->peer = reply.peer;
	piece->verifier = reply.verifier;
	pieces_set_state(&writer->pieces, piece, PIECE_UNSTABLE);
	if (is_stable(file, reply.stability))
		drop_stable(file, piece);
	return 0;
}

static int note_loss(nfsc_file *file, bool has_commit, nfsc_error *error)
{
	struct writer *writer = &file->writer;

	log_line(&file->client->server->settings.rpc.log, NFSC_LOG_INFO, "%s: %s; sending it again",
	         file->node->path,
	         has_commit ? "the server lost unstable data" : "the server has no COMMIT");
	if (++writer->losses > LOSSES_MAX)
		return FAIL(error, EIO, "the server will not make the data stable");
	if (writer->losses >= LOSSES_BEFORE_STABLE || !has_commit)
		writer->stability = PROTO_FILE_SYNC;
	return 0;
}

static int finish_commit(nfsc_file *file, struct commit *commit, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct proto_io_result reply;
	int result = commit->call->ops->finish_io(commit->call, &reply, error);
	bool has_failed = result < 0 && result != -ENOTSUP, has_lost = false;
	struct piece *piece, *next;

	proto_drop(&commit->call);
	if (has_failed && note_failure(file, commit->started_at, error) < 0)
		return result;
	TAILQ_FOREACH_SAFE (piece, &writer->pieces.list, link, next) {
		if (piece->state != PIECE_COMMITTING || piece->commit != commit)
			continue;
		if (has_failed) {
			pieces_set_state(&writer->pieces, piece, PIECE_UNSTABLE);
		} else if (result == 0 && piece->verifier == reply.verifier &&
		           piece->peer == reply.peer) {
			drop_stable(file, piece);
		} else {
			pieces_set_state(&writer->pieces, piece, PIECE_QUEUED);
			has_lost = true;
		}
	}
	if (result == 0)
		note_success(writer);
	if (result == 0 && !has_lost)
		writer->losses = 0;
	return has_lost ? note_loss(file, result == 0, error) : 0;
}

static bool has_ended(struct proto_call *call)
{
	return call && call->ops->advance(call) != PROTO_PENDING;
}

static int take_replies(nfsc_file *file, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	int result = 0;
	struct piece *piece, *next;

	TAILQ_FOREACH_SAFE (piece, &writer->pieces.list, link, next) {
		if (has_ended(piece->call) && (result = finish_write(file, piece, error)) < 0)
			return result;
	}
	for (size_t i = 0; i < COMMITS_MAX && result == 0; i++)
		if (has_ended(writer->commits[i].call))
			result = finish_commit(file, &writer->commits[i], error);
	return result;
}

static int send_piece(nfsc_file *file, struct piece *piece, bool is_expendable, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct proto_io io = {.offset = piece->offset,
	                      .payload = piece->data,
	                      .stability = writer->stability,
	                      .is_expendable = is_expendable};
	int result;

	/* A lone piece that is awaited saves the round trip of a COMMIT. */
	if (writer->pieces.count == 1 && piece->serial <= writer->flush_serial &&
	    writer->stability == PROTO_UNSTABLE)
		io.stability = PROTO_FILE_SYNC;
	piece->mark = flow_mark(writer->pieces.flow, clock_now());
	if ((result = start_call(file, &piece->call, io, error)) < 0)
		return result;
	pieces_set_state(&writer->pieces, piece, PIECE_SENT);
	if (is_expendable)
		pieces_set_data(&writer->pieces, piece, (struct slice){.size = piece->data.size});
	return 0;
}

/* A piece that has been lost once is kept in memory from then on, so it waits for room. */
static int send_from_original(nfsc_file *file, struct piece *piece, nfsc_error *error)
{
	struct rpc_engine *engine = server_backend(file->client->server)->engine;
	struct pieces *pieces = &file->writer.pieces;
	struct slice data;
	int result;

	if (!budget_has_room(&pieces->flow->budget) && pieces->bytes[PIECE_SENT] > 0)
		return 0;
	if (slice_allocate(&data, rpc_engine_buffers(engine), piece->data.size) < 0)
		return fail_memory(error);
	pieces_set_data(pieces, piece, data);
	if ((result = original_read(&file->writer.original, data, piece->offset, error)) < 0)
		return result;
	return send_piece(file, piece, false, error);
}

static int send_queued(nfsc_file *file, struct piece *piece, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	/* A piece that has been sent before has a mark. */
	bool is_expendable = writer->relies_on_original && piece->mark.at == 0 &&
	                     !budget_has_room(&writer->pieces.flow->budget);

	return piece->data.buffer ? send_piece(file, piece, is_expendable, error)
	                          : send_from_original(file, piece, error);
}

static int send_pieces(nfsc_file *file, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct piece *piece;
	int result = 0;

	TAILQ_FOREACH (piece, &writer->pieces.list, link) {
		bool is_due =
			piece->state == PIECE_QUEUED ||
			(piece->state == PIECE_FILLING && piece->serial <= writer->flush_serial);

		if (is_due && (result = send_queued(file, piece, error)) < 0)
			break;
	}
	return result;
}

/* Whether someone waits for data that needs only a COMMIT. */
static bool commit_is_awaited(struct writer *writer)
{
	bool has_unstable = false;
	struct piece *piece;

	TAILQ_FOREACH (piece, &writer->pieces.list, link) {
		if (piece->serial > writer->flush_serial)
			continue;
		if (piece->state < PIECE_UNSTABLE)
			return false;
		has_unstable |= piece->state == PIECE_UNSTABLE;
	}
	return has_unstable;
}

/* A COMMIT covers only the WRITEs that were answered before it was sent (RFC 1813, 3.3.21). */
static int send_commit(nfsc_file *file, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct commit *commit = &writer->commits[writer->commits[0].call != NULL];
	bool is_first = !writer->commits[0].call && !writer->commits[1].call;
	size_t unstable = writer->pieces.bytes[PIECE_UNSTABLE];
	bool is_due = is_first && (unstable >= COMMIT_AFTER || writer->wants_commit);
	int result;
	struct piece *piece;

	if (commit->call || unstable == 0 || !(is_due || commit_is_awaited(writer)))
		return 0;
	writer->wants_commit = false;
	commit->started_at = clock_now();
	writer->commit_at = commit->started_at + COMMIT_DELAY;
	result = start_call(file, &commit->call, (struct proto_io){0}, error);
	TAILQ_FOREACH (piece, &writer->pieces.list, link) {
		if (result == 0 && piece->state == PIECE_UNSTABLE) {
			piece->commit = commit;
			pieces_set_state(&writer->pieces, piece, PIECE_COMMITTING);
		}
	}
	return result;
}

/* Blocks, in the server's pool. */
static void check_handle(struct job *job)
{
	nfsc_file *file = CONTAINER_OF(job, nfsc_file, writer.check);
	struct writer *writer = &file->writer;
	int64_t started_at = clock_now();
	nfsc_error error;
	int result = file_find_again(file, writer->checker, &error);

	shared_lock(file->shared);
	writer->handle_state = HANDLE_CHECKED;
	writer->handle_checked_at = clock_now();
	if (result < 0 && is_final(file, &error)) {
		writer_fail(file, &error);
	} else if (result < 0) {
		writer->handle_state = HANDLE_STALE;
		note_outage(&writer->outage, started_at, &error);
	}
	event_raise(&file->shared->event);
	shared_unlock(file->shared);
}

static int start_check(nfsc_file *file, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	int result;

	if (!writer->checker && !(writer->checker = nfsc_view(file->client, NULL, error)))
		return error_result(error->code);
	writer->check.run = check_handle;
	if ((result = pool_submit(&file->shared->server->pool, &writer->check)) < 0)
		return nfsc_error_set(error, -result, "cannot start a thread");
	writer->handle_state = HANDLE_CHECKING;
	return 0;
}

static int send_due(nfsc_file *file, nfsc_error *error)
{
	const struct writer *writer = &file->writer;
	int result;

	if (writer->pieces.count == 0 || writer->outage.resume_at != 0 ||
	    writer->handle_state == HANDLE_CHECKING)
		return 0;
	if (writer->handle_state == HANDLE_STALE)
		return start_check(file, error);
	return (result = send_pieces(file, error)) < 0 ? result : send_commit(file, error);
}

void writer_exchange(nfsc_file *file)
{
	nfsc_error error;

	shared_assert_locked(file->shared);
	if (take_replies(file, &error) < 0 || send_due(file, &error) < 0)
		writer_fail(file, &error);
}

void writer_schedule(nfsc_file *file)
{
	struct writer *writer = &file->writer;

	writer->written_at = clock_now();
	if (writer->pieces.bytes[PIECE_FILLING] == 0)
		writer->send_at = writer->written_at + SEND_DELAY;
	if (writer->pieces.count == 0) {
		writer->commit_at = writer->written_at + COMMIT_DELAY;
		writer->wants_commit = false;
	}
	tend_later(file->shared);
}

bool writer_tend(nfsc_file *file, const struct tending *tending)
{
	struct writer *writer = &file->writer;

	if (!writer_is_dirty(file))
		return false;
	if (tending->now >= writer->outage.resume_at)
		writer->outage.resume_at = 0;
	if (tending->now >= writer->send_at)
		pieces_end_filling(&writer->pieces);
	if (tending->now >= writer->commit_at)
		writer->wants_commit = true;
	if (tending->is_short_for_writes && tending->now - writer->written_at >= IDLE_AFTER)
		writer->flush_serial = file->shared->serial;
	writer_exchange(file);
	return writer_is_dirty(file);
}
