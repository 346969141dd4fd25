#include "file/window.h"

#include "base/clock.h"
#include "base/error.h"
#include "file/file.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"

#include <stdlib.h>

#define PAGE (4 * KIB)
/* Without NFSC_SEQUENTIAL, read-ahead earns its size: this many times what has been used. */
enum { RAMP = 4 };
#define RAMP_FIRST (64 * KIB)

/* A step's result, beside an enum progress. */
enum { GO_ON = PROGRESS_NEED_THREAD + 1 };

struct chunk {
	struct list link;
	uint64_t offset;
	uint32_t size;
	struct flow_mark mark;
	bool is_open; /* its reply has been decoded into the next three */
	bool eof;
	struct slice data;
	nfsc_attrs attrs;
	struct nfs_call call;
};

static struct flow *flow_of(const struct window *window)
{
	return &window->client->server->reading;
}

static struct chunk *first_chunk(const struct window *window)
{
	return list_is_empty(&window->chunks)
	               ? NULL
	               : CONTAINER_OF(window->chunks.next, struct chunk, link);
}

static void drop_first(struct window *window)
{
	struct chunk *chunk = CONTAINER_OF(list_take(&window->chunks), struct chunk, link);

	flow_of(window)->held -= chunk->size;
	nfs_release(&chunk->call);
	free(chunk);
}

static void drop_all(struct window *window)
{
	while (!list_is_empty(&window->chunks))
		drop_first(window);
	window->requested = window->position;
}

void window_init(struct window *window, nfsc_file *file, nfsc *client, enum window_kind kind)
{
	*window = (struct window){
		.file = file, .client = client, .kind = kind, .piece_max = UINT32_MAX};
	list_init(&window->chunks);
}

void window_seek(struct window *window, uint64_t position)
{
	window->position = position;
	window->run = 0;
	drop_all(window);
}

static bool has_failed(struct chunk *chunk)
{
	return rpc_call_is_done(&chunk->call.rpc) && chunk->call.rpc.outcome.result < 0;
}

void window_skip_to(struct window *window, uint64_t position)
{
	struct chunk *chunk;

	if (position < window->position || position > window->requested) {
		window_seek(window, position);
		return;
	}
	window->position = position;
	while ((chunk = first_chunk(window)) && chunk->offset + chunk->size <= position)
		drop_first(window);
}

static int start_chunk(struct window *window, uint64_t offset, uint32_t size, struct list *after,
                       nfsc_error *error)
{
	nfsc_file *file = window->file;
	struct nfs_route route = file_route(file, window->client);
	struct chunk *chunk = malloc(sizeof *chunk);
	READ3args arguments = {.offset = offset, .count = size};

	if (!chunk)
		return fail_memory(error);
	pthread_mutex_lock(&file->lock);
	arguments.file = file->handle;
	pthread_mutex_unlock(&file->lock);
	chunk->offset = offset;
	chunk->size = size;
	chunk->is_open = false;
	chunk->mark = flow_mark(flow_of(window), clock_now());
	flow_of(window)->held += size;
	list_insert_after(after, &chunk->link);
	nfs_start(&chunk->call, &route,
	          &(struct nfs_request){NFS_READ, &arguments, .expected = size,
	                                .event = window->kind == WINDOW_ONE_READ ? NULL
	                                                                         : &file->event});
	return 0;
}

static int extend(struct window *window, uint32_t size, nfsc_error *error)
{
	int result = start_chunk(window, window->requested, size, window->chunks.previous, error);

	if (result == 0)
		window->requested += size;
	return result;
}

static uint32_t largest_piece(const struct window *window)
{
	return LESSER(window->file->sizes.read, window->piece_max);
}

static struct flow_plan plan_of(const struct window *window)
{
	return file_plan(window->file, flow_of(window), largest_piece(window));
}

/*
 * The size of the next READ, which stays before `limit`. A size may come from the server's cache,
 * so the READ that reaches the end asks for more. It starts before the end all the same, since
 * some servers mishandle one that does not.
 */
static uint32_t next_size(const struct window *window, size_t piece, uint64_t limit)
{
	uint64_t left = window->end - window->requested, room = limit - window->requested;
	uint64_t largest = largest_piece(window);

	if (left > piece || room <= left)
		return (uint32_t)LESSER(piece, room);
	if (left >= largest)
		return (uint32_t)(left - LESSER(left / 2, PAGE));
	return (uint32_t)LESSER(left + PAGE - window->end % PAGE, LESSER(largest, room));
}

/* The bytes that have overtaken the first chunk. They have left the wire, so more may enter it. */
static uint64_t overtakers(const struct window *window)
{
	uint64_t size = 0;

	LIST_EACH (link, &window->chunks) {
		const struct chunk *chunk = CONTAINER_OF(link, struct chunk, link);

		if (!rpc_call_is_done(&chunk->call.rpc))
			continue;
		if (link == window->chunks.next)
			break;
		size += chunk->size;
	}
	return size;
}

/* Asks for what the request still needs and for what is read ahead, as far as the flow allows. */
static int top_up(struct window *window, uint64_t needed, nfsc_error *error)
{
	struct flow_plan plan = plan_of(window);
	uint64_t ahead = window->kind == WINDOW_AHEAD ? plan.window : 0, wanted;
	int result = 0;

	if (!(window->file->flags & NFSC_SEQUENTIAL))
		ahead = LESSER(ahead, RAMP_FIRST + RAMP * window->run);
	wanted = window->position + LESSER(GREATER(needed, ahead), plan.window);
	if (ahead == plan.window)
		wanted += overtakers(window);
	plan.piece = (size_t)LESSER(plan.piece, GREATER(needed, ahead / 2));
	while (result == 0 && window->requested < LESSER(wanted, window->end) &&
	       (list_is_empty(&window->chunks) || flow_has_room(flow_of(window)))) {
		uint64_t limit = ahead > 0 ? UINT64_MAX : window->position + needed;

		result = extend(window, next_size(window, plan.piece, limit), error);
	}
	return result;
}

/* Some servers' handles are made from the path, and outlive the file that had it. */
static int note_attrs(struct window *window, const nfsc_attrs *attrs, nfsc_error *error)
{
	nfsc_file *file = window->file;

	if (attrs->type == 0)
		return 0;
	if (fileids_differ(attrs, &file->opened))
		return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE,
		               "the file was replaced while it was open");
	window->end = attrs->size;
	pthread_mutex_lock(&file->lock);
	file->size = attrs->size;
	file->has_changed |= !attrs_match(attrs, &file->opened);
	pthread_mutex_unlock(&file->lock);
	return 0;
}

static int decode_chunk(struct chunk *chunk, nfsc_error *error)
{
	READ3resok reply;
	int result = nfs_finish_read(&chunk->call, chunk->size, &reply, &chunk->data, error);

	chunk->eof = reply.eof;
	chunk->attrs = attrs_from_optional(&reply.attrs);
	return result;
}

/* The rest of a short READ is asked for next, and later pieces are no larger for a while. */
static int make_up_for_shortness(struct window *window, struct chunk *chunk, nfsc_error *error)
{
	uint32_t got = (uint32_t)chunk->data.size, missing = chunk->size - got;
	int result;

	if (missing == 0 && window->piece_max < UINT32_MAX / 2)
		window->piece_max += window->piece_max / 8;
	if (missing == 0 || chunk->eof || got == 0 || chunk->offset + got >= window->end)
		return 0;
	window->piece_max = (uint32_t)GREATER(got - got % PAGE, PAGE);
	if ((result = start_chunk(window, chunk->offset + got, missing, &chunk->link, error)) ==
	    0) {
		chunk->size = got;
		flow_of(window)->held -= missing;
	}
	return result;
}

/* Bytes outrank attributes, and an end other than the opened one is a change, whatever they say. */
static void note_end(struct window *window, const struct chunk *chunk)
{
	nfsc_file *file = window->file;
	uint64_t stop = chunk->offset + chunk->data.size;
	bool is_short = chunk->data.size<chunk->size, has_bytes = chunk->data.size> 0;

	if (has_bytes && stop > window->end)
		window->end = is_short && chunk->eof ? stop : stop + largest_piece(window);
	else if (chunk->eof)
		window->end = LESSER(window->end, stop);
	pthread_mutex_lock(&file->lock);
	file->has_changed |=
		(chunk->eof && stop < file->opened.size) || (has_bytes && stop > file->opened.size);
	if (has_bytes)
		file->size = GREATER(file->size, stop);
	if (is_short && stop >= window->end)
		file->read_end = stop;
	pthread_mutex_unlock(&file->lock);
}

/* Bytes from a READ that began past the end show either an outdated size or a server's junk. */
static int screen_junk(struct window *window, struct chunk *chunk, nfsc_error *error)
{
	enum past_end past_end;

	if (chunk->offset < window->end || chunk->data.size == 0)
		return 0;
	pthread_mutex_lock(&window->file->lock);
	past_end = window->file->past_end;
	pthread_mutex_unlock(&window->file->lock);
	if (past_end == PAST_END_JUNK)
		chunk->data.size = 0;
	window->suspects_junk = past_end == PAST_END_UNKNOWN;
	return window->suspects_junk ? FAIL(error, ENODATA, "a READ past the end gave bytes") : 0;
}

/* Tells the two apart, by reading where no file has bytes. */
static int test_for_junk(struct window *window, nfsc_error *error)
{
	nfsc_file *file = window->file;
	struct nfs_route route = file_route(file, window->client);
	READ3args arguments = {.file = file_handle(file), .offset = UINT64_C(1) << 62, .count = 1};
	READ3resok reply;
	int result = nfs_run(&route, NFS_READ, &arguments, &reply, NULL, error);

	window->suspects_junk = false;
	if (result < 0 && !nfs_error_is_status(error))
		return result;
	pthread_mutex_lock(&file->lock);
	file->past_end = reply.count > 0 ? PAST_END_JUNK : PAST_END_NOTHING;
	pthread_mutex_unlock(&file->lock);
	return 0;
}

static int open_chunk(struct window *window, struct chunk *chunk, nfsc_error *error)
{
	int result;

	if ((result = decode_chunk(chunk, error)) < 0 ||
	    (result = note_attrs(window, &chunk->attrs, error)) < 0 ||
	    (result = screen_junk(window, chunk, error)) < 0)
		return result;
	note_end(window, chunk);
	if (chunk->data.size == 0 && chunk->offset < window->end)
		return FAIL(error, ENODATA, "the server gave no bytes before the end of the file");
	chunk->is_open = true;
	window->was_stale = false;
	flow_note(flow_of(window), chunk->mark, chunk->data.size,
	          file_times(window->file, &chunk->call));
	return make_up_for_shortness(window, chunk, error);
}

static int refresh_end(struct window *window, struct read_request *request, nfsc_error *error)
{
	nfsc_attrs attrs;
	int result = file_refresh(window->file, window->client, &attrs, error);

	if (result < 0 || (result = note_attrs(window, &attrs, error)) < 0)
		return result;
	request->end_is_fresh = true;
	return GO_ON;
}

/* At an end that only attributes have shown. */
static bool must_probe(const struct window *window, const struct read_request *request)
{
	bool is_known;

	pthread_mutex_lock(&window->file->lock);
	is_known = window->file->read_end == window->position;
	pthread_mutex_unlock(&window->file->lock);
	return window->position == window->end && !is_known && !request->has_probed;
}

/* Reads across the end, from the last byte before it. */
static int probe_end(struct window *window, struct read_request *request, nfsc_error *error)
{
	int result;

	request->has_probed = true;
	window->requested = window->position - (window->position > 0);
	if ((result = extend(window, (uint32_t)LESSER(PAGE, largest_piece(window)), error)) == 0)
		return GO_ON;
	window->requested = window->position;
	return result;
}

/* A READ past the end of a file that has shrunk may fail; that is the end, and no error. */
static int recover(struct window *window, struct read_request *request, nfsc_error *error)
{
	bool is_stale = error->code == ESTALE && nfs_error_is_status(error);
	nfsc_error ignored;
	int result;

	drop_all(window);
	if (window->suspects_junk) {
		result = test_for_junk(window, error);
		return result < 0 ? result : probe_end(window, request, error);
	}
	if (is_stale && !window->was_stale) {
		window->was_stale = true;
		result = file_find_again(window->file, window->client, error);
		return result < 0 ? result : GO_ON;
	}
	if (!is_stale && (nfs_error_is_status(error) || error->code == ENODATA) &&
	    refresh_end(window, request, &ignored) == GO_ON && window->position >= window->end)
		return PROGRESS_DONE;
	window->was_stale = false;
	if (error->code == ENODATA)
		error->code = EIO;
	return error_result(error->code);
}

/* A READ that was filled up to a size from the server's cache may have eof set by that size. */
static bool shows_end(const nfsc_file *file, const struct chunk *chunk)
{
	bool has_attrs = chunk->attrs.type != 0;

	if (chunk->data.size < chunk->size)
		return chunk->eof || has_attrs;
	return chunk->eof &&
	       chunk->offset + chunk->size < (has_attrs ? chunk->attrs.size : file->opened.size);
}

static int deliver(struct window *window, struct chunk *chunk, struct read_request *request,
                   nfsc_error *error)
{
	uint64_t stop = chunk->offset + chunk->data.size;
	uint64_t size = LESSER(GREATER(stop, window->position) - window->position,
	                       request->size - request->done);
	int result = 0;

	if (size > 0)
		result = request->sink(request->context,
		                       chunk->data.bytes + (window->position - chunk->offset),
		                       (size_t)size);
	if (result < 0)
		return fail_errno(error, -result);
	window->position += size;
	window->run += size;
	request->done += size;
	if (window->position < stop)
		return GO_ON;
	/* An end that read-ahead saw is still news to the first request to reach it. */
	request->end_is_fresh = shows_end(window->file, chunk);
	if (window->position >= window->end || chunk->data.size < chunk->size)
		drop_all(window);
	else
		drop_first(window);
	return GO_ON;
}

static int step(struct window *window, struct read_request *request, bool may_block,
                nfsc_error *error)
{
	uint64_t seen = event_count(&window->file->event);
	int result = top_up(window, request->size - request->done, error);
	struct chunk *chunk = first_chunk(window);

	if (result < 0)
		return result;
	if (!chunk && request->end_is_fresh)
		return PROGRESS_DONE;
	if (!chunk && must_probe(window, request))
		return probe_end(window, request, error);
	if (!chunk)
		return may_block ? refresh_end(window, request, error) : PROGRESS_NEED_THREAD;
	if (window->kind != WINDOW_ONE_READ && !chunk->is_open && !nfs_is_done(&chunk->call)) {
		if (!may_block)
			return PROGRESS_WAIT;
		/* For any reply, since each makes room for a call. */
		event_wait(&window->file->event, seen);
		return GO_ON;
	}
	if (chunk->is_open || (result = open_chunk(window, chunk, error)) == 0)
		return deliver(window, chunk, request, error);
	if (may_block)
		return recover(window, request, error);
	return nfs_error_is_status(error) || result == -ENODATA ? PROGRESS_NEED_THREAD : result;
}

int window_read(struct window *window, struct read_request *request, bool may_block,
                nfsc_error *error)
{
	int result = GO_ON;

	while (result == GO_ON && request->done < request->size)
		result = step(window, request, may_block, error);
	return result == GO_ON ? PROGRESS_DONE : result;
}

void window_forget_failures(struct window *window)
{
	LIST_EACH (link, &window->chunks) {
		if (has_failed(CONTAINER_OF(link, struct chunk, link))) {
			drop_all(window);
			return;
		}
	}
}

int window_start_first(struct window *window, nfsc_error *error)
{
	return extend(window, next_size(window, plan_of(window).piece, UINT64_MAX), error);
}

int window_await_first(struct window *window, nfsc_attrs *attrs, nfsc_error *error)
{
	struct chunk *chunk = first_chunk(window);
	int result = decode_chunk(chunk, error);

	*attrs = chunk->attrs;
	return result;
}
