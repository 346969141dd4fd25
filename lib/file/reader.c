#include "file/reader.h"

#include "base/attrs.h"
#include "base/error.h"
#include "file/file.h"
#include "names/attrs.h"

void reader_init(nfsc_file *file)
{
	window_init(&file->reader.window, file, file->client, WINDOW_AHEAD);
}

void reader_destroy(nfsc_file *file)
{
	window_seek(&file->reader.window, 0);
}

void reader_invalidate(nfsc_file *file)
{
	file_assert_locked(file);
	file->reader.is_outdated = true;
}

static int start_first(nfsc_file *file, nfsc_error *error)
{
	struct window *window = &file->reader.window;
	int result;

	window_seek(window, 0);
	window->end = file->size = file->opened.size;
	result = window_start_first(window, error);
	file->reader.to = window->requested;
	return result;
}

int reader_begin(nfsc_file *file, bool attrs_are_fresh, nfsc_error *error)
{
	int result = start_first(file, error);
	nfsc_attrs attrs;

	/* Waiting for the first piece of a large file would only hold back the others. */
	if (result < 0 || (attrs_are_fresh && file->opened.size > file->reader.to))
		return result;
	result = window_await_first(&file->reader.window, &attrs, error);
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
	return start_first(file, error);
}

void reader_open_window(nfsc_file *file, struct window *window, enum window_kind kind,
                        uint64_t offset)
{
	window_init(window, file, file->client, kind);
	window_seek(window, offset);
	pthread_mutex_lock(&file->lock);
	window->end = file->size;
	pthread_mutex_unlock(&file->lock);
}

static bool is_in_window(const struct reader *reader, uint64_t offset)
{
	return offset >= reader->from && offset < reader->to && !reader->is_outdated;
}

/* Under the lock. One read where the last ended may be chance; so may one at the start. */
static bool wants_window(nfsc_file *file, uint64_t offset)
{
	struct reader *reader = &file->reader;

	reader->sequential_reads =
		offset == reader->next ? LESSER(reader->sequential_reads + 1, 2) : 0;
	if ((file->flags & NFSC_DIRECT) || writer_is_dirty(file))
		return false;
	return is_in_window(reader, offset) ||
	       reader->sequential_reads >= (file->flags & NFSC_SEQUENTIAL ? 1 : 2);
}

/* If another thread has the window, a read waits for it only if it holds the first byte. */
static bool take_window(nfsc_file *file, uint64_t offset, uint64_t size)
{
	struct reader *reader = &file->reader;
	bool wanted, outdated = false;

	pthread_mutex_lock(&file->lock);
	wanted = wants_window(file, offset);
	reader->next = offset + size;
	while (wanted && reader->is_taken && (wanted = is_in_window(reader, offset)))
		file_wait(file, event_count(&file->event));
	if (wanted) {
		reader->is_taken = true;
		outdated = reader->is_outdated;
		reader->is_outdated = false;
		if (outdated || STAILQ_EMPTY(&reader->window.chunks))
			reader->window.end = file->size;
	}
	pthread_mutex_unlock(&file->lock);
	if (outdated)
		window_seek(&reader->window, offset);
	return wanted;
}

static void return_window(nfsc_file *file)
{
	struct reader *reader = &file->reader;

	pthread_mutex_lock(&file->lock);
	assert(reader->is_taken);
	reader->is_taken = false;
	reader->from = reader->window.position;
	reader->to = reader->window.requested;
	event_raise(&file->event);
	pthread_mutex_unlock(&file->lock);
}

static int read_shared(nfsc_file *file, struct read_request *request, uint64_t offset,
                       nfsc_error *error)
{
	struct window *window = &file->reader.window;
	int result;

	window_forget_failures(window);
	window_skip_to(window, offset);
	result = window_read(window, request, true, error);
	return_window(file);
	return result;
}

int reader_read(nfsc_file *file, struct read_request *request, uint64_t offset, nfsc_error *error)
{
	struct window own;
	int result = 0;

	if (request->size == 0)
		return 0;
	if (writer_affects(file, offset, request->size) &&
	    (result = writer_flush(file, file->client, error)) < 0)
		return result;
	if (take_window(file, offset, request->size))
		return read_shared(file, request, offset, error);
	reader_open_window(file, &own, WINDOW_ONE_READ, offset);
	result = window_read(&own, request, true, error);
	window_seek(&own, 0);
	return result;
}
