/*
 * Random operations go to a server and to a local directory; their results and the trees must
 * agree. NFSC_TEST_SEED picks another sequence, and NFSC_TEST_STEPS a longer one.
 */
#include "api.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

enum { SLOTS = 4, TRANSFER_MAX = 40000, OFFSET_MAX = 100000, PATH_SIZE = 16 };

struct slot {
	nfsc_file *file;
	int fd;
	ino_t inode;
};

static nfsc *client;
static struct slot slots[SLOTS];
static unsigned seed;
static char step[128]; /* says which went wrong */
static size_t successes, local_entries;

static uint32_t below(uint32_t limit)
{
	return (uint32_t)rand_r(&seed) % limit;
}

/* Few names, so that operations meet. No path leads upwards, so none leaves the directory. */
static const char *any_path(char path[PATH_SIZE])
{
	int used = snprintf(path, PATH_SIZE, "%c", 'a' + below(5));
	while (used < 5 && below(3) == 0)
		used += snprintf(path + used, (size_t)(PATH_SIZE - used), "/%c", 'a' + below(3));
	return path;
}

static int64_t local(int64_t result)
{
	return result < 0 ? -errno : result;
}

static bool agree(const char *what, int64_t here, int64_t there)
{
	ck_assert_msg(here == there, "%s: %s gives %lld here and %lld there: %s", step, what,
	              (long long)here, (long long)there, there < 0 ? why.message : "");
	successes += here >= 0;
	return here >= 0;
}

/* Where several things are wrong, servers differ in which they name. */
static void agree_on_success(const char *what, int here, int there)
{
	agree(what, here < 0 ? -1 : 0, there < 0 ? -1 : 0);
}

static void agree_on_attrs(const struct stat *here, const nfsc_attrs *there)
{
	static const mode_t types[] = {[NFSC_TYPE_FILE] = S_IFREG,
	                               [NFSC_TYPE_DIRECTORY] = S_IFDIR,
	                               [NFSC_TYPE_SYMLINK] = S_IFLNK};
	agree("the mode", here->st_mode, types[there->type] | there->mode);
	if (!S_ISDIR(here->st_mode)) {
		agree("the size", here->st_size, (int64_t)there->size);
		agree("the link count", (int64_t)here->st_nlink, there->nlink);
	}
}

static void close_slot(struct slot *slot)
{
	if (slot->file)
		agree("close", local(close(slot->fd)), nfsc_close(slot->file, &why));
	slot->file = NULL;
}

/* Unlike POSIX, NFS keeps neither a removed file nor two views of an open one in step. */
static void close_if_open(const char *path, int how)
{
	struct stat stat;
	for (int i = 0; i < SLOTS && fstatat(AT_FDCWD, path, &stat, how) == 0; i++)
		if (slots[i].inode == stat.st_ino)
			close_slot(&slots[i]);
}

static void open_slot(struct slot *slot, const char *path)
{
	static const struct {
		int here;
		uint32_t there, one_in;
	} options[] = {{O_CREAT | O_EXCL, NFSC_CREATE | NFSC_EXCLUSIVE, 8},
	               {O_CREAT, NFSC_CREATE, 2},
	               {O_TRUNC, NFSC_TRUNCATE, 6},
	               {O_NOFOLLOW, NFSC_NOFOLLOW, 6},
	               {0, NFSC_DATA_SYNC, 10},
	               {0, NFSC_DIRECT, 8},
	               {0, NFSC_SEQUENTIAL, 3}};
	uint32_t there = NFSC_READ | NFSC_WRITE;
	int here = O_RDWR;
	struct stat stat;
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		if (below(options[i].one_in) == 0) {
			here |= options[i].here;
			there |= options[i].there;
		}
	}
	close_if_open(path, 0);
	slot->file = nfsc_open(client, NULL, path, there, 0640, &why);
	slot->fd = open(path, here, 0640);
	if (agree("open", slot->fd < 0 ? -errno : 0, api_pointer(slot->file))) {
		ck_assert_int_eq(fstat(slot->fd, &stat), 0);
		slot->inode = stat.st_ino;
	}
}

static void agree_on_read(const struct slot *slot, size_t size, int64_t offset)
{
	static uint8_t here[TRANSFER_MAX], there[TRANSFER_MAX];
	int64_t count =
		offset < 0 ? read(slot->fd, here, size) : pread(slot->fd, here, size, offset);
	agree("read", count,
	      offset < 0 ? nfsc_read(slot->file, there, size, &why)
	                 : nfsc_pread(slot->file, there, size, (uint64_t)offset, &why));
	ck_assert_msg(count >= 0 && memcmp(here, there, (size_t)count) == 0, "%s: other bytes",
	              step);
}

static void use_slot(struct slot *slot, const uint8_t *bytes)
{
	size_t size = below(below(2) ? TRANSFER_MAX : 100);
	uint32_t at = below(OFFSET_MAX), kind = below(20);
	nfsc_file *file = slot->file;
	uint32_t whence = (uint32_t)below(3);
	int fd = slot->fd;
	int64_t distance = (int64_t)at / 2 - OFFSET_MAX / 8;
	struct stat stat;
	nfsc_attrs attrs;
	if (kind < 4) {
		agree("write", write(fd, bytes, size), nfsc_write(file, bytes, size, &why));
	} else if (kind < 8) {
		agree("pwrite", pwrite(fd, bytes, size, at),
		      nfsc_pwrite(file, bytes, size, at, &why));
	} else if (kind < 11) {
		for (int i = 0; i < 4; i++)
			agree_on_read(slot, size / 4, -1);
	} else if (kind < 14) {
		agree_on_read(slot, size, at);
	} else if (kind < 16) {
		agree("seek", local(lseek(fd, distance, (int)whence)),
		      nfsc_seek(file, distance, whence, &why));
	} else if (kind == 16) {
		agree("ftruncate", ftruncate(fd, at), nfsc_ftruncate(file, at, &why));
	} else if (kind == 17) {
		agree("fsync", 0, nfsc_fsync(file, &why));
	} else if (kind == 19) {
		close_slot(slot);
	} else if (agree("fstat", fstat(fd, &stat), nfsc_fstat(file, &attrs, &why))) {
		agree_on_attrs(&stat, &attrs);
	}
}

static void use_names(const char *path, const char *other)
{
	nfsc_change change = {NFSC_SET_MODE, .mode = 0700 | below(0100)};
	int how = below(2) ? AT_SYMLINK_NOFOLLOW : 0;
	uint32_t kind = below(14);
	struct stat stat;
	nfsc_attrs attrs;
	if (kind < 2) {
		agree("mkdir", local(mkdir(path, 0750)),
		      nfsc_mkdir(client, NULL, path, 0, 0750, &why));
	} else if (kind < 4) {
		agree("rmdir", local(rmdir(path)), nfsc_rmdir(client, NULL, path, 0, &why));
	} else if (kind < 7) {
		close_if_open(path, AT_SYMLINK_NOFOLLOW);
		agree("unlink", local(unlink(path)), nfsc_unlink(client, NULL, path, 0, &why));
	} else if (kind < 9) {
		close_if_open(other, AT_SYMLINK_NOFOLLOW);
		agree_on_success("rename", rename(path, other),
		                 nfsc_rename(client, NULL, path, NULL, other, 0, &why));
	} else if (kind == 9) {
		agree_on_success("link", linkat(AT_FDCWD, path, AT_FDCWD, other, 0),
		                 nfsc_link(client, NULL, path, NULL, other, 0, &why));
	} else if (kind == 10) {
		agree("symlink", local(symlink(other, path)),
		      nfsc_symlink(client, NULL, path, 0, other, &why));
	} else if (kind == 11) {
		agree("chmod", local(chmod(path, change.mode)),
		      nfsc_setattr(client, NULL, path, 0, &change, &why));
	} else if (agree("stat", local(fstatat(AT_FDCWD, path, &stat, how)),
	                 nfsc_stat(client, NULL, path, how ? NFSC_NOFOLLOW : 0, &attrs, &why))) {
		agree_on_attrs(&stat, &attrs);
	}
}

static void agree_on_entry(const nfsc_entry *entry)
{
	char target[PATH_SIZE] = "";
	struct stat stat;
	snprintf(step, sizeof step, "at the end, %s", entry->path);
	ck_assert_msg(entry->attrs && lstat(entry->path, &stat) == 0, "%s: only there", step);
	agree_on_attrs(&stat, entry->attrs);
	if (entry->target) {
		ck_assert_int_gt(readlink(entry->path, target, sizeof target - 1), 0);
		ck_assert_str_eq(target, entry->target);
	} else if (S_ISREG(stat.st_mode)) {
		struct slot slot = {open_file(client, entry->path, NFSC_READ),
		                    .fd = open(entry->path, O_RDONLY)};
		for (off_t at = 0; at <= stat.st_size; at += TRANSFER_MAX)
			agree_on_read(&slot, TRANSFER_MAX, -1);
		close_slot(&slot);
	}
}

static size_t compare_trees(void)
{
	nfsc_walk *walk = MUST(nfsc_walk_new(NFSC_WALK_RECURSIVE | NFSC_WALK_TARGETS, &why));
	nfsc_dir *dir = MUST(nfsc_opendir(client, NULL, "", 0, walk, &why));
	const nfsc_entry *entry;
	size_t count = 0;
	for (; nfsc_readdir(dir, &entry, &why) > 0; count++)
		agree_on_entry(entry);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
	return count;
}

static int count_and_remove(const char *path, const struct stat *stat, int type, struct FTW *where)
{
	(void)stat, (void)type;
	local_entries += where->level > 0;
	return remove(path);
}

static void run_model(unsigned variant, const char *options)
{
	unsigned first = seed = setting("NFSC_TEST_SEED", 1) + variant * 1000;
	unsigned steps = setting("NFSC_TEST_STEPS", 1500);
	const uint8_t *bytes = fixture_bytes(TRANSFER_MAX + 256, seed);
	char directory[] = "/tmp/nfsc-model.XXXXXX", path[PATH_SIZE], other[PATH_SIZE];
	ck_assert(mkdtemp(directory) && chdir(directory) == 0);
	client = client_with(options);
	for (unsigned i = 0; i < steps; i++) {
		struct slot *slot = &slots[below(SLOTS)];
		any_path(path);
		snprintf(step, sizeof step, "seed %u, step %u, %s, %s", first, i, path,
		         any_path(other));
		if (below(3) == 0)
			use_names(path, other);
		else if (slot->file)
			use_slot(slot, bytes + below(256));
		else
			open_slot(slot, path);
	}
	for (int i = 0; i < SLOTS; i++)
		close_slot(&slots[i]);
	size_t remote_entries = compare_trees();
	ck_assert_int_eq(nftw(directory, count_and_remove, 16, FTW_PHYS | FTW_DEPTH), 0);
	ck_assert_uint_eq(local_entries, remote_entries);
	ck_assert_uint_gt(successes, steps / 4);
}

START_TEST(agrees_with_a_local_directory)
{
	run_model(0, NULL);
}

START_TEST(agrees_when_each_transfer_takes_many_calls)
{
	run_model(1, "rsize=4096&wsize=4096");
}

int main(void)
{
	return FIXTURE_RUN(agrees_with_a_local_directory,
	                   agrees_when_each_transfer_takes_many_calls);
}
