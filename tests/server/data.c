/* READ, WRITE and COMMIT. */
#include "server.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { OVERLONG_BY = 4096 };

static status open_file(const struct call *call, unsigned right, int *fd)
{
	const struct stat *stat = &call->object.stat;
	if (!S_ISREG(stat->st_mode))
		return S_ISDIR(stat->st_mode) ? STATUS_ISDIR : STATUS_INVAL;
	if (!is_owner(call, stat) && !may(call, &call->object, right))
		return STATUS_ACCES;
	*fd = node_open(call->object.node, right == MAY_READ ? O_RDONLY : O_RDWR);
	return status_of(*fd);
}

static size_t transfer_size(const struct call *call)
{
	size_t size = smaller(call->count, TRANSFER_MAX);
	if (plan_has(&call->plan, DO_EMPTY))
		return 0;
	if (plan_has(&call->plan, DO_SHORT))
		return smaller(size, plan_number(&call->plan, DO_SHORT, 1 + random_below(size)));
	return size;
}

static void corrupt(const struct call *call, uint8_t *bytes, size_t size)
{
	if (size && plan_has(&call->plan, DO_CORRUPT))
		bytes[size / 2] ^= 0xff;
}

/* Appends the bytes of a READ, and returns how many, or -1. */
static ssize_t put_data(const struct call *call, struct buffer *out, int fd, bool past_end)
{
	size_t size = transfer_size(call);
	bool overlong = plan_has(&call->plan, DO_OVERLONG);
	if (overlong)
		size = smaller(call->count, 64 << 20) + OVERLONG_BY;
	if (overlong || (past_end && plan_is(&call->plan, DO_PAST_END, "junk"))) {
		memset(buffer_grow(out, size), 'X', size);
		return (ssize_t)size;
	}
	uint8_t *bytes = buffer_grow(out, size);
	ssize_t got = past_end ? 0 : pread(fd, bytes, size, (off_t)call->offset);
	if (got >= 0) {
		out->size -= size - (size_t)got;
		corrupt(call, bytes, (size_t)got);
	}
	return got;
}

status nfs_read(struct call *call, struct buffer *out)
{
	uint64_t end = (uint64_t)call->object.stat.st_size;
	bool past_end = call->offset >= end;
	int fd = -1;
	status result =
		past_end ? (status)plan_number(&call->plan, DO_PAST_END, STATUS_OK) : STATUS_OK;
	if (result == STATUS_OK)
		result = open_file(call, MAY_READ, &fd);
	if (result != STATUS_OK)
		return result;
	put_post_op(out, call, &call->object);
	size_t header = out->size;
	put_zeros(out, 12);
	ssize_t got = put_data(call, out, fd, past_end);
	result = status_of(got);
	close(fd);
	bool eof = past_end ? got == 0 : call->offset + (uint64_t)got >= end;
	set32(out, header, (uint32_t)got);
	set32(out, header + 4, (uint32_t)plan_number(&call->plan, DO_EOF_FLAG, eof));
	set32(out, header + 8, (uint32_t)got);
	put_padding(out);
	return result;
}

status nfs_write(struct call *call, struct buffer *out)
{
	struct node *node = call->object.node;
	uint32_t committed = (uint32_t)plan_number(&call->plan, DO_COMMITTED, call->how);
	uint8_t *bytes = call->record.bytes + (call->data.next - call->record.bytes);
	size_t size = transfer_size(call);
	int fd = -1;
	status result = call->offset > (uint64_t)INT64_MAX - size ? STATUS_FBIG
	                                                          : open_file(call, MAY_WRITE, &fd);
	if (result != STATUS_OK)
		return result;
	corrupt(call, bytes, size);
	if (size)
		unstable_remember(node, fd, call->offset, size);
	ssize_t written = pwrite(fd, bytes, size, (off_t)call->offset);
	result = status_of(written);
	close(fd);
	if (size && (committed != UNSTABLE || written < 0))
		unstable_commit(node, call->offset, size);
	put_wcc(out, call, &call->object);
	put32(out,
	      plan_has(&call->plan, DO_OVERLONG) ? call->count + OVERLONG_BY : (uint32_t)written);
	put32(out, committed);
	put64(out, unstable_verifier());
	return result;
}

status nfs_commit(struct call *call, struct buffer *out)
{
	if (!S_ISREG(call->object.stat.st_mode))
		return S_ISDIR(call->object.stat.st_mode) ? STATUS_ISDIR : STATUS_INVAL;
	unstable_commit(call->object.node, call->offset, call->count);
	put_wcc(out, call, &call->object);
	put64(out, unstable_verifier());
	return STATUS_OK;
}
