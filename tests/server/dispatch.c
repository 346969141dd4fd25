/* Decides whether and when a call is carried out. */
#include "server.h"

#include <err.h>
#include <stdlib.h>

static struct call *held;

void dispatch_upheavals(const struct plan *plan)
{
	bool restart = plan_has(plan, DO_RESTART) || plan_has(plan, DO_DOWN);
	bool roots_too = plan_is(plan, DO_RESTART, "handles") || plan_is(plan, DO_EXPIRE, "all");
	if (restart || plan_has(plan, DO_LOSE))
		unstable_lose();
	if (roots_too || plan_has(plan, DO_EXPIRE))
		handles_expire(roots_too);
	if (restart) {
		listeners_restart(plan_is(plan, DO_RESTART, "ports"),
		                  (int64_t)plan_number(plan, DO_DOWN, 0));
		connections_reset();
		cache_clear();
		for (struct call *call = held; call; call = call->next)
			call->plan.words[DO_DROP].text = "call";
	}
	if (plan_has(plan, DO_RUN) && system(plan->words[DO_RUN].text) != 0)
		errx(1, "failed: %s", plan->words[DO_RUN].text);
}

static bool has_status(const struct call *call)
{
	return call->procedure && call->procedure->failure_words >= 0;
}

static status refusal(struct call *call)
{
	const struct plan *plan = &call->plan;
	if (plan_has(plan, DO_REJECT))
		return (status)plan_number(plan, DO_REJECT, 0);
	if (plan_has(plan, DO_NO_ACL) && call->program == NFSACL)
		return STATUS_PROG_UNAVAIL;
	if (plan_has(plan, DO_V4_ONLY) && (call->program == MOUNT || call->program == NFSACL))
		return STATUS_PROG_UNAVAIL;
	if (plan_has(plan, DO_V4_ONLY) && call->program == NFS)
		return call->version != 4 ? STATUS_PROG_MISMATCH
		       : has_status(call) ? STATUS_PROC_UNAVAIL
		                          : STATUS_OK;
	if (call->verdict != STATUS_OK)
		return call->verdict;
	if (has_status(call) && plan_has(plan, DO_STATUS))
		return (status)plan_number(plan, DO_STATUS, 0);
	return (call->program == NFS || call->program == NFSACL) && has_status(call)
	               ? export_admit(call)
	               : STATUS_OK;
}

static status carry_out(struct call *call, struct buffer *reply)
{
	status result = refusal(call);
	if (result == STATUS_OK && !call->procedure)
		result = STATUS_PROC_UNAVAIL;
	if (result == STATUS_OK) {
		reply_start(reply, call, STATUS_OK);
		respell_arguments(call);
		result = call->procedure->run(call, reply);
		if (has_status(call))
			result = (status)plan_number(&call->plan, DO_STATUS_AFTER, result);
	}
	if (result != STATUS_OK)
		reply_start(reply, call, result);
	return result;
}

static bool is_lost(const struct plan *plan)
{
	return plan_is(plan, DO_CUT, "before") || plan_is(plan, DO_DROP, "call") ||
	       plan_has(plan, DO_STALL) || plan_has(plan, DO_RESTART) || plan_has(plan, DO_DOWN);
}

static void call_free(struct call *call)
{
	free(call->record.bytes);
	free(call);
}

static void finish(struct call *call)
{
	struct buffer reply = {0};
	if (plan_has(&call->plan, DO_STALE_ATTRIBUTES) && call->object.node)
		node_stat(call->object.node, &call->on_arrival);
	dispatch_upheavals(&call->plan);
	if (is_lost(&call->plan) || cache_find(call, &reply)) {
		log_call(call, NULL);
	} else {
		/* Time, or an upheaval, may have changed what its handles stand for. */
		call_decode(call);
		status result = carry_out(call, &reply);
		cache_add(call, &reply);
		log_call(call, &result);
	}
	reply_send(call, &reply);
	free(reply.bytes);
	call_free(call);
	nodes_trim();
}

static void hold(struct call *call)
{
	struct call **link = &held;
	call->due = now_ms() + (int64_t)plan_number(&call->plan, DO_HOLD, 0);
	while (*link && (*link)->due <= call->due)
		link = &(*link)->next;
	call->next = *link;
	*link = call;
}

void dispatch_record(struct connection *connection, struct buffer record, bool fragmented)
{
	struct call *call = need(calloc(1, sizeof *call));
	call->peer = connection->peer;
	call->record = record;
	call->fragmented = fragmented;
	if (!call_decode(call)) {
		transport_close(&connection->transport, true);
		call_free(call);
		return;
	}
	if (connection->stalled)
		call->plan.words[DO_STALL].text = "";
	else
		rules_apply(call);
	connection->stalled = plan_has(&call->plan, DO_STALL);
	connection->throttle = (size_t)plan_number(&call->plan, DO_THROTTLE, connection->throttle);
	if (plan_has(&call->plan, DO_IDLE))
		connection->idle_limit = (int64_t)plan_number(&call->plan, DO_IDLE, 0);
	if (plan_has(&call->plan, DO_HOLD))
		hold(call);
	else
		finish(call);
}

void dispatch_watch(struct watch *watch)
{
	if (held)
		watch_time(watch, held->due);
}

void dispatch_held(void)
{
	while (held && held->due <= now_ms()) {
		struct call *call = held;
		held = call->next;
		finish(call);
	}
}
