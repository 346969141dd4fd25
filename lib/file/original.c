#include "file/original.h"

#include "base/error.h"

#include <fcntl.h>
#include <unistd.h>

int original_open(struct original *original, int fd, nfsc_error *error)
{
	if (original->is_set)
		return FAIL_USAGE(error, "the file has an original already");
	if (fstat(fd, &original->status) < 0)
		return nfsc_error_set(error, errno, "cannot examine the original");
	if (!S_ISREG(original->status.st_mode))
		return FAIL_USAGE(error, "the original is not a regular file");
	if ((original->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) < 0)
		return nfsc_error_set(error, errno, "cannot keep the original open");
	original->is_set = true;
	return 0;
}

void original_close(struct original *original)
{
	if (original->is_set)
		close(original->fd);
	original->is_set = false;
}

static bool times_match(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

int original_read(const struct original *original, struct slice bytes, uint64_t offset,
                  nfsc_error *error)
{
	ssize_t count = 1;
	struct stat now;

	while (bytes.size > 0 &&
	       (count = pread(original->fd, bytes.bytes, bytes.size, (off_t)offset)) > 0) {
		slice_skip(&bytes, (size_t)count);
		offset += (uint64_t)count;
	}
	if (count < 0 || fstat(original->fd, &now) < 0)
		return nfsc_error_set(error, errno, "cannot read the source again");
	if (bytes.size > 0 || now.st_size != original->status.st_size ||
	    !times_match(now.st_mtim, original->status.st_mtim) ||
	    !times_match(now.st_ctim, original->status.st_ctim))
		return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE,
		               "some bytes must be sent again, and their source has changed");
	return 0;
}
