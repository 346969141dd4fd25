#include "file/reader.h"

#include "base/attrs.h"
#include "base/error.h"
#include "file/file.h"
#include "names/attrs.h"

void reader_init(nfsc_file *file)
{
	for (size_t i = 0; i < STREAMS_MAX; i++) {
		window_init(&file->reader.streams[i].window, file, file->client, WINDOW_AHEAD);
		file->reader.streams[i].next = i == 0 ? 0 : UINT64_MAX;
	}
}

void reader_destroy(nfsc_file *file)
{
	for (size_t i = 0; i < STREAMS_MAX; i++)
		window_seek(&file->reader.streams[i].window, 0);
}

/* What a stream holds and no thread is using. */
static uint64_t bytes_at_rest(const struct read_stream *stream)
{
	return stream->is_taken ? 0 : stream->to - stream->from;
}

static void drop_stream(struct read_stream *stream)
{
	window_drop(&stream->window);
	stream->to = stream->from;
}

void reader_drop(nfsc_file *file)
{
	for (size_t i = 0; i < STREAMS_MAX; i++)
		if (bytes_at_rest(&file->reader.streams[i]) > 0)
			drop_stream(&file->reader.streams[i]);
}

bool reader_tend(nfsc_file *file, struct tending *tending)
{
	bool holds_bytes = false;

	for (size_t i = 0; i < STREAMS_MAX; i++) {
		struct read_stream *stream = &file->reader.streams[i];
		uint64_t held = bytes_at_rest(stream);
		int64_t idle_for = tending->now - stream->used_at;
		bool is_in_the_way = tending->is_short_for_reads && idle_for >= IDLE_AFTER;

		if (held == 0)
			continue;
		if (idle_for >= READ_AHEAD_AGE_MAX || (is_in_the_way && held > tending->spared)) {
			drop_stream(stream);
			continue;
		}
		if (is_in_the_way)
			tending->spared -= held;
		holds_bytes = true;
	}
	return holds_bytes;
}

static void return_stream(nfsc_file *file, struct read_stream *stream)
{
	const struct window *window = &stream->window;

	shared_lock(file->shared);
	stream->from = window->position;
	stream->to = GREATER(window->requested, window->position);
	stream->used_at = clock_now();
	shared_end_turn(file->shared, &stream->is_taken);
	if (stream->to > stream->from)
		tend_later(file->shared);
	shared_unlock(file->shared);
}

static int start_first(nfsc_file *file, struct window *window, nfsc_error *error)
{
	window_seek(window, 0);
	window->end = file->opened.size;
	return window_start_first(window, error);
}

static int begin(nfsc_file *file, struct window *window, bool attrs_are_fresh, nfsc_error *error)
{
	int64_t started_at = clock_now();
	int result = start_first(file, window, error);
	nfsc_attrs attrs;

	/* Waiting for the first piece of a large file would only hold back the others. */
	if (result < 0 || (attrs_are_fresh && file->opened.size > window->requested))
		return result;
	result = window_await_first(window, &attrs, error);
	/* Some servers fail a READ at the end of a file; window_read deals with that. */
	if (result < 0 && (!proto_is_refusal(client_failure(file->client, error)) ||
	                   result == -ESTALE || error->kind == NFSC_KIND_DENIED))
		return result;
	if (attrs_are_fresh || (result == 0 && attrs_match(&attrs, &file->opened)))
		return 0;
	/* The bytes must be read after the attributes that the file is opened with. */
	if (result == 0 && attrs.type != 0)
		file->opened = attrs;
	else if ((result = node_getattr(file->client, file->node->mount, &file->handle,
	                                &file->opened, error)) < 0)
		return result;
	file_note_attrs(file, &file->opened, started_at);
	return start_first(file, window, error);
}

int reader_begin(nfsc_file *file, bool attrs_are_fresh, nfsc_error *error)
{
	struct read_stream *stream = &file->reader.streams[0];
	int result;

	shared_lock(file->shared);
	stream->is_taken = true;
	shared_unlock(file->shared);
	result = begin(file, &stream->window, attrs_are_fresh, error);
	return_stream(file, stream);
	return result;
}

void reader_open_window(nfsc_file *file, struct window *window, enum window_kind kind,
                        uint64_t offset)
{
	window_init(window, file, file->client, kind);
	window_seek(window, offset);
	shared_lock(file->shared);
	window->end = file->shared->size;
	shared_unlock(file->shared);
}

static bool is_in_window(const struct read_stream *stream, uint64_t offset)
{
	return offset >= stream->from && offset < stream->to;
}

/* The stream that a read continues or, failing that, the one unused for longest. May be NULL. */
static struct read_stream *find_stream(struct reader *reader, uint64_t offset)
{
	struct read_stream *holder = NULL, *oldest = NULL;

	for (size_t i = 0; i < STREAMS_MAX; i++) {
		struct read_stream *stream = &reader->streams[i];

		if (stream->next == offset)
			return stream;
		if (is_in_window(stream, offset))
			holder = stream;
		if (!stream->is_taken && (!oldest || stream->used_at < oldest->used_at))
			oldest = stream;
	}
	return holder ? holder : oldest;
}

/* Under the lock. One read where the last ended may be chance; so may one at the start. */
static bool wants_window(nfsc_file *file, struct read_stream *stream, uint64_t offset)
{
	if ((file->flags & NFSC_DIRECT) || writer_any_is_dirty(file->shared))
		return false;
	if (is_in_window(stream, offset))
		return true;
	return !stream->is_taken &&
	       stream->sequential_reads >= (file->flags & NFSC_SEQUENTIAL ? 1 : 2);
}

/* Under the lock. Gives NULL if the read is to have a window of its own. */
static struct read_stream *choose_stream(nfsc_file *file, uint64_t offset, uint64_t size)
{
	struct read_stream *stream = find_stream(&file->reader, offset);

	if (!stream)
		return NULL;
	stream->sequential_reads =
		offset == stream->next ? LESSER(stream->sequential_reads + 1, 2) : 0;
	stream->next = offset + size;
	stream->used_at = clock_now();
	if (wants_window(file, stream, offset))
		return stream;
	if (bytes_at_rest(stream) > 0) {
		window_seek(&stream->window, offset);
		stream->to = stream->from;
	}
	return NULL;
}

/* If another thread has the window, a read waits for it only if it holds the first byte. */
static int take_stream(nfsc_file *file, uint64_t offset, uint64_t size, struct read_stream **taken,
                       nfsc_error *error)
{
	struct read_stream *stream;
	int result = 0;

	shared_lock(file->shared);
	stream = choose_stream(file, offset, size);
	while (result == 0 && stream && stream->is_taken) {
		result = shared_wait_locked(file->shared, file->client, error);
		if (!is_in_window(stream, offset))
			stream = NULL;
	}
	if (result == 0 && stream) {
		stream->is_taken = true;
		window_skip_to(&stream->window, offset);
		window_drop_outdated(&stream->window, clock_now());
	}
	shared_unlock(file->shared);
	*taken = stream;
	return result;
}

int reader_read(nfsc_file *file, struct read_request *request, uint64_t offset, nfsc_error *error)
{
	struct flush flush = {.kind = FLUSH_ALL, .file = file};
	struct read_stream *stream;
	struct window own;
	int result = 0;

	if (request->size == 0)
		return 0;
	if ((writer_affects(file, offset, request->size) &&
	     (result = writer_flush(file->shared, file->client, &flush, error)) < 0) ||
	    (result = take_stream(file, offset, request->size, &stream, error)) < 0)
		return result;
	if (stream) {
		result = window_read(&stream->window, request, true, error);
		return_stream(file, stream);
		return result;
	}
	reader_open_window(file, &own, WINDOW_ONE_READ, offset);
	result = window_read(&own, request, true, error);
	window_seek(&own, 0);
	return result;
}
