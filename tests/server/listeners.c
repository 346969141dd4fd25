#include "net.h"

#include <err.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ADDRESSES_MAX = 16, BIND_TRIES = 100 };

unsigned ports[PROGRAMS];

static const char *addresses[ADDRESSES_MAX];
static bool is_dead[ADDRESSES_MAX];
static size_t address_count;
static int sockets[PROGRAMS][ADDRESSES_MAX];
static bool shared_port, listening;
static int64_t down_until;

static size_t socket_count(enum program program)
{
	return program == NFSACL || (shared_port && program == MOUNT) ? 0 : address_count;
}

/* Gives the address of one end of a socket, and returns its port. */
static unsigned describe(int fd, bool remote, char host[INET6_ADDRSTRLEN])
{
	struct sockaddr_storage storage;
	struct sockaddr *address = (struct sockaddr *)&storage;
	socklen_t size = sizeof storage;
	char port[8];
	if ((remote ? getpeername(fd, address, &size) : getsockname(fd, address, &size)) != 0 ||
	    getnameinfo(address, size, host, INET6_ADDRSTRLEN, port, sizeof port,
	                NI_NUMERICHOST | NI_NUMERICSERV) != 0)
		return 0;
	return (unsigned)strtoul(port, NULL, 10);
}

static int bind_one(const char *address, unsigned port)
{
	struct addrinfo *found, hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
	char service[16];
	int on = 1;
	snprintf(service, sizeof service, "%u", port);
	if (getaddrinfo(address, service, &hints, &found) != 0)
		errx(2, "%s: not an address", address);
	int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
	                setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
	                bind(fd, found->ai_addr, found->ai_addrlen) != 0)) {
		close(fd);
		fd = -1;
	}
	freeaddrinfo(found);
	return fd;
}

static void close_sockets(enum program program, size_t count)
{
	for (size_t i = 0; i < count; i++)
		close(sockets[program][i]);
}

/*
 * A socket that never listens holds the port until the end. Otherwise another test's server could
 * be given it after a restart, and get the calls of this one's client.
 */
static unsigned reserve_port(void)
{
	char host[INET6_ADDRSTRLEN];
	int fd = bind_one(addresses[0], 0);
	if (fd < 0)
		err(1, "cannot take a port on %s", addresses[0]);
	return describe(fd, false, host);
}

/* Takes the same port on every address. */
static bool bind_all(enum program program, unsigned port)
{
	for (size_t i = 0; i < socket_count(program); i++) {
		sockets[program][i] = bind_one(addresses[i], port);
		if (sockets[program][i] < 0) {
			close_sockets(program, i);
			return false;
		}
	}
	ports[program] = socket_count(program) ? port : ports[NFS];
	return true;
}

static void bind_program(enum program program, unsigned port)
{
	for (int tries = 1; !bind_all(program, port ? port : reserve_port()); tries++)
		if (port || tries == BIND_TRIES)
			err(1, "cannot take a port for %s", program_names[program]);
}

/* Fills a queue that holds one connection, after which the kernel ignores attempts. */
static void fill_queue(int listener)
{
	struct sockaddr_storage storage = {0};
	struct sockaddr *address = (struct sockaddr *)&storage;
	socklen_t size = sizeof storage;
	if (listen(listener, 0) != 0 || getsockname(listener, address, &size) != 0)
		err(1, "listen");
	int fd = socket(storage.ss_family, SOCK_STREAM, 0);
	if (fd < 0 || connect(fd, address, size) != 0 || close(fd) != 0)
		err(1, "connect");
}

static void listen_when_due(void)
{
	if (listening || now_ms() < down_until)
		return;
	for (enum program program = NFS; program < PROGRAMS; program++)
		for (size_t i = 0; i < socket_count(program); i++)
			if (is_dead[i])
				fill_queue(sockets[program][i]);
			else if (listen(sockets[program][i], SOMAXCONN) != 0)
				err(1, "listen");
	listening = true;
}

void listeners_add_address(const char *address, bool dead)
{
	if (address_count == ADDRESSES_MAX)
		errx(2, "too many addresses");
	is_dead[address_count] = dead;
	addresses[address_count++] = address;
}

void listeners_start(bool one_port)
{
	shared_port = one_port;
	if (address_count == 0) {
		int probe = bind_one("::1", 0);
		listeners_add_address("127.0.0.1", false);
		if (probe >= 0 && close(probe) == 0)
			listeners_add_address("::1", false);
	}
	for (enum program program = NFS; program < PROGRAMS; program++)
		bind_program(program, 0);
	listen_when_due();
}

void listeners_restart(bool move, int64_t down_ms)
{
	if (!move && !down_ms)
		return;
	for (enum program program = NFS; program < PROGRAMS; program++) {
		close_sockets(program, socket_count(program));
		bind_program(program, move && program != RPCBIND ? 0 : ports[program]);
	}
	listening = false;
	down_until = now_ms() + down_ms;
	listen_when_due();
}

void listeners_watch(struct watch *watch)
{
	if (!listening)
		watch_time(watch, down_until);
	for (enum program program = NFS; listening && program < PROGRAMS; program++)
		for (size_t i = 0; i < socket_count(program); i++)
			if (!is_dead[i])
				watch_fd(watch, sockets[program][i], POLLIN);
}

static void accept_all(int listener, enum program program)
{
	struct peer peer = {.programs = 1U << program};
	if (program == NFS)
		peer.programs |= 1U << NFSACL;
	if (shared_port && program == NFS)
		peer.programs |= 1U << MOUNT;
	for (int fd; (fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
		describe(fd, false, peer.address);
		peer.port = describe(fd, true, peer.source);
		connection_add(fd, &peer);
	}
	if (errno == EMFILE)
		err(1, "accept");
}

void listeners_serve(void)
{
	listen_when_due();
	for (enum program program = NFS; listening && program < PROGRAMS; program++)
		for (size_t i = 0; i < socket_count(program); i++)
			if (!is_dead[i])
				accept_all(sockets[program][i], program);
}
