/* The connection manager: which transports a service has, and which of them a call takes. */
#include "rpc/engine.h"

#include "rpc/socket.h"

#include <stdlib.h>

/* More than this on one connection, and another pays: servers work on each with its own threads. */
#define LOAD_PER_CONNECTION (512 * KIB)
enum { TUNED_CONNECTIONS = 2 };

struct rpc_service *rpc_service_new(struct rpc_engine *engine,
                                    const struct rpc_service_settings *settings)
{
	struct rpc_service *service;

	if (engine->service_count == SERVICES_MAX || !(service = calloc(1, sizeof *service)))
		return NULL;
	service->engine = engine;
	service->settings = *settings;
	service->port = settings->port;
	service->reserved =
		engine->settings->resvport == RESVPORT_YES && settings->program != &rpcbind_program;
	engine->services[engine->service_count++] = service;
	return service;
}

/* For the service's present kind of source port. NULL without memory. */
static struct transport *transport_at(struct rpc_service *service, unsigned index)
{
	struct transport **place =
		&service->transports[service->reserved * RPC_CONNECTIONS_MAX + index];
	struct transport *transport = *place;

	if (transport || !(transport = calloc(1, sizeof *transport)))
		return transport;
	transport->service = service;
	transport->index = index;
	transport->reserved = service->reserved;
	transport->connect_job.run = connect_run;
	TAILQ_INIT(&transport->waiting);
	TAILQ_INIT(&transport->sent);
	TAILQ_INSERT_TAIL(&service->engine->transports, transport, link);
	return *place = transport;
}

static void preconnect(struct transport *transport, const struct rpc_caller *caller, int64_t now)
{
	if (transport->state != TRANSPORT_CLOSED)
		return;
	transport->timeout = caller->timeout;
	transport->used_at = now;
	transport_connect(transport);
}

void rpc_service_preconnect(struct rpc_service *service, const struct rpc_caller *caller)
{
	struct rpc_engine *engine = service->engine;
	struct transport *transport;
	nfsc_error ignored; /* the first call meets the same failure, and reports it */

	engine_lock(engine);
	if (engine_start(engine, &ignored) == 0 && (transport = transport_at(service, 0)))
		preconnect(transport, caller, clock_now());
	engine_unlock(engine);
}

void manager_resume(struct rpc_service *service)
{
	const struct transport *transport;

	TAILQ_FOREACH (transport, &service->engine->transports, link) {
		if (transport->service == service && transport->state == TRANSPORT_OPEN &&
		    !TAILQ_EMPTY(&transport->waiting)) {
			wakeup_signal(&service->engine->wake);
			return;
		}
	}
}

void rpc_service_resume(struct rpc_service *service)
{
	engine_lock(service->engine);
	manager_resume(service);
	engine_unlock(service->engine);
}

bool rpc_service_reserve(struct rpc_service *service)
{
	struct rpc_engine *engine = service->engine;

	if (engine->settings->resvport == RESVPORT_NO || !socket_may_reserve())
		return false;
	engine_lock(engine);
	if (!service->reserved)
		log_line(&engine->settings->log, NFSC_LOG_TRACE,
		         "%s: moving to a reserved source port", service->settings.program->name);
	service->reserved = true;
	engine_unlock(engine);
	return true;
}

int64_t rpc_service_round_trip(const struct rpc_service *service)
{
	return service->round_trip;
}

/* Small servers that put every program on one port can crash on a second connection. */
static bool shares_port(const struct rpc_service *service)
{
	const struct rpc_engine *engine = service->engine;

	for (unsigned i = 0; i < engine->service_count; i++)
		if (engine->services[i]->settings.program->number !=
		            service->settings.program->number &&
		    engine->services[i]->port == service->port)
			return true;
	return service->settings.shared;
}

static unsigned connection_limit(const struct rpc_service *service)
{
	const struct rpc_settings *settings = service->engine->settings;

	if (!service->settings.carries_data)
		return 1;
	if (settings->connections > 0)
		return settings->connections;
	if (service_is_spread(service) && service->engine->addresses.count > 1)
		return RPC_CONNECTIONS_MAX;
	return shares_port(service) ? 1 : TUNED_CONNECTIONS;
}

/*
 * A further connection takes calls only once it is open, so that a server which allows just one
 * holds nothing up.
 */
static struct transport *choose_by_load(struct rpc_call *call, int64_t now)
{
	struct rpc_service *service = call->request.service;
	struct transport *best = transport_at(service, 0);
	unsigned limit = connection_limit(service);

	for (unsigned i = 1; best && i < limit && best->load >= LOAD_PER_CONNECTION; i++) {
		struct transport *next = transport_at(service, i);

		if (next && service->has_served)
			preconnect(next, call->request.caller, now);
		if (!next || next->state != TRANSPORT_OPEN)
			break;
		if (next->load < best->load)
			best = next;
	}
	return best;
}

struct transport *manager_choose(struct rpc_call *call, int64_t now)
{
	struct rpc_service *service = call->request.service;
	unsigned addresses = service->engine->addresses.count;

	assert(engine_is_held(service->engine));
	if (service_is_spread(service) && addresses > 1)
		return transport_at(service, call->request.affinity %
		                                     LESSER(addresses, connection_limit(service)));
	return choose_by_load(call, now);
}
