#include "file/shared.h"

#include "base/attrs.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "file/writer.h"

void shared_lock(struct shared_file *shared)
{
	log_hold();
	pthread_mutex_lock(&shared->lock);
}

void shared_unlock(struct shared_file *shared)
{
	pthread_mutex_unlock(&shared->lock);
	log_release();
}

int shared_wait(struct shared_file *shared, const nfsc *waiter, uint64_t seen, nfsc_error *error)
{
	if (rpc_caller_is_cancelled(&waiter->caller))
		return fail_errno(error, ECANCELED);
	if (interrupt_is_pending())
		return fail_errno(error, EINTR);
	event_wait(&shared->event, seen);
	return 0;
}

int shared_wait_locked(struct shared_file *shared, const nfsc *waiter, nfsc_error *error)
{
	uint64_t seen = event_count(&shared->event);
	int result;

	shared_unlock(shared);
	result = shared_wait(shared, waiter, seen, error);
	shared_lock(shared);
	return result;
}

void shared_end_turn(struct shared_file *shared, bool *is_taken)
{
	assert(*is_taken);
	*is_taken = false;
	event_raise(&shared->event);
}

void shared_note_attrs(struct shared_file *shared, const nfsc_attrs *attrs, int64_t started_at)
{
	shared_assert_locked(shared);
	/* Replies overtake each other, and a READ's is looked at only when its bytes are wanted. */
	if (started_at < shared->asked_at && time_compare(attrs->ctime, shared->attrs.ctime) <= 0)
		return;
	if (!attrs_match(attrs, &shared->attrs))
		shared->differed_at = clock_now();
	shared->attrs = *attrs;
	shared->asked_at = started_at;
	/* A call that ran beside a change of ours may show the file from before it. */
	if (started_at >= shared->altered_at)
		shared->size = attrs->size;
	else if (started_at >= shared->resized_at)
		shared->size = GREATER(shared->size, attrs->size);
	if (attrs->size < shared->stable_size ||
	    (started_at >= shared->altered_at && !writer_any_is_dirty(shared)))
		shared->stable_size = attrs->size;
}

void shared_note_write(struct shared_file *shared, uint64_t end)
{
	shared->altered_at = clock_now();
	shared->size = GREATER(shared->size, end);
	shared->stable_size = GREATER(shared->stable_size, end);
	writers_note_stable(&shared->server->writers, &shared->handle);
}

void shared_forget(struct shared_file *shared)
{
	shared_assert_locked(shared);
	shared->altered_at = shared->resized_at = clock_now();
	shared->size = shared->stable_size = 0;
}

bool shared_knows_since(const struct shared_file *shared, int64_t time)
{
	return shared->asked_at > time && clock_now() - shared->asked_at < ATTRS_AGE_MAX;
}
