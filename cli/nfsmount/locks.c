/* The library's locks belong to an open file, so each owner of locks gets one for itself. */
#include "locks.h"

#include "../common/failure.h"
#include "mount.h"
#include "operations.h"
#include "request.h"

#include <stdlib.h>
#include <sys/file.h>

/* Each waiter has a thread, and some must be left for those who unlock. */
enum { WAITERS_MAX = REQUESTS_MAX * 3 / 4, BOTH_WAYS = NFSC_READ | NFSC_WRITE };

/* Under the table's lock. */
struct lock_owner {
	LIST_ENTRY(lock_owner) link;
	uint64_t id;
	bool is_flock;
	struct handle *handle; /* through which it last came */
	struct open_file *file;
	unsigned requests;
};

struct lock {
	uint64_t owner;
	bool is_flock, waits;
	uint32_t kind;
	uint64_t size, offset;
};

static struct lock_owner *find_owner(const struct inode *inode, uint64_t id, bool is_flock)
{
	struct lock_owner *owner;

	LIST_FOREACH (owner, &inode->lock_owners, link)
		if (owner->id == id && owner->is_flock == is_flock)
			break;
	return owner;
}

static struct open_file *claim(struct open_file *file)
{
	bool was_claimed;

	table_lock();
	was_claimed = file->has_lock_owner;
	file->has_lock_owner = true;
	table_unlock();
	return was_claimed ? NULL : open_file_ref(file);
}

/* One that is open both ways takes any lock, through whichever descriptor that is asked for. */
static struct open_file *file_for_owner(struct request *request, struct handle *handle)
{
	uint32_t flags =
		handle->own->flags & ~(uint32_t)(NFSC_CREATE | NFSC_EXCLUSIVE | NFSC_TRUNCATE);
	struct open_file *file = (flags & BOTH_WAYS) == BOTH_WAYS ? claim(handle->own) : NULL;

	if (!file)
		file = open_file_new(handle->client, request->node, "",
		                     flags | BOTH_WAYS | NFSC_APPEND, 0, &request->error);
	if (!file && request->error.code != EINTR && !(file = claim(handle->own)))
		file = open_file_new(handle->client, request->node, "", flags, 0, &request->error);
	return file;
}

/* With the lock. Returns what the caller must release without it. */
static struct open_file *route_through(struct handle *handle, struct open_file *file)
{
	struct open_file *former = handle->locked;

	if (file && (handle->own->flags & ~file->flags & BOTH_WAYS))
		return NULL;
	handle->locked = open_file_ref(file == handle->own ? NULL : file);
	return former;
}

static struct lock_owner *use_owner(const struct inode *inode, const struct lock *lock)
{
	struct lock_owner *owner;

	table_lock();
	if ((owner = find_owner(inode, lock->owner, lock->is_flock)))
		owner->requests++;
	table_unlock();
	return owner;
}

static void stop_using(struct lock_owner *owner, struct handle *handle)
{
	table_lock();
	owner->handle = handle;
	owner->requests--;
	table_unlock();
}

/* Another thread of the same process may get in first. */
static struct lock_owner *add_owner(struct request *request, struct handle *handle,
                                    const struct lock *lock)
{
	struct lock_owner *made = malloc(sizeof *made), *owner;
	struct open_file *file = made ? file_for_owner(request, handle) : NULL;

	if (!made)
		nfsc_error_set(&request->error, ENOMEM, "cannot lock");
	if (!file) {
		free(made);
		return NULL;
	}
	*made = (struct lock_owner){
		.id = lock->owner, .is_flock = lock->is_flock, .handle = handle, .file = file};
	table_lock();
	owner = find_owner(handle->inode, lock->owner, lock->is_flock);
	file->has_lock_owner = !owner;
	if (!owner) {
		owner = made;
		LIST_INSERT_HEAD(&handle->inode->lock_owners, made, link);
	}
	owner->requests++;
	table_unlock();
	if (owner != made) {
		open_file_unref(file);
		free(made);
	}
	return owner;
}

static struct lock_owner *need_owner(struct request *request, struct handle *handle,
                                     const struct lock *lock)
{
	struct lock_owner *owner = use_owner(handle->inode, lock);

	return owner ? owner : add_owner(request, handle, lock);
}

/* Ends the caller's use of it, and frees it unless another request has it. */
static int release(struct inode *inode, struct lock_owner *owner, nfsc_error *error)
{
	struct open_file *file = owner->file;
	int result = nfsc_lock(file->file, NFSC_UNLOCKED, 0, 0, error);
	struct handle *handle;

	table_lock();
	if (--owner->requests > 0) {
		table_unlock();
		return result;
	}
	LIST_REMOVE(owner, link);
	file->has_lock_owner = false;
	/* The owner's reference outlasts these. */
	LIST_FOREACH (handle, &inode->handles, inode_link)
		if (handle->locked == file)
			open_file_unref(route_through(handle, NULL));
	table_wake();
	table_unlock();
	open_file_unref(file);
	free(owner);
	return result;
}

int locks_release_owner(struct handle *handle, uint64_t owner, nfsc_error *error)
{
	struct lock_owner *found = use_owner(handle->inode, &(struct lock){.owner = owner});

	return found ? release(handle->inode, found, error) : 0;
}

/* An owner that is in use through another handle is that one's from then on. */
static struct lock_owner *use_next_owner(const struct handle *handle)
{
	struct lock_owner *owner;

	table_lock();
	LIST_FOREACH (owner, &handle->inode->lock_owners, link) {
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): release unlinks what it frees. */
		if (owner->handle != handle)
			continue;
		owner->handle = NULL;
		if (owner->requests == 0) {
			owner->requests++;
			break;
		}
	}
	table_unlock();
	return owner;
}

void locks_release_handle(struct handle *handle)
{
	struct lock_owner *owner;

	while ((owner = use_next_owner(handle)))
		release(handle->inode, owner, NULL);
}

/* The lock in the way may be that of a file whose close() has already returned. */
static int try_lock(struct request *request, const struct inode *inode, nfsc_file *file,
                    const struct lock *lock)
{
	int64_t deadline = clock_now() + SECOND;
	bool may_end;
	int result;

	do {
		table_lock();
		may_end = LIST_NEXT(LIST_FIRST(&inode->lock_owners), link) &&
		          handles_may_be_closing(inode);
		table_unlock();
		result = nfsc_lock(file, lock->kind, lock->size, lock->offset, &request->error);
		if (result == -EAGAIN && may_end) {
			table_lock();
			result = request_pause(request) < 0 ? -EINTR : result;
			table_unlock();
		}
	} while (result == -EAGAIN && may_end && clock_now() < deadline);
	return result;
}

/* flock gives up a shared lock before it waits for an exclusive one, or two would deadlock. */
static int await_lock(struct request *request, nfsc_file *file, const struct lock *lock)
{
	static atomic_uint waiters;
	int result = ++waiters > WAITERS_MAX ? -ENOLCK : 0;

	if (result == 0 && lock->is_flock)
		result = nfsc_lock(file, NFSC_UNLOCKED, 0, 0, &request->error);
	if (result == 0)
		result = nfsc_lock(file, lock->kind | NFSC_LOCK_WAIT, lock->size, lock->offset,
		                   &request->error);
	waiters--;
	return result;
}

/* The next holder must see what a mapping has written, and this one what the last has. */
static int change_lock(struct request *request, struct handle *handle, struct lock_owner *owner,
                       const struct lock *lock)
{
	struct open_file *former;
	int result;

	if (lock->kind != NFSC_LOCK_EXCLUSIVE && handle->writes)
		inode_drop_pages(handle->inode);
	result = try_lock(request, handle->inode, owner->file->file, lock);
	if (result == -EAGAIN && lock->waits)
		result = await_lock(request, owner->file->file, lock);
	if (result < 0 || lock->kind == NFSC_UNLOCKED)
		return result;
	table_lock();
	former = route_through(handle, owner->file);
	table_unlock();
	open_file_unref(former);
	inode_drop_pages(handle->inode);
	return 0;
}

static int fail_without_locks(nfsc_error *error)
{
	error_format(error, ENOLCK, "cannot lock: this mount speaks NFSv3, which has no locks");
	error_hint(error,
	           "mount with version=4 or, if no other machine uses the file, with nolock");
	return -ENOLCK;
}

static int set_lock(struct request *request, struct handle *handle, const struct lock *lock)
{
	bool unlocks = lock->kind == NFSC_UNLOCKED;
	struct lock_owner *owner;
	int result;

	if (mount.version == 3)
		return unlocks ? 0 : fail_without_locks(&request->error);
	owner = unlocks ? use_owner(handle->inode, lock) : need_owner(request, handle, lock);
	if (!owner)
		return unlocks ? 0 : request_result(request, NULL);
	result = change_lock(request, handle, owner, lock);
	stop_using(owner, handle);
	return result;
}

/* The watcher may let the process go, which then closes the file. */
static void serve_lock(fuse_req_t fuse, fuse_ino_t id, const struct fuse_file_info *info,
                       const struct lock *lock)
{
	struct handle *handle = handle_ref(handle_of(info));
	struct request request;
	bool has_begun = request_begin_on_open(&request, fuse, id, WAIT_FOR_LOCK);
	int result = has_begun ? set_lock(&request, handle, lock) : 0;

	if (has_begun)
		request_reply(&request, result);
	handle_unref(handle);
	if (has_begun)
		request_end(&request, result);
}

static struct lock lock_of(const struct fuse_file_info *info, const struct flock *lock)
{
	return (struct lock){.owner = info->lock_owner,
	                     .kind = lock->l_type == F_RDLCK   ? NFSC_LOCK_SHARED
	                             : lock->l_type == F_WRLCK ? NFSC_LOCK_EXCLUSIVE
	                                                       : NFSC_UNLOCKED,
	                     .size = (uint64_t)lock->l_len,
	                     .offset = (uint64_t)lock->l_start};
}

void serve_setlk(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info, struct flock *lock,
                 int waits)
{
	struct lock wanted = lock_of(info, lock);

	wanted.waits = waits;
	serve_lock(fuse, id, info, &wanted);
}

void serve_flock(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info, int operation)
{
	serve_lock(fuse, id, info,
	           &(struct lock){.owner = info->lock_owner,
	                          .is_flock = true,
	                          .waits = !(operation & LOCK_NB),
	                          .kind = operation & LOCK_SH   ? NFSC_LOCK_SHARED
	                                  : operation & LOCK_EX ? NFSC_LOCK_EXCLUSIVE
	                                                        : NFSC_UNLOCKED});
}

/* Changes `lock` to the one in its way, if there is one. */
static int test_lock(struct request *request, struct handle *handle, struct lock *lock)
{
	struct lock_owner *owner;
	int result;

	if (mount.version == 3)
		return fail_without_locks(&request->error);
	if (!(owner = need_owner(request, handle, lock)))
		return request_result(request, NULL);
	result = nfsc_test_lock(owner->file->file, lock->kind, &lock->size, &lock->offset,
	                        &request->error);
	stop_using(owner, handle);
	return result;
}

/* The server does not say which process has a lock. */
void serve_getlk(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info, struct flock *lock)
{
	static const short types[] = {[NFSC_UNLOCKED] = F_UNLCK,
	                              [NFSC_LOCK_SHARED] = F_RDLCK,
	                              [NFSC_LOCK_EXCLUSIVE] = F_WRLCK};
	struct lock found = lock_of(info, lock);
	struct request request;
	int result;

	if (!request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		return;
	if ((result = test_lock(&request, handle_of(info), &found)) >= 0) {
		uint64_t start = LESSER(found.offset, INT64_MAX);

		fuse_reply_lock(request_take(&request),
		                &(struct flock){.l_type = types[result],
		                                .l_start = (off_t)start,
		                                .l_len = found.size > INT64_MAX - start
		                                                 ? 0
		                                                 : (off_t)found.size});
	}
	request_end(&request, result);
}
