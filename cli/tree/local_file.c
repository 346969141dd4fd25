/* The table of operations for the local file system: open files. */
#include "../common/attrs.h"
#include "../common/failure.h"
#include "../common/times.h"
#include "local.h"
#include "tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

enum {
	BUFFER_SIZE = 128 * 1024,
	CANCEL_CHECK_MS = 100,
	LEASE_CHECK_MS = 10,
	WRITE_BACK_AFTER = 8 << 20
};

struct local_file {
	struct tree_file file;
	int fd;
	bool writes_back;
	size_t unflushed; /* bytes since write-back was last started */
};

static atomic_bool cancelled;

void tree_local_cancel(void)
{
	cancelled = true;
}

int tree_local_descriptor(struct tree_file *file)
{
	return ((struct local_file *)file)->fd;
}

static int local_fstat(struct tree_file *file, nfsc_attrs *attrs, nfsc_error *error)
{
	struct stat status;

	if (fstat(tree_local_descriptor(file), &status) < 0)
		return nfsc_error_set(error, errno, "cannot get attributes");
	*attrs = local_attrs(&status);
	return 0;
}

static int local_close(struct tree_file *file, nfsc_error *error)
{
	int result = local_result(close(tree_local_descriptor(file)) == 0, "cannot close", error);

	local_unref(file->node);
	free(file);
	return result;
}

static void local_abandon(struct tree_file *file)
{
	local_close(file, NULL);
}

/* Takes over `node`, and `fd`, which is the result of the last system call. */
static struct tree_file *wrap(int fd, struct tree_node *node, nfsc_error *error)
{
	struct local_file *file = fd < 0 ? NULL : malloc(sizeof *file);

	if (!file) {
		nfsc_error_set(error, errno, "cannot open");
		if (fd >= 0)
			close(fd);
		local_unref(node);
		return NULL;
	}
	*file = (struct local_file){
		.file = {.tree = tree_local(), .node = node, .opened_at = time_now()}, .fd = fd};
	if (local_fstat(&file->file, &file->file.attrs, error) < 0) {
		local_abandon(&file->file);
		return NULL;
	}
	file->file.stream = !node || file->file.attrs.type != NFSC_TYPE_FILE;
	return &file->file;
}

struct tree_file *tree_local_stream(int fd, nfsc_error *error)
{
	return wrap(fcntl(fd, F_DUPFD_CLOEXEC, 0), NULL, error);
}

/* Without O_NONBLOCK, a FIFO that has taken a file's place would hang the open. */
static int open_flags(uint32_t flags)
{
	return (flags & NFSC_WRITE ? O_WRONLY : O_RDONLY) | (flags & NFSC_CREATE ? O_CREAT : 0) |
	       (flags & (NFSC_EXCLUSIVE | NFSC_UNIQUE) ? O_EXCL : 0) |
	       (flags & NFSC_TRUNCATE ? O_TRUNC : 0) | (flags & NFSC_NOFOLLOW ? O_NOFOLLOW : 0) |
	       (flags & TREE_STREAM ? 0 : O_NONBLOCK);
}

/*
 * With O_NONBLOCK, opening a leased file starts to break the lease, and fails until
 * that is done.
 */
static int open_past_lease(struct place place, int flags, mode_t mode)
{
	int fd;

	while ((fd = local_open_fd(place, flags, mode)) < 0 && errno == EWOULDBLOCK && !cancelled)
		poll(NULL, 0, LEASE_CHECK_MS);
	return fd;
}

static struct tree_file *local_open(struct place place, uint32_t flags, uint32_t mode,
                                    nfsc_error *error)
{
	struct tree_node *node = local_node(place, !(flags & NFSC_NOFOLLOW));
	struct tree_file *file =
		wrap(node ? open_past_lease(place, open_flags(flags), mode) : -1, node, error);

	if (file)
		((struct local_file *)file)->writes_back = flags & TREE_WRITE_BACK;

	if (!file || !file->stream || flags & TREE_STREAM)
		return file;
	if (file->attrs.type == NFSC_TYPE_DIRECTORY)
		nfsc_error_set(error, EISDIR, "cannot open");
	else
		failure_refuse(error, "cannot open", "it is no regular file");
	local_abandon(file);
	return NULL;
}

static bool wait_until_ready(int fd, short events)
{
	struct pollfd waiting = {.fd = fd, .events = events};

	while (!cancelled)
		if (poll(&waiting, 1, CANCEL_CHECK_MS) > 0)
			return true;
	errno = ECANCELED;
	return false;
}

static int64_t local_read(struct tree_file *file, void *buffer, size_t size, uint64_t offset,
                          nfsc_error *error)
{
	int fd = tree_local_descriptor(file);
	ssize_t count;

	do {
		if (!file->stream)
			count = pread(fd, buffer, size, (off_t)offset);
		else
			count = wait_until_ready(fd, POLLIN) ? read(fd, buffer, size) : -1;
	} while (count < 0 && (errno == EINTR || (errno == EAGAIN && file->stream)));
	return count < 0 ? nfsc_error_set(error, errno, "cannot read") : count;
}

static int64_t local_read_to(struct tree_file *file, nfsc_sink_fn *sink, void *context,
                             uint64_t size, uint64_t offset, nfsc_error *error)
{
	char *buffer = malloc(BUFFER_SIZE);
	int64_t count = buffer ? 1 : nfsc_error_set(error, ENOMEM, "cannot read");
	uint64_t total = 0;

	while (count > 0 && total < size) {
		size_t wanted = size - total < BUFFER_SIZE ? (size_t)(size - total) : BUFFER_SIZE;

		count = local_read(file, buffer, wanted, offset + total, error);
		if (count <= 0)
			break;
		total += (uint64_t)count;

		int result = sink(context, buffer, (size_t)count);

		if (result < 0)
			count = nfsc_error_set(error, -result, "cannot pass on what was read");
	}
	free(buffer);
	return count < 0 ? count : (int64_t)total;
}

static void note_written(struct local_file *file, size_t size)
{
	file->unflushed += size;
	if (file->writes_back && file->unflushed >= WRITE_BACK_AFTER) {
		file->unflushed = 0;
		local_start_write_back(file->fd);
	}
}

static int local_write(struct tree_file *file, const void *bytes, size_t size, uint64_t offset,
                       nfsc_error *error)
{
	int fd = tree_local_descriptor(file);

	for (size_t done = 0; done < size;) {
		const char *next = (const char *)bytes + done;
		ssize_t count = file->stream
		                        ? write(fd, next, size - done)
		                        : pwrite(fd, next, size - done, (off_t)(offset + done));

		if (count >= 0)
			done += (size_t)count;
		else if (errno != EINTR && (errno != EAGAIN || !wait_until_ready(fd, POLLOUT)))
			return nfsc_error_set(error, errno, "cannot write");
	}
	note_written((struct local_file *)file, size);
	return 0;
}

static int local_fsetattr(struct tree_file *file, const nfsc_change *change, nfsc_error *error)
{
	struct timespec times[2];
	struct stat status;
	int fd = tree_local_descriptor(file);

	if (change->set & NFSC_SET_SIZE && ftruncate(fd, (off_t)change->size) < 0)
		return nfsc_error_set(error, errno, "cannot set the size");
	if (change->set & (NFSC_SET_UID | NFSC_SET_GID) &&
	    fchown(fd, local_uid(change), local_gid(change)) < 0)
		return nfsc_error_set(error, errno, "cannot set the owner");
	if (change->set & NFSC_SET_MODE && fchmod(fd, change->mode) < 0)
		return nfsc_error_set(error, errno, "cannot set the mode");
	if (local_times(change, times) && futimens(fd, times) < 0)
		return nfsc_error_set(error, errno, "cannot set the times");
	if (fstat(fd, &status) < 0)
		return nfsc_error_set(error, errno, "cannot examine");
	return local_check_change(change, &status, error);
}

static int local_fset_acl(struct tree_file *file, const nfsc_acl *acl, nfsc_error *error)
{
	return local_set_acl_of_fd(tree_local_descriptor(file), acl, error);
}

static int local_take_xattrs(struct tree_file *file, struct place old, nfsc_error *error)
{
	return local_copy_xattrs(old, tree_local_descriptor(file), error);
}

/* A pipe or a terminal has nothing to flush, and says EINVAL. */
static int local_fsync(struct tree_file *file, nfsc_error *error)
{
	return local_result(fsync(tree_local_descriptor(file)) == 0 ||
	                            (file->stream && errno == EINVAL),
	                    "cannot flush", error);
}

static bool local_defer_file_flush(struct tree_file *file)
{
	return local_defer_flush(tree_local_descriptor(file));
}

static int local_check_unchanged(struct tree_file *file, nfsc_error *error)
{
	nfsc_attrs now = file->attrs;
	int result = file->stream ? 0 : local_fstat(file, &now, error);

	if (!attrs_unchanged(&file->attrs, &now))
		return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE,
		               "cannot read: the file changed meanwhile");
	return result;
}

/* A file system that knows nothing of holes shows all as data. */
static uint64_t local_find_data(struct tree_file *file, uint64_t *offset)
{
	off_t start = lseek(tree_local_descriptor(file), (off_t)*offset, SEEK_DATA);

	if (start < 0 && errno == ENXIO && *offset < file->attrs.size)
		*offset = file->attrs.size;
	off_t end = start < 0 ? -1 : lseek(tree_local_descriptor(file), start, SEEK_HOLE);

	if (end <= start || (uint64_t)start < *offset)
		return UINT64_MAX;
	*offset = (uint64_t)start;
	return (uint64_t)(end - start);
}

void local_add_file_operations(struct tree *tree)
{
	tree->open = local_open;
	tree->read_to = local_read_to;
	tree->write = local_write;
	tree->fstat = local_fstat;
	tree->fsetattr = local_fsetattr;
	tree->fset_acl = local_fset_acl;
	tree->fsync = local_fsync;
	tree->check_unchanged = local_check_unchanged;
	tree->close = local_close;
	tree->abandon = local_abandon;
	tree->read = local_read;
	tree->defer_flush = local_defer_file_flush;
	tree->find_data = local_find_data;
	tree->take_xattrs = local_take_xattrs;
}
