/* Listening sockets, and connections that carry records. */
#ifndef SERVER_NET_H
#define SERVER_NET_H

#include "protocol.h"
#include "wire.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/types.h>

struct peer {
	uint32_t connection;
	unsigned programs; /* a bit for each that the port serves */
	char address[INET6_ADDRSTRLEN], source[INET6_ADDRSTRLEN];
	unsigned port;
};

/* All of a connection's socket I/O. */
struct transport {
	int fd;             /* -1 once closed */
	struct ssl_st *tls; /* NULL in clear */
};

/* These return how many bytes moved, 0 if none can yet, or -1 at the end. */
ssize_t transport_read(struct transport *transport, void *bytes, size_t size);
ssize_t transport_write(struct transport *transport, const void *bytes, size_t size);
void transport_close(struct transport *transport, bool reset);

/* Bytes that wait their turn to be sent. */
struct output {
	struct output *next;
	struct buffer data;
	size_t sent;
	int64_t due;
	size_t piece; /* if not 0, wait `pause` after so many bytes */
	int64_t pause;
	bool then_close;
};

struct connection {
	struct connection *next;
	struct transport transport;
	struct peer peer;
	struct buffer mark, record;
	size_t fragment_left, fragments;
	struct output *output;
	size_t queued;
	int64_t last_active, idle_limit;
	size_t throttle; /* if not 0, pause after reading so many bytes */
	int64_t next_read;
	bool stalled;
};

/* Takes over the output's data. */
void connection_send(struct connection *connection, const struct output *output);
void connection_add(int fd, const struct peer *peer);
/* NULL once it is closed. */
struct connection *connection_numbered(uint32_t number);
void connections_reset(void);

/* What the next poll waits for. */
struct watch {
	struct buffer fds;
	int64_t until;
};

void watch_fd(struct watch *watch, int fd, short events);
void watch_time(struct watch *watch, int64_t when);
void connections_watch(struct watch *watch);
void connections_serve(void);

extern unsigned ports[PROGRAMS];

/* A dead address lets attempts to connect time out. */
void listeners_add_address(const char *address, bool dead);
void listeners_start(bool one_port);
void listeners_restart(bool move, int64_t down_ms);
void listeners_watch(struct watch *watch);
void listeners_serve(void);

#endif
