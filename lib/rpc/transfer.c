/* Moves bytes: calls from a transport's queue to its socket, and replies back. */
#include "rpc/engine.h"

#include "base/error.h"

/* A caller sends up to this much itself, which spares a wake-up; it holds the lock meanwhile. */
#define DIRECT_SEND_MAX (40 * KIB)
/* If no memory comes free for so long, replies are read and dropped: others may be behind them. */
#define PAUSE_MAX (200 * MILLISECOND)
/* Reads or writes on one connection before the others, and the clock, get their turn. */
enum { TURN = 8, BATCH_TURN = 64 };
/* Calls are batched once more than so many are in flight, and the latest moves little. */
enum { BATCH_AFTER = 4, BATCH_LOAD_MAX = 128 << 10 };

/* Returns an admission, or a failure. */
static int admit(struct rpc_call *call, nfsc_error *error)
{
	const struct auth_mechanism *mechanism = mechanism_of(call);
	int result;

	if (call->request.payload.size > 0 && !call->request.payload.buffer)
		return fail_errno(error, ENOBUFS);
	result = mechanism->admit ? mechanism->admit(call, error) : ADMIT_NOW;
	if (result == ADMIT_NOW && sequencer_of(call))
		result = sequencer_of(call)->admit(sequencer_of(call), call, error);
	return result;
}

/* Builds the message, if credential and sequencer admit it. Returns an admission, or a failure. */
static int seal(struct rpc_call *call, struct outgoing *message, nfsc_error *error)
{
	int result = call->tracking.auth_try.work ? ADMIT_NOW : admit(call, error);

	if (result != ADMIT_NOW)
		return result;
	if (mechanism_of(call)->seal)
		return mechanism_of(call)->seal(call, message, error);
	return message_build(message, &engine_of(call)->buffers, call) < 0 ? fail_memory(error)
	                                                                   : ADMIT_NOW;
}

static void mark_sent(struct transport *transport, struct rpc_call *call, int64_t now)
{
	struct rpc_engine *engine = transport->service->engine;
	struct rpc_tracking *tracking = &call->tracking;

	TAILQ_REMOVE(&transport->waiting, call, tracking.transport_link);
	TAILQ_INSERT_TAIL(&transport->sent, call, tracking.transport_link);
	transport->sent_count++;
	tracking->state = CALL_SENT;
	/* A reply to the earlier try must not pass for a very short round trip. */
	if (!tracking->is_repeated)
		tracking->sent_at = now;
	tracking->active_at = now;
	tracking->is_slow = tracking->is_repeated = false;
	tracking->wire_start = transport->connection.written;
	tracking->wire_size = outgoing_size(&transport->connection.outgoing);
	engine->counters.retries += tracking->unanswered_try;
	call->outcome.replayed |= tracking->unanswered_try;
	call->outcome.sent = tracking->unanswered_try = true;
	call->outcome.from_reserved_port = transport->reserved;
	if (call->request.is_expendable)
		slice_discard(&call->request.payload);
	log_line(&engine->settings->log, NFSC_LOG_TRACE, "%08x > %s %s: %zu bytes%s", tracking->xid,
	         call->request.program->name, call->request.name, (size_t)tracking->wire_size,
	         call->outcome.replayed ? ", again" : "");
}

/*
 * Procedure 0 needs no credential (RFC 5531, section 12.1), so neither a full connection nor a full
 * Kerberos window holds the probe up. Without memory it stays queued.
 */
static bool load_probe(struct transport *transport)
{
	struct rpc_engine *engine = transport->service->engine;
	struct connection *connection = &transport->connection;
	const struct rpc_call probe = {
		.request = {.program = transport->service->settings.program, .procedure = NULLPROC},
		.tracking.xid = engine->next_xid++};

	if (message_build(&connection->outgoing, &engine->buffers, &probe) < 0)
		return false;
	connection->probe.is_queued = false;
	log_line(&engine->settings->log, NFSC_LOG_TRACE, "%08x > %s NULL: a probe",
	         probe.tracking.xid, transport_name(transport));
	return true;
}

/* Takes the first waiting call that may go. Of hundreds that lack a slot, one answers for all. */
static bool load_waiting(struct transport *transport, int64_t now)
{
	struct rpc_call *call, *next;
	bool all_lack_slots = true;

	TAILQ_FOREACH_SAFE (call, &transport->waiting, tracking.transport_link, next) {
		int result = seal(call, &transport->connection.outgoing, &call->outcome.error);

		if (result == ADMIT_NOW) {
			mark_sent(transport, call, now);
			return true;
		}
		if (result < 0)
			call_finish(call, result);
		else if (result != ADMIT_NO_SLOT)
			transport->all_lack_slots = all_lack_slots = false;
		else if (transport->all_lack_slots)
			return false;
	}
	transport->all_lack_slots = all_lack_slots;
	return false;
}

/* Whether there is something to send, after taking the next call if there was not. */
static bool load_next(struct transport *transport, int64_t now)
{
	struct outgoing *outgoing = &transport->connection.outgoing;

	if (outgoing->head.buffer)
		return true;
	if (transport->connection.probe.is_queued && load_probe(transport))
		return true;
	return transport->sent_count < CALLS_PER_CONNECTION && load_waiting(transport, now);
}

static ssize_t write_some(struct connection *connection, nfsc_error *error)
{
	static const char zeros[BYTES_PER_XDR_UNIT];
	const struct outgoing *outgoing = &connection->outgoing;
	const struct iovec parts[] = {{outgoing->head.bytes, outgoing->head.size},
	                              {outgoing->payload.bytes, outgoing->payload.size},
	                              {(void *)zeros, outgoing->padding}};

	return stream_write(&connection->stream, parts, COUNT_OF(parts), error);
}

/* Whether the message is now all out. */
static bool note_written(struct transport *transport, size_t size)
{
	struct connection *connection = &transport->connection;

	connection->written += size;
	transport->service->engine->counters.bytes_sent += size;
	outgoing_skip(&connection->outgoing, size);
	if (outgoing_size(&connection->outgoing) > 0)
		return false;
	outgoing_release(&connection->outgoing);
	return true;
}

/* Many small calls cost less when the I/O thread sends them together. */
static bool is_batching(const struct transport *transport)
{
	const struct rpc_call *latest = TAILQ_LAST(&transport->sent, call_queue);

	return transport->sent_count > BATCH_AFTER && transport_load_of(latest) <= BATCH_LOAD_MAX;
}

void transfer_start(struct transport *transport, int64_t now)
{
	struct connection *connection = &transport->connection;
	nfsc_error ignored; /* the I/O thread meets a failure again, and deals with it */

	assert(engine_is_held(transport->service->engine) && transport->state == TRANSPORT_OPEN);
	if (connection->outgoing.head.buffer)
		return;
	while (load_next(transport, now)) {
		bool is_quick = !connection->stream.tls && !is_batching(transport) &&
		                outgoing_size(&connection->outgoing) <= DIRECT_SEND_MAX;
		ssize_t size = is_quick ? write_some(connection, &ignored) : 0;

		if (size <= 0 || !note_written(transport, (size_t)size)) {
			wakeup_signal(&transport->service->engine->wake);
			return;
		}
	}
}

void transfer_probe(struct transport *transport, int64_t now)
{
	struct connection *connection = &transport->connection;

	connection->probe = (struct liveness_probe){
		.is_queued = true,
		.is_unanswered = true,
		.wire_start = connection->written + outgoing_size(&connection->outgoing),
		.active_at = now};
	transfer_start(transport, now);
}

static int send_calls(struct transport *transport, int count, nfsc_error *error)
{
	struct rpc_engine *engine = transport->service->engine;

	for (int turn = 0; load_next(transport, clock_now()) && turn < count; turn++) {
		ssize_t size;

		call_unlock_and_announce(engine);
		size = write_some(&transport->connection, error);
		engine_lock(engine);
		if (size <= 0 || !note_written(transport, (size_t)size))
			return (int)LESSER(size, 0);
	}
	return 0;
}

int transfer_serve_output(struct transport *transport, nfsc_error *error)
{
	struct rpc_engine *engine = transport->service->engine;
	int result;

	if (!load_next(transport, clock_now()))
		return 0;
	if (!is_batching(transport) || TAILQ_EMPTY(&transport->waiting))
		return send_calls(transport, TURN, error);
	stream_cork(&transport->connection.stream, true);
	result = send_calls(transport, BATCH_TURN, error);
	call_unlock_and_announce(engine);
	stream_cork(&transport->connection.stream, false);
	engine_lock(engine);
	return result;
}

static void deliver_whole(struct transport *transport, int64_t now)
{
	struct slice record;

	if (record_take(&transport->connection.reader, &record))
		reply_deliver(transport, record, now);
}

/* The first `in_place` bytes went straight into the record, and the rest to `spill`. */
static int take_input(struct transport *transport, size_t in_place, const uint8_t *spill,
                      size_t spilled, nfsc_error *error)
{
	struct record_reader *reader = &transport->connection.reader;
	int64_t now = clock_now();

	transport->service->engine->counters.bytes_received += in_place + spilled;
	if (in_place > 0)
		record_filled(reader, in_place);
	deliver_whole(transport, now);
	while (spilled > 0) {
		int used = record_feed(reader, spill, spilled, error);

		if (used < 0)
			return used;
		deliver_whole(transport, now);
		spill += used;
		spilled -= (size_t)used;
	}
	reply_note_partial(transport, now);
	if (transport->connection.must_replace)
		return FAIL(error, ECONNRESET, "the program is no longer on that port");
	return 0;
}

static bool has_oldest_call(const struct transport *transport, const struct rpc_call *own)
{
	const struct transport *other;

	TAILQ_FOREACH (other, &transport->service->engine->transports, link) {
		const struct rpc_call *first = TAILQ_FIRST(&other->sent);

		if (first && first->tracking.sent_at < own->tracking.sent_at)
			return false;
	}
	return true;
}

/* Replies are used in the order of their calls, so what memory is left goes to the oldest. */
bool transfer_pauses_input(struct transport *transport, int64_t now)
{
	const struct rpc_call *first = TAILQ_FIRST(&transport->sent);
	enum buffer_pressure pressure =
		first && call_has_expendable_reply(first) ? buffer_pressure() : BUFFERS_AMPLE;
	int64_t *paused_at = &transport->connection.paused_at;

	if (pressure == BUFFERS_AMPLE ||
	    (pressure == BUFFERS_TIGHT && has_oldest_call(transport, first))) {
		*paused_at = 0;
		return false;
	}
	if (*paused_at == 0)
		*paused_at = now;
	return now - GREATER(*paused_at, transport->service->expendable_kept_at) < PAUSE_MAX;
}

int transfer_serve_input(struct transport *transport, uint8_t *spill, size_t spill_size,
                         nfsc_error *error)
{
	struct rpc_engine *engine = transport->service->engine;

	for (int turn = 0; turn < TURN; turn++) {
		if (turn > 0 && transfer_pauses_input(transport, clock_now()))
			break;
		struct slice room = record_room(&transport->connection.reader);
		/* Large records come in runs: spill just the next one's mark, and copy no data. */
		const struct iovec parts[] = {{room.bytes, room.size},
		                              {spill, room.size > spill_size ? 512 : spill_size}};
		size_t size, in_place;
		ssize_t result;

		call_unlock_and_announce(engine);
		result = stream_read(&transport->connection.stream, parts, COUNT_OF(parts), error);
		engine_lock(engine);
		if (result <= 0)
			return (int)result;
		size = (size_t)result;
		in_place = LESSER(size, room.size);
		result = take_input(transport, in_place, spill, size - in_place, error);
		if (result < 0 || size < room.size + parts[1].iov_len)
			return (int)result;
	}
	return 0;
}
