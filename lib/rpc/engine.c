/* The engine's life, and its I/O thread. */
#include "rpc/engine.h"

#include "base/error.h"
#include "base/hash.h"
#include "rpc/tls.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#define TICK (25 * MILLISECOND)
/* After so long without a call the thread stops ticking, and spare memory goes back. */
#define AWAKE_FOR (3 * SECOND)
#define STACK_SIZE (512 * KIB)

enum { CHANNELS_MAX = SERVICES_MAX * CHANNELS_PER_SERVICE };

struct watch {
	struct pollfd polls[CHANNELS_MAX + 1]; /* the bell, then each open channel */
	struct channel *channels[CHANNELS_MAX + 1];
	nfds_t count;
	bool ready; /* something is readable that poll cannot see */
};

static void gather(struct rpc_engine *engine, struct watch *watch)
{
	watch->polls[0] = (struct pollfd){.fd = engine->wake.listen_fd, .events = POLLIN};
	watch->count = 1;
	watch->ready = false;
	LIST_EACH (link, &engine->channels) {
		struct channel *channel = CONTAINER_OF(link, struct channel, link);
		struct connection *connection = &channel->connection;
		bool writing = outgoing_size(&connection->outgoing) > 0;

		if (channel->state != CHANNEL_OPEN)
			continue;
		watch->ready |= stream_has_buffered(&connection->stream);
		watch->channels[watch->count] = channel;
		watch->polls[watch->count++] = (struct pollfd){
			.fd = connection->stream.fd, .events = writing ? POLLIN | POLLOUT : POLLIN};
	}
}

static void serve(struct channel *channel, short events)
{
	uint8_t spill[32 * KIB];
	nfsc_error error;
	int result = 0;

	if ((events & ~POLLOUT) || stream_has_buffered(&channel->connection.stream))
		result = transfer_serve_input(channel, spill, sizeof spill, &error);
	if (result == 0)
		result = transfer_serve_output(channel, &error);
	if (result < 0)
		channel_failed(channel, &error, clock_now());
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
			bell_silence(&engine->wake);
		pthread_mutex_lock(&engine->lock);
		for (nfds_t i = 1; i < watch.count; i++)
			serve(watch.channels[i], watch.polls[i].revents);
	}
	call_unlock_and_announce(engine);
	return NULL;
}

int engine_start(struct rpc_engine *engine, nfsc_error *error)
{
	int result;

	if (engine->stopping)
		return fail_errno(error, ECANCELED);
	if (owner_is_claimed(&engine->owner))
		return 0;
	if ((result = bell_open(&engine->wake)) == 0 && (result = bell_open(&engine->stop)) == 0)
		result = thread_start(&engine->thread, STACK_SIZE, run, engine);
	if (result < 0) {
		bell_close(&engine->wake);
		bell_close(&engine->stop);
		return nfsc_error_set(error, -result, "cannot start the I/O thread");
	}
	engine->next_xid = (uint32_t)hash_random();
	owner_claim(&engine->owner);
	return 0;
}

void engine_mind_clock(struct rpc_engine *engine, int64_t now)
{
	engine->busy_at = now;
	if (engine->asleep)
		bell_ring(&engine->wake);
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
	                              .wake = BELL_CLOSED,
	                              .stop = BELL_CLOSED};
	buffer_pool_init(&engine->buffers);
	list_init(&engine->channels);
	list_init(&engine->calls);
	list_init(&engine->ending);
	/* Dialling a service waits for rpcbind's to be dialled, so none of them may queue. */
	pool_init(&engine->dialers, 4 * CHANNELS_MAX, STACK_SIZE, false);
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
	bell_ring(&engine->stop);
	bell_ring(&engine->wake);
	pthread_join(engine->thread, NULL);
}

void rpc_engine_free(struct rpc_engine *engine)
{
	if (owner_is_claimed(&engine->owner))
		stop(engine);
	pool_destroy(&engine->dialers);
	LIST_EACH (link, &engine->channels) {
		struct channel *channel = CONTAINER_OF(link, struct channel, link);

		/* Only an unawaited last call is worth delivering; abandoned data is not. */
		if (channel->state == CHANNEL_OPEN)
			channel_close(channel, channel->service->settings.carries_data &&
			                               channel->connection.outgoing.head.buffer);
		free(channel);
	}
	for (unsigned i = 0; i < engine->service_count; i++)
		free(engine->services[i]);
	tls_client_free(engine->tls);
	owner_destroy(&engine->owner);
	bell_close(&engine->wake);
	bell_close(&engine->stop);
	buffer_pool_destroy(&engine->buffers);
	pthread_mutex_destroy(&engine->lock);
	free(engine);
}

bool rpc_engine_is_inherited(const struct rpc_engine *engine)
{
	return owner_is_another(&engine->owner);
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

static void describe(const struct channel *channel, nfsc_connection *out)
{
	const struct connection *connection = &channel->connection;

	*out = (nfsc_connection){.local_port = address_port(&connection->local),
	                         .remote_port = address_port(&connection->remote)};
	snprintf(out->service, sizeof out->service, "%s", channel_name(channel));
	address_text(&connection->local, out->local_address);
	address_text(&connection->remote, out->remote_address);
}

size_t rpc_engine_describe(struct rpc_engine *engine, nfsc_connection *connections, size_t capacity)
{
	size_t count = 0;

	pthread_mutex_lock(&engine->lock);
	LIST_EACH (link, &engine->channels) {
		struct channel *channel = CONTAINER_OF(link, struct channel, link);

		if (channel->state == CHANNEL_OPEN && count++ < capacity)
			describe(channel, &connections[count - 1]);
	}
	pthread_mutex_unlock(&engine->lock);
	return count;
}
