/* The public forms of reading, writing and seeking, and the file's position. */
#include "base/error.h"
#include "file/file.h"
#include "file/iovec.h"

int64_t nfsc_pread_to(nfsc_file *file, nfsc_sink_fn *sink, void *context, uint64_t size,
                      uint64_t offset, nfsc_error *error)
{
	int result = sink ? file_check(file, NFSC_READ, offset, error) : FAIL_MISUSE(error);
	struct read_request request = {
		.sink = sink, .context = context, .size = LESSER(size, INT64_MAX - offset)};
	nfsc_error failure;

	if (result < 0)
		return result;
	if (reader_read(file, &request, offset, &failure) == 0)
		return (int64_t)request.done;
	error_prefix(&failure, "cannot read");
	return fail_again(error, &failure);
}

int64_t nfsc_pwrite_from(nfsc_file *file, nfsc_source_fn *source, void *context, uint64_t size,
                         uint64_t offset, nfsc_error *error)
{
	int result = source ? file_check(file, NFSC_WRITE, offset, error) : FAIL_MISUSE(error);
	struct write_request request = {.source = source,
	                                .context = context,
	                                .offset = offset,
	                                .size = LESSER(size, INT64_MAX - offset)};
	nfsc_error failure;

	if (result < 0)
		return result;
	if (writer_write(file, &request, &failure) == 0)
		return (int64_t)request.done;
	error_prefix(&failure, "cannot write");
	return fail_again(error, &failure);
}

int64_t nfsc_preadv(nfsc_file *file, const nfsc_iovec *vector, size_t count, uint64_t offset,
                    nfsc_error *error)
{
	int64_t size = iovec_check(vector, count, offset, error);

	if (size < 0)
		return size;
	return nfsc_pread_to(file, iovec_fill, &(struct iovec_cursor){.part = vector},
	                     (uint64_t)size, offset, error);
}

int64_t nfsc_pwritev(nfsc_file *file, const nfsc_iovec *vector, size_t count, uint64_t offset,
                     nfsc_error *error)
{
	int64_t size = iovec_check(vector, count, offset, error);

	if (size < 0)
		return size;
	return nfsc_pwrite_from(file, iovec_drain, &(struct iovec_cursor){.part = vector},
	                        (uint64_t)size, offset, error);
}

int64_t nfsc_pread(nfsc_file *file, void *buffer, size_t size, uint64_t offset, nfsc_error *error)
{
	return nfsc_preadv(file, &(nfsc_iovec){.base = buffer, .size = size}, 1, offset, error);
}

int64_t nfsc_pwrite(nfsc_file *file, const void *buffer, size_t size, uint64_t offset,
                    nfsc_error *error)
{
	return nfsc_pwritev(file, &(nfsc_iovec){.base = (void *)buffer, .size = size}, 1, offset,
	                    error);
}

/* Only one thread at a time uses the position, as POSIX requires. */
static int64_t take_position(nfsc_file *file, uint32_t needed, nfsc_error *error)
{
	int64_t position = file_check(file, needed, 0, error);

	if (position < 0)
		return position;
	pthread_mutex_lock(&file->lock);
	while (file->position_is_taken)
		file_wait(file, event_count(&file->event));
	file->position_is_taken = true;
	position = (int64_t)file->position;
	pthread_mutex_unlock(&file->lock);
	return position;
}

/* Moves it `moved` bytes past `from`, unless `moved` is a failure, and returns `moved`. */
static int64_t return_position(nfsc_file *file, int64_t from, int64_t moved)
{
	pthread_mutex_lock(&file->lock);
	if (moved >= 0)
		file->position = (uint64_t)(from + moved);
	file->position_is_taken = false;
	event_raise(&file->event);
	pthread_mutex_unlock(&file->lock);
	return moved;
}

/* While our own writes are outstanding they say where the end is, and the server cannot. */
static int64_t find_end(nfsc_file *file, nfsc_error *error)
{
	uint64_t end = writer_end(file);
	nfsc_attrs attrs;
	int result;

	if (end > 0)
		return (int64_t)end;
	result = nfsc_fstat(file, &attrs, error);
	return result < 0 ? result : (int64_t)attrs.size;
}

int64_t nfsc_readv(nfsc_file *file, const nfsc_iovec *vector, size_t count, nfsc_error *error)
{
	int64_t at = take_position(file, NFSC_READ, error);

	return at < 0 ? at
	              : return_position(file, at,
	                                nfsc_preadv(file, vector, count, (uint64_t)at, error));
}

int64_t nfsc_writev(nfsc_file *file, const nfsc_iovec *vector, size_t count, nfsc_error *error)
{
	int64_t at = take_position(file, NFSC_WRITE, error);

	if (at < 0)
		return at;
	if ((file->flags & NFSC_APPEND) && iovec_check(vector, count, 0, NULL) > 0)
		at = find_end(file, error);
	return return_position(
		file, at, at < 0 ? at : nfsc_pwritev(file, vector, count, (uint64_t)at, error));
}

int64_t nfsc_read(nfsc_file *file, void *buffer, size_t size, nfsc_error *error)
{
	return nfsc_readv(file, &(nfsc_iovec){.base = buffer, .size = size}, 1, error);
}

int64_t nfsc_write(nfsc_file *file, const void *buffer, size_t size, nfsc_error *error)
{
	return nfsc_writev(file, &(nfsc_iovec){.base = (void *)buffer, .size = size}, 1, error);
}

static int64_t add_offset(int64_t base, int64_t offset, nfsc_error *error)
{
	if (base < 0)
		return base;
	if (offset > INT64_MAX - base)
		return FAIL_AS(error, NFSC_KIND_USAGE, EOVERFLOW, "cannot seek past 2^63 - 1");
	return base + offset < 0 ? FAIL_USAGE(error, "cannot seek before the start")
	                         : base + offset;
}

int64_t nfsc_seek(nfsc_file *file, int64_t offset, uint32_t whence, nfsc_error *error)
{
	int64_t base = whence <= NFSC_SEEK_END ? take_position(file, 0, error) : FAIL_MISUSE(error);

	if (base < 0)
		return base;
	if (whence != NFSC_SEEK_CURRENT)
		base = whence == NFSC_SEEK_END ? find_end(file, error) : 0;
	return return_position(file, 0, add_offset(base, offset, error));
}
