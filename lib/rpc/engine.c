/* The engine's life, and its I/O thread. */
#include "rpc/engine.h"

#include "base/error.h"
#include "base/hash.h"
#include "rpc/tls/tls.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define TICK (25 * MILLISECOND)
/* After so long without a call the thread stops ticking, and spare memory goes back. */
#define AWAKE_FOR (3 * SECOND)
#define STACK_SIZE (512 * KIB)

enum { TRANSPORTS_MAX = SERVICES_MAX * TRANSPORTS_PER_SERVICE };

struct watch {
	struct pollfd polls[TRANSPORTS_MAX + 1]; /* the wakeup, then each open transport */
	struct transport *transports[TRANSPORTS_MAX + 1];
	nfds_t count;
	bool ready;      /* something is readable that poll cannot see */
	bool has_paused; /* nothing tells when memory is free again */
};

static void gather(struct rpc_engine *engine, struct watch *watch)
{
	int64_t now = clock_now();
	struct transport *transport;

	watch->polls[0] = (struct pollfd){.fd = engine->wake.read_fd, .events = POLLIN};
	watch->count = 1;
	watch->ready = watch->has_paused = false;
	TAILQ_FOREACH (transport, &engine->transports, link) {
		struct connection *connection = &transport->connection;
		bool writing = outgoing_size(&connection->outgoing) > 0;

		if (transport->state != TRANSPORT_OPEN)
			continue;
		bool reading = !transfer_pauses_input(transport, now);

		watch->ready |= reading && stream_has_buffered(&connection->stream);
		watch->has_paused |= !reading;
		watch->transports[watch->count] = transport;
		watch->polls[watch->count++] = (struct pollfd){
			.fd = connection->stream.fd,
			.events = (short)((reading ? POLLIN : 0) | (writing ? POLLOUT : 0))};
	}
}

static void serve(struct transport *transport, struct pollfd polled)
{
	uint8_t spill[32 * KIB];
	nfsc_error error;
	int result = 0;

	if ((polled.revents & ~POLLOUT) ||
	    ((polled.events & POLLIN) && stream_has_buffered(&transport->connection.stream)))
		result = transfer_serve_input(transport, spill, sizeof spill, &error);
	if (result == 0)
		result = transfer_serve_output(transport, &error);
	if (result < 0)
		transport_failed(transport, &error, clock_now());
}

/* Ticks if it is time, and returns how long poll may wait. */
static int tick_if_due(struct rpc_engine *engine)
{
	int64_t now = clock_now();

	if (now >= engine->next_tick) {
		retry_tick(engine, now);
		engine->next_tick = now + TICK;
	}
	if (!TAILQ_EMPTY(&engine->calls))
		engine->busy_at = now;
	engine->asleep = now - engine->busy_at > AWAKE_FOR;
	if (engine->asleep)
		buffer_pool_drain(&engine->buffers);
	return clock_poll_timeout(
		LESSER(timer_next(engine), engine->asleep ? INT64_MAX : engine->next_tick) - now);
}

static void *run(void *argument)
{
	struct rpc_engine *engine = argument;
	struct watch watch;

	engine_lock(engine);
	while (!engine->stopping) {
		int timeout = tick_if_due(engine);

		gather(engine, &watch);
		call_unlock_and_announce(engine);
		/* If poll fails, no event is set, and the calls' deadlines still end them. */
		poll(watch.polls, watch.count,
		     watch.ready        ? 0
		     : watch.has_paused ? LESSER(timeout, 1)
		                        : timeout);
		if (watch.polls[0].revents)
			wakeup_clear(&engine->wake);
		engine_lock(engine);
		for (nfds_t i = 1; i < watch.count; i++)
			serve(watch.transports[i], watch.polls[i]);
		timer_fire_due(engine);
	}
	call_unlock_and_announce(engine);
	return NULL;
}

int engine_start(struct rpc_engine *engine, nfsc_error *error)
{
	int result;

	assert(engine_is_held(engine));
	if (engine->stopping)
		return fail_errno(error, ECANCELED);
	if (fork_guard_is_armed(&engine->fork_guard))
		return 0;
	if ((result = wakeup_open(&engine->wake)) == 0 &&
	    (result = wakeup_open(&engine->stop)) == 0)
		result = thread_start(&engine->thread, STACK_SIZE, run, engine);
	if (result < 0) {
		wakeup_close(&engine->wake);
		wakeup_close(&engine->stop);
		return nfsc_error_set(error, -result, "cannot start the I/O thread");
	}
	inherited_note(&engine->pipe_ends[0], engine->wake.read_fd);
	inherited_note(&engine->pipe_ends[1], engine->wake.write_fd);
	inherited_note(&engine->pipe_ends[2], engine->stop.read_fd);
	inherited_note(&engine->pipe_ends[3], engine->stop.write_fd);
	engine->next_xid = (uint32_t)hash_random();
	fork_guard_arm(&engine->fork_guard);
	return 0;
}

void engine_resume_ticks(struct rpc_engine *engine, int64_t now)
{
	assert(engine_is_held(engine));
	engine->busy_at = now;
	if (engine->asleep)
		wakeup_signal(&engine->wake);
	engine->asleep = false;
}

/* Connections that only add speed must leave the program nearly all of its descriptors. */
static unsigned tuned_connections_max(void)
{
	enum { SHARE = 64 };
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	return (unsigned)LESSER(GREATER(limit.rlim_cur / SHARE, USUAL_CONNECTIONS),
	                        RPC_CONNECTIONS_MAX);
}

struct rpc_engine *rpc_engine_new(const struct rpc_settings *settings)
{
	struct rpc_service_settings rpcbind = {.program = &rpcbind_program,
	                                       .port = settings->rpcbind_port};
	struct rpc_engine *engine = malloc(sizeof *engine);

	if (!engine)
		return NULL;
	*engine = (struct rpc_engine){.lock = PTHREAD_MUTEX_INITIALIZER,
	                              .firing = PTHREAD_MUTEX_INITIALIZER,
	                              .settings = settings,
	                              .tuned_connections_max = tuned_connections_max(),
	                              .wake = WAKEUP_CLOSED,
	                              .stop = WAKEUP_CLOSED};
	buffer_pool_init(&engine->buffers);
	event_init(&engine->offloads);
	TAILQ_INIT(&engine->transports);
	TAILQ_INIT(&engine->calls);
	TAILQ_INIT(&engine->ending);
	/* Connecting to a service waits for the connection to rpcbind, so no job may queue. */
	pool_init(&engine->connect_pool, 4 * TRANSPORTS_MAX, STACK_SIZE, 0);
	pool_init(&engine->cipher_pool, CIPHER_THREADS, STACK_SIZE, POOL_QUEUES);
	engine->rpcbind = rpc_service_new(engine, &rpcbind);
	if (settings->tls.mode != XPRTSEC_NONE)
		engine->tls = tls_client_new(&settings->tls, settings->host);
	if (engine->rpcbind && (engine->tls || settings->tls.mode == XPRTSEC_NONE))
		return engine;
	rpc_engine_free(engine);
	return NULL;
}

static void stop(struct rpc_engine *engine)
{
	engine_lock(engine);
	engine->stopping = true;
	engine_unlock(engine);
	rpc_caller_cancel(engine, &engine->own_caller);
	event_raise(&engine->offloads);
	wakeup_signal(&engine->stop);
	wakeup_signal(&engine->wake);
	pthread_join(engine->thread, NULL);
}

void rpc_engine_free(struct rpc_engine *engine)
{
	struct transport *transport, *next;

	if (fork_guard_is_armed(&engine->fork_guard))
		stop(engine);
	pool_destroy(&engine->connect_pool);
	pool_destroy(&engine->cipher_pool);
	engine_lock(engine);
	TAILQ_FOREACH_SAFE (transport, &engine->transports, link, next) {
		/* A detached call such as UMNT is delivered; a cancelled write is discarded. */
		if (transport->state == TRANSPORT_OPEN)
			transport_close(transport,
			                transport->service->settings.carries_data &&
			                        transport->connection.outgoing.head.buffer);
		free(transport);
	}
	engine_unlock(engine);
	for (unsigned i = 0; i < engine->service_count; i++)
		free(engine->services[i]);
	tls_client_free(engine->tls);
	fork_guard_destroy(&engine->fork_guard);
	wakeup_close(&engine->wake);
	wakeup_close(&engine->stop);
	event_destroy(&engine->offloads);
	buffer_pool_destroy(&engine->buffers);
	pthread_mutex_destroy(&engine->firing);
	pthread_mutex_destroy(&engine->lock);
	free(engine);
}

bool rpc_engine_is_inherited(const struct rpc_engine *engine)
{
	return fork_guard_has_forked(&engine->fork_guard);
}

struct buffer_pool *rpc_engine_buffers(struct rpc_engine *engine)
{
	return &engine->buffers;
}

void rpc_engine_count(struct rpc_engine *engine, nfsc_counters *counters)
{
	engine_lock(engine);
	*counters = engine->counters;
	counters->rtt_mean_ns = engine->latency_sum / GREATER(engine->latency_count, 1);
	engine_unlock(engine);
}

static void describe(const struct transport *transport, nfsc_connection *out)
{
	const struct connection *connection = &transport->connection;

	*out = (nfsc_connection){.local_port = address_port(&connection->local),
	                         .remote_port = address_port(&connection->remote)};
	snprintf(out->service, sizeof out->service, "%s", transport_name(transport));
	address_text(&connection->local, out->local_address);
	address_text(&connection->remote, out->remote_address);
}

size_t rpc_engine_describe(struct rpc_engine *engine, nfsc_connection *connections, size_t capacity)
{
	const struct transport *transport;
	size_t count = 0;

	engine_lock(engine);
	TAILQ_FOREACH (transport, &engine->transports, link)
		if (transport->state == TRANSPORT_OPEN && count++ < capacity)
			describe(transport, &connections[count - 1]);
	engine_unlock(engine);
	return count;
}
