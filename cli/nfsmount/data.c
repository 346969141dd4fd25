/* The bytes of open files. */
#include "base/attrs.h"
#include "handle.h"
#include "mount.h"
#include "operations.h"
#include "request.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The reply to a copy counts in 32 bits. */
#define COPY_MAX (1024 * MIB)
/* A write this far past the end may be a program's test of how large a file can be. */
#define FAR_PAST_END ((uint64_t)4096 * MIB)

struct reading {
	struct request *request;
	size_t size, count;
	char *buffer; /* NULL while there is no need to gather pieces */
	bool has_replied;
};

static int deliver(void *context, const void *bytes, size_t size)
{
	struct reading *reading = context;

	if (size == reading->size) {
		fuse_reply_buf(request_take(reading->request), bytes, size);
		reading->has_replied = true;
		return 0;
	}
	if (!reading->buffer && !(reading->buffer = malloc(reading->size)))
		return -ENOMEM;
	memcpy(reading->buffer + reading->count, bytes, size);
	reading->count += size;
	return 0;
}

void serve_read(fuse_req_t fuse, fuse_ino_t id, size_t size, off_t offset,
                struct fuse_file_info *info)
{
	struct request request;
	struct reading reading = {.request = &request, .size = size};

	if (!request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		return;

	struct open_file *file = handle_file(handle_of(info));
	int64_t result = nfsc_pread_to(file->file, deliver, &reading, size, (uint64_t)offset,
	                               &request.error);

	if (result >= 0 && !reading.has_replied)
		fuse_reply_buf(request_take(&request), reading.buffer, reading.count);
	free(reading.buffer);
	open_file_unref(file);
	request_end(&request, result);
}

/* The kernel appends at the size that it has cached, which may not be where the file ends. */
static int64_t append(struct request *request, nfsc_file *file, const char *bytes, size_t size,
                      off_t offset, bool *is_elsewhere)
{
	int64_t count = nfsc_write(file, bytes, size, &request->error);

	*is_elsewhere = count > 0 && nfsc_seek(file, 0, NFSC_SEEK_CURRENT, NULL) != offset + count;
	return count;
}

/* Through a file of its own, so that a refusal comes at once and later writes do not fail too. */
static int64_t write_at_once(struct request *request, struct handle *handle, const char *bytes,
                             size_t size, uint64_t offset)
{
	int64_t result = handle_flush(handle, &request->error);
	nfsc_file *file;

	if (result < 0)
		return result;
	if (!(file = nfsc_open(handle->client, nfsc_file_node(handle->own->file), "",
	                       NFSC_WRITE | NFSC_UNCHECKED | NFSC_NOFOLLOW, 0, &request->error)))
		return request_result(request, NULL);
	result = nfsc_pwrite(file, bytes, size, offset, &request->error);

	int closed = nfsc_close(file, result < 0 ? NULL : &request->error);

	return result >= 0 && closed < 0 ? closed : result;
}

static int64_t write_at(struct request *request, struct handle *handle, nfsc_file *file,
                        const char *bytes, size_t size, uint64_t offset)
{
	int64_t count = offset > handle->known_size + FAR_PAST_END
	                        ? write_at_once(request, handle, bytes, size, offset)
	                        : nfsc_pwrite(file, bytes, size, offset, &request->error);

	if (count > 0 && offset + size > handle->known_size)
		handle->known_size = offset + size;
	return count;
}

void serve_write(fuse_req_t fuse, fuse_ino_t id, const char *bytes, size_t size, off_t offset,
                 struct fuse_file_info *info)
{
	struct request request;
	bool is_elsewhere = false;

	if (!request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		return;

	struct handle *handle = handle_of(info);
	struct open_file *file = handle_file(handle);
	int64_t result =
		(info->flags & O_APPEND) && !info->writepage
			? append(&request, file->file, bytes, size, offset, &is_elsewhere)
			: write_at(&request, handle, file->file, bytes, size, (uint64_t)offset);

	open_file_unref(file);
	/* The kernel has put the bytes in the wrong pages, and locks them until the reply. */
	if (is_elsewhere)
		inode_drop_attrs(request.inode);
	if (result >= 0)
		fuse_reply_write(request_take(&request), (size_t)result);
	if (is_elsewhere)
		fuse_lowlevel_notify_inval_inode(mount.session, id, 0, 0);
	request_end(&request, result);
}

/* Where the map is not to be trusted, the whole file is data. */
static int64_t find_in_map(const struct data_map *map, uint64_t size, uint64_t offset, int whence)
{
	struct extent whole = {.end = size};
	const struct extent *extent =
		map->state == MAP_TRUSTED ? data_map_find(map, offset) : &whole;

	if (offset >= size || (whence == SEEK_DATA && !extent))
		return -ENXIO;
	if (whence == SEEK_DATA)
		return (int64_t)GREATER(offset, extent->start);
	return (int64_t)(extent && extent->start <= offset ? extent->end : offset);
}

/* The map is kept for as long as the file stays the same. */
static int64_t find_content(struct request *request, struct handle *handle, off_t offset,
                            int whence)
{
	struct data_map map = {0};
	nfsc_attrs attrs;
	int64_t result = nfsc_fstat(handle->own->file, &attrs, &request->error);

	if (result < 0)
		return result;
	table_lock();
	if (handle->map.state == MAP_UNASKED || !attrs_unchanged(&handle->mapped, &attrs) ||
	    handle->mapped.used != attrs.used) {
		table_unlock();
		if (mount.version >= 42)
			data_map_fetch(&map, handle->own->file, &attrs, UINT64_MAX);
		table_lock();
		data_map_free(&handle->map);
		handle->map = map;
		handle->mapped = attrs;
	}
	result = find_in_map(&handle->map, LESSER(attrs.size, INT64_MAX), (uint64_t)offset, whence);
	table_unlock();
	return result;
}

/* The kernel asks only for SEEK_DATA and SEEK_HOLE. */
void serve_lseek(fuse_req_t fuse, fuse_ino_t id, off_t offset, int whence,
                 struct fuse_file_info *info)
{
	struct request request;
	int64_t result;

	if (!request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		return;
	if ((result = find_content(&request, handle_of(info), offset, whence)) >= 0)
		fuse_reply_lseek(request_take(&request), result);
	request_end(&request, result);
}

void serve_fallocate(fuse_req_t fuse, fuse_ino_t id, int mode, off_t offset, off_t size,
                     struct fuse_file_info *info)
{
	struct request request;
	int result = -EOPNOTSUPP;

	if (!request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		return;

	struct open_file *file = handle_file(handle_of(info));

	if (mode == 0)
		result =
			nfsc_allocate(file->file, (uint64_t)size, (uint64_t)offset, &request.error);
	else if (mode == (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE))
		result = nfsc_deallocate(file->file, (uint64_t)size, (uint64_t)offset,
		                         &request.error);
	open_file_unref(file);
	request_end(&request, result);
}

/* After EOPNOTSUPP or EXDEV the kernel reads and writes instead. */
void serve_copy_file_range(fuse_req_t fuse, fuse_ino_t from_id, off_t from_offset,
                           struct fuse_file_info *from_info, fuse_ino_t to_id, off_t to_offset,
                           struct fuse_file_info *to_info, size_t size, int flags)
{
	struct request request;

	(void)from_id;
	(void)flags;
	if (!request_begin_on_open(&request, fuse, to_id, WAIT_PLAIN))
		return;

	struct open_file *from = handle_file(handle_of(from_info));
	struct open_file *to = handle_file(handle_of(to_info));
	int64_t result =
		nfsc_copy_range(from->file, (uint64_t)from_offset, to->file, (uint64_t)to_offset,
	                        LESSER(size, COPY_MAX), &request.error);

	open_file_unref(from);
	open_file_unref(to);
	if (result >= 0)
		fuse_reply_write(request_take(&request), (size_t)result);
	request_end(&request, result);
}
