/* A reply's header, and all that can befall it on the way. */
#include "server.h"

#include <stdlib.h>

enum { REPLY = 1, ACCEPTED = 0, DENIED = 1, AUTH_ERROR = 1, RESULTS_OFFSET = 24 };

static void put_versions(struct buffer *reply, const struct call *call)
{
	uint32_t only = plan_has(&call->plan, DO_V4_ONLY) ? 4 : 3;
	uint32_t newest_rpcbind =
		call->verdict == STATUS_OK && call->version > 2 ? call->version - 1 : 4;
	put32(reply, call->program == RPCBIND ? 2 : only);
	put32(reply, call->program == RPCBIND ? newest_rpcbind : only);
}

static void put_denial(struct buffer *reply, status result)
{
	put32(reply, DENIED);
	if (result == STATUS_RPC_MISMATCH) {
		put32(reply, 0);
		put32(reply, 2);
		put32(reply, 2);
	} else {
		put32(reply, AUTH_ERROR);
		put32(reply, result - AUTH_BASE);
	}
}

void reply_start(struct buffer *reply, const struct call *call, status result)
{
	bool denied = (result & ~0xffU) == AUTH_BASE, refused = (result & ~0xffU) == ACCEPT_BASE;
	reply->size = 0;
	put32(reply, call->xid);
	put32(reply, REPLY);
	if (denied) {
		put_denial(reply, result);
		return;
	}
	put32(reply, ACCEPTED);
	put32(reply, FLAVOR_NONE);
	put32(reply, 0);
	put32(reply, refused ? result - ACCEPT_BASE : 0);
	if (result == STATUS_PROG_MISMATCH)
		put_versions(reply, call);
	if (refused || !call->procedure || call->procedure->failure_words < 0)
		return;
	put32(reply, result);
	if (result != STATUS_OK)
		put_zeros(reply, 4 * (size_t)call->procedure->failure_words);
}

static void put_hex(struct buffer *buffer, const char *hex)
{
	for (; hex[0] && hex[1]; hex += 2)
		*buffer_grow(buffer, 1) = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
}

static void damage(struct buffer *reply, const struct plan *plan)
{
	if (plan_has(plan, DO_RESULTS)) {
		reply->size = smaller(reply->size, RESULTS_OFFSET);
		put_hex(reply, plan->words[DO_RESULTS].text);
	}
	reply->size = smaller(reply->size, plan_number(plan, DO_TRUNCATE, UINT64_MAX));
	put_zeros(reply, (size_t)plan_number(plan, DO_PAD, 0));
}

static void frame(struct buffer *out, const struct buffer *reply, const struct plan *plan)
{
	static const size_t odd_sizes[] = {1, 9, 65532};
	size_t done = 0, index = 0;
	do {
		size_t size = reply->size - done;
		uint64_t limit =
			plan_number(plan, DO_FRAGMENTS, odd_sizes[index++ % COUNT(odd_sizes)]);
		if (plan_has(plan, DO_FRAGMENTS) && limit)
			size = smaller(size, limit);
		put32(out, (uint32_t)size | (done + size == reply->size ? LAST_FRAGMENT : 0));
		put_bytes(out, reply->bytes + done, size);
		done += size;
	} while (done < reply->size);
	if (plan_has(plan, DO_HUGE))
		set32(out, 0, 0xfffffff0);
}

static void send_copy(struct connection *connection, const struct buffer *reply,
                      const struct plan *plan)
{
	uint64_t delay = plan_number(plan, DO_DELAY, 0);
	if (plan_has(plan, DO_JITTER))
		delay += random_below(plan_number(plan, DO_JITTER, 0) + 1);
	struct output output = {
		.due = now_ms() + (int64_t)delay,
		.piece = (size_t)plan_number(plan, DO_PIECE, plan_has(plan, DO_TRICKLE)),
		.pause = (int64_t)plan_number(plan, DO_TRICKLE, 0),
		.then_close = plan_is(plan, DO_CUT, "mid")};
	if (plan_has(plan, DO_RAW))
		put_hex(&output.data, plan->words[DO_RAW].text);
	else
		frame(&output.data, reply, plan);
	if (output.then_close)
		output.data.size /= 2;
	connection_send(connection, &output);
}

void reply_send(const struct call *call, struct buffer *reply)
{
	const struct plan *plan = &call->plan;
	struct connection *connection = connection_numbered(call->peer.connection);
	if (!connection)
		return;
	if (plan_is(plan, DO_CUT, "before") || plan_is(plan, DO_CUT, "after")) {
		transport_close(&connection->transport, true);
		return;
	}
	if (reply->size == 0 || plan_has(plan, DO_DROP))
		return;
	if (plan_has(plan, DO_WRONG_XID)) {
		set32(reply, 0, call->xid ^ 0x80000000U);
		send_copy(connection, reply, plan);
		set32(reply, 0, call->xid);
	}
	damage(reply, plan);
	send_copy(connection, reply, plan);
	if (plan_has(plan, DO_DOUBLE))
		send_copy(connection, reply, plan);
}
