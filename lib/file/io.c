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

static int64_t write_all(nfsc_file *file, struct write_request *request, nfsc_error *error)
{
	nfsc_error failure;

	if (writer_write(file, request, &failure) == 0)
		return (int64_t)request->done;
	error_prefix(&failure, "cannot write");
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

	return result < 0 ? result : write_all(file, &request, error);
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

static int take_turn(nfsc_file *file, bool *is_taken, nfsc_error *error)
{
	int result = 0;

	shared_lock(file->shared);
	while (result == 0 && *is_taken)
		result = shared_wait_locked(file->shared, file->client, error);
	if (result == 0)
		*is_taken = true;
	shared_unlock(file->shared);
	return result;
}

static void end_turn(nfsc_file *file, bool *is_taken)
{
	shared_lock(file->shared);
	shared_end_turn(file->shared, is_taken);
	shared_unlock(file->shared);
}

/* Only one thread at a time uses the position, as POSIX requires. */
static int64_t take_position(nfsc_file *file, uint32_t needed, nfsc_error *error)
{
	int result = file_check(file, needed, 0, error);

	if (result < 0 || (result = take_turn(file, &file->position_is_taken, error)) < 0)
		return result;
	return (int64_t)file->position;
}

/* Moves it `moved` bytes past `from`, unless `moved` is a failure, and returns `moved`. */
static int64_t return_position(nfsc_file *file, int64_t from, int64_t moved)
{
	if (moved >= 0)
		file->position = (uint64_t)(from + moved);
	end_turn(file, &file->position_is_taken);
	return moved;
}

static int64_t find_end(nfsc_file *file, nfsc_error *error)
{
	nfsc_attrs attrs;
	int result = file_peek(file, &attrs, error);

	return result < 0 ? result : (int64_t)LESSER(attrs.size, INT64_MAX);
}

static int64_t write_at_end(nfsc_file *file, const nfsc_iovec *vector, size_t count, int64_t *at,
                            nfsc_error *error)
{
	struct write_request request = {.source = iovec_drain,
	                                .context = &(struct iovec_cursor){.part = vector}};
	int64_t result = *at = find_end(file, error);
	nfsc_error failure;

	if (result < 0 || (result = iovec_check(vector, count, (uint64_t)*at, error)) < 0)
		return result;
	request.offset = (uint64_t)*at;
	request.size = (uint64_t)result;
	result = write_all(file, &request, &failure);
	/* A caller that repeated the whole write would append its first part twice. */
	if (result == -EINTR && request.done > 0 && request.done < request.size)
		return (int64_t)request.done;
	return error_report_count(result, &failure, error);
}

/* The open files of one handle take turns, from finding the end until their bytes are added. */
static int64_t append(nfsc_file *file, const nfsc_iovec *vector, size_t count, int64_t *at,
                      nfsc_error *error)
{
	int64_t result = take_turn(file, &file->shared->end_is_taken, error);

	if (result < 0)
		return result;
	result = write_at_end(file, vector, count, at, error);
	end_turn(file, &file->shared->end_is_taken);
	return result;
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
	int64_t at = take_position(file, NFSC_WRITE, error), moved;

	if (at < 0)
		return at;
	if ((file->flags & NFSC_APPEND) && iovec_check(vector, count, 0, NULL) > 0)
		moved = append(file, vector, count, &at, error);
	else
		moved = nfsc_pwritev(file, vector, count, (uint64_t)at, error);
	return return_position(file, at, moved);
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
	int64_t base =
		whence <= NFSC_SEEK_HOLE ? take_position(file, 0, error) : FAIL_MISUSE(error);

	if (base < 0)
		return base;
	if (whence >= NFSC_SEEK_DATA) {
		enum proto_content what = whence == NFSC_SEEK_DATA ? PROTO_DATA : PROTO_HOLE;

		return return_position(file, 0, file_find_content(file, offset, what, error));
	}
	if (whence != NFSC_SEEK_CURRENT)
		base = whence == NFSC_SEEK_END ? find_end(file, error) : 0;
	return return_position(file, 0, add_offset(base, offset, error));
}
