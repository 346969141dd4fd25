/* A transport's states: closed, connecting, open, and backing off after a failure. */
#include "rpc/engine.h"

#include "base/error.h"

size_t transport_load_of(const struct rpc_call *call)
{
	/* The minimum makes a connection that is full of small calls count as loaded. */
	return GREATER(call->request.payload.size + LESSER(call->request.reply_max, MIB), 64 * KIB);
}

bool transport_is_idle(const struct transport *transport)
{
	return TAILQ_EMPTY(&transport->waiting) && TAILQ_EMPTY(&transport->sent);
}

static void assign(struct transport *transport, struct rpc_call *call)
{
	assert(engine_is_held(engine_of(call)) && !call->tracking.transport);
	call->tracking.state = CALL_WAITING;
	call->tracking.transport = transport;
	transport->load += transport_load_of(call);
	transport->service->load += transport_load_of(call);
}

void transport_add(struct transport *transport, struct rpc_call *call, int64_t now)
{
	int64_t timeout = call->request.caller->timeout;

	if (transport_is_idle(transport) || timeout == 0 ||
	    (transport->timeout != 0 && timeout > transport->timeout))
		transport->timeout = timeout;
	assign(transport, call);
	TAILQ_INSERT_TAIL(&transport->waiting, call, tracking.transport_link);
	transport->all_lack_slots = false;
	transport->used_at = now;
	if (transport->state == TRANSPORT_OPEN)
		transfer_start(transport, now);
	else if (transport->state == TRANSPORT_CLOSED)
		transport_connect(transport);
}

void transport_requeue(struct transport *transport, struct rpc_call *call)
{
	call_unlink(call);
	assign(transport, call);
	TAILQ_INSERT_HEAD(&transport->waiting, call, tracking.transport_link);
	transport->all_lack_slots = false;
}

static void fail_waiting(struct transport *transport, const nfsc_error *why, bool only_single_tries)
{
	struct rpc_call *call, *next;

	TAILQ_FOREACH_SAFE (call, &transport->waiting, tracking.transport_link, next)
		if (!only_single_tries || call->request.single_try)
			call_fail(call, why);
}

void transport_connect(struct transport *transport)
{
	int result =
		pool_submit(&transport->service->engine->connect_pool, &transport->connect_job);
	nfsc_error error;

	transport->state = result == 0 ? TRANSPORT_CONNECTING : TRANSPORT_CLOSED;
	if (result < 0) {
		nfsc_error_set(&error, -result, "cannot start a thread to connect");
		fail_waiting(transport, &error, false);
	}
}

void transport_connected(struct transport *transport, struct stream stream, int64_t now)
{
	struct rpc_engine *engine = transport->service->engine;
	struct connection *connection = &transport->connection;
	int level = transport->last_failure.code != 0 ? NFSC_LOG_INFO : NFSC_LOG_TRACE;
	char text[ADDRESS_TEXT_SIZE];

	assert(engine_is_held(engine) && transport->state == TRANSPORT_CONNECTING);
	*connection = (struct connection){.stream = stream};
	record_reader_init(&connection->reader, &engine->buffers, RPC_RECORD_MAX);
	getsockname(stream.fd, &connection->local.any, &(socklen_t){sizeof connection->local});
	getpeername(stream.fd, &connection->remote.any, &(socklen_t){sizeof connection->remote});
	transport->source_port = address_port(&connection->local);
	transport->state = TRANSPORT_OPEN;
	transport->used_at = now;
	transport->service->has_connected = true;
	engine->counters.connections++;
	if (log_wants(&engine->settings->log, level))
		log_line(&engine->settings->log, level,
		         "%s: connected to %s port %u from port %u%s", transport_name(transport),
		         address_text(&connection->remote, text), address_port(&connection->remote),
		         transport->source_port, stream.tls ? ", with TLS" : "");
	transfer_start(transport, now);
	engine_resume_ticks(engine, now);
	wakeup_signal(&engine->wake);
}

void transport_close(struct transport *transport, bool abortively)
{
	struct connection *connection = &transport->connection;

	assert(transport->service->engine->stopping ||
	       engine_is_io_thread(transport->service->engine));
	stream_close(&connection->stream, abortively);
	record_reader_destroy(&connection->reader);
	outgoing_release(&connection->outgoing);
	transport->state = TRANSPORT_CLOSED;
	/* Sent calls keep their XIDs and their order, ahead of the others. */
	while (!TAILQ_EMPTY(&transport->sent))
		transport_requeue(transport, TAILQ_LAST(&transport->sent, call_queue));
}

/* Whether another attempt would fail in the same way. */
static bool is_final(const struct transport *transport, const nfsc_error *why, bool was_open)
{
	const struct rpc_service *service = transport->service;

	if (why->kind == NFSC_KIND_DENIED && why->code != EPERM)
		return true; /* EPERM is a local firewall's, which can be lifted */
	if (why->code == EPROTO || why->code == ENOMEM)
		return true;
	if (was_open || why->code == ETIMEDOUT || why->code == ECONNRESET)
		return false;
	return !service->has_connected || service == service->engine->rpcbind;
}

/* An address that connects but does not answer is no longer tried first. */
static void prefer_next_address(struct transport *transport)
{
	struct rpc_engine *engine = transport->service->engine;
	const struct address_list *addresses = &engine->addresses;

	if (service_is_spread(transport->service))
		transport->address_offset++;
	else if (address_identity(
			 &addresses->items[engine->preferred_address % addresses->count]) ==
	         address_identity(&transport->connection.remote))
		engine->preferred_address++;
}

/* A further connection that does not work gives its calls to the first. */
static void hand_over(struct transport *transport, int64_t now)
{
	struct transport *first =
		transport->service->transports[transport->reserved ? RPC_CONNECTIONS_MAX : 0];
	struct rpc_call *call, *next;

	TAILQ_FOREACH_SAFE (call, &transport->waiting, tracking.transport_link, next) {
		call_unlink(call);
		transport_add(first, call, now);
	}
}

void transport_failed(struct transport *transport, const nfsc_error *why, int64_t now)
{
	bool was_open = transport->state == TRANSPORT_OPEN, was_idle = transport_is_idle(transport);
	bool worked = was_open && transport->connection.has_answered &&
	              !transport->connection.must_replace;
	bool is_extra = transport->index > 0 && !service_is_spread(transport->service);

	assert(engine_is_held(transport->service->engine));
	log_line(&transport->service->engine->settings->log, NFSC_LOG_INFO, "%s: %s",
	         transport_name(transport), why->message);
	if (was_open && !was_idle && !is_extra &&
	    (!transport->connection.has_answered || why->code == ETIMEDOUT))
		prefer_next_address(transport);
	if (was_open)
		transport_close(transport, true);
	transport->last_failure = *why;
	fail_waiting(transport, why,
	             !is_final(transport, why, was_open) || (is_extra && !was_open));
	if (is_extra && !worked)
		hand_over(transport, now);
	transport->state = TRANSPORT_CLOSED;
	if (transport_is_idle(transport) && (worked || !is_extra))
		return;
	if (worked) {
		transport_connect(transport);
		return;
	}
	transport->state = TRANSPORT_BACKING_OFF;
	transport->resume_at = now + retry_back_off(transport->failures++);
}
