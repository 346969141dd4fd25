#include "rpc/socket.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"

#include <netinet/tcp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#ifdef HAVE_LINUX_SOCKIOS_H
#include <linux/sockios.h>
#endif

/* Well-known services crowd the ports below these. */
enum { RESERVED_FIRST = 665, RESERVED_COUNT = 1024 - RESERVED_FIRST };
/* Before the next address is tried too (RFC 8305, section 5). */
#define ATTEMPT_DELAY (100 * MILLISECOND)

struct race {
	const struct socket_plan *plan;
	struct pollfd polls[RPC_ADDRESSES_MAX + 1]; /* the stop descriptor, then each attempt */
	unsigned started, running;
	int64_t next_start;
	nfsc_error failure;
};

static int bind_port(int fd, union address source, uint16_t port)
{
	address_set_port(&source, port);
	return bind(fd, &source.any, address_size(&source)) == 0 ? 0 : error_result(errno);
}

static int bind_reserved(int fd, union address source)
{
	unsigned start = (unsigned)(hash_random() % RESERVED_COUNT);
	int result = -EADDRINUSE;

	for (unsigned i = 0; i < RESERVED_COUNT && result == -EADDRINUSE; i++)
		result = bind_port(fd, source,
		                   (uint16_t)(RESERVED_FIRST + (start + i) % RESERVED_COUNT));
	return result;
}

bool socket_may_reserve(void)
{
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), result;

	if (fd < 0)
		return true; /* the connection that follows reports the real failure */
	result = bind_reserved(fd, (union address){.v4.sin_family = AF_INET});
	close(fd);
	return result != -EACCES && result != -EPERM;
}

static int explain_reserved(int result, nfsc_error *error)
{
	if (result == -EADDRINUSE) {
		error_format(error, EADDRINUSE, "all reserved source ports (%d to 1023) are in use",
		             RESERVED_FIRST);
		error_hint(error,
		           "run fewer clients at once, or give the export the 'insecure' option");
		return result;
	}
	error_describe(error, -result);
	if (result == -EACCES)
		error_hint(error, "a port below 1024 needs root or CAP_NET_BIND_SERVICE");
	return FAIL_WHILE(error, "cannot bind a reserved source port");
}

static int bind_interface(int fd, const char *interface, nfsc_error *error)
{
#if HAVE_DECL_SO_BINDTODEVICE
	if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, interface, (socklen_t)strlen(interface)) ==
	    0)
		return 0;
	error_describe(error, errno);
#else
	(void)fd;
	error_describe(error, ENOTSUP);
#endif
	return FAIL_WHILE(error, "cannot use the interface %s", interface);
}

static int choose_source(const struct race *race, sa_family_t family, union address *source,
                         nfsc_error *error)
{
	*source = (union address){.v6.sin6_family = family};
	if (race->plan->sources.count == 0)
		return 0;
	for (unsigned i = 0; i < race->plan->sources.count; i++) {
		if (race->plan->sources.items[i].any.sa_family == family) {
			*source = race->plan->sources.items[i];
			return 0;
		}
	}
	return FAIL(error, EAFNOSUPPORT, "srcaddr is not of the server's address family");
}

static int bind_source(const struct race *race, int fd, sa_family_t family, nfsc_error *error)
{
	const struct socket_plan *plan = race->plan;
	const char *interface = plan->settings->interface;
	union address source;
	int result = choose_source(race, family, &source, error);

	if (result < 0 || (interface && (result = bind_interface(fd, interface, error)) < 0))
		return result;
	if (plan->source_port != 0 && bind_port(fd, source, plan->source_port) == 0)
		return 0;
	if (plan->reserved)
		return (result = bind_reserved(fd, source)) < 0 ? explain_reserved(result, error)
		                                                : 0;
	if (race->plan->sources.count == 0 || (result = bind_port(fd, source, 0)) == 0)
		return 0;
	error_describe(error, -result);
	return FAIL_WHILE(error, "cannot use the source address %s",
	                  plan->settings->source_address);
}

void socket_make_abortive(int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
	           sizeof(struct linger));
}

static unsigned address_index(const struct race *race, unsigned attempt)
{
	return (race->plan->first + attempt) % race->plan->addresses->count;
}

static int open_socket(const struct race *race, nfsc_error *error)
{
	union address peer = race->plan->addresses->items[address_index(race, race->started)];
	int fd = socket(peer.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), result;

	if (fd < 0)
		return fail_errno(error, errno);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	/* From the start, so that a killed process gives the scarce port back too. */
	if (race->plan->reserved)
		socket_make_abortive(fd);
	address_set_port(&peer, race->plan->port);
	result = bind_source(race, fd, peer.any.sa_family, error);
	if (result == 0 && connect(fd, &peer.any, address_size(&peer)) != 0 && errno != EINPROGRESS)
		result = fail_errno(error, errno);
	if (result == 0)
		return fd;
	close(fd);
	return result;
}

/* A refusal says the most: it shows that the host is there. */
static void note_failure(struct race *race, const nfsc_error *failure)
{
	if (race->failure.code == 0 || failure->code == ECONNREFUSED)
		race->failure = *failure;
	race->next_start = 0;
}

static void start_attempt(struct race *race)
{
	nfsc_error failure;
	int fd = race->started == 0 && race->plan->early_fd >= 0 ? race->plan->early_fd
	                                                         : open_socket(race, &failure);

	race->polls[++race->started] = (struct pollfd){.fd = GREATER(fd, -1), .events = POLLOUT};
	race->next_start = clock_now() + ATTEMPT_DELAY;
	if (fd < 0)
		note_failure(race, &failure);
	else
		race->running++;
}

/* Returns the descriptor of an attempt that has succeeded, or -1. */
static int collect_attempts(struct race *race, unsigned *winner)
{
	for (unsigned attempt = 0; attempt < race->started; attempt++) {
		struct pollfd *entry = &race->polls[attempt + 1];
		int fd = entry->fd, code = 0;
		nfsc_error failure;

		if (fd < 0 || !entry->revents)
			continue;
		entry->fd = -1;
		race->running--;
		if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code}) != 0)
			code = errno;
		if (code == 0) {
			*winner = address_index(race, attempt);
			return fd;
		}
		close(fd);
		error_describe(&failure, code);
		note_failure(race, &failure);
	}
	return -1;
}

/* Polls, with the stop descriptor first, until `until` at the latest. */
static int wait_for(struct pollfd *polls, nfds_t count, int64_t until, struct deadline deadline,
                    nfsc_error *error)
{
	int64_t now = clock_now();

	if (now >= deadline.at)
		return fail_errno(error, ETIMEDOUT);
	polls[0] = (struct pollfd){.fd = deadline.stop_fd, .events = POLLIN};
	if (poll(polls, count, clock_poll_timeout(LESSER(until, deadline.at) - now)) < 0 &&
	    errno != EINTR)
		return fail_errno(error, errno);
	return polls[0].revents ? fail_errno(error, ECANCELED) : 0;
}

static int run_race(struct race *race, unsigned *winner, nfsc_error *error)
{
	int fd = -1;

	while (fd < 0) {
		bool more = race->started < race->plan->addresses->count;
		int result;

		if (more && clock_now() >= race->next_start) {
			start_attempt(race);
			continue;
		}
		if (!more && race->running == 0)
			return fail_again(error, &race->failure);
		result = wait_for(race->polls, race->started + 1,
		                  more ? race->next_start : INT64_MAX, race->plan->deadline, error);
		if (result < 0)
			return result;
		fd = collect_attempts(race, winner);
	}
	return fd;
}

int socket_begin(const struct socket_plan *plan)
{
	nfsc_error ignored;
	int fd = plan->settings->source_address
	                 ? -1
	                 : open_socket(&(struct race){.plan = plan}, &ignored);

	return GREATER(fd, -1);
}

int socket_connect(const struct socket_plan *plan, unsigned *winner, nfsc_error *error)
{
	struct race race = {.plan = plan};
	int result = run_race(&race, winner, error);

	for (unsigned i = 1; i <= race.started; i++)
		if (race.polls[i].fd >= 0)
			close(race.polls[i].fd);
	return result;
}

int socket_wait(int fd, short events, struct deadline deadline, nfsc_error *error)
{
	struct pollfd polls[2] = {[1] = {.fd = fd, .events = events}};
	int result = 0;

	while (result == 0 && !polls[1].revents)
		result = wait_for(polls, COUNT_OF(polls), INT64_MAX, deadline, error);
	return result;
}

size_t socket_unacknowledged(int fd)
{
	int queued = 0;

#ifdef HAVE_LINUX_SOCKIOS_H
	if (ioctl(fd, SIOCOUTQ, &queued) != 0)
		queued = 0;
#else
	(void)fd;
#endif
	return (size_t)GREATER(queued, 0);
}
