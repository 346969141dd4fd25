/*
 * Random operations go to a server and to a local directory; their results and the trees must
 * agree. Two clients take turns, and keep files open and nodes held across renames and removals.
 * The one difference allowed is ESTALE for what was removed, which a server does not keep.
 *
 * NFSC_TEST_SEED picks another sequence, and NFSC_TEST_STEPS a longer one.
 */
#include "api.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

/* tests/mount/test_model.c runs all this on a mount. */
#ifndef KEEPS_REMOVED_FILES
#define KEEPS_REMOVED_FILES false
#endif

enum { SLOTS = 5, NODES = 3, TRANSFER_MAX = 40000, OFFSET_MAX = 100000, PATH_SIZE = 16 };
enum { PHASE_STEPS = 1500 };

/* A file that is open on both sides. */
struct slot {
	nfsc_file *file;
	int fd;
	bool appends;
};

/* A node, and the descriptor that stands for the same file here. */
struct hold {
	nfsc_node *node;
	int fd;
	uint64_t fileid;
};

/* A path as each side takes it. */
struct place {
	nfsc_node *at;
	char path[PATH_SIZE], local[PATH_SIZE + 32];
};

static struct user {
	nfsc *client;
	struct slot slots[SLOTS];
	struct hold holds[NODES];
} users[2], *user = users;

static unsigned seed;
static bool is_alone;     /* one client has all the turns, and may rename directories */
static char step[128];    /* says which went wrong */
static bool uses_removed; /* the step works on or below something that has no name left */
static size_t successes, stale_results, local_entries;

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

static bool is_removed(int fd)
{
	struct stat stat;
	return fstat(fd, &stat) == 0 && stat.st_nlink == 0;
}

static struct place place_at(const struct hold *hold, const char *path)
{
	struct place place = {.at = hold->node};
	snprintf(place.path, sizeof place.path, "%s", path);
	snprintf(place.local, sizeof place.local, "/proc/self/fd/%d%s%s", hold->fd,
	         *path ? "/" : "", path);
	snprintf(step + strlen(step), sizeof step - strlen(step), ", '%s' at node %td", path,
	         hold - user->holds);
	uses_removed |= is_removed(hold->fd);
	return place;
}

static struct place any_place(void)
{
	const struct hold *hold = &user->holds[below(NODES)];
	struct place place = {.at = NULL};
	any_path(place.path);
	if (hold->node && below(3) == 0)
		return place_at(hold, place.path);
	snprintf(place.local, sizeof place.local, "%s", place.path);
	snprintf(step + strlen(step), sizeof step - strlen(step), ", '%s'", place.path);
	return place;
}

static int64_t local(int64_t result)
{
	return result < 0 ? -errno : result;
}

static bool agree(const char *what, int64_t here, int64_t there)
{
	if (uses_removed && there == -ESTALE) {
		stale_results++;
		return false;
	}
	ck_assert_msg(here == there, "%s: %s gives %lld here and %lld there: %s", step, what,
	              (long long)here, (long long)there, there < 0 ? why.message : "");
	successes += here >= 0;
	return here >= 0;
}

/* Where several things are wrong, servers differ in which they name. */
static void agree_on_success(const char *what, int here, int there)
{
	agree(what, here < 0 ? -1 : 0, there < 0 && there != -ESTALE ? -1 : there);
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
	if (!slot->file)
		return;
	uses_removed = is_removed(slot->fd);
	agree("close", local(close(slot->fd)), nfsc_close(slot->file, &why));
	slot->file = NULL;
}

/* After ESTALE a removed file has changed only here, so its open files are of no more use. */
static void close_removed(void)
{
	for (struct user *each = users; each < users + COUNT_OF(users); each++)
		for (struct slot *slot = each->slots; slot < each->slots + SLOTS; slot++)
			if (slot->file && is_removed(slot->fd))
				close_slot(slot);
}

/* Does the least after which libnfsclient(3) promises that the other client sees the changes. */
static void change_user(void)
{
	for (struct slot *slot = user->slots; slot < user->slots + SLOTS; slot++) {
		uses_removed = slot->file && is_removed(slot->fd);
		if (slot->file)
			agree("send", 0, nfsc_file_send(slot->file, &why));
	}
	user = user == users ? users + 1 : users;
	for (struct slot *slot = user->slots; slot < user->slots + SLOTS; slot++) {
		uses_removed = slot->file && is_removed(slot->fd);
		if (slot->file)
			agree("forget", 0, nfsc_file_forget(slot->file, &why));
	}
}

static void open_with(struct slot *slot, const struct place *place, int here, uint32_t there)
{
	slot->file = nfsc_open(user->client, place->at, place->path, NFSC_READ | NFSC_WRITE | there,
	                       0640, &why);
	slot->fd = open(place->local, O_RDWR | here, 0640);
	slot->appends = here & O_APPEND;
	if (!agree("open", slot->fd < 0 ? -errno : 0, api_pointer(slot->file)) && slot->fd >= 0)
		close(slot->fd);
}

static void open_slot(struct slot *slot, struct place place)
{
	static const struct {
		int here;
		uint32_t there, one_in;
	} options[] = {{O_CREAT | O_EXCL, NFSC_CREATE | NFSC_EXCLUSIVE, 8},
	               {O_CREAT, NFSC_CREATE, 2},
	               {O_TRUNC, NFSC_TRUNCATE, 6},
	               {O_NOFOLLOW, NFSC_NOFOLLOW, 6},
	               {O_APPEND, NFSC_APPEND, 4},
	               {0, NFSC_DATA_SYNC, 10},
	               {0, NFSC_DIRECT, 8},
	               {0, NFSC_SEQUENTIAL, 3}};
	uint32_t there = 0;
	int here = 0;
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		if (below(options[i].one_in) == 0) {
			here |= options[i].here;
			there |= options[i].there;
		}
	}
	open_with(slot, &place, here, there);
}

/* Opens again what a neighbour has open, whatever its name is by now. */
static void open_same(struct slot *slot, const struct slot *other)
{
	struct place place = {.at = nfsc_file_node(other->file)};
	bool appends = below(3) == 0;
	snprintf(place.local, sizeof place.local, "/proc/self/fd/%d", other->fd);
	uses_removed = is_removed(other->fd);
	open_with(slot, &place, appends ? O_APPEND : 0, appends ? NFSC_APPEND : 0);
}

static bool agree_on_read(const struct slot *slot, size_t size, int64_t offset)
{
	static uint8_t here[TRANSFER_MAX], there[TRANSFER_MAX];
	int64_t count =
		offset < 0 ? read(slot->fd, here, size) : pread(slot->fd, here, size, offset);
	if (!agree("read", count,
	           offset < 0 ? nfsc_read(slot->file, there, size, &why)
	                      : nfsc_pread(slot->file, there, size, (uint64_t)offset, &why)))
		return false;
	ck_assert_msg(memcmp(here, there, (size_t)count) == 0, "%s: other bytes", step);
	return true;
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
	uses_removed = is_removed(fd);
	if (kind < 4 || (kind < 8 && slot->appends)) { /* on Linux, pwrite would append too */
		agree("write", write(fd, bytes, size), nfsc_write(file, bytes, size, &why));
	} else if (kind < 8) {
		agree("pwrite", pwrite(fd, bytes, size, at),
		      nfsc_pwrite(file, bytes, size, at, &why));
	} else if (kind < 11) {
		for (int i = 0; i < 4; i++)
			if (!agree_on_read(slot, size / 4, -1))
				break;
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

static void agree_on_stat(const struct place *place, bool follow, nfsc_attrs *attrs)
{
	struct stat stat;
	int64_t here =
		local(fstatat(AT_FDCWD, place->local, &stat, follow ? 0 : AT_SYMLINK_NOFOLLOW));
	if (agree("stat", here,
	          nfsc_stat(user->client, place->at, place->path, follow ? 0 : NFSC_NOFOLLOW, attrs,
	                    &why)))
		agree_on_attrs(&stat, attrs);
}

/* Modes vary, so that they tell one directory from another. */
static uint32_t any_mode(void)
{
	return 0700 | below(0100);
}

static void change_attrs(const struct place *place)
{
	nfsc_change change = {.set = NFSC_SET_MODE, .mode = any_mode(), .size = below(OFFSET_MAX)};
	struct stat stat;
	if (below(2) && fstatat(AT_FDCWD, place->local, &stat, 0) == 0 && S_ISREG(stat.st_mode))
		change.set = NFSC_SET_SIZE;
	int64_t here =
		local(change.set == NFSC_SET_MODE ? chmod(place->local, change.mode)
	                                          : truncate(place->local, (off_t)change.size));
	agree("setattr", here,
	      nfsc_setattr(user->client, place->at, place->path, 0, &change, &why));
}

/* A mount keeps a removed file that is open under a .nfs name, and so its directory too. */
static void before_removing_directory(const struct place *place)
{
	bool step_uses_removed = uses_removed;
	struct stat stat;
	if (KEEPS_REMOVED_FILES && lstat(place->local, &stat) == 0 && S_ISDIR(stat.st_mode))
		close_removed();
	uses_removed = step_uses_removed;
}

static void use_two_names(const struct place *from)
{
	struct place to = any_place();
	struct stat stat;
	before_removing_directory(&to);
	if (!is_alone && lstat(from->local, &stat) == 0 && S_ISDIR(stat.st_mode))
		return;
	if (below(4))
		agree_on_success(
			"rename", rename(from->local, to.local),
			nfsc_rename(user->client, from->at, from->path, to.at, to.path, 0, &why));
	else
		agree_on_success(
			"link", linkat(AT_FDCWD, from->local, AT_FDCWD, to.local, 0),
			nfsc_link(user->client, from->at, from->path, to.at, to.path, 0, &why));
}

static void use_name(struct place place)
{
	nfsc *client = user->client;
	const char *path = place.path;
	uint32_t kind = below(16), mode = any_mode();
	char target[PATH_SIZE];
	nfsc_attrs attrs;
	any_path(target);
	if (kind == 3 || kind == 4)
		before_removing_directory(&place);
	if (kind < 3)
		agree("mkdir", local(mkdir(place.local, mode)),
		      nfsc_mkdir(client, place.at, path, 0, mode, &why));
	else if (kind < 5)
		agree("rmdir", local(rmdir(place.local)),
		      nfsc_rmdir(client, place.at, path, 0, &why));
	else if (kind < 8)
		agree("unlink", local(unlink(place.local)),
		      nfsc_unlink(client, place.at, path, 0, &why));
	else if (kind < 12)
		use_two_names(&place);
	else if (kind == 12)
		agree("symlink", local(symlink(target, place.local)),
		      nfsc_symlink(client, place.at, path, 0, target, &why));
	else if (kind == 13)
		change_attrs(&place);
	else
		agree_on_stat(&place, below(2), &attrs);
}

static void take_hold(struct hold *hold, struct place place)
{
	nfsc_attrs attrs = {0};
	hold->node = nfsc_lookup(user->client, place.at, place.path, 0, &attrs, &why);
	hold->fd = open(place.local, O_RDONLY);
	hold->fileid = attrs.fileid;
	agree("lookup", hold->fd < 0 ? -errno : 0, api_pointer(hold->node));
}

static void release_hold(struct hold *hold)
{
	if (hold->node)
		close(hold->fd);
	nfsc_node_unref(hold->node);
	hold->node = NULL;
}

/* Only a stat goes to "..", which may be the top directory but is never above it. */
static void use_hold(struct hold *hold)
{
	uint32_t kind = below(10);
	struct place place = place_at(hold, kind < 3 ? ".." : "");
	nfsc_attrs attrs = {.fileid = hold->fileid};
	if (kind < 6)
		agree_on_stat(&place, true, &attrs);
	else if (kind < 9)
		change_attrs(&place);
	else
		release_hold(hold);
	ck_assert_msg(kind < 3 || attrs.fileid == hold->fileid, "%s: another file", step);
}

static void take_step(const uint8_t *bytes)
{
	struct slot *slot = &user->slots[below(SLOTS)], *other = &user->slots[below(SLOTS)];
	struct hold *hold = &user->holds[below(NODES)];
	size_t stale_before = stale_results;
	uint32_t kind = below(30);
	uses_removed = false;
	if (kind == 0 && !is_alone)
		change_user();
	else if (kind < 11)
		use_name(any_place());
	else if (kind < 15 && hold->node)
		use_hold(hold);
	else if (kind < 15)
		take_hold(hold, any_place());
	else if (slot->file)
		use_slot(slot, bytes);
	else if (other->file && below(4) == 0)
		open_same(slot, other);
	else
		open_slot(slot, any_place());
	if (stale_results != stale_before)
		close_removed();
}

/* A client trusts its look-up of a directory for a second, so the other waits out the renames. */
static void begin_phase(void)
{
	if (is_alone && !KEEPS_REMOVED_FILES)
		usleep(1100 * 1000);
	is_alone = !is_alone;
}

static void release_all(void)
{
	for (struct user *each = users; each < users + COUNT_OF(users); each++) {
		for (int i = 0; i < SLOTS; i++)
			close_slot(&each->slots[i]);
		for (int i = 0; i < NODES; i++)
			release_hold(&each->holds[i]);
	}
	uses_removed = false;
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
		struct slot slot = {.file = open_file(user->client, entry->path, NFSC_READ),
		                    .fd = open(entry->path, O_RDONLY)};
		for (off_t at = 0; at <= stat.st_size; at += TRANSFER_MAX)
			agree_on_read(&slot, TRANSFER_MAX, -1);
		close_slot(&slot);
	}
}

static size_t compare_trees(void)
{
	nfsc_walk *walk = MUST(nfsc_walk_new(NFSC_WALK_RECURSIVE | NFSC_WALK_TARGETS, &why));
	nfsc_dir *dir = MUST(nfsc_opendir(user->client, NULL, "", 0, walk, &why));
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
	unsigned steps = setting("NFSC_TEST_STEPS", 3000);
	const uint8_t *bytes = fixture_bytes(TRANSFER_MAX + 256, seed);
	char directory[] = "/tmp/nfsc-model.XXXXXX";
	umask(0);
	ck_assert(mkdtemp(directory) && chdir(directory) == 0);
	for (size_t i = 0; i < COUNT_OF(users); i++)
		users[i].client = client_with(options);
	ck_assert_int_eq(chmod(".", attrs_of(user->client, "").mode), 0);
	for (unsigned i = 0; i < steps; i++) {
		snprintf(step, sizeof step, "seed %u, step %u", first, i);
		if (i % PHASE_STEPS == 0)
			begin_phase();
		take_step(bytes + below(256));
	}
	release_all();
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
