/* The engine's life, and its I/O thread. */
#include "rpc/engine.h"

#include "base/error.h"
#include "base/hash.h"
#include "rpc/tls/tls.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#define TICK (25 * MILLISECOND)
/* After so long without a call the thread stops ticking, and spare memory goes back. */
#define AWAKE_FOR (3 * SECOND)
#define STACK_SIZE (512 * KIB)

enum { TRANSPORTS_MAX = SERVICES_MAX * TRANSPORTS_PER_SERVICE };

struct watch {
	struct pollfd polls[TRANSPORTS_MAX + 1]; /* the wakeup, then each open transport */
	struct transport *transports[TRANSPORTS_MAX + 1];
	nfds_t count;
	bool ready; /* something is readable that poll cannot see */
};

static void gather(struct rpc_engine *engine, struct watch *watch)
{
	watch->polls[0] = (struct pollfd){.fd = engine->wake.read_fd, .events = POLLIN};
	watch->count = 1;
	watch->ready = false;
	LIST_EACH (link, &engine->transports) {
		struct transport *transport = CONTAINER_OF(link, struct transport, link);
		struct connection *connection = &transport->connection;
		bool writing = outgoing_size(&connection->outgoing) > 0;

		if (transport->state != TRANSPORT_OPEN)
			continue;
		watch->ready |= stream_has_buffered(&connection->stream);
		watch->transports[watch->count] = transport;
		watch->polls[watch->count++] = (struct pollfd){
			.fd = connection->stream.fd, .events = writing ? POLLIN | POLLOUT : POLLIN};
	}
}

static void serve(struct transport *transport, short events)
{
	uint8_t spill[32 * KIB];
	nfsc_error error;
	int result = 0;

	if ((events & ~POLLOUT) || stream_has_buffered(&transport->connection.stream))
		result = transfer_serve_input(transport, spill, sizeof spill, &error);
	if (result == 0)
		result = transfer_serve_output(transport, &error);
	if (result < 0)
		transport_failed(transport, &error, clock_now());
}

/* Ticks if it is time, and returns how long poll may wait. */
static int keep_time(struct rpc_engine *engine)
{
	int64_t now = clock_now();

	if (now >= engine->next_tick) {
		retry_tick(engine, now);
		engine->next_tick = now + TICK;
	}
	if (!list_is_empty(&engine->calls))
		engine->busy_at = now;
	engine->asleep = now - engine->busy_at > AWAKE_FOR;
	if (!engine->asleep)
		return clock_poll_timeout(engine->next_tick - now);
	buffer_pool_drain(&engine->buffers);
	return -1;
}

static void *run(void *argument)
{
	struct rpc_engine *engine = argument;
	struct watch watch;

	pthread_mutex_lock(&engine->lock);
	while (!engine->stopping) {
		int timeout = keep_time(engine);

		gather(engine, &watch);
		call_unlock_and_announce(engine);
		/* If poll fails, no event is set, and the calls' deadlines still end them. */
		poll(watch.polls, watch.count, watch.ready ? 0 : timeout);
		if (watch.polls[0].revents)
			wakeup_clear(&engine->wake);
		pthread_mutex_lock(&engine->lock);
		for (nfds_t i = 1; i < watch.count; i++)
			serve(watch.transports[i], watch.polls[i].revents);
	}
	call_unlock_and_announce(engine);
	return NULL;
}

int engine_start(struct rpc_engine *engine, nfsc_error *error)
{
	int result;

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
	engine->next_xid = (uint32_t)hash_random();
	fork_guard_arm(&engine->fork_guard);
	return 0;
}

void engine_mind_clock(struct rpc_engine *engine, int64_t now)
{
	engine->busy_at = now;
	if (engine->asleep)
		wakeup_signal(&engine->wake);
	engine->asleep = false;
}

struct rpc_engine *rpc_engine_new(const struct rpc_settings *settings)
{
	struct rpc_service_settings rpcbind = {&rpcbind_program, .port = settings->rpcbind_port};
	struct rpc_engine *engine = malloc(sizeof *engine);

	if (!engine)
		return NULL;
	*engine = (struct rpc_engine){.lock = PTHREAD_MUTEX_INITIALIZER,
	                              .settings = settings,
	                              .wake = WAKEUP_CLOSED,
	                              .stop = WAKEUP_CLOSED};
	buffer_pool_init(&engine->buffers);
	list_init(&engine->transports);
	list_init(&engine->calls);
	list_init(&engine->ending);
	/* Dialling a service waits for rpcbind's to be dialled, so none of them may queue. */
	pool_init(&engine->dialers, 4 * TRANSPORTS_MAX, STACK_SIZE, 0);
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
	pthread_mutex_lock(&engine->lock);
	engine->stopping = true;
	pthread_mutex_unlock(&engine->lock);
	rpc_caller_cancel(engine, &engine->own_caller);
	wakeup_signal(&engine->stop);
	wakeup_signal(&engine->wake);
	pthread_join(engine->thread, NULL);
}

void rpc_engine_free(struct rpc_engine *engine)
{
	if (fork_guard_is_armed(&engine->fork_guard))
		stop(engine);
	pool_destroy(&engine->dialers);
	LIST_EACH (link, &engine->transports) {
		struct transport *transport = CONTAINER_OF(link, struct transport, link);

		/* Only an unawaited last call is worth delivering; abandoned data is not. */
		if (transport->state == TRANSPORT_OPEN)
			transport_close(transport,
			                transport->service->settings.carries_data &&
			                        transport->connection.outgoing.head.buffer);
		free(transport);
	}
	for (unsigned i = 0; i < engine->service_count; i++)
		free(engine->services[i]);
	tls_client_free(engine->tls);
	fork_guard_destroy(&engine->fork_guard);
	wakeup_close(&engine->wake);
	wakeup_close(&engine->stop);
	buffer_pool_destroy(&engine->buffers);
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
	pthread_mutex_lock(&engine->lock);
	*counters = engine->counters;
	counters->rtt_mean_ns = engine->latency_sum / GREATER(engine->latency_count, 1);
	pthread_mutex_unlock(&engine->lock);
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
	size_t count = 0;

	pthread_mutex_lock(&engine->lock);
	LIST_EACH (link, &engine->transports) {
		struct transport *transport = CONTAINER_OF(link, struct transport, link);

		if (transport->state == TRANSPORT_OPEN && count++ < capacity)
			describe(transport, &connections[count - 1]);
	}
	pthread_mutex_unlock(&engine->lock);
	return count;
}
