/* Locks on byte ranges (RFC 5661, 18.10 to 18.12). state.c reclaims them. */
#include "base/clock.h"
#include "base/error.h"
#include "nfs4/ops.h"
#include "nfs4/state.h"

#include <stdlib.h>

/* Each further try is due to a restart of the server. */
enum { TRIES_MAX = 8 };

static struct range range_of(const struct proto_lock *lock)
{
	bool reaches_end = lock->length == 0 || lock->length > UINT64_MAX - lock->offset;

	return (struct range){.first = lock->offset,
	                      .last = reaches_end ? UINT64_MAX : lock->offset + lock->length - 1,
	                      .kind = lock->kind};
}

/* False if the client id has changed since the call: the reclaim has not seen this change. */
static bool record(struct session *session, struct nfs4_state *state, const struct state_ids *ids,
                   struct vector *ranges)
{
	bool is_current;

	pthread_mutex_lock(&session->lock);
	if ((is_current = ids->epoch == session->epoch && state->has_open)) {
		struct vector before = state->ranges;

		state->ranges = *ranges;
		*ranges = before;
		state->lock_id = ids->lock_id;
		state->has_lock_id = true;
	}
	pthread_mutex_unlock(&session->lock);
	return is_current;
}

static int plan_ranges(struct session *session, const struct nfs4_state *state, struct range range,
                       struct vector *after)
{
	int result;

	pthread_mutex_lock(&session->lock);
	result = ranges_apply(&state->ranges, range, after);
	pthread_mutex_unlock(&session->lock);
	return result;
}

/* Returns 1 if it has to be tried again. */
static int try_lock(const struct proto_route *route, struct nfs4_state *state, struct range range,
                    nfsc_error *error)
{
	struct session *session = session_of(route);
	struct state_ids ids = state_ids(session, state);
	struct vector ranges;
	int result;

	if (ids.is_lost)
		return nfs4_fail_lost(error);
	if (range.kind == PROTO_UNLOCKED && !ids.has_lock_id)
		return 0;
	if (!ids.has_open)
		return (result = state_open(route, state, false, error)) < 0 ? result : 1;
	if (plan_ranges(session, state, range, &ranges) < 0)
		return fail_memory(error);
	result = state_send_lock(route, state, &ids, range, false, &ids.lock_id, error);
	if (result == STATE_OUTDATED || (result == 0 && !record(session, state, &ids, &ranges)))
		result = 1;
	else if (result < 0 && error->outcome_unknown && range.kind == PROTO_UNLOCKED)
		record(session, state, &ids,
		       &ranges); /* another may have it now, so never reclaim it */
	else if (nfs4_is_refusal(result, error) && state_is_revocation(error->status))
		result = state_settle_suspicion(route, state, error) < 0 ? error_result(error->code)
		                                                         : 1;
	free(ranges.items);
	return result;
}

int nfs4_lock(const struct proto_route *route, void *opaque, const struct proto_lock *lock,
              nfsc_error *error)
{
	struct nfs4_state *state = opaque;
	struct range range = range_of(lock);
	int result = 1;

	if (lock->kind != PROTO_UNLOCKED &&
	    !(state->access &
	      (lock->kind == PROTO_SHARED ? OPEN4_SHARE_ACCESS_READ : OPEN4_SHARE_ACCESS_WRITE)))
		return FAIL(error, EBADF, "the file must be open for %s",
		            lock->kind == PROTO_SHARED ? "reading to take a shared lock"
		                                       : "writing to take an exclusive lock");
	log_hold();
	pthread_mutex_lock(&state->locking);
	for (int tries = 0; result > 0 && tries < TRIES_MAX; tries++)
		result = try_lock(route, state, range, error);

	pthread_mutex_unlock(&state->locking);
	log_release();
	return result > 0 ? FAIL(error, EIO, "the server keeps losing this client's state")
	                  : result;
}

int nfs4_test_lock(const struct proto_route *route, void *opaque, struct proto_lock *lock,
                   nfsc_error *error)
{
	const struct nfs4_state *state = opaque;
	const LOCKT4args arguments = {
		.type = lock->kind == PROTO_SHARED ? READ_LT : WRITE_LT,
		.range = range_to_wire(range_of(lock)),
		.owner = state_owner(state, state_ids(session_of(route), state).clientid)};
	struct compound compound;
	struct nfs4_call call;
	LOCK4denied other;
	int result;

	compound_begin(&compound, &state->handle);
	compound_add(&compound, OP_LOCKT, &arguments, NULL);
	if ((result = nfs4_call(&call, route, &compound, NULL, error)) == 0) {
		lock->kind = PROTO_UNLOCKED;
	} else if (nfs4_is(result, error, NFS4ERR_DENIED) &&
	           xdr_LOCK4denied(&call.reply.rest, &other)) {
		*lock = (struct proto_lock){
			.offset = other.range.offset,
			.length = other.range.length == UINT64_MAX ? 0 : other.range.length,
			.kind = other.type == READ_LT || other.type == READW_LT ? PROTO_SHARED
		                                                                : PROTO_EXCLUSIVE};
		result = 0;
	}
	nfs4_release(&call);
	return result;
}

int nfs4_check_locks(const struct proto_route *route, void *opaque, nfsc_error *error)
{
	struct session *session = session_of(route);
	const struct nfs4_state *state = opaque;
	bool is_lost, is_in_doubt;
	int64_t lease;

	pthread_mutex_lock(&session->lock);
	lease = session->lease;
	is_lost = state->is_lost;
	is_in_doubt = state->ranges.count > 0 && clock_now() - session->renewed_at > lease;
	pthread_mutex_unlock(&session->lock);
	if (is_lost)
		return nfs4_fail_lost(error);
	if (is_in_doubt)
		return FAIL(error, ETIMEDOUT,
		            "its lock may be lost: the server has not renewed the lease of %g s",
		            clock_seconds(lease));
	return 0;
}
