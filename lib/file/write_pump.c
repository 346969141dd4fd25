/* The WRITEs and COMMITs that take a file's pieces to stable storage. Nothing here blocks. */
#include "file/writer.h"

#include "base/clock.h"
#include "base/error.h"
#include "file/file.h"

#include <nfsclient/nfs3.h>

/* Committing as we go keeps the server's disk busy, and frees our copies before they are missed. */
#define COMMIT_AFTER (8 * MIB)
enum { LOSSES_BEFORE_STABLE = 3, LOSSES_MAX = 8 };

void writer_fail(nfsc_file *file, const nfsc_error *failure)
{
	struct writer *writer = &file->writer;

	if (writer->failure.code == 0)
		writer->failure = *failure;
	LIST_EACH (link, &writer->pieces.list) {
		nfs_call_drop(&piece_at(link)->call);
		pieces_drop(&writer->pieces, piece_at(link));
	}
	for (size_t i = 0; i < COMMITS_MAX; i++)
		nfs_call_drop(&writer->commits[i].call);
	event_raise(&file->event);
}

static int start_call(nfsc_file *file, struct nfs_call **call, struct nfs_request request,
                      nfsc_error *error)
{
	struct nfs_route route = file_route(file, file->client);

	request.event = &file->event;
	return (*call = nfs_call_new(&route, &request)) ? 0 : fail_memory(error);
}

/* The first stale handle is checked, once; a call that fails after that check is final. */
static int note_stale(struct writer *writer, int64_t started_at, int result)
{
	if (result != -ESTALE)
		return result;
	if (writer->handle_state == HANDLE_GOOD && started_at >= writer->handle_checked_at)
		writer->handle_state = HANDLE_STALE;
	return writer->handle_state == HANDLE_CHECKED && started_at >= writer->handle_checked_at
	               ? result
	               : 0;
}

static void note_success(struct writer *writer)
{
	if (writer->handle_state == HANDLE_CHECKED)
		writer->handle_state = HANDLE_GOOD;
}

static void retire(nfsc_file *file, struct piece *piece)
{
	file->size = GREATER(file->size, piece->offset + piece->data.size);
	pieces_drop(&file->writer.pieces, piece);
}

static bool is_stable(const nfsc_file *file, uint32_t committed)
{
	return committed == NFSC_NFS3_FILE_SYNC ||
	       (committed == NFSC_NFS3_DATA_SYNC && file->writer.stability == NFSC_NFS3_DATA_SYNC);
}

static int finish_write(nfsc_file *file, struct piece *piece, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	WRITE3resok reply;
	int result = nfs_finish(piece->call, &reply, error);
	struct flow_times times = file_times(file, piece->call);

	piece->peer = piece->call->rpc.outcome.peer;
	nfs_call_drop(&piece->call);
	pieces_set_state(&writer->pieces, piece, PIECE_QUEUED);
	if (result < 0)
		return note_stale(writer, piece->mark.at, result);
	if (reply.count == 0 || reply.count > piece->data.size)
		return FAIL(error, EIO, "the server took %u bytes of a WRITE of %zu", reply.count,
		            piece->data.size);
	if (reply.count < piece->data.size && !pieces_split(&writer->pieces, piece, reply.count))
		return fail_memory(error);
	note_success(writer);
	flow_note(writer->pieces.flow, piece->mark, reply.count, times);
	piece->verifier = reply.verifier;
	pieces_set_state(&writer->pieces, piece, PIECE_WRITTEN);
	if (is_stable(file, reply.committed))
		retire(file, piece);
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
		writer->stability = NFSC_NFS3_FILE_SYNC;
	return 0;
}

static int finish_commit(nfsc_file *file, struct commit *commit, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	COMMIT3resok reply;
	int result = nfs_finish(commit->call, &reply, error);
	uint64_t peer = commit->call->rpc.outcome.peer;
	bool has_lost = false;

	nfs_call_drop(&commit->call);
	if (result != -ENOTSUP && note_stale(writer, commit->started_at, result) < 0)
		return result;
	LIST_EACH (link, &writer->pieces.list) {
		struct piece *piece = piece_at(link);

		if (piece->state != PIECE_COMMITTING || piece->commit != commit)
			continue;
		if (result == -ESTALE) {
			pieces_set_state(&writer->pieces, piece, PIECE_WRITTEN);
		} else if (result == 0 && piece->verifier == reply.verifier &&
		           piece->peer == peer) {
			retire(file, piece);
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

static int take_replies(nfsc_file *file, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	int result = 0;

	LIST_EACH (link, &writer->pieces.list) {
		struct piece *piece = piece_at(link);

		if (piece->call && nfs_is_done(piece->call) &&
		    (result = finish_write(file, piece, error)) < 0)
			return result;
	}
	for (size_t i = 0; i < COMMITS_MAX && result == 0; i++)
		if (writer->commits[i].call && nfs_is_done(writer->commits[i].call))
			result = finish_commit(file, &writer->commits[i], error);
	return result;
}

static int send_piece(nfsc_file *file, struct piece *piece, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	u_int size = (u_int)piece->data.size;
	WRITE3args arguments = {file->handle, piece->offset, size, writer->stability, size};
	int result;

	/* A lone piece that is awaited saves the round trip of a COMMIT. */
	if (writer->pieces.count == 1 && piece->serial <= writer->flush_serial &&
	    writer->stability == NFSC_NFS3_UNSTABLE)
		arguments.stable = NFSC_NFS3_FILE_SYNC;
	piece->mark = flow_mark(writer->pieces.flow, clock_now());
	result = start_call(file, &piece->call,
	                    (struct nfs_request){NFS_WRITE, &arguments, .payload = piece->data},
	                    error);
	if (result == 0)
		pieces_set_state(&writer->pieces, piece, PIECE_SENT);
	return result;
}

static int send_pieces(nfsc_file *file, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	int result = 0;

	LIST_EACH (link, &writer->pieces.list) {
		struct piece *piece = piece_at(link);
		bool is_due =
			piece->state == PIECE_QUEUED ||
			(piece->state == PIECE_FILLING && piece->serial <= writer->flush_serial);

		if (is_due && (result = send_piece(file, piece, error)) < 0)
			break;
	}
	return result;
}

/* Whether someone waits for data that needs only a COMMIT. */
static bool commit_is_awaited(struct writer *writer)
{
	bool has_written = false;

	LIST_EACH (link, &writer->pieces.list) {
		const struct piece *piece = piece_at(link);

		if (piece->serial > writer->flush_serial)
			continue;
		if (piece->state < PIECE_WRITTEN)
			return false;
		has_written |= piece->state == PIECE_WRITTEN;
	}
	return has_written;
}

/* It covers only the WRITEs that have been answered by now. */
static int send_commit(nfsc_file *file, nfsc_error *error)
{
	struct writer *writer = &file->writer;
	struct commit *commit = &writer->commits[writer->commits[0].call != NULL];
	bool is_first = !writer->commits[0].call && !writer->commits[1].call;
	size_t written = writer->pieces.bytes[PIECE_WRITTEN];
	bool is_due = is_first && (written >= COMMIT_AFTER || writer->is_short_of_room);
	int result;

	if (commit->call || written == 0 || !(is_due || commit_is_awaited(writer)))
		return 0;
	writer->is_short_of_room = false;
	commit->started_at = clock_now();
	result = start_call(
		file, &commit->call,
		(struct nfs_request){NFS_COMMIT, .arguments = &(READ3args){file->handle, 0, 0}},
		error);
	LIST_EACH (link, &writer->pieces.list) {
		if (result == 0 && piece_at(link)->state == PIECE_WRITTEN) {
			piece_at(link)->commit = commit;
			pieces_set_state(&writer->pieces, piece_at(link), PIECE_COMMITTING);
		}
	}
	return result;
}

void writer_pump(nfsc_file *file)
{
	const struct writer *writer = &file->writer;
	nfsc_error error;
	int result = take_replies(file, &error);
	bool may_send =
		writer->handle_state == HANDLE_GOOD || writer->handle_state == HANDLE_CHECKED;

	if (result == 0 && may_send && (result = send_pieces(file, &error)) == 0)
		result = send_commit(file, &error);
	if (result < 0)
		writer_fail(file, &error);
}
