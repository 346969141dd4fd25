/*
 * with-latency RTT_MS ADDRESS COMMAND [ARG...]
 *
 * Runs COMMAND in a new network namespace, whose loopback addresses relay the rpcbind, NFS and
 * MOUNT ports to the caller's IPv4 ADDRESS. Every round trip, and every connection's set-up, takes
 * RTT_MS longer. Needs root, but no queueing discipline in the kernel.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A connection has at most RING_BYTES on its way, as if that were its TCP window. */
enum { RING_BYTES = 16 << 20, RING_CHUNKS = 8192, CHUNK_MAX = 256 << 10 };
enum { PORTS = 3, NS_PER_SECOND = 1000000000 };

struct chunk {
	int64_t due;
	size_t size; /* 0 marks the end of the stream */
};

/* One direction of one connection. */
struct line {
	int from, to;
	int64_t opens;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t bytes_in, bytes_out, chunks_in, chunks_out;
	struct chunk chunks[RING_CHUNKS];
	char bytes[RING_BYTES];
};

struct relay {
	int listener;
	struct sockaddr_in server;
};

static int64_t rtt_ns;

static int64_t now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void spawn(void *(*run)(void *), void *argument)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, run, argument) != 0)
		errx(1, "cannot start a thread");
	pthread_detach(thread);
}

static void *take_in(void *argument)
{
	struct line *line = argument;
	for (ssize_t size = 1; size > 0;) {
		pthread_mutex_lock(&line->lock);
		while (RING_BYTES - (line->bytes_in - line->bytes_out) < CHUNK_MAX ||
		       line->chunks_in - line->chunks_out == RING_CHUNKS)
			pthread_cond_wait(&line->changed, &line->lock);
		pthread_mutex_unlock(&line->lock);

		size_t at = line->bytes_in % RING_BYTES, room = RING_BYTES - at;
		size = read(line->from, line->bytes + at, room < CHUNK_MAX ? room : CHUNK_MAX);
		int64_t sent = now() > line->opens ? now() : line->opens;
		struct chunk chunk = {sent + rtt_ns / 2, size > 0 ? (size_t)size : 0};

		pthread_mutex_lock(&line->lock);
		line->chunks[line->chunks_in++ % RING_CHUNKS] = chunk;
		line->bytes_in += chunk.size;
		pthread_cond_broadcast(&line->changed);
		pthread_mutex_unlock(&line->lock);
	}
	return NULL;
}

static struct chunk await_chunk(struct line *line)
{
	pthread_mutex_lock(&line->lock);
	while (line->chunks_in == line->chunks_out)
		pthread_cond_wait(&line->changed, &line->lock);
	struct chunk chunk = line->chunks[line->chunks_out % RING_CHUNKS];
	pthread_mutex_unlock(&line->lock);

	struct timespec due = {chunk.due / NS_PER_SECOND, (long)(chunk.due % NS_PER_SECOND)};
	if (chunk.due > now())
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	return chunk;
}

static void *hand_on(void *argument)
{
	struct line *line = argument;
	for (struct chunk chunk; (chunk = await_chunk(line)).size > 0;) {
		/* If the receiver has gone, the rest is drained and dropped. */
		send(line->to, line->bytes + line->bytes_out % RING_BYTES, chunk.size,
		     MSG_NOSIGNAL);

		pthread_mutex_lock(&line->lock);
		line->chunks_out++;
		line->bytes_out += chunk.size;
		pthread_cond_broadcast(&line->changed);
		pthread_mutex_unlock(&line->lock);
	}
	shutdown(line->to, SHUT_WR);
	close(line->from);
	close(line->to);
	munmap(line, sizeof *line);
	return NULL;
}

static void start_line(int from, int to, int64_t opens)
{
	struct line *line = mmap(NULL, sizeof *line, PROT_READ | PROT_WRITE,
	                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (line == MAP_FAILED || (line->from = dup(from)) < 0 || (line->to = dup(to)) < 0)
		err(1, "cannot relay a connection");
	line->opens = opens;
	pthread_mutex_init(&line->lock, NULL);
	pthread_cond_init(&line->changed, NULL);
	setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	spawn(take_in, line);
	spawn(hand_on, line);
}

static void *run_relay(void *argument)
{
	const struct relay *relay = argument;
	for (int client; (client = accept(relay->listener, NULL, NULL)) >= 0;) {
		int server = socket(AF_INET, SOCK_STREAM, 0);
		if (connect(server, (const struct sockaddr *)&relay->server, sizeof relay->server))
			err(1, "connect to port %d", ntohs(relay->server.sin_port));
		start_line(client, server, now() + rtt_ns);
		start_line(server, client, 0);
		close(client);
		close(server);
	}
	err(1, "accept");
}

/* Loopback is all that the new namespace has, so "any address" exposes nothing. */
static struct relay listen_for(struct in_addr server, uint16_t port)
{
	struct ifreq up = {.ifr_name = "lo", .ifr_flags = IFF_UP};
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (ioctl(listener, SIOCSIFFLAGS, &up) != 0 ||
	    bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
	    listen(listener, 128) != 0)
		err(1, "listen on port %d", port);
	address.sin_addr = server;
	return (struct relay){listener, address};
}

int main(int argc, char **argv)
{
	static const uint16_t ports[PORTS] = {111, 2049, 20048};
	static struct relay relays[PORTS];
	struct in_addr server;
	if (argc < 4 || inet_pton(AF_INET, argv[2], &server) != 1)
		errx(2, "usage: with-latency RTT_MS ADDRESS COMMAND [ARG...]");
	rtt_ns = (int64_t)(strtod(argv[1], NULL) * 1e6);

	int outer = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	if (outer < 0 || unshare(CLONE_NEWNET) != 0)
		err(1, "cannot make a network namespace");
	for (size_t i = 0; i < PORTS; i++)
		relays[i] = listen_for(server, ports[i]);

	pid_t child = fork();
	if (child == 0) {
		execvp(argv[3], argv + 3);
		err(127, "%s", argv[3]);
	}
	if (child < 0 || setns(outer, CLONE_NEWNET) != 0)
		err(1, "cannot start the relay");
	prctl(PR_SET_TIMERSLACK, 1);
	for (size_t i = 0; i < PORTS; i++)
		spawn(run_relay, &relays[i]);

	int status;
	if (waitpid(child, &status, 0) < 0)
		err(1, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
