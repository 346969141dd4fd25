/* Everything that happens because time has passed: deadlines, replacements and waits that end. */
#include "rpc/engine.h"

#include "base/error.h"
#include "base/hash.h"
#include "rpc/socket.h"

#define FIRST_TIMEOUT_MAX (20 * SECOND)
#define RETRANSMIT_TIMEOUT_MAX (3600 * SECOND)
#define BACK_OFF_FIRST (100 * MILLISECOND)
#define BACK_OFF_MAX (900 * MILLISECOND)
/* How long a connection that is only for setting up, or for a long link, stays open unused. */
#define IDLE_MAX (1 * SECOND)

int64_t retry_first_timeout(int64_t timeout)
{
	return timeout == 0 ? FIRST_TIMEOUT_MAX : LESSER(timeout / 3, FIRST_TIMEOUT_MAX);
}

int64_t retry_back_off(unsigned count)
{
	int64_t most = LESSER(BACK_OFF_FIRST << LESSER(count, 4), BACK_OFF_MAX);

	return most - (int64_t)(hash_random() % (uint64_t)(most / 2));
}

/* Credits each call with the bytes of it that the peer has newly acknowledged. */
static void note_acknowledged(struct transport *transport, int64_t now)
{
	struct connection *connection = &transport->connection;
	uint64_t before = connection->acknowledged;
	uint64_t unacknowledged;
	struct rpc_call *call;

	if (before == connection->written)
		return;
	unacknowledged = socket_unacknowledged(connection->stream.fd);
	if (unacknowledged >= connection->written - before)
		return;
	connection->acknowledged = connection->written - unacknowledged;
	if (before < connection->probe.wire_start)
		connection->probe.active_at = now;
	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link) {
		struct rpc_tracking *tracking = &call->tracking;
		uint64_t own = LESSER(GREATER(connection->acknowledged, tracking->wire_start) -
		                              tracking->wire_start,
		                      tracking->wire_size);

		if (tracking->wire_start + tracking->wire_size > before)
			tracking->active_at = now;
		if (own > tracking->most_acknowledged) {
			tracking->most_acknowledged = own;
			tracking->progress_at = now;
		}
	}
}

/* A call that queues behind replies still arriving is not overdue, unless later ones pass it. */
static bool is_overdue(const struct rpc_tracking *call, int64_t limit, int64_t now)
{
	const struct connection *connection = &call->transport->connection;

	return now - GREATER(call->active_at, connection->received_at) > limit ||
	       connection->newest_answer_to - call->active_at > limit;
}

static void double_timeout(struct rpc_tracking *tracking)
{
	tracking->retransmit_timeout =
		LESSER(2 * tracking->retransmit_timeout, RETRANSMIT_TIMEOUT_MAX);
}

static void explain_overdue(const struct rpc_call *call, nfsc_error *error)
{
	error_format(error, ETIMEDOUT, "%s went unanswered", call->request.name);
}

static void replace(struct transport *transport, const struct rpc_call *overdue, int64_t now)
{
	struct rpc_call *call;
	nfsc_error why;

	explain_overdue(overdue, &why);
	/* For all of them, or a run of slow calls would cut each other short in turn. */
	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link)
		double_timeout(&call->tracking);
	transport_failed(transport, &why, now);
}

/* A new connection has all calls sent again, so the most patient caller says when it is time. */
static int64_t shared_patience(const struct transport *transport)
{
	const struct rpc_call *call;
	int64_t longest = 0;

	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link)
		if (!call->tracking.detached)
			longest = GREATER(longest,
			                  retry_first_timeout(call->request.caller->timeout));
	return longest;
}

static void replace_if_overdue(struct transport *transport, int64_t now)
{
	int64_t patience = shared_patience(transport);
	const struct rpc_call *call;

	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link) {
		if (is_overdue(&call->tracking,
		               GREATER(call->tracking.retransmit_timeout, patience), now)) {
			replace(transport, call, now);
			return;
		}
	}
}

/* The server may still be working on the first copy, and would apply it after later work. */
static void await_change(struct rpc_call *call)
{
	if (call->tracking.is_slow)
		return;
	log_line(&engine_of(call)->settings->log, NFSC_LOG_INFO,
	         "%s: the server is slow, but alive; waiting", call->request.name);
	call->tracking.is_slow = call->tracking.auth_try.has_arrived = true;
}

static void repeat(struct transport *transport, struct rpc_call *call)
{
	struct rpc_engine *engine = engine_of(call);
	nfsc_error why;

	explain_overdue(call, &why);
	log_line(&engine->settings->log, NFSC_LOG_INFO, "%s: %s", transport_name(transport),
	         why.message);
	if (call->request.single_try) {
		call_fail(call, &why);
		return;
	}
	double_timeout(&call->tracking);
	transport_requeue(transport, call);
	/* A mechanism can check only the reply to the latest try (RFC 2203, section 5.3.3.1). */
	if (mechanism_of(call)->open)
		call->tracking.xid = engine->next_xid++;
	else
		call->tracking.is_repeated = true;
}

/* For how long nothing at all has come back since the call went out. */
static int64_t silence_for(const struct rpc_tracking *call, int64_t now)
{
	const struct connection *connection = &call->transport->connection;

	return now -
	       GREATER(call->active_at, GREATER(connection->received_at, connection->heard_at));
}

/* Whether over half of some call's retransmission timeout has passed in silence. */
static bool is_suspect(const struct transport *transport, int64_t now)
{
	const struct rpc_call *call;

	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link)
		if (silence_for(&call->tracking, now) > call->tracking.retransmit_timeout / 2)
			return true;
	return false;
}

/* Probes a silent connection, and replaces it only if the probe goes unanswered too. */
static void replace_if_dead(struct transport *transport, int64_t now)
{
	const struct liveness_probe *probe = &transport->connection.probe;
	const struct rpc_call *call;
	int64_t patience;

	if (!is_suspect(transport, now))
		return;
	if (!probe->is_unanswered) {
		transfer_probe(transport, now);
		return;
	}
	patience = shared_patience(transport);
	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link) {
		int64_t limit = GREATER(call->tracking.retransmit_timeout, patience);

		if (silence_for(&call->tracking, now) > limit &&
		    now - probe->active_at > limit / 2) {
			replace(transport, call, now);
			return;
		}
	}
}

/* Deals with the calls that are overdue although the server answers on their connection. */
static void attend_to_slow_calls(struct transport *transport, int64_t now)
{
	struct rpc_call *call, *next;
	bool has_found = false;

	TAILQ_FOREACH_SAFE (call, &transport->sent, tracking.transport_link, next) {
		const struct rpc_tracking *tracking = &call->tracking;

		if (!is_overdue(tracking, tracking->retransmit_timeout, now) ||
		    silence_for(tracking, now) > tracking->retransmit_timeout)
			continue;
		has_found = true;
		if (call->request.is_change)
			await_change(call);
		else
			repeat(transport, call);
	}
	if (has_found)
		transfer_start(transport, now);
}

/*
 * A new connection would send the changes again. Without any, it is worth making if it can reach
 * another of the host's addresses, whose storage may not be stalled.
 */
static bool is_kept_while_alive(struct transport *transport)
{
	const struct rpc_call *call;

	TAILQ_FOREACH (call, &transport->sent, tracking.transport_link)
		if (call->request.is_change)
			return true;
	return transport->service->settings.carries_data &&
	       transport->service->engine->addresses.count == 1;
}

static void tick_connection(struct transport *transport, int64_t now)
{
	note_acknowledged(transport, now);
	if (is_kept_while_alive(transport)) {
		attend_to_slow_calls(transport, now);
		replace_if_dead(transport, now);
	} else {
		replace_if_overdue(transport, now);
	}
}

static bool is_unwanted(const struct transport *transport, int64_t now)
{
	const struct rpc_service *service = transport->service;
	bool is_for_long_link = transport->index >= USUAL_CONNECTIONS &&
	                        service->engine->settings->connections == 0 &&
	                        !service_is_spread(service);

	return transport_is_idle(transport) && now - transport->used_at > IDLE_MAX &&
	       (!service->settings.carries_data || transport->reserved != service->reserved ||
	        is_for_long_link);
}

static void tick_transport(struct transport *transport, int64_t now)
{
	if (transport->state == TRANSPORT_BACKING_OFF && now >= transport->resume_at) {
		transport->state = TRANSPORT_CLOSED;
		if (!transport_is_idle(transport))
			transport_connect(transport);
	} else if (transport->state == TRANSPORT_OPEN && is_unwanted(transport, now)) {
		transport_close(transport, false);
		transport->source_port = 0;
	} else if (transport->state == TRANSPORT_OPEN) {
		tick_connection(transport, now);
	}
}

static bool is_slow_change(const struct rpc_call *call)
{
	return call->tracking.state == CALL_SENT && call->tracking.is_slow;
}

static int explain_slow_change(const struct rpc_call *call, nfsc_error *error)
{
	error_format(error, ETIMEDOUT, "no answer from %s on %s to %s for %g s",
	             transport_name(call->tracking.transport), engine_of(call)->settings->host,
	             call->request.name, clock_seconds(call->request.caller->timeout));
	error_hint(error,
	           "the server answers other calls, so its storage may be stalled%s; a longer "
	           "timeout waits it out",
	           call->request.is_sequenced && call->request.payload.size == 0
	                   ? ""
	                   : ", and it may yet make this change");
	return -ETIMEDOUT;
}

static int explain_silence(const struct rpc_call *call, nfsc_error *error)
{
	const struct transport *transport = call->tracking.transport;
	const char *host = engine_of(call)->settings->host;
	double seconds = clock_seconds(call->request.caller->timeout);
	bool is_connecting = transport->state == TRANSPORT_CONNECTING && transport->phase;

	error_format(error, ETIMEDOUT, "no answer from %s on %s for %g s%s%s",
	             transport_name(transport), host, seconds, is_connecting ? ", while " : "",
	             is_connecting ? transport->phase : "");
	if (transport->last_failure.code != 0 && transport->last_failure.code != ETIMEDOUT)
		error_hint(error, "the last attempt ended so: %s", transport->last_failure.message);
	else if (transport->service->has_served)
		error_hint(error,
		           "the server or the network stalled; a longer timeout waits it out");
	else if (transport->service->settings.sequencer)
		error_hint(error,
		           "a firewall may be dropping the traffic: NFSv4 needs TCP to port %u",
		           transport->service->port);
	else
		error_hint(error,
		           "a firewall may be dropping the traffic: NFSv3 needs TCP to rpcbind "
		           "(111), mountd and NFS (2049); with the options mountport and "
		           "nfsport, rpcbind is not needed");
	return -ETIMEDOUT;
}

static int check_deadline(struct rpc_call *call, int64_t now, nfsc_error *error)
{
	const struct rpc_tracking *tracking = &call->tracking;
	int64_t timeout = call->request.caller->timeout;

	if (timeout == 0)
		return 0;
	if (tracking->state == CALL_DELAYED) {
		timeout = GREATER(timeout, call->request.busy_limit);
		if (now - tracking->busy_since < timeout)
			return 0;
		error_format(error, ETIMEDOUT, "the server stayed busy for %g s",
		             clock_seconds(timeout));
		error_hint(error, "it may be recalling the file or recovering; a longer timeout "
		                  "waits it out");
		error->protocol = call->request.busy_protocol;
		error->status = call->request.busy_status;
		return -ETIMEDOUT;
	}
	/* After a "busy" reply, the next try gets a whole retransmission timeout. */
	if (tracking->busy_since != 0 && now - tracking->resume_at < retry_first_timeout(timeout))
		return 0;
	/* It is not sent again, so the progress of calls that pass it must not keep it waiting. */
	if (is_slow_change(call) && is_overdue(tracking, timeout, now))
		return explain_slow_change(call, error);
	if (now - GREATER(tracking->progress_at, call->request.service->progress_at) < timeout)
		return 0;
	return is_slow_change(call) ? explain_slow_change(call, error)
	                            : explain_silence(call, error);
}

/* Dispatching can end any call, so the list is not walked meanwhile. */
static void resume_delayed(struct rpc_engine *engine, int64_t now)
{
	struct call_queue due = TAILQ_HEAD_INITIALIZER(due);
	struct rpc_call *call, *next;

	TAILQ_FOREACH (call, &engine->calls, tracking.engine_link)
		if (call->tracking.state == CALL_DELAYED && now >= call->tracking.resume_at)
			TAILQ_INSERT_TAIL(&due, call, tracking.transport_link);
	TAILQ_FOREACH_SAFE (call, &due, tracking.transport_link, next)
		call_dispatch(call, now);
}

void retry_tick(struct rpc_engine *engine, int64_t now)
{
	struct transport *transport;
	struct rpc_call *call, *next;
	int64_t progress_ahead = 0;

	assert(engine_is_held(engine) && engine_is_io_thread(engine));
	TAILQ_FOREACH (transport, &engine->transports, link)
		tick_transport(transport, now);
	TAILQ_FOREACH_SAFE (call, &engine->calls, tracking.engine_link, next) {
		struct rpc_tracking *tracking = &call->tracking;
		int result;

		/* Sending a call is progress for those behind it, and none for those ahead. */
		if (call->request.service->settings.carries_data) {
			progress_ahead = GREATER(progress_ahead, tracking->progress_at);
			tracking->progress_at = progress_ahead;
		}
		if ((result = check_deadline(call, now, &call->outcome.error)) < 0)
			call_finish(call, result);
	}
	resume_delayed(engine, now);
}
