#include "nfs4/call.h"

#include "base/clock.h"
#include "base/error.h"
#include "nfs4/exports.h"
#include "proto/hints.h"
#include "proto/replay.h"

/* Enough for a reply but its data or its list: a look-up of many names is the longest. */
#define RESULT_ROOM (64 * KIB)

enum { NFSPROC4_COMPOUND = 1 };

void nfs4_start(struct nfs4_call *call, const struct proto_route *route,
                const struct compound *compound, const struct nfs4_request *request)
{
	static const struct nfs4_request plain;
	struct rpc_request rpc = {.service = route->server->nfs,
	                          .caller = route->caller,
	                          .auth = route->auth,
	                          .program = &nfs4_program,
	                          .name = compound->plan.name,
	                          .procedure = NFSPROC4_COMPOUND,
	                          .payload = compound->payload,
	                          .reply_max = compound->expected + RESULT_ROOM,
	                          .busy_status = NFS4ERR_DELAY,
	                          .busy_protocol = NFSC_PROTOCOL_NFS4,
	                          /* None may be repeated on a live connection (2.10.6.2). */
	                          .is_change = true,
	                          .is_sequenced = compound->plan.steps[0].op == OP_SEQUENCE};

	call->route = *route;
	call->started_at = clock_now();
	call->request = request ? *request : plain;
	call->plan = compound->plan;
	call->turn = (struct turn){.slot = SLOT_NONE};
	call->reply = (struct nfs4_reply){0};
	call->refused_here = route->readonly && compound->plan.effect >= EFFECT_ALIKE;
	rpc.event = call->request.event;
	rpc.single_try = call->request.single_try;
	rpc.is_expendable = call->request.is_expendable;
	if (!call->refused_here)
		rpc_call_start(&call->rpc, &rpc, (xdrproc_t)xdr_compound, compound);
}

static unsigned required_steps(const struct plan *plan)
{
	return plan->required > 0 ? plan->required : plan->count;
}

/*
 * Ganesha refuses an unprivileged port with AUTH_TOOWEAK. Linux gives PERM,
 * which is the port's fault unless it is for an operation that takes ownership.
 */
static bool may_be_about_port(const struct nfs4_call *call)
{
	const struct rpc_outcome *outcome = &call->rpc.outcome;
	struct reply_head head;

	if (outcome->result < 0)
		return proto_error_is_too_weak(&outcome->error);
	if (!reply_decode_head(outcome->results, &head))
		return false;

	return head.compound.status == NFS4ERR_PERM &&
	       (call->plan.effect == EFFECT_NONE || head.compound.count < call->plan.required);
}

enum proto_state nfs4_call_advance(struct nfs4_call *call)
{
	const struct rpc_outcome *outcome = &call->rpc.outcome;
	struct reply_head head;

	if (call->refused_here)
		return PROTO_REFUSED;
	do {
		if (!rpc_call_is_done(&call->rpc))
			return PROTO_PENDING;
	} while (may_be_about_port(call) && proto_retry_reserved(&call->rpc));
	if (outcome->result < 0)
		return nfs4_is_refusal(outcome->result, &outcome->error) ? PROTO_REFUSED
		                                                         : PROTO_UNANSWERED;
	if (reply_decode_head(outcome->results, &head) &&
	    (head.compound.status == NFS4_OK || head.compound.count > required_steps(&call->plan)))
		return PROTO_SUCCEEDED;
	return PROTO_REFUSED;
}

/* The call got no usable answer. Its slot tells better than rpc/ whether it may have been made. */
static int doubt_outcome(const struct nfs4_call *call, nfsc_error *error)
{
	static const enum replay replays[] = {[EFFECT_NONE] = CHANGES_NOTHING,
	                                      [EFFECT_ON_STATE] = CHANGES_NOTHING,
	                                      [EFFECT_ALIKE] = CHANGES_ALIKE,
	                                      [EFFECT_ONCE] = CHANGES_ONCE};
	const struct rpc_outcome outcome = {
		.sent = call->turn.is_in_doubt || call->rpc.outcome.result == 0, .replayed = true};

	if (error->protocol == NFSC_PROTOCOL_AUTH && !*error->hint)
		proto_hint_at_client(error, call->route.server, &call->rpc, false);
	if (error->protocol == NFSC_PROTOCOL_GSS && call->route.server->user &&
	    !call->rpc.outcome.sent)
		proto_hint_at_uid(error);
	return replay_judge_silence(&outcome, replays[call->plan.effect], error);
}

uint32_t nfs4_failed_op(const struct nfs4_call *call)
{
	return call->reply.status != NFS4_OK ? call->plan.steps[call->reply.done].op : 0;
}

static int explain_status(const struct nfs4_call *call, nfsc_error *error)
{
	uint32_t status = call->reply.status;
	int result;

	if (status == NFS4ERR_NOT_SAME && nfs4_failed_op(call) == OP_READDIR)
		status = NFS4ERR_BAD_COOKIE;
	result = nfs4_fail_status(error, status);
	if (status == NFS4ERR_PERM && may_be_about_port(call) &&
	    !call->rpc.outcome.from_reserved_port)
		proto_hint_at_client(error, call->route.server, &call->rpc, false);
	else if (status == NFS4ERR_ACCESS || status == NFS4ERR_PERM)
		proto_hint_at_identity(error, &call->route, false);
	return result;
}

/* Maps the owners in each set of attributes, and follows the current handle to say whose it is. */
static void take_in_attrs(const struct nfs4_call *call)
{
	const nfsc_handle *handle = &call->plan.handle;

	for (const struct step *step = call->plan.steps; step < call->plan.steps + call->reply.done;
	     step++) {
		struct nfs4_attrs *wire = step->result;
		nfsc_attrs attrs;

		if (step->op == OP_GETFH)
			handle = step->result;
		if (step->op != OP_GETATTR || !(wire->mask & ATTR(TYPE)))
			continue;
		owners_map(&session_of(&call->route)->owners, wire);
		attrs = nfs4_attrs_to_public(wire);
		if (!call->request.is_unobserved)
			proto_saw(call->route.server, handle, &attrs, call->started_at);
	}
}

int nfs4_finish(struct nfs4_call *call, nfsc_error *error)
{
	const struct plan *plan = &call->plan;

	if (call->refused_here)
		return proto_fail_readonly(error);
	do
		rpc_call_wait(&call->rpc, NULL);
	while (nfs4_call_advance(call) == PROTO_PENDING);
	if (plan->changes_data)
		proto_changed(call->route.server, &plan->handle);
	if (rpc_call_wait(&call->rpc, error) < 0 ||
	    (call->turn.is_mismatched &&
	     FAIL_MALFORMED(error, "its SEQUENCE is not the call's") < 0) ||
	    reply_decode(call->rpc.outcome.results, plan, &call->reply, error) < 0)
		return doubt_outcome(call, error);
	take_in_attrs(call);
	if (call->reply.done < required_steps(plan))
		return explain_status(call, error);
	if (call->route.export && call->route.export != &session_of(&call->route)->root->head)
		call->route.server->has_accepted = true;
	return 0;
}

void nfs4_release(struct nfs4_call *call)
{
	if (!call->refused_here)
		rpc_call_release(&call->rpc);
}

int nfs4_call(struct nfs4_call *call, const struct proto_route *route,
              const struct compound *compound, const struct nfs4_request *request,
              nfsc_error *error)
{
	struct proto_route other;
	int result;

	nfs4_start(call, route, compound, request);
	result = nfs4_finish(call, error);
	if (!nfs4_is(result, error, NFS4ERR_WRONGSEC) || call->reply.done != 1 ||
	    !nfs4_negotiate(route, &compound->plan.handle, &other))
		return result;
	nfs4_release(call);
	nfs4_start(call, &other, compound, request);
	return nfs4_finish(call, error);
}

int nfs4_run(const struct proto_route *route, const struct compound *compound, bool *replayed,
             nfsc_error *error)
{
	struct nfs4_call call;
	int result = nfs4_call(&call, route, compound, NULL, error);

	if (replayed && call.turn.is_in_doubt)
		*replayed = true;
	nfs4_release(&call);
	return result;
}

int nfs4_hint_at_version(const struct proto_route *route, int result, const char *what,
                         nfsc_error *error)
{
	if (result == -ENOTSUP && session_of(route)->minor_version < NFS4_MINOR_BEST)
		error_hint(error, "%s needs NFSv4.2, and this client speaks 4.1 to the server",
		           what);
	else if (result == -ENOTSUP)
		error_hint(error, "%s is optional in NFSv4.2, and this server or export lacks it",
		           what);
	return result;
}
