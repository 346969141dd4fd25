/*
 * Gives each call its slot and its stateids when it is sent, and decides which answers lead to
 * another try (RFC 5661, 2.10.6). It all runs under the engine's lock, and never blocks.
 */
#include "base/clock.h"
#include "base/error.h"
#include "nfs4/call.h"
#include "nfs4/state.h"

#include <string.h>

/* A grace period is one or two leases, and a lease is usually 90 s. */
#define GRACE_MAX (240 * SECOND)

enum {
	RECOVERIES_MAX = 16, /* for one call */
	REVOKED = SEQ4_STATUS_EXPIRED_ALL_STATE_REVOKED | SEQ4_STATUS_EXPIRED_SOME_STATE_REVOKED |
	          SEQ4_STATUS_ADMIN_STATE_REVOKED
};

static struct session *enter(struct rpc_sequencer *sequencer)
{
	struct session *session = CONTAINER_OF(sequencer, struct session, sequencer);

	pthread_mutex_lock(&session->lock);
	return session;
}

static bool holds_slot(const struct session *session, const struct turn *turn)
{
	return turn->slot != SLOT_NONE && turn->generation == session->generation;
}

static void leave_slot(struct turn *turn)
{
	turn->slot = SLOT_NONE;
	turn->is_unanswered = turn->was_resent = false;
}

static void free_slot(struct session *session, struct turn *turn, bool was_used)
{
	if (holds_slot(session, turn))
		slots_free(&session->slots, turn->slot, was_used);
	leave_slot(turn);
}

static void abandon_slot(struct session *session, struct nfs4_call *call)
{
	if (holds_slot(session, &call->turn))
		slots_abandon(&session->slots, call->turn.slot, call->rpc.tracking.xid,
		              clock_now());
	call->turn.is_in_doubt = true;
	leave_slot(&call->turn);
}

/* The manager cannot wait for itself, and at the end there is none. */
static bool is_sessions_own(const struct session *session, const struct nfs4_call *call)
{
	return call->route.caller == &session->caller || session->is_stopping;
}

static int await_session(struct session *session, struct nfs4_call *call, nfsc_error *error)
{
	const struct proto_route *route = &call->route;
	struct turn *turn = &call->turn;

	if (is_sessions_own(session, call))
		return FAIL(error, ECONNRESET, "the server has lost this client's session again");
	if (turn->has_waited && turn->failures_before != session->failures)
		return fail_again(error, &session->failure);
	turn->has_waited = true;
	turn->failures_before = session->failures;
	if (session->phase != SESSION_DOWN)
		return ADMIT_LATER;
	if (session->epoch == 0 && session->manager != MANAGER_RUNNING) {
		rpc_auth_unref(session->auth);
		session->auth = rpc_auth_ref(route->auth);
	}
	session->is_wanted = true;
	return manager_wake(session, error);
}

static int admit_new(struct session *session, struct nfs4_call *call, nfsc_error *error)
{
	const struct plan *plan = &call->plan;
	struct slice encoded = call->rpc.tracking.arguments;
	struct turn *turn = &call->turn;
	SEQUENCE4args sequence = {.cache_this = plan->effect != EFFECT_NONE};
	int result;

	if (session->phase < (is_sessions_own(session, call) ? SESSION_RECLAIMING
	                      : plan->opens                  ? SESSION_READY
	                                                     : SESSION_COMPLETING))
		return await_session(session, call, error);
	turn->has_waited = false;
	if ((turn->is_outdated = call->request.epoch != 0 && call->request.epoch != session->epoch))
		return FAIL(error, ECONNRESET, "the server keeps losing this client's state");
	if (plan->count > session->operations_max)
		return nfs4_fail_status(error, NFS4ERR_TOO_MANY_OPS);
	for (unsigned i = 0; i < plan->use_count; i++) {
		if ((result = state_admit(session, plan->uses[i].state, &turn->stateids[i],
		                          error)) != ADMIT_NOW)
			return result;
		compound_set_stateid(encoded, plan->uses[i].at, turn->stateids[i]);
	}
	if ((turn->slot = slots_take(&session->slots)) == SLOT_NONE)
		return slots_are_clogged(&session->slots) ? manager_wake(session, error)
		                                          : ADMIT_NO_SLOT;
	turn->generation = session->generation;
	turn->epoch = session->epoch;
	turn->sent_at = clock_now();
	memcpy(sequence.session, session->id, sizeof sequence.session);
	sequence.sequence = turn->sequence = session->slots.items[turn->slot].sequence;
	sequence.slot = (u_int)turn->slot;
	sequence.highest_slot = slots_highest(&session->slots);
	compound_set_sequence(encoded, session->minor_version, sequence);
	return ADMIT_NOW;
}

/* A call that is sent again in its slot gets the server's first reply, and is not repeated. */
static int admit(struct rpc_sequencer *sequencer, struct rpc_call *rpc, nfsc_error *error)
{
	struct nfs4_call *call = CONTAINER_OF(rpc, struct nfs4_call, rpc);
	struct session *session = enter(sequencer);
	struct turn *turn = &call->turn;
	int result = ADMIT_NOW;

	turn->was_resent |= turn->is_unanswered;
	if (!holds_slot(session, turn)) {
		turn->is_in_doubt |= turn->was_resent;
		leave_slot(turn);
		result = admit_new(session, call, error);
	}
	turn->is_unanswered = result == ADMIT_NOW;
	pthread_mutex_unlock(&session->lock);
	return result;
}

static enum rpc_verdict recover(struct nfs4_call *call)
{
	return ++call->turn.recoveries <= RECOVERIES_MAX ? RPC_AGAIN : RPC_ACCEPT;
}

static void lose_session(struct session *session, const struct turn *turn)
{
	nfsc_error ignored; /* the next call meets it again */

	if (turn->generation != session->generation)
		return;
	session->phase = SESSION_DOWN;
	if (!TAILQ_EMPTY(&session->states))
		manager_wake(session, &ignored);
}

/* SEQUENCE failed, which leaves its number unused. */
static enum rpc_verdict judge_refusal(struct session *session, struct nfs4_call *call,
                                      uint32_t status)
{
	struct turn *turn = &call->turn;

	if (status == NFS4ERR_DELAY) {
		/* The server may be working on the first copy, so this one must be the same. */
		if (!turn->was_resent)
			free_slot(session, turn, false);
		return RPC_LATER;
	}
	turn->is_in_doubt |= turn->was_resent;
	switch (status) {
	case NFS4ERR_BADSESSION:
	case NFS4ERR_DEADSESSION:
	case NFS4ERR_BADSLOT:
	case NFS4ERR_BAD_HIGH_SLOT:
	case NFS4ERR_SEQ_MISORDERED:
	case NFS4ERR_SEQ_FALSE_RETRY:
	case NFS4ERR_CONN_NOT_BOUND_TO_SESSION:
	case NFS4ERR_STALE_CLIENTID:
	case NFS4ERR_EXPIRED:
		lose_session(session, turn);
		free_slot(session, turn, false);
		return recover(call);
	default:
		free_slot(session, turn, false);
		return RPC_ACCEPT;
	}
}

static void note_sequence(struct session *session, const struct turn *turn,
                          const SEQUENCE4resok *reply)
{
	uint32_t revocations = reply->flags & REVOKED;

	if (turn->generation != session->generation)
		return;
	slots_set_target(&session->slots, LESSER(reply->highest_slot, reply->target_highest_slot));
	if (revocations & ~session->revocations)
		state_suspect_all(session);
	session->revocations = revocations;
	/* While state is being reclaimed, the locks are not yet safe. */
	if (session->phase >= SESSION_COMPLETING)
		session->renewed_at = GREATER(session->renewed_at, turn->sent_at);
	if ((reply->flags & SEQ4_STATUS_RESTART_RECLAIM_NEEDED) &&
	    session->phase == SESSION_READY && turn->sent_at > session->ready_at)
		lose_session(session, turn);
}

/* An operation after SEQUENCE failed. */
static enum rpc_verdict judge_failure(struct session *session, struct nfs4_call *call,
                                      const COMPOUND4res *reply)
{
	const struct plan *plan = &call->plan;
	bool may_retry = false;

	/* What is half done must not start again. Its caller goes on from where it stopped. */
	if (plan->effect != EFFECT_NONE && reply->count > plan->required)
		return RPC_ACCEPT;
	if (reply->status == NFS4ERR_DELAY || reply->status == NFS4ERR_GRACE) {
		call->rpc.request.busy_status = reply->status;
		call->rpc.request.busy_limit = reply->status == NFS4ERR_GRACE ? GRACE_MAX : 0;
		return session->is_stopping ? RPC_ACCEPT : RPC_LATER;
	}
	if (reply->status == NFS4ERR_STALE_CLIENTID || reply->status == NFS4ERR_BADSESSION ||
	    reply->status == NFS4ERR_DEADSESSION) {
		lose_session(session, &call->turn);
		return recover(call);
	}
	for (unsigned i = 0; reply->count == plan->use_step + 1 && i < plan->use_count; i++)
		may_retry |= state_note_refusal(session, plan->uses[i].state,
		                                &call->turn.stateids[i], reply->status);
	return may_retry ? recover(call) : RPC_ACCEPT;
}

static enum rpc_verdict judge(struct session *session, struct nfs4_call *call, struct slice results)
{
	struct turn *turn = &call->turn;
	struct reply_head head;

	turn->is_unanswered = false;
	if (!reply_decode_head(results, &head) ||
	    (head.is_sequenced && (head.sequence.slot != (u_int)turn->slot ||
	                           head.sequence.sequence != turn->sequence))) {
		turn->is_mismatched = true;
		abandon_slot(session, call);
		return RPC_ACCEPT;
	}
	if (head.compound.status == NFS4ERR_RETRY_UNCACHED_REP) {
		turn->is_in_doubt = true;
		free_slot(session, turn, true);
		return recover(call);
	}
	if (!head.is_sequenced)
		return judge_refusal(session, call, head.compound.status);
	free_slot(session, turn, true);
	note_sequence(session, turn, &head.sequence);
	return head.compound.status == NFS4_OK ? RPC_ACCEPT
	                                       : judge_failure(session, call, &head.compound);
}

static enum rpc_verdict answer(struct rpc_sequencer *sequencer, struct rpc_call *rpc,
                               struct slice results)
{
	struct session *session = enter(sequencer);
	enum rpc_verdict verdict =
		judge(session, CONTAINER_OF(rpc, struct nfs4_call, rpc), results);

	pthread_mutex_unlock(&session->lock);
	return verdict;
}

static void end(struct rpc_sequencer *sequencer, struct rpc_call *rpc)
{
	struct nfs4_call *call = CONTAINER_OF(rpc, struct nfs4_call, rpc);
	struct session *session = enter(sequencer);
	int protocol = rpc->outcome.result < 0 ? rpc->outcome.error.protocol : NFSC_PROTOCOL_NONE;
	bool was_turned_away = protocol == NFSC_PROTOCOL_RPC || protocol == NFSC_PROTOCOL_AUTH;

	if (call->turn.was_resent || (call->turn.is_unanswered && !was_turned_away))
		abandon_slot(session, call);
	else
		free_slot(session, &call->turn, false);
	pthread_mutex_unlock(&session->lock);
}

static void stray(struct rpc_sequencer *sequencer, uint32_t xid)
{
	struct session *session = enter(sequencer);

	slots_note_late_reply(&session->slots, xid, clock_now());
	pthread_mutex_unlock(&session->lock);
}

const struct rpc_sequencer nfs4_sequencer = {
	.admit = admit, .answer = answer, .end = end, .stray = stray};
