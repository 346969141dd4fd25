#include "server.h"
#include "tls.h"

#include <stdlib.h>

enum { RECORD_MAX = 80 << 20, QUEUED_MAX = 256 << 20, READS_IN_A_TURN = 256, THROTTLE_MS = 10 };

static struct connection *connections;

static bool is_open(const struct connection *connection)
{
	return connection->transport.fd >= 0;
}

void connection_add(int fd, const struct peer *peer)
{
	static uint32_t count;
	struct connection *connection = need(malloc(sizeof *connection));
	*connection = (struct connection){.next = connections, .transport.fd = fd, .peer = *peer};
	connection->peer.connection = ++count;
	connections = connection;
}

struct connection *connection_numbered(uint32_t number)
{
	for (struct connection *c = connections; c; c = c->next)
		if (c->peer.connection == number && is_open(c))
			return c;
	return NULL;
}

void connections_reset(void)
{
	for (struct connection *c = connections; c; c = c->next)
		transport_close(&c->transport, true);
}

static void discard_output(struct connection *connection)
{
	struct output *output = connection->output;
	connection->output = output->next;
	connection->queued -= output->data.size;
	free(output->data.bytes);
	free(output);
}

static void flush(struct connection *connection)
{
	struct output *out;
	while (is_open(connection) && (out = connection->output) && out->due <= now_ms()) {
		size_t left = out->data.size - out->sent;
		size_t size = out->piece ? smaller(out->piece, left) : left;
		ssize_t sent = size ? transport_write(&connection->transport,
		                                      out->data.bytes + out->sent, size)
		                    : 0;
		if (sent < 0)
			transport_close(&connection->transport, true);
		if (sent <= 0 && size)
			return;
		out->sent += (size_t)sent;
		connection->last_active = now_ms();
		out->due = connection->last_active + out->pause;
		if (out->sent < out->data.size)
			continue;
		if (out->then_close)
			transport_close(&connection->transport, false);
		discard_output(connection);
	}
}

void connection_send(struct connection *connection, const struct output *output)
{
	struct output **link = &connection->output, *copy = need(malloc(sizeof *copy));
	while (*link && ((*link)->sent || (*link)->due <= output->due))
		link = &(*link)->next;
	*copy = *output;
	copy->next = *link;
	*link = copy;
	connection->queued += output->data.size;
	flush(connection);
}

/* Reads up to `size` more bytes onto the end of a buffer, and returns how many came. */
static size_t receive(struct connection *connection, struct buffer *buffer, size_t size)
{
	if (connection->throttle && size > connection->throttle) {
		size = connection->throttle;
		connection->next_read = now_ms() + THROTTLE_MS;
	}
	ssize_t got = transport_read(&connection->transport, buffer_grow(buffer, size), size);
	size_t kept = got > 0 ? (size_t)got : 0;
	buffer->size -= size - kept;
	if (got < 0)
		transport_close(&connection->transport, false);
	if (kept)
		connection->last_active = now_ms();
	return kept;
}

/* Returns whether a whole fragment came. */
static bool receive_fragment(struct connection *c)
{
	if (c->mark.size < 4) {
		receive(c, &c->mark, 4 - c->mark.size);
		if (c->mark.size < 4)
			return false;
		c->fragment_left =
			get32(&(struct reader){c->mark.bytes, 4, false}) & ~LAST_FRAGMENT;
		c->fragments++;
	}
	if (c->record.size + c->fragment_left > RECORD_MAX)
		transport_close(&c->transport, true);
	else if (c->fragment_left)
		c->fragment_left -= receive(c, &c->record, c->fragment_left);
	return c->fragment_left == 0;
}

static bool wants_calls(const struct connection *connection)
{
	return is_open(connection) && connection->queued < QUEUED_MAX &&
	       connection->next_read <= now_ms();
}

static void serve(struct connection *c)
{
	flush(c);
	for (int i = 0; i < READS_IN_A_TURN && wants_calls(c) && receive_fragment(c); i++) {
		c->mark.size = 0;
		if (!(c->mark.bytes[0] & 0x80))
			continue;
		if (tls_answer_probe(c))
			free(c->record.bytes);
		else
			dispatch_record(c, c->record, c->fragments > 1);
		c->record = (struct buffer){0};
		c->fragments = 0;
	}
	if (c->idle_limit && !c->output && now_ms() >= c->last_active + c->idle_limit)
		transport_close(&c->transport, false);
}

void connections_serve(void)
{
	for (struct connection **link = &connections, *c; (c = *link);) {
		serve(c);
		if (is_open(c)) {
			link = &c->next;
			continue;
		}
		*link = c->next;
		while (c->output)
			discard_output(c);
		free(c->mark.bytes);
		free(c->record.bytes);
		free(c);
	}
}

void connections_watch(struct watch *watch)
{
	for (const struct connection *c = connections; c; c = c->next) {
		bool reading = wants_calls(c);
		if (reading ? tls_has_buffered(&c->transport) : c->queued < QUEUED_MAX)
			watch_time(watch, c->next_read);
		bool sending = c->output && c->output->due <= now_ms();
		watch_fd(watch, c->transport.fd,
		         (short)((reading ? POLLIN : 0) | (sending ? POLLOUT : 0)));
		if (c->output && !sending)
			watch_time(watch, c->output->due);
		if (!c->output && c->idle_limit)
			watch_time(watch, c->last_active + c->idle_limit);
	}
}
