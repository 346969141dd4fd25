/* Holes, space and copies. All are about the server's bytes, so writes are flushed first. */
#include "base/error.h"
#include "file/file.h"

/* What the server has read for us counts in nfsc_check_unchanged. */
static int64_t after_reading(nfsc_file *file, int64_t result)
{
	shared_lock(file->shared);
	file_note_read(file, false);
	shared_unlock(file->shared);
	return result;
}

int64_t file_find_content(nfsc_file *file, int64_t offset, enum proto_content what,
                          nfsc_error *error)
{
	struct proto_route route = file_route(file, file->client);
	nfsc_handle handle = file_handle(file);
	struct proto_position from = {
		.handle = &handle, .state = file->state, .offset = (uint64_t)offset};
	nfsc_error failure;
	uint64_t found;
	int result;

	if (offset < 0)
		return FAIL_USAGE(error, "cannot seek before the start");
	if (!route.ops->seek)
		return file_fail_version("finding holes", "4.2", error);
	if ((result = file_flush(file, FLUSH_ALL, error)) < 0)
		return result;
	if (after_reading(file, route.ops->seek(&route, from, what, &found, &failure)) == 0)
		return (int64_t)LESSER(found, INT64_MAX);
	error_prefix(&failure, "cannot seek");
	return fail_again(error, &failure);
}

static int set_content(nfsc_file *file, uint64_t size, uint64_t offset, enum proto_content what,
                       nfsc_error *error)
{
	int result = file_check(file, NFSC_WRITE, offset, error);
	nfsc_error failure;

	if (result < 0)
		return result;
	if (size == 0 || size > INT64_MAX - offset)
		return FAIL_USAGE(error, "the range is empty, or ends past 2^63 - 1");

	struct proto_route route = file_route(file, file->client);
	nfsc_handle handle = file_handle(file);
	struct proto_position start = {.handle = &handle, .state = file->state, .offset = offset};

	if (!route.ops->allocate)
		return file_fail_version(what == PROTO_DATA ? "reserving space" : "making holes",
		                         "4.2", error);
	if ((result = file_flush(file, FLUSH_ALL, error)) < 0 ||
	    route.ops->allocate(&route, start, size, what, &failure) == 0)
		return result;
	error_prefix(&failure, what == PROTO_DATA ? "cannot reserve space" : "cannot make a hole");
	return fail_again(error, &failure);
}

int nfsc_allocate(nfsc_file *file, uint64_t size, uint64_t offset, nfsc_error *error)
{
	return set_content(file, size, offset, PROTO_DATA, error);
}

int nfsc_deallocate(nfsc_file *file, uint64_t size, uint64_t offset, nfsc_error *error)
{
	return set_content(file, size, offset, PROTO_HOLE, error);
}

/* The range lies within the source. */
static int64_t copy_on_server(nfsc_file *from, uint64_t from_offset, nfsc_file *to,
                              uint64_t to_offset, uint64_t size, nfsc_error *error)
{
	struct proto_route route = file_route(to, to->client);
	nfsc_handle from_handle = file_handle(from), to_handle = file_handle(to);
	struct proto_position source = {
		.handle = &from_handle, .state = from->state, .offset = from_offset};
	struct proto_position target = {
		.handle = &to_handle, .state = to->state, .offset = to_offset};
	uint64_t copied;

	if (after_reading(from, route.ops->copy(&route, source, target, size, &copied, error)) < 0)
		return FAIL_WHILE(error, "cannot copy");
	if (copied == 0)
		return FAIL(error, ENOTSUP, "cannot copy: the server has copied nothing");
	return (int64_t)copied;
}

int64_t nfsc_copy_range(nfsc_file *from, uint64_t from_offset, nfsc_file *to, uint64_t to_offset,
                        uint64_t size, nfsc_error *error)
{
	nfsc_error failure;
	nfsc_attrs attrs;
	int result;

	if ((result = file_check(from, NFSC_READ, from_offset, error)) < 0 ||
	    (result = file_check(to, NFSC_WRITE, to_offset, error)) < 0)
		return result;
	if (from->client->server != to->client->server)
		return FAIL(error, EXDEV, "cannot copy: the files are not of one client");
	if (!file_route(to, to->client).ops->copy)
		return file_fail_version("copying on the server", "4.2", error);
	if ((result = nfsc_fsync(to, error)) < 0 || (result = nfsc_fstat(from, &attrs, error)) < 0)
		return result;
	size = LESSER(size, attrs.size - LESSER(from_offset, attrs.size));
	if (size > INT64_MAX - to_offset)
		return FAIL_AS(error, NFSC_KIND_USAGE, EOVERFLOW, "cannot copy past 2^63 - 1");
	if (size == 0)
		return 0;
	return error_report_count(copy_on_server(from, from_offset, to, to_offset, size, &failure),
	                          &failure, error);
}
