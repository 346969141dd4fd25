/*
 * For LD_PRELOAD: appends to the file FLUSH_SPY_LOG a line for each write to a file, each flush and
 * each new name, with the file's inode number. A flush of a whole file system has the number 0.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void note(const char *event, uintmax_t inode)
{
	const char *path = getenv("FLUSH_SPY_LOG");
	int log = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
	if (log < 0 || dprintf(log, "%s %ju\n", event, inode) < 0 || close(log) != 0)
		abort();
}

/* Notes a call that succeeded, and passes its result on. */
static long noted(long result, const char *event, int fd, const char *name)
{
	struct stat stat;
	if (result >= 0 && fstatat(fd, name, &stat, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) == 0)
		note(event, stat.st_ino);
	return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
	ssize_t (*real)(int, const void *, size_t, off_t);
	*(void **)&real = dlsym(RTLD_NEXT, "pwrite64");
	return noted(real(fd, bytes, size, offset), "write", fd, "");
}

int fsync(int fd)
{
	return (int)noted(syscall(SYS_fsync, fd), "flush", fd, "");
}

int fdatasync(int fd)
{
	return (int)noted(syscall(SYS_fdatasync, fd), "flush", fd, "");
}

int syncfs(int fd)
{
	long result = syscall(SYS_syncfs, fd);
	if (result == 0)
		note("flush", 0);
	return (int)result;
}

int renameat2(int from_fd, const char *from, int to_fd, const char *to, unsigned flags)
{
	return (int)noted(syscall(SYS_renameat2, from_fd, from, to_fd, to, flags), "name", to_fd,
	                  to);
}

int renameat(int from_fd, const char *from, int to_fd, const char *to)
{
	return renameat2(from_fd, from, to_fd, to, 0);
}

int linkat(int from_fd, const char *from, int to_fd, const char *to, int flags)
{
	return (int)noted(syscall(SYS_linkat, from_fd, from, to_fd, to, flags), "name", to_fd, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
