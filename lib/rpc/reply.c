/* Matches replies to calls by XID (RFC 5531, section 9), and decides which need another try. */
#include "rpc/engine.h"

#include "base/error.h"

static struct rpc_call *find_call(struct transport *transport, struct slice record)
{
	struct rpc_call *call;
	uint32_t xid;

	if (record.size < sizeof xid)
		return NULL;
	xid = message_first_word(record);
	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link)
		if (call->tracking.xid == xid)
			return call;
	return NULL;
}

void reply_note_partial(struct transport *transport, int64_t now)
{
	struct slice arrived = transport->connection.reader.record;
	struct rpc_call *call = find_call(transport, arrived);

	if (!call)
		return;
	transport->connection.received_at = now;
	if (arrived.size > call->tracking.most_received) {
		call->tracking.most_received = arrived.size;
		transport->service->progress_at = now;
	}
}

static void measure(struct transport *transport, struct rpc_call *call, int64_t now)
{
	struct rpc_service *service = transport->service;
	struct rpc_engine *engine = service->engine;
	int64_t latency = GREATER(now - call->tracking.sent_at, 1);

	call->outcome.latency = latency;
	if (service->round_trip == 0 || latency < service->round_trip)
		service->round_trip = latency;
	if (engine->latency_count++ == 0 || (uint64_t)latency < engine->counters.rtt_min_ns)
		engine->counters.rtt_min_ns = (uint64_t)latency;
	engine->latency_sum += (uint64_t)latency;
}

static void note_answer(struct transport *transport, struct rpc_call *call, int64_t now)
{
	struct connection *connection = &transport->connection;

	connection->has_answered = true;
	connection->received_at = now;
	connection->newest_answer_to =
		GREATER(connection->newest_answer_to, call->tracking.sent_at);
	transport->failures = 0;
	transport->last_failure.code = 0;
	transport->used_at = now;
	call->tracking.unanswered_try = false;
	call->outcome.peer = address_identity(&connection->remote);
	measure(transport, call, now);
}

static void try_later(struct rpc_call *call, const char *why, int64_t now)
{
	struct rpc_tracking *tracking = &call->tracking;

	log_line(&engine_of(call)->settings->log, NFSC_LOG_INFO, "%s: %s; trying again",
	         call->request.name, why);
	if (tracking->busy_since == 0)
		tracking->busy_since = now;
	if (call->request.service->progress_at > tracking->sent_at)
		tracking->busy_count = 0;
	call_unlink(call);
	tracking->resume_at = now + retry_back_off(tracking->busy_count++);
	tracking->state = CALL_DELAYED;
	engine_of(call)->counters.retries++;
}

/* After a restart, the port that a program had may be another's, or it may not be ready yet. */
static bool program_has_gone(const struct rpc_call *call, const nfsc_error *error)
{
	const struct rpc_service *service = call->request.service;

	return error->protocol == NFSC_PROTOCOL_RPC && error->status == PROG_UNAVAIL &&
	       service->has_served && call->request.program == service->settings.program;
}

static bool is_busy(const struct rpc_call *call, struct slice results)
{
	return call->request.busy_status != 0 && !call->request.single_try &&
	       results.size >= sizeof(uint32_t) &&
	       message_first_word(results) == call->request.busy_status;
}

/* Whether the mechanism opens the reply on another thread. */
static bool is_deferred(struct rpc_call *call, struct slice record)
{
	return mechanism_of(call)->defer && mechanism_of(call)->defer(call, record);
}

/* Leaves only the results in `record`. */
static int open_reply(struct rpc_call *call, struct slice *record, nfsc_error *error)
{
	const struct auth_mechanism *mechanism = mechanism_of(call);
	struct reply_header header;
	const struct accepted_reply *accepted = &header.message.acpted_rply;
	int result = message_decode_reply(*record, &header, error);

	if (result < 0)
		return result;
	slice_skip(record, header.size);
	if (mechanism->open && header.message.rm_reply.rp_stat == MSG_ACCEPTED)
		result = mechanism->open(call, &accepted->ar_verf,
		                         accepted->ar_stat == SUCCESS ? record : NULL, error);
	if (result == 0)
		result = message_check_reply(&header, &call->request, error);
	if (result == 0 && record->size > call->request.reply_max)
		return FAIL_MALFORMED(error, "%zu bytes for %s, where at most %zu are due",
		                      record->size, call->request.name, call->request.reply_max);
	return result;
}

static enum rpc_verdict judge(struct rpc_call *call, struct slice results)
{
	if (sequencer_of(call))
		return sequencer_of(call)->answer(sequencer_of(call), call, results);
	return is_busy(call, results) ? RPC_LATER : RPC_ACCEPT;
}

static bool credential_recovers(struct rpc_call *call, const nfsc_error *error)
{
	return error->protocol == NFSC_PROTOCOL_AUTH && mechanism_of(call)->recover &&
	       mechanism_of(call)->recover(call, error->status);
}

static int keep_results(struct rpc_call *call, struct slice results, int64_t now)
{
	if (call_has_expendable_reply(call)) {
		if (buffer_pressure() == BUFFERS_SCARCE)
			return fail_errno(&call->outcome.error, ENOBUFS);
		call->request.service->expendable_kept_at = now;
	}
	call->outcome.results = slice_share(results);
	return 0;
}

static void answer(struct transport *transport, struct rpc_call *call, struct slice record,
                   int64_t now)
{
	struct rpc_service *service = transport->service;
	nfsc_error *error = &call->outcome.error;
	int result = open_reply(call, &record, error);
	enum rpc_verdict verdict = result == 0 ? judge(call, record) : RPC_ACCEPT;

	if (result < 0 && program_has_gone(call, error)) {
		call->tracking.unanswered_try = false;
		transport->connection.must_replace = true;
	} else if (result < 0 && credential_recovers(call, error)) {
		note_answer(transport, call, now);
		try_later(call, "the security context is gone", now);
	} else if (verdict == RPC_AGAIN) {
		note_answer(transport, call, now);
		service->engine->counters.retries++;
		call_unlink(call);
		call_dispatch(call, now);
	} else if (verdict == RPC_LATER) {
		note_answer(transport, call, now);
		try_later(call, "the server is busy", now);
	} else {
		note_answer(transport, call, now);
		service->progress_at = now;
		service->has_served |=
			result == 0 && call->request.program == service->settings.program;
		call_finish(call, result < 0 ? result : keep_results(call, record, now));
	}
	if (service->settings.sequencer)
		manager_resume(service);
}

void reply_note_stray(struct rpc_service *service, struct slice record)
{
	struct rpc_sequencer *sequencer = service->settings.sequencer;

	if (!sequencer || record.size < sizeof(uint32_t))
		return;
	sequencer->stray(sequencer, message_first_word(record));
	manager_resume(service);
}

void reply_deliver(struct transport *transport, struct slice record, int64_t now)
{
	struct rpc_call *call = find_call(transport, record);

	assert(engine_is_held(transport->service->engine));
	transport->connection.heard_at = now;
	transport->connection.probe.is_unanswered = false;
	if (!call)
		reply_note_stray(transport->service, record);
	else if (!is_deferred(call, record))
		answer(transport, call, record, now);
	slice_release(&record);
}
