/* What only Linux tells about a local file system, or does for it. */
#include "../common/times.h"
#include "local.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#ifdef HAVE_LINUX_MAGIC_H
#include <linux/magic.h>
#include <sys/vfs.h>

/* 0 if it is not known. */
static uint32_t file_system_of(int fd)
{
	struct statfs system;

	return fstatfs(fd, &system) == 0 ? (uint32_t)system.f_type : 0;
}

/* These show no snapshots in a hidden directory, and syncfs flushes them as fsync would. */
static bool is_plain_file_system(int fd)
{
	static const uint32_t systems[] = {
		EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
		TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, MSDOS_SUPER_MAGIC, SQUASHFS_MAGIC};
	uint32_t system = file_system_of(fd);

	for (size_t i = 0; i < sizeof systems / sizeof *systems; i++)
		if (system == systems[i])
			return true;
	return false;
}

static bool is_fat(int fd)
{
	return file_system_of(fd) == MSDOS_SUPER_MAGIC;
}
#else
#define is_plain_file_system(fd) false
#define is_fat(fd) false
#endif

/* A mount point or a btrfs subvolume has another device number than its parent. */
bool tree_local_is_ordinary(struct place directory)
{
	int fd = local_open_fd(directory, FOR_SEARCH | O_DIRECTORY, 0);
	struct stat own;
	struct stat parent;

	if (fd < 0)
		return false;

	bool is_ordinary = is_plain_file_system(fd) && fstat(fd, &own) == 0 &&
	                   fstatat(fd, "..", &parent, 0) == 0 && own.st_dev == parent.st_dev;

	close(fd);
	return is_ordinary;
}

int64_t local_time_step(struct place place, nfsc_error *error)
{
	int fd = local_open_fd(place, FOR_SEARCH, 0);
	int64_t step = fd >= 0 && is_fat(fd) ? 2 * (int64_t)NANOSECONDS : 1;

	(void)error;
	if (fd >= 0)
		close(fd);
	return step;
}

/* A failure shows in the flush that follows. */
void local_start_write_back(int fd)
{
#if HAVE_DECL_SYNC_FILE_RANGE
	sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
	(void)fd;
#endif
}

#if HAVE_DECL_SYNCFS
/* syncfs also waits for what other programs have written, so a few files are flushed one by one. */
enum { FLUSHES_ONE_BY_ONE = 32, DEVICES_MAX = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned flush_count;
/* A descriptor reports the write errors since it was opened, so these stay open. */
static struct {
	dev_t device;
	int fd;
} deferred[DEVICES_MAX];
static atomic_size_t deferred_count;

bool local_defer_flush(int fd)
{
	struct stat status;
	size_t i = 0;

	if (fstat(fd, &status) < 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return false;
	pthread_mutex_lock(&lock);
	while (i < deferred_count && deferred[i].device != status.st_dev)
		i++;
	if (i == deferred_count && i < DEVICES_MAX && ++flush_count > FLUSHES_ONE_BY_ONE &&
	    is_plain_file_system(fd) && (deferred[i].fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) >= 0) {
		deferred[i].device = status.st_dev;
		deferred_count++;
	}

	bool is_deferred = i < deferred_count;

	pthread_mutex_unlock(&lock);
	return is_deferred;
}

int tree_local_flush(nfsc_error *error)
{
	for (size_t i = 0; i < deferred_count; i++)
		if (syncfs(deferred[i].fd) < 0)
			return nfsc_error_set(error, errno, "cannot flush");
	return 0;
}
#else
bool local_defer_flush(int fd)
{
	(void)fd;
	return false;
}

int tree_local_flush(nfsc_error *error)
{
	(void)error;
	return 0;
}
#endif
