/* The table of operations for the local file system: names and attributes. */
#include "local.h"
#include "../common/failure.h"
#include "tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>
#ifdef MAJOR_IN_SYSMACROS
#include <sys/sysmacros.h>
#endif

static const mode_t formats[] = {
	[NFSC_TYPE_FILE] = S_IFREG, [NFSC_TYPE_DIRECTORY] = S_IFDIR, [NFSC_TYPE_BLOCK] = S_IFBLK,
	[NFSC_TYPE_CHAR] = S_IFCHR, [NFSC_TYPE_SYMLINK] = S_IFLNK,   [NFSC_TYPE_SOCKET] = S_IFSOCK,
	[NFSC_TYPE_FIFO] = S_IFIFO,
};

nfsc_attrs local_attrs(const struct stat *status)
{
	uint32_t type = NFSC_TYPE_FILE;

	while (type < NFSC_TYPE_FIFO && formats[type] != (status->st_mode & S_IFMT))
		type++;
	return (nfsc_attrs){
		.type = type,
		.mode = status->st_mode & 07777,
		.nlink = (uint32_t)status->st_nlink,
		.uid = status->st_uid,
		.gid = status->st_gid,
		.major = major(status->st_rdev),
		.minor = minor(status->st_rdev),
		.size = (uint64_t)status->st_size,
		.used = (uint64_t)status->st_blocks * 512,
		.fsid = status->st_dev,
		.fileid = status->st_ino,
		.atime = {status->st_atim.tv_sec, status->st_atim.tv_nsec},
		.mtime = {status->st_mtim.tv_sec, status->st_mtim.tv_nsec},
		.ctime = {status->st_ctim.tv_sec, status->st_ctim.tv_nsec},
	};
}

int local_result(bool succeeded, const char *what, nfsc_error *error)
{
	return succeeded ? 0 : nfsc_error_set(error, errno, what);
}

static int leave(const struct local_at *at, bool succeeded, const char *what, nfsc_error *error)
{
	local_leave(at);
	return local_result(succeeded, what, error);
}

static struct timespec to_timespec(nfsc_time time, bool wanted)
{
	return (struct timespec){.tv_sec = time.seconds,
	                         .tv_nsec = wanted ? (long)time.nanoseconds : UTIME_OMIT};
}

bool local_times(const nfsc_change *change, struct timespec times[2])
{
	times[0] = to_timespec(change->atime, change->set & NFSC_SET_ATIME);
	times[1] = to_timespec(change->mtime, change->set & NFSC_SET_MTIME);
	return change->set & (NFSC_SET_ATIME | NFSC_SET_MTIME);
}

uid_t local_uid(const nfsc_change *change)
{
	return change->set & NFSC_SET_UID ? change->uid : (uid_t)-1;
}

gid_t local_gid(const nfsc_change *change)
{
	return change->set & NFSC_SET_GID ? change->gid : (gid_t)-1;
}

/* A file system silently stores the nearest time that it can. All can hold 1981 to 2037. */
static bool was_clamped(nfsc_time asked, time_t stored)
{
	const int64_t earliest = 347155200;

	return (asked.seconds < earliest || asked.seconds > INT32_MAX) &&
	       (stored < asked.seconds - 2 || stored > asked.seconds + 2);
}

int local_check_change(const nfsc_change *change, const struct stat *status, nfsc_error *error)
{
	if (change->set & NFSC_SET_MODE && (status->st_mode & 07777) != change->mode)
		return FAIL_AS(error, NFSC_KIND_DENIED, EPERM,
		               "cannot set the mode: the file system has made it %04o",
		               (unsigned)status->st_mode & 07777);
	if ((change->set & NFSC_SET_UID && status->st_uid != change->uid) ||
	    (change->set & NFSC_SET_GID && status->st_gid != change->gid))
		return FAIL_AS(error, NFSC_KIND_DENIED, EPERM,
		               "cannot set the owner: the file system has made it %u:%u",
		               (unsigned)status->st_uid, (unsigned)status->st_gid);
	if (change->set & NFSC_SET_MTIME && was_clamped(change->mtime, status->st_mtime))
		return FAIL(error, EOVERFLOW,
		            "cannot set the times: the file system cannot hold that date");
	return 0;
}

static struct tree_node *local_lookup(struct place place, uint32_t flags, nfsc_attrs *attrs,
                                      nfsc_error *error)
{
	bool follow = !(flags & NFSC_NOFOLLOW);
	struct tree_node *node = NULL;
	struct local_at at;
	struct stat status;

	if (local_enter(place, &at) &&
	    fstatat(at.fd, at.name, &status, follow || at.follow ? 0 : AT_SYMLINK_NOFOLLOW) == 0)
		node = local_node(place, follow);
	leave(&at, node != NULL, "cannot look up", error);
	if (node && attrs)
		*attrs = local_attrs(&status);
	return node;
}

static char *local_readlink(struct place place, nfsc_error *error)
{
	char buffer[PATH_MAX];
	struct local_at at;
	ssize_t length =
		local_enter(place, &at) ? readlinkat(at.fd, at.name, buffer, sizeof buffer) : -1;
	char *target = length < 0 ? NULL : strndup(buffer, (size_t)length);

	leave(&at, target != NULL, "cannot read the link", error);
	return target;
}

/* Where /proc is missing, glibc cannot change a mode by name without following a symlink. */
static bool change_mode(const struct local_at *at, int flags, mode_t mode)
{
	if (fchmodat(at->fd, at->name, mode, flags) == 0)
		return true;
	if (errno != ENOTSUP)
		return false;
	int fd = openat(at->fd, at->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return false;
	bool changed = fchmod(fd, mode) == 0;

	return close(fd) == 0 && changed;
}

static int local_setattr(struct place place, const nfsc_change *change, nfsc_error *error)
{
	struct timespec times[2];
	struct local_at at;
	struct stat status;

	if (!local_enter(place, &at))
		return leave(&at, false, "cannot set attributes", error);
	int flags = at.follow ? 0 : AT_SYMLINK_NOFOLLOW;

	if (change->set & (NFSC_SET_UID | NFSC_SET_GID) &&
	    fchownat(at.fd, at.name, local_uid(change), local_gid(change), flags) < 0)
		return leave(&at, false, "cannot set the owner", error);
	if (change->set & NFSC_SET_MODE && !change_mode(&at, flags, change->mode))
		return leave(&at, false, "cannot set the mode", error);
	if (local_times(change, times) && utimensat(at.fd, at.name, times, flags) < 0)
		return leave(&at, false, "cannot set the times", error);

	int result =
		leave(&at, fstatat(at.fd, at.name, &status, flags) == 0, "cannot examine", error);

	return result < 0 ? result : local_check_change(change, &status, error);
}

static int local_mkdir(struct place place, uint32_t mode, nfsc_error *error)
{
	struct local_at at;
	bool done = local_enter(place, &at) && mkdirat(at.fd, at.name, mode) == 0;

	return leave(&at, done, "cannot make the directory", error);
}

static int local_symlink(struct place place, const char *target, nfsc_error *error)
{
	struct local_at at;
	bool done = local_enter(place, &at) && symlinkat(target, at.fd, at.name) == 0;

	return leave(&at, done, "cannot make the symlink", error);
}

static int local_mknod(struct place place, const nfsc_attrs *model, nfsc_error *error)
{
	struct local_at at;
	bool done = local_enter(place, &at) &&
	            mknodat(at.fd, at.name, formats[model->type] | model->mode,
	                    makedev(model->major, model->minor)) == 0;

	return leave(&at, done, "cannot make the special file", error);
}

static int link_at(int from_fd, const char *from, int to_fd, const char *to)
{
	return linkat(from_fd, from, to_fd, to, 0);
}

static bool give_name(int (*call)(int, const char *, int, const char *), struct place from,
                      struct place to)
{
	struct local_at old;
	struct local_at new = {0};
	bool done = local_enter(from, &old) && local_enter(to, &new) &&
	            call(old.fd, old.name, new.fd, new.name) == 0;

	local_leave(&new);
	local_leave(&old);
	return done;
}

static int local_link(struct place from, struct place to, nfsc_error *error)
{
	return local_result(give_name(link_at, from, to), "cannot link", error);
}

static int local_rename(struct place from, struct place to, nfsc_error *error)
{
	return local_result(give_name(renameat, from, to), "cannot rename", error);
}

static int local_unlink(struct place place, nfsc_error *error)
{
	struct local_at at;
	bool done = local_enter(place, &at) && unlinkat(at.fd, at.name, 0) == 0;

	return leave(&at, done, "cannot remove", error);
}

static int local_rmdir(struct place place, nfsc_error *error)
{
	struct local_at at;
	bool done = local_enter(place, &at) && unlinkat(at.fd, at.name, AT_REMOVEDIR) == 0;

	return leave(&at, done, "cannot remove the directory", error);
}

/* A directory that cannot be read cannot be flushed, and some file systems flush no directories. */
static int local_sync_directory(struct place place, nfsc_error *error)
{
	int fd = local_open_fd(place, O_RDONLY | O_DIRECTORY, 0);
	bool done = fd < 0 ? errno == EACCES
	                   : local_defer_flush(fd) || fsync(fd) == 0 || errno == EINVAL;
	int result = local_result(done, "cannot flush the directory", error);

	if (fd >= 0)
		close(fd);
	return result;
}

static char *local_real_path(struct tree_node *node)
{
	char *path = local_path(place_of(tree_local(), node));
	char *real = path ? realpath(path, NULL) : NULL;

	free(path);
	return real;
}

struct tree *tree_local(void)
{
	static struct tree tree = {
		.lookup = local_lookup,
		.ref = local_ref,
		.unref = local_unref,
		.walk = local_walk,
		.readlink = local_readlink,
		.setattr = local_setattr,
		.get_acl = local_get_acl,
		.set_acl = local_set_acl,
		.list_xattrs = local_list_xattrs,
		.get_xattr = local_get_xattr,
		.set_xattr = local_set_xattr,
		.mkdir = local_mkdir,
		.symlink = local_symlink,
		.mknod = local_mknod,
		.link = local_link,
		.rename = local_rename,
		.unlink = local_unlink,
		.rmdir = local_rmdir,
		.discard = local_unlink,
		.sync_directory = local_sync_directory,
		.real_path = local_real_path,
		.time_step = local_time_step,
	};

	if (!tree.open)
		local_add_file_operations(&tree);
	return &tree;
}
