#include "nfs4/state.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/interrupt.h"

#include <stdlib.h>
#include <string.h>

static const stateid4 anonymous;

struct nfs4_state *state_new(const struct proto_route *route, const nfsc_handle *handle,
                             uint32_t flags)
{
	struct nfs4_state *state = malloc(sizeof *state);

	if (!state)
		return NULL;
	*state = (struct nfs4_state){.auth = rpc_auth_ref(route->auth),
	                             .access = (flags & NFSC_READ ? OPEN4_SHARE_ACCESS_READ : 0) |
	                                       (flags & NFSC_WRITE ? OPEN4_SHARE_ACCESS_WRITE : 0),
	                             .owner = ++session_of(route)->next_owner,
	                             .locking = PTHREAD_MUTEX_INITIALIZER,
	                             .references = 1};
	if (handle)
		state->handle = *handle;
	return state;
}

void state_unref(struct session *session, struct nfs4_state *state)
{
	if (--state->references > 0)
		return;
	if (state->is_listed)
		TAILQ_REMOVE(&session->states, state, link);
	rpc_auth_unref(state->auth);
	pthread_mutex_destroy(&state->locking);
	free(state->ranges.items);
	free(state->refusal);
	free(state);
}

static int hand_to_manager(struct session *session, struct nfs4_state *state, nfsc_error *error)
{
	if (!state->is_listed)
		TAILQ_INSERT_TAIL(&session->states, state, link);
	state->is_listed = true;
	return manager_wake(session, error);
}

/* The server has forgotten it. An open can be made again, but a lock cannot. */
static void forget(struct nfs4_state *state)
{

	state->is_lost |= state->ranges.count > 0;
	state->ranges.count = 0;
	state->has_open = state->has_lock_id = false;
}

/* A sequence number of 0 stands for the latest (8.2.2), so calls in flight never go out of date. */
static stateid4 latest(stateid4 stateid)
{
	stateid.seqid = 0;
	return stateid;
}

static stateid4 stateid_for_io(const struct nfs4_state *state)
{
	if (!state || !state->has_open)
		return anonymous;
	return latest(state->ranges.count > 0 ? state->lock_id : state->open_id);
}

int state_admit(struct session *session, struct nfs4_state *state, stateid4 *stateid,
                nfsc_error *error)
{
	*stateid = stateid_for_io(state);
	if (!state)
		return ADMIT_NOW;
	if (state->is_lost)
		return nfs4_fail_lost(error);
	if (state->is_suspect)
		return ADMIT_LATER;
	if (state->has_open || !session->needs_opens)
		return ADMIT_NOW;
	if (state->refusal)
		return fail_again(error, state->refusal);
	state->wants_open = true;
	return hand_to_manager(session, state, error);
}

bool state_is_revocation(uint32_t status)
{
	return status == NFS4ERR_BAD_STATEID || status == NFS4ERR_STALE_STATEID ||
	       status == NFS4ERR_OLD_STATEID || status == NFS4ERR_EXPIRED ||
	       status == NFS4ERR_ADMIN_REVOKED;
}

bool state_note_refusal(struct session *session, struct nfs4_state *state, const stateid4 *stateid,
                        uint32_t status)
{
	stateid4 present = stateid_for_io(state);
	nfsc_error ignored;

	if (!state || (!state_is_revocation(status) && status != NFS4ERR_OPENMODE))
		return false;
	if (memcmp(stateid, &present, sizeof present) != 0)
		return true;
	if (!state->has_open)
		return session->needs_opens = true;
	if (status == NFS4ERR_OPENMODE)
		return false;
	return state->is_suspect = manager_wake(session, &ignored) == 0;
}

void state_suspect_all(struct session *session)
{
	struct nfs4_state *state;
	nfsc_error ignored;

	TAILQ_FOREACH (state, &session->states, link)
		state->is_suspect = state->has_open && manager_wake(session, &ignored) == 0;
}

struct nfs4_state *state_find_work(struct session *session)
{
	struct nfs4_state *state;

	TAILQ_FOREACH (state, &session->states, link)
		if (state->wants_open || state->is_suspect || state->is_closed)
			break;
	return state;
}

struct state_ids state_ids(struct session *session, const struct nfs4_state *state)
{
	struct state_ids ids;

	pthread_mutex_lock(&session->lock);
	ids = (struct state_ids){.epoch = state->has_open ? state->epoch : session->epoch,
	                         .clientid = session->clientid,
	                         .needs_open = session->needs_opens,
	                         .has_open = state->has_open,
	                         .has_lock_id = state->has_lock_id,
	                         .is_lost = state->is_lost,
	                         .open_id = latest(state->open_id),
	                         .lock_id = latest(state->lock_id)};
	pthread_mutex_unlock(&session->lock);
	return ids;
}

state_owner4 state_owner(const struct nfs4_state *state, uint64_t clientid)
{
	return (state_owner4){
		.clientid = clientid,
		.owner = {.bytes = (const char *)&state->owner, .size = sizeof state->owner}};
}

OPEN4args state_open_arguments(const struct nfs4_state *state, uint64_t clientid)
{
	return (OPEN4args){.access = state->access | OPEN4_SHARE_ACCESS_WANT_NO_DELEG,
	                   .owner = state_owner(state, clientid)};
}

/* A refusal leaves nothing to do, so it counts as success. */
static int send_simple(const struct proto_route *route, const struct nfs4_state *state,
                       nfs_opnum4 op, const void *arguments)
{
	struct compound compound;
	nfsc_error error;
	int result;

	compound_begin(&compound, op == OP_FREE_STATEID ? NULL : &state->handle);
	compound_add(&compound, op, arguments, NULL);
	result = nfs4_run(route, &compound, NULL, &error);
	return nfs4_is_refusal(result, &error) ? 0 : result;
}

void state_adopt_open(struct nfs4_state *state, const struct nfs4_call *call,
                      const OPEN4resok *reply, uint32_t lease_seconds)
{
	struct session *session = session_of(&call->route);
	nfsc_error ignored; /* without a thread the lease ends, which is recovered from */

	pthread_mutex_lock(&session->lock);
	if (lease_seconds > 0)
		session->lease = lease_seconds * SECOND;
	if (call->turn.epoch == session->epoch) {
		state->has_open = true;
		state->open_id = reply->stateid;
		/* One that has locks is of this epoch only once those are reclaimed. */
		if (state->ranges.count == 0 && state->epoch != session->epoch) {
			state->epoch = session->epoch;
			state->has_lock_id = false;
		}
		hand_to_manager(session, state, &ignored);
	}
	pthread_mutex_unlock(&session->lock);
	if (reply->delegation.type == OPEN_DELEGATE_READ)
		send_simple(&call->route, state, OP_DELEGRETURN,
		            &reply->delegation.open_delegation4_u.read.stateid);
	else if (reply->delegation.type == OPEN_DELEGATE_WRITE)
		send_simple(&call->route, state, OP_DELEGRETURN,
		            &reply->delegation.open_delegation4_u.write.stateid);
}

/* The server takes the client id from the session (18.16.3), so OPEN is good in any epoch. */
int state_open(const struct proto_route *route, struct nfs4_state *state, bool reclaims,
               nfsc_error *error)
{
	OPEN4args arguments =
		state_open_arguments(state, state_ids(session_of(route), state).clientid);
	struct compound compound;
	struct nfs4_attrs attrs;
	struct nfs4_call call;
	OPEN4resok reply;
	int result;

	arguments.claim.type = reclaims ? CLAIM_PREVIOUS : CLAIM_FH;
	compound_begin(&compound, &state->handle);
	compound_add(&compound, OP_OPEN, &arguments, &reply);
	compound_getattr(&compound, ATTR(LEASE_TIME), &attrs);
	if ((result = nfs4_call(&call, route, &compound, NULL, error)) == 0)
		state_adopt_open(state, &call, &reply, attrs.lease_time);
	nfs4_release(&call);
	return result;
}

range4 range_to_wire(struct range range)
{
	return (range4){.offset = range.first,
	                .length = range.last == UINT64_MAX ? UINT64_MAX
	                                                   : range.last - range.first + 1};
}

int state_send_lock(const struct proto_route *route, const struct nfs4_state *state,
                    const struct state_ids *ids, struct range range, bool reclaims,
                    stateid4 *lock_id, nfsc_error *error)
{
	LOCK4args lock = {.type = range.kind == PROTO_SHARED ? READ_LT : WRITE_LT,
	                  .reclaim = reclaims,
	                  .range = range_to_wire(range),
	                  .locker.is_new = !ids->has_lock_id};
	const LOCKU4args unlock = {.type = WRITE_LT, .stateid = ids->lock_id, .range = lock.range};
	struct compound compound;
	struct nfs4_call call;
	int result;

	if (ids->has_lock_id)
		lock.locker.locker4_u.later = (exist_lock_owner4){.stateid = ids->lock_id};
	else
		lock.locker.locker4_u.first = (open_to_lock_owner4){
			.open_stateid = ids->open_id, .owner = state_owner(state, ids->clientid)};
	compound_begin(&compound, &state->handle);
	if (range.kind == PROTO_UNLOCKED)
		compound_add(&compound, OP_LOCKU, &unlock, lock_id);
	else
		compound_add(&compound, OP_LOCK, &lock, lock_id);
	result = nfs4_call(&call, route, &compound, &(struct nfs4_request){.epoch = ids->epoch},
	                   error);
	error->outcome_unknown = result < 0 && call.turn.is_in_doubt;
	nfs4_release(&call);
	return call.turn.is_outdated ? STATE_OUTDATED : result;
}

static struct proto_route route_for(struct session *session, const struct nfs4_state *state,
                                    const struct rpc_caller *caller)
{
	struct proto_route route = session_route(session, caller);

	route.auth = state->auth;
	return route;
}

static bool get_range(struct session *session, const struct nfs4_state *state, size_t index,
                      struct range *range)
{
	bool exists;

	pthread_mutex_lock(&session->lock);
	if ((exists = index < state->ranges.count))
		*range = ((const struct range *)state->ranges.items)[index];
	pthread_mutex_unlock(&session->lock);
	return exists;
}

/* No range is added meanwhile: that takes a call of this epoch, and those wait (8.4.2.1). */
static int reclaim(struct session *session, struct nfs4_state *state, nfsc_error *error)
{
	struct proto_route route = route_for(session, state, &session->caller);
	int result = state_open(&route, state, true, error);
	struct state_ids ids = state_ids(session, state);
	struct range range;

	ids.epoch = session->epoch;
	ids.has_lock_id = false;
	for (size_t i = 0; result == 0 && get_range(session, state, i, &range); i++) {
		result = state_send_lock(&route, state, &ids, range, true, &ids.lock_id, error);
		ids.has_lock_id |= result == 0;
	}
	if (result < 0 && !nfs4_is_refusal(result, error))
		return result;
	if (result < 0)
		send_simple(&route, state, OP_CLOSE, &(CLOSE4args){.stateid = ids.open_id});
	pthread_mutex_lock(&session->lock);
	state->epoch = session->epoch;
	state->has_lock_id = ids.has_lock_id;
	state->lock_id = ids.lock_id;
	state->is_suspect = false;
	if (result < 0)
		forget(state);
	pthread_mutex_unlock(&session->lock);
	return 0;
}

int state_reclaim_all(struct session *session, nfsc_error *error)
{
	struct nfs4_state *state, *next;
	int result = 0;

	pthread_mutex_lock(&session->lock);
	for (state = TAILQ_FIRST(&session->states); state && result == 0; state = next) {
		state->references++;
		if (state->is_closed && state->epoch != session->epoch)
			forget(state);
		if (state->has_open && state->epoch != session->epoch) {
			pthread_mutex_unlock(&session->lock);
			result = reclaim(session, state, error);
			pthread_mutex_lock(&session->lock);
		}
		next = TAILQ_NEXT(state, link);
		state_unref(session, state);
	}
	pthread_mutex_unlock(&session->lock);
	return result;
}

/* Ends its locks and its open. If the client id changes meanwhile, it starts again. */
static int close_on_server(const struct proto_route *route, struct nfs4_state *state)
{
	const struct range all = {.last = UINT64_MAX, .kind = PROTO_UNLOCKED};
	struct session *session = session_of(route);
	struct state_ids ids = state_ids(session, state);
	nfsc_error error;
	int result = 0;

	if (ids.has_lock_id)
		result = state_send_lock(route, state, &ids, all, false, &ids.lock_id, &error);
	if (ids.has_open && (result == 0 || nfs4_is_refusal(result, &error)))
		result = send_simple(route, state, OP_CLOSE, &(CLOSE4args){.stateid = ids.open_id});
	pthread_mutex_lock(&session->lock);
	if (result == 0 && state->has_open && state->epoch != ids.epoch)
		result = -EAGAIN;
	pthread_mutex_unlock(&session->lock);
	return result;
}

/* What the caller cannot close now, the manager does. */
void nfs4_close(const struct proto_route *route, void *opaque)
{
	struct session *session = session_of(route);
	struct nfs4_state *state = opaque;
	struct proto_route own = route_for(session, state, route->caller);
	nfsc_error ignored;
	int result;

	interrupt_block();
	result = state_ids(session, state).has_open ? close_on_server(&own, state) : 0;
	interrupt_unblock();

	pthread_mutex_lock(&session->lock);
	/* The manager may be opening or reclaiming it. */
	if (result < 0 || state->references > 1) {
		state->is_closed = true;
		manager_wake(session, &ignored);
	} else {
		state_unref(session, state);
	}
	pthread_mutex_unlock(&session->lock);
}

/* Returns 1 if the server still has the stateid. A revoked one must be freed (18.38). */
static int test(const struct proto_route *route, const struct nfs4_state *state, stateid4 stateid,
                nfsc_error *error)
{
	TEST_STATEID4resok reply;
	struct compound compound;
	int result;

	compound_begin(&compound, NULL);
	compound_add(&compound, OP_TEST_STATEID,
	             &(TEST_STATEID4args){.count = 1, .stateid = stateid}, &reply);
	if ((result = nfs4_run(route, &compound, NULL, error)) < 0 &&
	    !nfs4_is_refusal(result, error))
		return result;
	if (result == 0 && (reply.status == NFS4_OK || reply.status == NFS4ERR_OLD_STATEID))
		return 1;
	send_simple(route, state, OP_FREE_STATEID, &stateid);
	return 0;
}

int state_settle_suspicion(const struct proto_route *route, struct nfs4_state *state,
                           nfsc_error *error)
{
	struct session *session = session_of(route);
	struct state_ids ids = state_ids(session, state);
	int has_locks = ids.has_lock_id ? test(route, state, ids.lock_id, error) : 1;
	int has_open = has_locks >= 0 && ids.has_open ? test(route, state, ids.open_id, error) : 0;

	if (has_locks < 0 || has_open < 0)
		return error_result(error->code);
	if (has_open && !has_locks)
		send_simple(route, state, OP_CLOSE, &(CLOSE4args){.stateid = ids.open_id});
	pthread_mutex_lock(&session->lock);
	/* After a restart, the reclaim has the last word. */
	if ((!has_open || !has_locks) && ids.epoch == session->epoch)
		forget(state);
	state->is_suspect = false;
	pthread_mutex_unlock(&session->lock);
	return 0;
}

static int open_for_io(const struct proto_route *route, struct nfs4_state *state)
{
	struct session *session = session_of(route);
	nfsc_error error, *refusal = NULL;
	int result = state_open(route, state, false, &error);

	if (result < 0 && !(nfs4_is_refusal(result, &error) && (refusal = malloc(sizeof *refusal))))
		return result;
	pthread_mutex_lock(&session->lock);
	if (refusal) {
		*refusal = error;
		state->refusal = refusal;
	}
	state->wants_open = false;
	pthread_mutex_unlock(&session->lock);
	return 0;
}

int state_tend(struct session *session, struct nfs4_state *state)
{
	struct proto_route route = route_for(session, state, &session->caller);
	bool is_closed, is_suspect;
	nfsc_error ignored;
	int result;

	pthread_mutex_lock(&session->lock);
	is_closed = state->is_closed;
	is_suspect = state->is_suspect;
	pthread_mutex_unlock(&session->lock);
	if (!is_closed)
		return is_suspect ? state_settle_suspicion(&route, state, &ignored)
		                  : open_for_io(&route, state);
	if ((result = close_on_server(&route, state)) < 0)
		return result;
	pthread_mutex_lock(&session->lock);
	state->references--; /* the file's; the manager still has its own */
	pthread_mutex_unlock(&session->lock);
	return 0;
}

int state_close_all(struct session *session, const struct rpc_caller *caller)
{
	struct nfs4_state *state, *next;
	int result = 0;

	TAILQ_FOREACH_SAFE (state, &session->states, link, next) {
		struct proto_route route = route_for(session, state, caller);

		if (result == 0)
			result = close_on_server(&route, state);
		state_unref(session, state);
	}
	return result;
}
