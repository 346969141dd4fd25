/* A channel's states: closed, dialling, open, and resting after a failure. */
#include "rpc/engine.h"

#include "base/error.h"

size_t channel_load_of(const struct rpc_call *call)
{
	/* A small call weighs so much that a full connection counts as loaded. */
	return GREATER(call->request.payload.size + LESSER(call->request.reply_max, MIB), 64 * KIB);
}

bool channel_is_idle(const struct channel *channel)
{
	return list_is_empty(&channel->waiting) && list_is_empty(&channel->sent);
}

static void enqueue(struct channel *channel, struct rpc_call *call, struct list *after)
{
	call->tracking.state = CALL_WAITING;
	call->tracking.channel = channel;
	channel->load += channel_load_of(call);
	list_insert_after(after, &call->tracking.channel_link);
}

void channel_add(struct channel *channel, struct rpc_call *call, int64_t now)
{
	enqueue(channel, call, channel->waiting.previous);
	channel->timeout = call->request.caller->timeout;
	channel->used_at = now;
	if (channel->state == CHANNEL_OPEN)
		transfer_start(channel, now);
	else if (channel->state == CHANNEL_CLOSED)
		channel_dial(channel);
}

void channel_requeue(struct channel *channel, struct rpc_call *call)
{
	call_unlink(call);
	enqueue(channel, call, &channel->waiting);
}

static void fail_waiting(struct channel *channel, const nfsc_error *why, bool only_single_tries)
{
	LIST_EACH (link, &channel->waiting)
		if (!only_single_tries || call_on_channel(link)->request.single_try)
			call_fail(call_on_channel(link), why);
}

void channel_dial(struct channel *channel)
{
	int result = pool_submit(&channel->service->engine->dialers, &channel->dial);
	nfsc_error error;

	channel->state = result == 0 ? CHANNEL_DIALLING : CHANNEL_CLOSED;
	if (result < 0) {
		nfsc_error_set(&error, -result, "cannot start a thread to connect");
		fail_waiting(channel, &error, false);
	}
}

void channel_connected(struct channel *channel, struct stream stream, int64_t now)
{
	struct rpc_engine *engine = channel->service->engine;
	struct connection *connection = &channel->connection;
	char text[ADDRESS_TEXT_SIZE];

	*connection = (struct connection){.stream = stream};
	record_reader_init(&connection->reader, &engine->buffers, RPC_RECORD_MAX);
	getsockname(stream.fd, &connection->local.any, &(socklen_t){sizeof connection->local});
	getpeername(stream.fd, &connection->remote.any, &(socklen_t){sizeof connection->remote});
	channel->source_port = address_port(&connection->local);
	channel->state = CHANNEL_OPEN;
	channel->used_at = now;
	channel->service->has_connected = true;
	engine->counters.connections++;
	if (log_wants(&engine->settings->log, NFSC_LOG_INFO))
		log_line(&engine->settings->log, NFSC_LOG_INFO,
		         "%s: connected to %s port %u from port %u%s", channel_name(channel),
		         address_text(&connection->remote, text), address_port(&connection->remote),
		         channel->source_port, stream.tls ? ", with TLS" : "");
	transfer_start(channel, now);
	engine_mind_clock(engine, now);
	bell_ring(&engine->wake);
}

void channel_close(struct channel *channel, bool abortively)
{
	struct connection *connection = &channel->connection;

	stream_close(&connection->stream, abortively);
	record_reader_destroy(&connection->reader);
	outgoing_release(&connection->outgoing);
	channel->state = CHANNEL_CLOSED;
	/* Sent calls keep their XIDs and their order, ahead of the others. */
	while (!list_is_empty(&channel->sent))
		channel_requeue(channel, call_on_channel(channel->sent.previous));
}

/* Whether another attempt would only meet the same. */
static bool is_final(const struct channel *channel, const nfsc_error *why, bool was_open)
{
	const struct rpc_service *service = channel->service;

	if (why->kind == NFSC_KIND_DENIED && why->code != EPERM)
		return true; /* EPERM is a local firewall's, which can be lifted */
	if (why->code == EPROTO || why->code == ENOMEM)
		return true;
	if (was_open || why->code == ETIMEDOUT || why->code == ECONNRESET)
		return false;
	return !service->has_connected || service == service->engine->rpcbind;
}

static bool is_spread(const struct channel *channel)
{
	return channel->service->engine->settings->spread;
}

/* An address that connects and then gives nothing must not keep its head start. */
static void shun_address(struct channel *channel)
{
	struct rpc_engine *engine = channel->service->engine;
	const struct address_list *addresses = &engine->addresses;

	if (is_spread(channel))
		channel->detour++;
	else if (address_identity(
			 &addresses->items[engine->preferred_address % addresses->count]) ==
	         address_identity(&channel->connection.remote))
		engine->preferred_address++;
}

/* A further connection that does not work gives its calls to the first. */
static void hand_over(struct channel *channel, int64_t now)
{
	struct channel *first =
		channel->service->channels[channel->reserved ? RPC_CONNECTIONS_MAX : 0];

	LIST_EACH (link, &channel->waiting) {
		call_unlink(call_on_channel(link));
		channel_add(first, call_on_channel(link), now);
	}
}

void channel_failed(struct channel *channel, const nfsc_error *why, int64_t now)
{
	bool was_open = channel->state == CHANNEL_OPEN, was_idle = channel_is_idle(channel);
	bool worked = was_open && channel->connection.has_answered && !channel->connection.doomed;
	bool is_extra = channel->index > 0 && !is_spread(channel);

	log_line(&channel->service->engine->settings->log, NFSC_LOG_INFO, "%s: %s",
	         channel_name(channel), why->message);
	if (was_open && !was_idle && !is_extra &&
	    (!channel->connection.has_answered || why->code == ETIMEDOUT))
		shun_address(channel);
	if (was_open)
		channel_close(channel, true);
	channel->trouble = *why;
	fail_waiting(channel, why, !is_final(channel, why, was_open) || (is_extra && !was_open));
	if (is_extra && !worked)
		hand_over(channel, now);
	channel->state = CHANNEL_CLOSED;
	if (channel_is_idle(channel) && (worked || !is_extra))
		return;
	if (worked) {
		channel_dial(channel);
		return;
	}
	channel->state = CHANNEL_RESTING;
	channel->resume_at = now + retry_back_off(channel->failures++);
}
