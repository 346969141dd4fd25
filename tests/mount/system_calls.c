#include "system_calls.h"

#include <fcntl.h>
#include <fts.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

struct nfsc_node {
	int fd;
};

struct nfsc_file {
	nfsc_node node;
};

struct nfsc {
	char directory[32];
	pid_t process;
};

struct nfsc_dir {
	FTS *walk;
	nfsc_entry entry;
	nfsc_attrs attrs;
	char target[64];
};

struct path {
	char text[96];
};

static nfsc the_mount = {.directory = "/tmp/nfsc-mount.XXXXXX"};

static void unmount(void)
{
	int status = -1;

	kill(the_mount.process, SIGTERM);
	waitpid(the_mount.process, &status, 0);
	if (rmdir(the_mount.directory) < 0 || status != 0)
		_exit(1);
}

static bool is_mounted(void)
{
	struct stat own, above;

	return stat(the_mount.directory, &own) == 0 && stat("/tmp", &above) == 0 &&
	       own.st_dev != above.st_dev;
}

nfsc *client_with(const char *options)
{
	const char *url = fixture_url(options);

	if (the_mount.process)
		return &the_mount;
	ck_assert(mkdtemp(the_mount.directory) && (the_mount.process = fork()) >= 0);
	if (the_mount.process == 0) {
		setsid(); /* Check kills the group of a test that fails, which would leave a dead
		             mount */
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		execl(NFSMOUNT, NFSMOUNT, "-f", url, the_mount.directory, NULL);
		_exit(1);
	}
	while (!is_mounted())
		ck_assert_msg(usleep(10000) == 0 && waitpid(the_mount.process, NULL, WNOHANG) == 0,
		              "nfsmount has failed");
	atexit(unmount);
	return &the_mount;
}

static struct path path_of(const nfsc_node *at, const char *path)
{
	struct path whole;

	if (at)
		snprintf(whole.text, sizeof whole.text, "/proc/self/fd/%d%s%s", at->fd,
		         *path ? "/" : "", path);
	else
		snprintf(whole.text, sizeof whole.text, "%s/%s", the_mount.directory, path);
	return whole;
}

#define PATH(at, path) path_of(at, path).text

static int64_t outcome(int64_t result, nfsc_error *error)
{
	return result < 0 ? nfsc_error_set(error, errno, "on the mount") : result;
}

static int status(int result, nfsc_error *error)
{
	return (int)outcome(result, error);
}

static nfsc_attrs convert(const struct stat *stat)
{
	return (nfsc_attrs){.type = S_ISDIR(stat->st_mode)   ? NFSC_TYPE_DIRECTORY
	                            : S_ISLNK(stat->st_mode) ? NFSC_TYPE_SYMLINK
	                                                     : NFSC_TYPE_FILE,
	                    .mode = stat->st_mode & ALLPERMS,
	                    .nlink = (uint32_t)stat->st_nlink,
	                    .size = (uint64_t)stat->st_size,
	                    .fileid = stat->st_ino};
}

static void *hold(int fd, nfsc_error *error)
{
	nfsc_file *file = status(fd, error) < 0 ? NULL : malloc(sizeof *file);

	if (file)
		file->node.fd = fd;
	return file;
}

nfsc_file *nfsc_open(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t mode,
                     nfsc_error *error)
{
	int how = (flags & NFSC_WRITE ? O_RDWR : O_RDONLY) | (flags & NFSC_CREATE ? O_CREAT : 0) |
	          (flags & NFSC_EXCLUSIVE ? O_EXCL : 0) | (flags & NFSC_TRUNCATE ? O_TRUNC : 0) |
	          (flags & NFSC_NOFOLLOW ? O_NOFOLLOW : 0) | (flags & NFSC_APPEND ? O_APPEND : 0) |
	          (flags & NFSC_DATA_SYNC ? O_DSYNC : 0) | (flags & NFSC_DIRECT ? O_DIRECT : 0);

	(void)client;
	return hold(open(PATH(at, path), how, mode), error);
}

nfsc_file *open_file(nfsc *client, const char *path, uint32_t flags)
{
	return MUST(nfsc_open(client, NULL, path, flags, 0, &why));
}

int nfsc_close(nfsc_file *file, nfsc_error *error)
{
	int result = status(close(file->node.fd), error);

	free(file);
	return result;
}

int64_t nfsc_read(nfsc_file *file, void *buffer, size_t size, nfsc_error *error)
{
	return outcome(read(file->node.fd, buffer, size), error);
}

int64_t nfsc_pread(nfsc_file *file, void *buffer, size_t size, uint64_t offset, nfsc_error *error)
{
	return outcome(pread(file->node.fd, buffer, size, (off_t)offset), error);
}

int64_t nfsc_write(nfsc_file *file, const void *buffer, size_t size, nfsc_error *error)
{
	return outcome(write(file->node.fd, buffer, size), error);
}

int64_t nfsc_pwrite(nfsc_file *file, const void *buffer, size_t size, uint64_t offset,
                    nfsc_error *error)
{
	return outcome(pwrite(file->node.fd, buffer, size, (off_t)offset), error);
}

int64_t nfsc_seek(nfsc_file *file, int64_t offset, uint32_t whence, nfsc_error *error)
{
	return outcome(lseek(file->node.fd, offset, (int)whence), error);
}

int nfsc_ftruncate(nfsc_file *file, uint64_t size, nfsc_error *error)
{
	return status(ftruncate(file->node.fd, (off_t)size), error);
}

int nfsc_fsync(nfsc_file *file, nfsc_error *error)
{
	return status(fsync(file->node.fd), error);
}

int nfsc_fstat(nfsc_file *file, nfsc_attrs *attrs, nfsc_error *error)
{
	struct stat stat = {0};
	int result = status(fstat(file->node.fd, &stat), error);

	*attrs = convert(&stat);
	return result;
}

nfsc_node *nfsc_file_node(const nfsc_file *file)
{
	return (nfsc_node *)&file->node;
}

int nfsc_stat(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_attrs *attrs,
              nfsc_error *error)
{
	struct stat stat = {0};
	int result = status(fstatat(AT_FDCWD, PATH(at, path), &stat,
	                            flags & NFSC_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0),
	                    error);

	(void)client;
	if (result == 0)
		*attrs = convert(&stat);
	return result;
}

nfsc_attrs attrs_of(nfsc *client, const char *path)
{
	nfsc_attrs attrs = {0};

	OK(nfsc_stat(client, NULL, path, 0, &attrs, &why));
	return attrs;
}

int nfsc_setattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                 const nfsc_change *change, nfsc_error *error)
{
	(void)client, (void)flags;
	return status(change->set == NFSC_SET_MODE ? chmod(PATH(at, path), change->mode)
	                                           : truncate(PATH(at, path), (off_t)change->size),
	              error);
}

int nfsc_rename(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
                const char *new_path, uint32_t flags, nfsc_error *error)
{
	(void)client, (void)flags;
	return status(rename(PATH(at, path), PATH(new_at, new_path)), error);
}

int nfsc_link(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
              const char *new_path, uint32_t flags, nfsc_error *error)
{
	(void)client, (void)flags;
	return status(link(PATH(at, path), PATH(new_at, new_path)), error);
}

int nfsc_mkdir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t mode,
               nfsc_error *error)
{
	(void)client, (void)flags;
	return status(mkdir(PATH(at, path), mode), error);
}

int nfsc_rmdir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error)
{
	(void)client, (void)flags;
	return status(rmdir(PATH(at, path)), error);
}

int nfsc_unlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error)
{
	(void)client, (void)flags;
	return status(unlink(PATH(at, path)), error);
}

int nfsc_symlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const char *target,
                 nfsc_error *error)
{
	(void)client, (void)flags;
	return status(symlink(target, PATH(at, path)), error);
}

/* Like a node, such a descriptor does not keep a file that is removed. */
nfsc_node *nfsc_lookup(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_attrs *attrs, nfsc_error *error)
{
	return nfsc_stat(client, at, path, flags, attrs, error) < 0
	               ? NULL
	               : hold(open(PATH(at, path), O_PATH), error);
}

void nfsc_node_unref(nfsc_node *node)
{
	if (node)
		close(node->fd);
	free(node);
}

nfsc_dir *nfsc_opendir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       const nfsc_walk *walk, nfsc_error *error)
{
	nfsc_dir *dir = MUST(malloc(sizeof *dir));

	(void)at, (void)path, (void)flags, (void)walk, (void)error;
	dir->walk = MUST(
		fts_open((char *[]){client->directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
	return dir;
}

int nfsc_readdir(nfsc_dir *dir, const nfsc_entry **entry, nfsc_error *error)
{
	FTSENT *found;

	(void)error;
	while ((found = fts_read(dir->walk)) &&
	       (found->fts_level == 0 || found->fts_info == FTS_DP))
		continue;
	if (!found)
		return 0;
	ck_assert_msg(found->fts_errno == 0, "%s: %s", found->fts_path, strerror(found->fts_errno));
	memset(dir->target, 0, sizeof dir->target);
	dir->attrs = convert(found->fts_statp);
	dir->entry = (nfsc_entry){.path = found->fts_path + strlen(the_mount.directory) + 1,
	                          .attrs = &dir->attrs};
	if (dir->attrs.type == NFSC_TYPE_SYMLINK &&
	    readlink(found->fts_path, dir->target, sizeof dir->target - 1) > 0)
		dir->entry.target = dir->target;
	*entry = &dir->entry;
	return 1;
}

void nfsc_closedir(nfsc_dir *dir)
{
	fts_close(dir->walk);
	free(dir);
}
