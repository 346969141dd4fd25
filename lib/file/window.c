#include "file/window.h"

#include "base/attrs.h"
#include "base/error.h"
#include "file/file.h"

#include <stdlib.h>

#define PAGE (4 * KIB)
/* Values of `growth`: without NFSC_SEQUENTIAL, and after read-ahead has been wasted. */
enum { GROWTH_USUAL = 4, GROWTH_AFTER_WASTE = 1 };
#define ALIGNED_FROM (256 * KIB)
#define AHEAD_FIRST (64 * KIB)

/* A step's result, beside an enum progress. */
enum { STEP_AGAIN = PROGRESS_NEED_THREAD + 1 };

struct chunk {
	STAILQ_ENTRY(chunk) link;
	uint64_t offset;
	uint32_t size;
	struct flow_mark mark;
	int64_t pending_at; /* when it was last seen to lack its reply */
	struct proto_call *call;
	bool is_expendable; /* it is beyond the budget, so its reply may be dropped */
	bool is_accepted;   /* its reply has been checked, and can be delivered */
	struct proto_io_result reply;
};

static struct flow *flow_of(const struct window *window)
{
	return &window->client->server->reading;
}

/* Whether its reply may have been dropped for lack of memory. */
static bool is_overrun(const struct chunk *chunk)
{
	return chunk->is_expendable && chunk->call->ops->advance(chunk->call) == PROTO_UNANSWERED;
}

static void drop_first(struct window *window)
{
	struct chunk *chunk = STAILQ_FIRST(&window->chunks);

	if (is_overrun(chunk))
		flow_note_overrun(flow_of(window));
	STAILQ_REMOVE_HEAD(&window->chunks, link);
	flow_of(window)->budget.held -= chunk->size;
	proto_drop(&chunk->call);
	free(chunk);
}

static void drop_all(struct window *window)
{
	while (!STAILQ_EMPTY(&window->chunks))
		drop_first(window);
	window->requested = window->position;
}

void window_init(struct window *window, nfsc_file *file, nfsc *client, enum window_kind kind)
{
	*window = (struct window){.file = file,
	                          .client = client,
	                          .kind = kind,
	                          .piece_max = UINT32_MAX,
	                          .growth = file->flags & NFSC_SEQUENTIAL ? 0 : GROWTH_USUAL};
	STAILQ_INIT(&window->chunks);
}

void window_seek(struct window *window, uint64_t position)
{
	window->position = position;
	window->run = 0;
	drop_all(window);
}

void window_skip_to(struct window *window, uint64_t position)
{
	struct chunk *chunk;

	if (position < window->position || position > window->requested) {
		window_seek(window, position);
		return;
	}
	window->position = position;
	while ((chunk = STAILQ_FIRST(&window->chunks)) && chunk->offset + chunk->size <= position)
		drop_first(window);
}

/* NULL without memory. */
static struct proto_call *start_read(const struct window *window, const struct chunk *chunk)
{
	struct proto_route route = file_route(window->file, window->client);
	nfsc_handle handle = file_handle(window->file);
	struct event *event = window->kind == WINDOW_ONE_READ ? NULL : &window->file->shared->event;

	return route.ops->start_read(&route,
	                             &(struct proto_io){.handle = &handle,
	                                                .state = window->file->state,
	                                                .offset = chunk->offset,
	                                                .size = chunk->size,
	                                                .event = event,
	                                                .is_expendable = chunk->is_expendable});
}

/* Adds it after `previous`, or at the end if that is NULL. */
static int start_chunk(struct window *window, uint64_t offset, uint32_t size,
                       struct chunk *previous, nfsc_error *error)
{
	struct chunk *chunk = malloc(sizeof *chunk);

	if (!chunk)
		return fail_memory(error);
	*chunk = (struct chunk){
		.offset = offset, .size = size, .mark = flow_mark(flow_of(window), clock_now())};
	chunk->pending_at = chunk->mark.at;
	chunk->is_expendable = !previous && !STAILQ_EMPTY(&window->chunks) &&
	                       !budget_has_room(&flow_of(window)->budget);
	if (!(chunk->call = start_read(window, chunk))) {
		free(chunk);
		return fail_memory(error);
	}
	flow_of(window)->budget.held += size;
	if (previous)
		STAILQ_INSERT_AFTER(&window->chunks, previous, chunk, link);
	else
		STAILQ_INSERT_TAIL(&window->chunks, chunk, link);
	return 0;
}

static int extend(struct window *window, uint32_t size, nfsc_error *error)
{
	int result = start_chunk(window, window->requested, size, NULL, error);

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
	struct flow_plan plan = file_plan(window->file, flow_of(window), largest_piece(window));
	uint32_t best = server_backend(window->client->server)->ops->best_read;

	if (best > 0 && plan.window <= flow_of(window)->budget.limit)
		plan.piece = LESSER(plan.piece, best);
	return plan;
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

/* Large pieces keep to multiples of their size, so that a reader's blocks lie within one. */
static size_t aligned(const struct window *window, size_t piece)
{
	if (window->kind != WINDOW_AHEAD || piece < ALIGNED_FROM || piece % ALIGNED_FROM != 0)
		return piece;
	return piece - (size_t)(window->requested % piece);
}

/* The bytes that have come while the first chunk has not. They are no longer in flight. */
static uint64_t received_out_of_order(const struct window *window)
{
	const struct chunk *chunk;
	uint64_t size = 0;

	for (chunk = STAILQ_FIRST(&window->chunks); chunk; chunk = STAILQ_NEXT(chunk, link)) {
		if (chunk->call->ops->advance(chunk->call) == PROTO_PENDING)
			continue;
		if (chunk == STAILQ_FIRST(&window->chunks))
			break;
		size += chunk->size;
	}
	return size;
}

/* Where the path holds more than the budget, the rest is asked for without memory set aside. */
static bool has_room(const struct window *window, struct flow_plan plan)
{
	struct budget *budget = &flow_of(window)->budget;
	/* Only a reader that has taken much is likely to take much more. */
	uint64_t earned = budget->limit + GROWTH_USUAL * window->run;

	if (budget_has_room(budget) || budget->held < LESSER(plan.window, earned))
		return true;
	tend_reclaim(window->client->server, budget);
	return false;
}

/* Asks for what the request still needs and for what is read ahead, as far as the flow allows. */
static int request_more(struct window *window, uint64_t needed, nfsc_error *error)
{
	struct flow_plan plan = plan_of(window);
	uint64_t ahead = window->kind == WINDOW_AHEAD ? plan.window : 0, wanted;
	int result = 0;

	if (window->growth > 0)
		ahead = LESSER(ahead, AHEAD_FIRST + window->growth * window->run);
	wanted = window->position + LESSER(GREATER(needed, ahead), plan.window);
	if (ahead == plan.window)
		wanted += received_out_of_order(window);
	plan.piece = (size_t)LESSER(plan.piece, GREATER(needed, ahead / 2));
	while (result == 0 && window->requested < LESSER(wanted, window->end) &&
	       (STAILQ_EMPTY(&window->chunks) || has_room(window, plan))) {
		uint64_t limit = ahead > 0 ? UINT64_MAX : window->position + needed;

		result = extend(window, next_size(window, aligned(window, plan.piece), limit),
		                error);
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
	shared_lock(file->shared);
	file->has_changed |= !attrs_match(attrs, &file->opened);
	shared_unlock(file->shared);
	return 0;
}

/* The rest of a short READ is asked for next, and later pieces are no larger for a while. */
static int request_remainder(struct window *window, struct chunk *chunk, nfsc_error *error)
{
	uint32_t got = chunk->reply.count, missing = chunk->size - got;
	int result;

	if (missing == 0 && window->piece_max < UINT32_MAX / 2)
		window->piece_max += window->piece_max / 8;
	if (missing == 0 || chunk->reply.eof || got == 0 || chunk->offset + got >= window->end)
		return 0;
	window->piece_max = (uint32_t)GREATER(got - got % PAGE, PAGE);
	if ((result = start_chunk(window, chunk->offset + got, missing, chunk, error)) == 0) {
		chunk->size = got;
		flow_of(window)->budget.held -= missing;
	}
	return result;
}

/* Where bytes and attributes disagree, the bytes count. A new end means the file has changed. */
static void note_end(struct window *window, const struct chunk *chunk)
{
	nfsc_file *file = window->file;
	uint64_t stop = chunk->offset + chunk->reply.count;
	bool has_bytes = chunk->reply.count != 0, is_short = chunk->reply.count < chunk->size;

	if (has_bytes && stop > window->end)
		window->end = is_short && chunk->reply.eof ? stop : stop + largest_piece(window);
	else if (chunk->reply.eof)
		window->end = LESSER(window->end, stop);
	shared_lock(file->shared);
	file->has_changed |= (chunk->reply.eof && stop < file->opened.size) ||
	                     (has_bytes && stop > file->opened.size);
	file_note_read(file, chunk->reply.attrs_are_later);
	if (chunk->reply.attrs.type != 0)
		shared_note_attrs(file->shared, &chunk->reply.attrs, chunk->mark.at);
	if (has_bytes && chunk->mark.at > file->shared->resized_at)
		file->shared->size = GREATER(file->shared->size, stop);
	if (is_short && stop >= window->end)
		file->read_end = stop;
	shared_unlock(file->shared);
}

/* Bytes from a READ that began past the end show either an outdated size or a server's garbage. */
static int check_past_end(struct window *window, struct chunk *chunk, nfsc_error *error)
{
	enum past_end past_end;

	if (chunk->offset < window->end || chunk->reply.count == 0)
		return 0;
	shared_lock(window->file->shared);
	past_end = window->file->past_end;
	shared_unlock(window->file->shared);
	if (past_end == PAST_END_GARBAGE)
		chunk->reply.count = 0;
	window->suspects_garbage = past_end == PAST_END_UNKNOWN;
	return window->suspects_garbage ? FAIL(error, ENODATA, "a READ past the end gave bytes")
	                                : 0;
}

/* Tells the two apart, by reading where no file has bytes. */
static int test_for_garbage(struct window *window, nfsc_error *error)
{
	struct proto_call *call =
		start_read(window, &(struct chunk){.offset = UINT64_C(1) << 62, .size = 1});
	struct proto_io_result reply = {0};
	int result = call ? call->ops->finish_io(call, &reply, error) : fail_memory(error);

	proto_drop(&call);
	window->suspects_garbage = false;
	if (result < 0 && !proto_is_refusal(client_failure(window->client, error)))
		return result;
	shared_lock(window->file->shared);
	window->file->past_end = reply.count > 0 ? PAST_END_GARBAGE : PAST_END_NOTHING;
	shared_unlock(window->file->shared);
	return 0;
}

static int accept_chunk(struct window *window, struct chunk *chunk, nfsc_error *error)
{
	int result;

	if ((result = chunk->call->ops->finish_io(chunk->call, &chunk->reply, error)) < 0 ||
	    (result = note_attrs(window, &chunk->reply.attrs, error)) < 0 ||
	    (result = check_past_end(window, chunk, error)) < 0)
		return result;
	note_end(window, chunk);
	if (chunk->reply.count == 0 && chunk->offset < window->end)
		return FAIL(error, ENODATA, "the server gave no bytes before the end of the file");
	chunk->is_accepted = true;
	window->was_stale = false;
	file_measure(window->file, flow_of(window), chunk->mark, &chunk->reply);
	return request_remainder(window, chunk, error);
}

static int refresh_end(struct window *window, struct read_request *request, nfsc_error *error)
{
	nfsc_attrs attrs;
	int result = file_refresh(window->file, window->client, &attrs, error);

	if (result < 0 || (result = note_attrs(window, &attrs, error)) < 0)
		return result;
	request->end_is_fresh = true;
	return STEP_AGAIN;
}

/* Whether the position is at an end that attributes have shown and no READ has confirmed. */
static bool must_probe(const struct window *window, const struct read_request *request)
{
	bool is_known;

	shared_lock(window->file->shared);
	is_known = window->file->read_end == window->position;
	shared_unlock(window->file->shared);
	return window->position == window->end && !is_known && !request->has_probed;
}

/* Reads across the end, from the last byte before it. */
static int probe_end(struct window *window, struct read_request *request, nfsc_error *error)
{
	int result;

	request->has_probed = true;
	window->requested = window->position - (window->position > 0);
	if ((result = extend(window, (uint32_t)LESSER(PAGE, largest_piece(window)), error)) == 0)
		return STEP_AGAIN;
	window->requested = window->position;
	return result;
}

/* A READ past the end of a file that has shrunk may fail; that is the end, and no error. */
static int recover(struct window *window, struct read_request *request, nfsc_error *error)
{
	enum proto_failure failure = client_failure(window->client, error);
	bool is_stale = failure == PROTO_STALE;
	nfsc_error ignored;
	int result;

	drop_all(window);
	if (window->suspects_garbage) {
		result = test_for_garbage(window, error);
		return result < 0 ? result : probe_end(window, request, error);
	}
	if (is_stale && !window->was_stale) {
		window->was_stale = true;
		result = file_find_again(window->file, window->client, error);
		return result < 0 ? result : STEP_AGAIN;
	}
	if (!is_stale && (proto_is_refusal(failure) || error->code == ENODATA) &&
	    refresh_end(window, request, &ignored) == STEP_AGAIN && window->position >= window->end)
		return PROGRESS_DONE;
	window->was_stale = false;
	if (error->code == ENODATA)
		error->code = EIO;
	return error_result(error->code);
}

/* A READ that was filled up to a size from the server's cache may have eof set by that size. */
static bool shows_end(const nfsc_file *file, const struct chunk *chunk)
{
	bool has_attrs = chunk->reply.attrs.type != 0;

	if (chunk->reply.count < chunk->size)
		return chunk->reply.eof || has_attrs;
	return chunk->reply.eof &&
	       chunk->offset + chunk->size <
	               (has_attrs ? chunk->reply.attrs.size : file->opened.size);
}

static int deliver(struct window *window, struct chunk *chunk, struct read_request *request,
                   nfsc_error *error)
{
	uint64_t stop = chunk->offset + chunk->reply.count;
	uint64_t size = LESSER(GREATER(stop, window->position) - window->position,
	                       request->size - request->done);
	int result = 0;

	assert(chunk->is_accepted && chunk->offset <= window->position);
	if (size > 0)
		result = request->sink(request->context,
		                       chunk->reply.data.bytes + (window->position - chunk->offset),
		                       (size_t)size);
	if (result < 0)
		return fail_errno(error, -result);
	window->position += size;
	window->run += size;
	request->done += size;
	if (window->position < stop)
		return STEP_AGAIN;
	/* The first request to reach an end that read-ahead found need not ask the server again. */
	request->end_is_fresh = shows_end(window->file, chunk);
	if (window->position >= window->end || chunk->reply.count < chunk->size)
		drop_all(window);
	else
		drop_first(window);
	return STEP_AGAIN;
}

static int step(struct window *window, struct read_request *request, bool may_block,
                nfsc_error *error)
{
	uint64_t seen = event_count(&window->file->shared->event);
	int result = request_more(window, request->size - request->done, error);
	struct chunk *chunk = STAILQ_FIRST(&window->chunks);

	if (result < 0)
		return result;
	if (!chunk && request->end_is_fresh)
		return PROGRESS_DONE;
	if (!chunk && must_probe(window, request))
		return probe_end(window, request, error);
	if (!chunk)
		return may_block ? refresh_end(window, request, error) : PROGRESS_NEED_THREAD;
	if (window->kind != WINDOW_ONE_READ &&
	    chunk->call->ops->advance(chunk->call) == PROTO_PENDING) {
		if (!may_block)
			return PROGRESS_WAIT;
		/* For any reply, since each makes room for a call. */
		result = shared_wait(window->file->shared, window->client, seen, error);
		chunk->pending_at = clock_now();
		return result < 0 ? result : STEP_AGAIN;
	}
	if (chunk->is_accepted || (result = accept_chunk(window, chunk, error)) == 0)
		return deliver(window, chunk, request, error);
	if (result == -ENOBUFS && chunk->is_expendable) {
		drop_all(window);
		return STEP_AGAIN;
	}
	if (may_block)
		return recover(window, request, error);
	return proto_is_refusal(client_failure(window->client, error)) || result == -ENODATA
	               ? PROGRESS_NEED_THREAD
	               : result;
}

int window_read(struct window *window, struct read_request *request, bool may_block,
                nfsc_error *error)
{
	int result = STEP_AGAIN;

	while (result == STEP_AGAIN && request->done < request->size)
		result = step(window, request, may_block, error);
	return result == STEP_AGAIN ? PROGRESS_DONE : result;
}

void window_drop(struct window *window)
{
	window_seek(window, window->position);
	window->growth = GROWTH_AFTER_WASTE;
}

static bool is_current(struct chunk *chunk, const struct shared_file *shared, int64_t now)
{
	enum proto_state state = chunk->call->ops->advance(chunk->call);

	if (state == PROTO_PENDING)
		chunk->pending_at = now;
	if (state == PROTO_UNANSWERED || now - chunk->pending_at >= READ_AHEAD_AGE_MAX ||
	    chunk->mark.at <= shared->altered_at)
		return false;
	/* The READ that showed a change has the new bytes. */
	return chunk->mark.at > shared->differed_at ||
	       attrs_match(&chunk->reply.attrs, &shared->attrs);
}

void window_drop_outdated(struct window *window, int64_t now)
{
	struct chunk_list kept = STAILQ_HEAD_INITIALIZER(kept);
	uint64_t kept_end = window->position;
	struct chunk *chunk;

	while ((chunk = STAILQ_FIRST(&window->chunks)) &&
	       is_current(chunk, window->file->shared, now)) {
		STAILQ_REMOVE_HEAD(&window->chunks, link);
		STAILQ_INSERT_TAIL(&kept, chunk, link);
		kept_end = chunk->offset + chunk->size;
	}
	if (chunk)
		window_drop(window);
	if (chunk || STAILQ_EMPTY(&kept))
		window->end = window->file->shared->size;
	STAILQ_CONCAT(&window->chunks, &kept);
	window->requested = kept_end;
}

int window_start_first(struct window *window, nfsc_error *error)
{
	return extend(window, next_size(window, plan_of(window).piece, UINT64_MAX), error);
}

int window_await_first(struct window *window, nfsc_attrs *attrs, nfsc_error *error)
{
	struct chunk *chunk = STAILQ_FIRST(&window->chunks);
	int result = chunk->call->ops->finish_io(chunk->call, &chunk->reply, error);

	*attrs = chunk->reply.attrs;
	return result;
}
