/* Locks on byte ranges, and what they mean for the bytes that the client holds. */
#include "base/error.h"
#include "base/interrupt.h"
#include "file/file.h"

#include <poll.h>

/* The server does not say when a lock is free, so a waiter asks again. In milliseconds. */
enum { PAUSE_STEP = 10, PAUSE_MAX = 500 };

static const enum proto_lock_kind kinds[] = {[NFSC_UNLOCKED] = PROTO_UNLOCKED,
                                             [NFSC_LOCK_SHARED] = PROTO_SHARED,
                                             [NFSC_LOCK_EXCLUSIVE] = PROTO_EXCLUSIVE};

static int check_lockable(nfsc_file *file, uint64_t offset, nfsc_error *error)
{
	int result = file_check(file, 0, offset, error);

	if (result == 0 && !file_route(file, file->client).ops->lock)
		return file_fail_version("locking", "4", error);
	return result;
}

int file_check_not_lost(const nfsc_file *file, nfsc_error *error)
{
	struct proto_route route;
	nfsc_error failure;

	if (!file->has_locked)
		return 0;
	route = file_route(file, file->client);
	if (route.ops->check_locks(&route, file->state, &failure) < 0 &&
	    route.ops->classify(&failure) == PROTO_STATE_LOST)
		return fail_again(error, &failure);
	return 0;
}

/* An interrupted call could leave a lock on the server that the caller knows nothing of. */
static int send_lock(nfsc_file *file, const struct proto_lock *lock, nfsc_error *error)
{
	struct proto_route route = file_route(file, file->client);
	int result;

	interrupt_block();
	result = route.ops->lock(&route, file->state, lock, error);
	interrupt_unblock();
	return result;
}

static int pause_for(nfsc_file *file, int milliseconds, nfsc_error *error)
{
	int result = 0;

	for (; result == 0 && milliseconds > 0; milliseconds -= PAUSE_STEP) {
		poll(NULL, 0, PAUSE_STEP);
		result = client_check(file->client, error);
	}
	return result;
}

/* It flushes first, since the new lock may take the place of an exclusive one. */
static int take(nfsc_file *file, const struct proto_lock *lock, bool waits, nfsc_error *error)
{
	int result;

	for (int pause = PAUSE_STEP;; pause = LESSER(2 * pause, PAUSE_MAX)) {
		if ((result = file_flush(file, FLUSH_ALL, error)) < 0)
			return result;
		if ((result = send_lock(file, lock, error)) == 0)
			break;
		if (result != -EAGAIN || !waits || pause_for(file, pause, error) < 0)
			return FAIL_WHILE(error, "cannot lock");
	}
	file->has_locked = true;
	return nfsc_file_forget(file, error);
}

static bool has_given_up_writes(nfsc_file *file)
{
	bool has_failed;

	shared_lock(file->shared);
	has_failed = file->writer.failure.code != 0;
	shared_unlock(file->shared);
	return has_failed;
}

/* The lock stays for as long as writes that were made under it may still be sent. */
static int release(nfsc_file *file, const struct proto_lock *lock, nfsc_error *error)
{
	int result = file_flush(file, FLUSH_ALL, error);
	nfsc_error failure;

	if (result < 0 && !has_given_up_writes(file))
		return result;
	if (send_lock(file, lock, &failure) == 0 || result < 0)
		return result;
	error_prefix(&failure, "cannot unlock");
	return fail_again(error, &failure);
}

int nfsc_lock(nfsc_file *file, uint32_t kind, uint64_t size, uint64_t offset, nfsc_error *error)
{
	uint32_t index = kind & ~(uint32_t)NFSC_LOCK_WAIT;
	struct proto_lock lock = {.offset = offset, .length = size};
	nfsc_error failure;
	int result;

	if (!file || index >= COUNT_OF(kinds))
		return FAIL_MISUSE(error);
	if ((result = check_lockable(file, offset, error)) < 0)
		return result;
	lock.kind = kinds[index];
	result = lock.kind == PROTO_UNLOCKED ? release(file, &lock, &failure)
	                                     : take(file, &lock, kind & NFSC_LOCK_WAIT, &failure);
	return error_report(result, &failure, error);
}

int nfsc_test_lock(nfsc_file *file, uint32_t kind, uint64_t *size, uint64_t *offset,
                   nfsc_error *error)
{
	struct proto_route route;
	struct proto_lock lock;
	nfsc_error failure;
	int result;

	if (!file || !size || !offset || (kind != NFSC_LOCK_SHARED && kind != NFSC_LOCK_EXCLUSIVE))
		return FAIL_MISUSE(error);
	if ((result = check_lockable(file, *offset, error)) < 0)
		return result;
	route = file_route(file, file->client);
	lock = (struct proto_lock){.offset = *offset, .length = *size, .kind = kinds[kind]};
	if (route.ops->test_lock(&route, file->state, &lock, &failure) < 0) {
		error_prefix(&failure, "cannot test a lock");
		return fail_again(error, &failure);
	}
	if (lock.kind == PROTO_UNLOCKED)
		return NFSC_UNLOCKED;
	*size = lock.length;
	*offset = lock.offset;
	return lock.kind == PROTO_SHARED ? NFSC_LOCK_SHARED : NFSC_LOCK_EXCLUSIVE;
}

int nfsc_check_locks(nfsc_file *file, nfsc_error *error)
{
	int result = file ? check_lockable(file, 0, error) : FAIL_MISUSE(error);
	struct proto_route route;
	nfsc_error failure;

	if (result < 0)
		return result;
	route = file_route(file, file->client);
	return error_report(route.ops->check_locks(&route, file->state, &failure), &failure, error);
}
