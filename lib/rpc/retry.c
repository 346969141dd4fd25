/* Everything that happens because time has passed: deadlines, replacements and waits that end. */
#include "rpc/engine.h"

#include "base/error.h"
#include "base/hash.h"
#include "rpc/socket.h"

#define PATIENCE_FIRST_MAX (20 * SECOND)
#define PATIENCE_MAX (3600 * SECOND)
#define BACK_OFF_FIRST (100 * MILLISECOND)
#define BACK_OFF_MAX (900 * MILLISECOND)
/* How long a connection that is only for setting up stays open unused. */
#define IDLE_MAX (1 * SECOND)

int64_t retry_patience(int64_t timeout)
{
	return timeout == 0 ? PATIENCE_FIRST_MAX : LESSER(timeout / 3, PATIENCE_FIRST_MAX);
}

int64_t retry_back_off(unsigned count)
{
	int64_t most = LESSER(BACK_OFF_FIRST << LESSER(count, 4), BACK_OFF_MAX);

	return most - (int64_t)(hash_random() % (uint64_t)(most / 2));
}

/* Credits each call with the bytes of it that the peer has newly acknowledged. */
static void note_acknowledged(struct channel *channel, int64_t now)
{
	struct connection *connection = &channel->connection;
	uint64_t before = connection->acknowledged;
	uint64_t unacknowledged;

	if (before == connection->written)
		return;
	unacknowledged = socket_unacknowledged(connection->stream.fd);
	if (unacknowledged >= connection->written - before)
		return;
	connection->acknowledged = connection->written - unacknowledged;
	if (before < connection->probe.wire_start)
		connection->probe.active_at = now;
	LIST_EACH (link, &channel->sent) {
		struct rpc_tracking *tracking = &call_on_channel(link)->tracking;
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
	const struct connection *connection = &call->channel->connection;

	return now - GREATER(call->active_at, connection->received_at) > limit ||
	       connection->newest_answer_to - call->active_at > limit;
}

static void double_patience(struct rpc_tracking *tracking)
{
	tracking->patience = LESSER(2 * tracking->patience, PATIENCE_MAX);
}

static void explain_overdue(const struct rpc_call *call, nfsc_error *error)
{
	error_format(error, ETIMEDOUT, "%s went unanswered", call->request.name);
}

static void replace(struct channel *channel, const struct rpc_call *overdue, int64_t now)
{
	nfsc_error why;

	explain_overdue(overdue, &why);
	/* For all of them, or a run of slow calls would cut each other short in turn. */
	LIST_EACH (link, &channel->sent)
		double_patience(&call_on_channel(link)->tracking);
	channel_failed(channel, &why, now);
}

static void replace_if_overdue(struct channel *channel, int64_t now)
{
	LIST_EACH (link, &channel->sent) {
		const struct rpc_call *call = call_on_channel(link);

		if (is_overdue(&call->tracking, call->tracking.patience, now)) {
			replace(channel, call, now);
			return;
		}
	}
}

/* The server may still be working on the first copy, which no second one can call back. */
static void await_change(struct rpc_call *call)
{
	if (call->tracking.is_slow)
		return;
	log_line(&engine_of(call)->settings->log, NFSC_LOG_INFO,
	         "%s: the server is slow, but alive; waiting", call->request.name);
	call->tracking.is_slow = call->tracking.ticket.has_arrived = true;
}

static void repeat(struct channel *channel, struct rpc_call *call)
{
	struct rpc_engine *engine = engine_of(call);
	nfsc_error why;

	explain_overdue(call, &why);
	log_line(&engine->settings->log, NFSC_LOG_INFO, "%s: %s", channel_name(channel),
	         why.message);
	if (call->request.single_try) {
		call_fail(call, &why);
		return;
	}
	double_patience(&call->tracking);
	channel_requeue(channel, call);
	/* A mechanism can check only the reply to the latest try (RFC 2203, section 5.3.3.1). */
	if (mechanism_of(call))
		call->tracking.xid = engine->next_xid++;
	else
		call->tracking.is_repeated = true;
}

/* For how long nothing at all has come back since the call went out. */
static int64_t silence_for(const struct rpc_tracking *call, int64_t now)
{
	const struct connection *connection = &call->channel->connection;

	return now -
	       GREATER(call->active_at, GREATER(connection->received_at, connection->heard_at));
}

/* The call whose patience the silence has used up by half or more, and most nearly; or NULL. */
static const struct rpc_call *find_least_patient(struct channel *channel, int64_t now)
{
	const struct rpc_call *found = NULL;
	int64_t least = INT64_MAX;

	LIST_EACH (link, &channel->sent) {
		const struct rpc_tracking *tracking = &call_on_channel(link)->tracking;
		int64_t left = tracking->patience - silence_for(tracking, now);

		if (left < tracking->patience / 2 && left < least) {
			found = call_on_channel(link);
			least = left;
		}
	}
	return found;
}

/* Probes a silent connection, and replaces it only if the probe goes unanswered too. */
static void replace_if_dead(struct channel *channel, int64_t now)
{
	const struct liveness_probe *probe = &channel->connection.probe;
	const struct rpc_call *call = find_least_patient(channel, now);

	if (!call)
		return;
	if (!probe->is_unanswered)
		transfer_probe(channel, now);
	else if (silence_for(&call->tracking, now) > call->tracking.patience &&
	         now - probe->active_at > call->tracking.patience / 2)
		replace(channel, call, now);
}

/* Deals with the calls that are overdue although the server answers on their connection. */
static void attend_to_slow_calls(struct channel *channel, int64_t now)
{
	bool has_found = false;

	LIST_EACH (link, &channel->sent) {
		struct rpc_call *call = call_on_channel(link);
		const struct rpc_tracking *tracking = &call->tracking;

		if (!is_overdue(tracking, tracking->patience, now) ||
		    silence_for(tracking, now) > tracking->patience)
			continue;
		has_found = true;
		if (call->request.is_change)
			await_change(call);
		else
			repeat(channel, call);
	}
	if (has_found)
		transfer_start(channel, now);
}

/*
 * A new connection would send the changes again. Without any, it is worth making if it can reach
 * another of the host's addresses, whose storage may not be stalled.
 */
static bool is_kept_while_alive(struct channel *channel)
{
	LIST_EACH (link, &channel->sent)
		if (call_on_channel(link)->request.is_change)
			return true;
	return channel->service->settings.carries_data &&
	       channel->service->engine->addresses.count == 1;
}

static void tick_connection(struct channel *channel, int64_t now)
{
	note_acknowledged(channel, now);
	if (is_kept_while_alive(channel)) {
		attend_to_slow_calls(channel, now);
		replace_if_dead(channel, now);
	} else {
		replace_if_overdue(channel, now);
	}
}

static bool is_unwanted(const struct channel *channel, int64_t now)
{
	const struct rpc_service *service = channel->service;

	return channel_is_idle(channel) && now - channel->used_at > IDLE_MAX &&
	       (!service->settings.carries_data || channel->reserved != service->reserved);
}

static void tick_channel(struct channel *channel, int64_t now)
{
	if (channel->state == CHANNEL_RESTING && now >= channel->resume_at) {
		channel->state = CHANNEL_CLOSED;
		if (!channel_is_idle(channel))
			channel_dial(channel);
	} else if (channel->state == CHANNEL_OPEN && is_unwanted(channel, now)) {
		channel_close(channel, false);
		channel->source_port = 0;
	} else if (channel->state == CHANNEL_OPEN) {
		tick_connection(channel, now);
	}
}

static bool is_slow_change(const struct rpc_call *call)
{
	return call->tracking.state == CALL_SENT && call->tracking.is_slow;
}

static int explain_slow_change(const struct rpc_call *call, nfsc_error *error)
{
	error_format(error, ETIMEDOUT, "no answer from %s on %s to %s for %g s",
	             channel_name(call->tracking.channel), engine_of(call)->settings->host,
	             call->request.name, clock_seconds(call->request.caller->timeout));
	error_hint(error,
	           "the server answers other calls, so its storage may be stalled, and it may "
	           "yet make this change; a longer timeout waits it out");
	return -ETIMEDOUT;
}

static int explain_silence(const struct rpc_call *call, nfsc_error *error)
{
	const struct channel *channel = call->tracking.channel;
	const char *host = engine_of(call)->settings->host;
	double seconds = clock_seconds(call->request.caller->timeout);
	bool is_dialling = channel->state == CHANNEL_DIALLING && channel->phase;

	error_format(error, ETIMEDOUT, "no answer from %s on %s for %g s%s%s",
	             channel_name(channel), host, seconds, is_dialling ? ", while " : "",
	             is_dialling ? channel->phase : "");
	if (channel->trouble.code != 0 && channel->trouble.code != ETIMEDOUT)
		error_hint(error, "the last attempt ended so: %s", channel->trouble.message);
	else if (channel->service->has_served)
		error_hint(error,
		           "the server or the network stalled; a longer timeout waits it out");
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
	/* A call that was told to wait has its answer; it gets the time for one more. */
	if (tracking->busy_since != 0 && now - tracking->resume_at < retry_patience(timeout))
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
	struct list due, *next;

	list_init(&due);
	LIST_EACH (link, &engine->calls) {
		struct rpc_tracking *tracking = &call_on_engine(link)->tracking;

		if (tracking->state == CALL_DELAYED && now >= tracking->resume_at)
			list_append(&due, &tracking->channel_link);
	}
	while ((next = list_take(&due)))
		call_dispatch(call_on_channel(next), now);
}

void retry_tick(struct rpc_engine *engine, int64_t now)
{
	int64_t progress_ahead = 0;

	LIST_EACH (link, &engine->channels)
		tick_channel(CONTAINER_OF(link, struct channel, link), now);
	LIST_EACH (link, &engine->calls) {
		struct rpc_call *call = call_on_engine(link);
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
