#include "inode.h"

#include "base/attrs.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/macros.h"
#include "mount.h"

#include <search.h>
#include <stdlib.h>
#include <sys/sysmacros.h>

enum { NOBODY = 65534, SECTOR_SIZE = 512 };

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct inode root;
	void *inodes, *names;      /* trees, for tsearch */
	TAILQ_HEAD(, inode) files; /* all but directories, the least recently found first */
	size_t file_count;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER, .files = TAILQ_HEAD_INITIALIZER(table.files)};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A directory above the exports has no handle, only a path. */
static int compare_inodes(const void *left, const void *right)
{
	const nfsc_node *one = ((const struct inode *)left)->node;
	const nfsc_node *other = ((const struct inode *)right)->node;
	const nfsc_handle *a = nfsc_node_handle(one), *b = nfsc_node_handle(other);

	if (a->size != b->size)
		return COMPARE(a->size, b->size);
	return a->size > 0 ? memcmp(a->bytes, b->bytes, a->size)
	                   : strcmp(nfsc_node_path(one), nfsc_node_path(other));
}

static int compare_names(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return a->parent == b->parent ? strcmp(a->text, b->text)
	                              : COMPARE((uintptr_t)a->parent, (uintptr_t)b->parent);
}

void table_lock(void)
{
	pthread_mutex_lock(&table.lock);
}

void table_unlock(void)
{
	pthread_mutex_unlock(&table.lock);
}

void table_wait(int64_t duration)
{
	clock_wait_until(&table.changed, &table.lock, clock_now() + duration);
}

void table_wake(void)
{
	pthread_cond_broadcast(&table.changed);
}

void inodes_open(nfsc_node *root, const nfsc_attrs *attrs)
{
	clock_init_condition(&table.changed);
	table.root = (struct inode){.node = root, .attrs = *attrs, .references = 1};
}

static void free_inode(void *inode)
{
	nfsc_node_unref(((struct inode *)inode)->node);
	free(inode);
}

void inodes_close(void)
{
	tdestroy(table.names, free);
	tdestroy(table.inodes, free_inode);
	nfsc_node_unref(table.root.node);
}

struct inode *inode_of(fuse_ino_t id)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives back what inode_id made. */
	return id == FUSE_ROOT_ID ? &table.root : (struct inode *)(uintptr_t)id;
}

fuse_ino_t inode_id(const struct inode *inode)
{
	return inode == &table.root ? FUSE_ROOT_ID : (uintptr_t)inode;
}

/* The mount is one device, so two files with one number would pass for hard links. */
static uint64_t number_of(const nfsc_node *node, const nfsc_attrs *attrs)
{
	const nfsc_handle *handle = nfsc_node_handle(node);
	uint64_t hash;

	if (attrs->fileid != 0 && attrs->fsid == mount.fsid)
		return attrs->fileid;
	if (attrs->fileid != 0)
		hash = hash_bytes(attrs->fsid, &attrs->fileid, sizeof attrs->fileid);
	else if (handle->size > 0)
		hash = hash_bytes(0, handle->bytes, handle->size);
	else
		hash = hash_text(nfsc_node_path(node));
	return hash >> 2 | UINT64_C(1) << 62;
}

static struct timespec timespec_of(nfsc_time time)
{
	return (struct timespec){.tv_sec = time.seconds, .tv_nsec = (long)time.nanoseconds};
}

struct stat stat_of(const nfsc_node *node, const nfsc_attrs *attrs)
{
	static const mode_t types[] = {
		[NFSC_TYPE_FILE] = S_IFREG,    [NFSC_TYPE_DIRECTORY] = S_IFDIR,
		[NFSC_TYPE_BLOCK] = S_IFBLK,   [NFSC_TYPE_CHAR] = S_IFCHR,
		[NFSC_TYPE_SYMLINK] = S_IFLNK, [NFSC_TYPE_SOCKET] = S_IFSOCK,
		[NFSC_TYPE_FIFO] = S_IFIFO};

	return (struct stat){.st_ino = number_of(node, attrs),
	                     .st_mode = types[attrs->type] | attrs->mode,
	                     .st_nlink = attrs->nlink,
	                     .st_uid = attrs->uid == NFSC_ID_UNKNOWN ? NOBODY : attrs->uid,
	                     .st_gid = attrs->gid == NFSC_ID_UNKNOWN ? NOBODY : attrs->gid,
	                     .st_rdev = makedev(attrs->major, attrs->minor),
	                     .st_size = (off_t)LESSER(attrs->size, INT64_MAX),
	                     /* Programs size their buffers by it. */
	                     .st_blksize = attrs->type == NFSC_TYPE_FILE ? TRANSFER_MAX : 32 << 10,
	                     .st_blocks = (blkcnt_t)(attrs->used / SECTOR_SIZE +
	                                             (attrs->used % SECTOR_SIZE > 0)),
	                     .st_atim = timespec_of(attrs->atime),
	                     .st_mtim = timespec_of(attrs->mtime),
	                     .st_ctim = timespec_of(attrs->ctime)};
}

static struct stat present(const struct inode *inode, const nfsc_attrs *attrs)
{
	struct stat status = stat_of(inode->node, attrs);

	if (inode->hidden && status.st_nlink > 0)
		status.st_nlink--;
	return status;
}

struct stat inode_stat(const struct inode *inode)
{
	return present(inode, &inode->attrs);
}

nfsc_node *inode_node(struct inode *inode)
{
	nfsc_node *node;

	table_lock();
	node = nfsc_node_ref(inode->node);
	table_unlock();
	return node;
}

void inode_note_change(struct inode *inode)
{
	table_lock();
	inode->changed_at = clock_now();
	table_unlock();
}

static void take_attrs(struct inode *inode, const nfsc_attrs *attrs, int64_t started_at)
{
	if (!attrs_unchanged(&inode->attrs, attrs))
		inode->unchanged_since = clock_now();
	if (started_at >= inode->asked_at) {
		inode->attrs = *attrs;
		inode->asked_at = started_at;
	}
}

struct stat inode_note_attrs(struct inode *inode, const nfsc_attrs *attrs, int64_t started_at)
{
	struct stat status;

	table_lock();
	if (attrs->type == inode->attrs.type)
		take_attrs(inode, attrs, started_at);
	status = present(inode, attrs);
	table_unlock();
	return status;
}

void inode_drop_attrs(struct inode *inode)
{
	fuse_lowlevel_notify_inval_inode(mount.session, inode_id(inode), -1, 0);
}

void inode_drop_pages(struct inode *inode)
{
	fuse_lowlevel_notify_inval_inode(mount.session, inode_id(inode), 0, 0);
}

static struct inode *find_by_handle(const nfsc_node *node)
{
	struct inode key;
	void **found;

	key.node = (nfsc_node *)node;
	found = tfind(&key, &table.inodes, compare_inodes);
	return found ? *found : NULL;
}

/* Some servers' handles stand for a path, and so for each file that comes to have it. */
struct inode *table_find(const nfsc_node *node, const nfsc_attrs *attrs)
{
	struct inode *inode = find_by_handle(node);

	return inode && inode->attrs.type == attrs->type && !fileids_differ(&inode->attrs, attrs)
	               ? inode
	               : NULL;
}

void inode_ref(struct inode *inode)
{
	inode->references++;
}

static void free_if_unused(struct inode *inode)
{
	if (inode->lookups > 0 || inode->references > 0)
		return;
	if (find_by_handle(inode->node) == inode)
		tdelete(inode, &table.inodes, compare_inodes);
	if (inode->attrs.type != NFSC_TYPE_DIRECTORY) {
		TAILQ_REMOVE(&table.files, inode, age_link);
		table.file_count--;
	}
	free_inode(inode);
}

void inode_unref(struct inode *inode)
{
	inode->references--;
	free_if_unused(inode);
}

struct name *name_find(struct inode *parent, const char *text)
{
	void **found =
		tfind(&(struct name){.parent = parent, .text = text}, &table.names, compare_names);

	return found ? *found : NULL;
}

void name_remove(struct name *name)
{
	if (!name)
		return;
	LIST_REMOVE(name, link);
	tdelete(name, &table.names, compare_names);
	inode_unref(name->parent);
	free(name);
}

static struct name *name_add(struct inode *parent, const char *text)
{
	size_t size = strlen(text) + 1;
	struct name *name = malloc(sizeof *name + size);

	if (!name)
		return NULL;
	*name = (struct name){.parent = parent, .text = memcpy(name + 1, text, size)};
	if (!tsearch(name, &table.names, compare_names)) {
		free(name);
		return NULL;
	}
	inode_ref(parent);
	return name;
}

bool name_set(struct inode *parent, const char *text, struct inode *inode, struct observation seen)
{
	struct name *name = name_find(parent, text);

	if (name && name->seen.started_at > seen.started_at)
		return true;
	if (name)
		LIST_REMOVE(name, link);
	else if (!(name = name_add(parent, text)))
		return false;
	if (inode->attrs.type == NFSC_TYPE_DIRECTORY)
		name_remove(LIST_FIRST(&inode->names));
	name->inode = inode;
	name->seen = seen;
	name->given_at = clock_now();
	LIST_INSERT_HEAD(&inode->names, name, link);
	return true;
}

/* Its directories remember when it changed, for the sake of listings that are older. */
static void forget(struct inode *inode, uint64_t lookups)
{
	struct name *name, *next;

	inode->lookups -= LESSER(lookups, inode->lookups);
	for (name = LIST_FIRST(&inode->names); name && inode->lookups == 0; name = next) {
		next = LIST_NEXT(name, link);
		name->parent->changed_at = GREATER(name->parent->changed_at, inode->changed_at);
		name_remove(name);
	}
}

void inode_forget(struct inode *inode, uint64_t lookups)
{
	table_lock();
	inode_ref(inode);
	forget(inode, lookups);
	inode_unref(inode);
	table_unlock();
}

/* It takes the place in the tree of any other inode of that handle. */
static struct inode *add_inode(nfsc_node *node, const nfsc_attrs *attrs)
{
	struct inode *inode = malloc(sizeof *inode);
	void **place;

	if (!inode)
		return NULL;
	*inode = (struct inode){.node = node, .attrs = *attrs, .unchanged_since = clock_now()};
	if (!(place = tsearch(inode, &table.inodes, compare_inodes))) {
		free(inode);
		return NULL;
	}
	*place = inode;
	nfsc_node_ref(node);
	if (attrs->type != NFSC_TYPE_DIRECTORY) {
		TAILQ_INSERT_TAIL(&table.files, inode, age_link);
		table.file_count++;
	}
	return inode;
}

static void make_latest(struct inode *inode)
{
	TAILQ_REMOVE(&table.files, inode, age_link);
	TAILQ_INSERT_TAIL(&table.files, inode, age_link);
}

struct inode *table_enter(struct inode *parent, const char *text, nfsc_node *node,
                          const nfsc_attrs *attrs, struct observation seen)
{
	struct inode *inode = table_find(node, attrs);

	if (!inode && !(inode = add_inode(node, attrs)))
		return NULL;
	if (!name_set(parent, text, inode, seen)) {
		free_if_unused(inode);
		return NULL;
	}
	/* The library finds a file again by its node's path, so the latest node is the best. */
	nfsc_node_ref(node);
	nfsc_node_unref(inode->node);
	inode->node = node;
	take_attrs(inode, attrs, seen.started_at);
	inode->lookups++;
	if (attrs->type != NFSC_TYPE_DIRECTORY)
		make_latest(inode);
	return inode;
}

/* The kernel's cache of names is one for all users, so with several it must ask each time. */
struct fuse_entry_param table_entry(const struct inode *inode)
{
	double seconds = clock_seconds(mount.settings.cache_time);

	return (struct fuse_entry_param){.ino = inode_id(inode),
	                                 .attr = inode_stat(inode),
	                                 .attr_timeout = seconds,
	                                 .entry_timeout =
	                                         mount.settings.allows_others ? 0 : seconds};
}

size_t table_file_count(void)
{
	return table.file_count;
}

struct inode *table_rotate(void)
{
	struct inode *oldest = TAILQ_FIRST(&table.files);

	if (oldest)
		make_latest(oldest);
	return oldest;
}
