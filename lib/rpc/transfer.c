/* Moves bytes: calls from a channel's queue to its socket, and replies back. */
#include "rpc/engine.h"

#include "base/error.h"

/* A caller sends up to this much itself, which spares a wake-up; it holds the lock meanwhile. */
#define DIRECT_SEND_MAX (40 * KIB)
/* Reads or writes on one connection before the others, and the clock, get their turn. */
enum { TURN = 8 };

static int seal(struct rpc_call *call, struct outgoing *message, nfsc_error *error)
{
	const struct auth_mechanism *mechanism = mechanism_of(call);
	int result;

	if (!mechanism)
		return message_build(message, &engine_of(call)->buffers, call) < 0
		               ? fail_memory(error)
		               : 1;
	result = mechanism->admit(call->request.auth, call, error);
	if (result > 0 && (result = mechanism->seal(call->request.auth, call, message, error)) == 0)
		return 1;
	return result;
}

static void mark_sent(struct channel *channel, struct rpc_call *call, int64_t now)
{
	struct rpc_engine *engine = channel->service->engine;
	struct rpc_tracking *tracking = &call->tracking;

	list_remove(&tracking->channel_link);
	list_append(&channel->sent, &tracking->channel_link);
	channel->sent_count++;
	tracking->state = CALL_SENT;
	/* A reply to the earlier try must not pass for a very short round trip. */
	if (!tracking->is_repeated)
		tracking->sent_at = now;
	tracking->active_at = now;
	tracking->is_slow = tracking->is_repeated = false;
	tracking->wire_start = channel->connection.written;
	tracking->wire_size = outgoing_size(&channel->connection.outgoing);
	engine->counters.retries += tracking->unanswered_try;
	call->outcome.replayed |= tracking->unanswered_try;
	call->outcome.sent = tracking->unanswered_try = true;
	call->outcome.from_reserved_port = channel->reserved;
	log_line(&engine->settings->log, NFSC_LOG_TRACE, "%08x > %s %s: %zu bytes%s", tracking->xid,
	         call->request.program->name, call->request.name, (size_t)tracking->wire_size,
	         call->outcome.replayed ? ", again" : "");
}

/*
 * Procedure 0 needs no credential (RFC 5531, section 12.1), so neither a full connection nor a full
 * Kerberos window holds the probe up. Without memory it stays queued.
 */
static bool load_probe(struct channel *channel)
{
	struct rpc_engine *engine = channel->service->engine;
	struct connection *connection = &channel->connection;
	const struct rpc_call probe = {
		.request = {.program = channel->service->settings.program, .procedure = NULLPROC},
		.tracking.xid = engine->next_xid++};

	if (message_build(&connection->outgoing, &engine->buffers, &probe) < 0)
		return false;
	connection->probe.is_queued = false;
	log_line(&engine->settings->log, NFSC_LOG_TRACE, "%08x > %s NULL: a probe",
	         probe.tracking.xid, channel_name(channel));
	return true;
}

/* Whether there is something to send, after taking the next call if there was not. */
static bool load_next(struct channel *channel, int64_t now)
{
	struct outgoing *outgoing = &channel->connection.outgoing;

	if (outgoing->head.buffer)
		return true;
	if (channel->connection.probe.is_queued && load_probe(channel))
		return true;
	if (channel->sent_count >= CALLS_PER_CONNECTION)
		return false;
	LIST_EACH (link, &channel->waiting) {
		struct rpc_call *call = call_on_channel(link);
		int result = seal(call, outgoing, &call->outcome.error);

		if (result > 0) {
			mark_sent(channel, call, now);
			return true;
		}
		if (result < 0)
			call_finish(call, result);
	}
	return false;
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
static bool note_written(struct channel *channel, size_t size)
{
	struct connection *connection = &channel->connection;

	connection->written += size;
	channel->service->engine->counters.bytes_sent += size;
	outgoing_skip(&connection->outgoing, size);
	if (outgoing_size(&connection->outgoing) > 0)
		return false;
	outgoing_release(&connection->outgoing);
	return true;
}

void transfer_start(struct channel *channel, int64_t now)
{
	struct connection *connection = &channel->connection;
	nfsc_error ignored; /* the I/O thread meets a failure again, and deals with it */

	if (connection->outgoing.head.buffer)
		return;
	while (load_next(channel, now)) {
		bool is_quick = !connection->stream.tls &&
		                outgoing_size(&connection->outgoing) <= DIRECT_SEND_MAX;
		ssize_t size = is_quick ? write_some(connection, &ignored) : 0;

		if (size <= 0 || !note_written(channel, (size_t)size)) {
			bell_ring(&channel->service->engine->wake);
			return;
		}
	}
}

void transfer_probe(struct channel *channel, int64_t now)
{
	struct connection *connection = &channel->connection;

	connection->probe = (struct liveness_probe){
		.is_queued = true,
		.is_unanswered = true,
		.wire_start = connection->written + outgoing_size(&connection->outgoing),
		.active_at = now};
	transfer_start(channel, now);
}

int transfer_serve_output(struct channel *channel, nfsc_error *error)
{
	struct rpc_engine *engine = channel->service->engine;

	for (int turn = 0; load_next(channel, clock_now()) && turn < TURN; turn++) {
		ssize_t size;

		call_unlock_and_announce(engine);
		size = write_some(&channel->connection, error);
		pthread_mutex_lock(&engine->lock);
		if (size <= 0 || !note_written(channel, (size_t)size))
			return (int)LESSER(size, 0);
	}
	return 0;
}

static void deliver_whole(struct channel *channel, int64_t now)
{
	struct slice record;

	if (record_take(&channel->connection.reader, &record))
		reply_deliver(channel, record, now);
}

/* The first `in_place` bytes went straight into the record, and the rest to `spill`. */
static int digest(struct channel *channel, size_t in_place, const uint8_t *spill, size_t spilled,
                  nfsc_error *error)
{
	struct record_reader *reader = &channel->connection.reader;
	int64_t now = clock_now();

	channel->service->engine->counters.bytes_received += in_place + spilled;
	if (in_place > 0)
		record_filled(reader, in_place);
	deliver_whole(channel, now);
	while (spilled > 0) {
		int used = record_feed(reader, spill, spilled, error);

		if (used < 0)
			return used;
		deliver_whole(channel, now);
		spill += used;
		spilled -= (size_t)used;
	}
	reply_note_partial(channel, now);
	if (channel->connection.doomed)
		return FAIL(error, ECONNRESET, "the program is no longer on that port");
	return 0;
}

int transfer_serve_input(struct channel *channel, uint8_t *spill, size_t spill_size,
                         nfsc_error *error)
{
	struct rpc_engine *engine = channel->service->engine;

	for (int turn = 0; turn < TURN; turn++) {
		struct slice room = record_room(&channel->connection.reader);
		/* Large records come in runs: spill just the next one's mark, and copy no data. */
		const struct iovec parts[] = {{room.bytes, room.size},
		                              {spill, room.size > spill_size ? 512 : spill_size}};
		size_t size, in_place;
		ssize_t result;

		call_unlock_and_announce(engine);
		result = stream_read(&channel->connection.stream, parts, COUNT_OF(parts), error);
		pthread_mutex_lock(&engine->lock);
		if (result <= 0)
			return (int)result;
		size = (size_t)result;
		in_place = LESSER(size, room.size);
		result = digest(channel, in_place, spill, size - in_place, error);
		if (result < 0 || size < room.size + parts[1].iov_len)
			return (int)result;
	}
	return 0;
}
