/* The connection manager: which transports a service has, and which of them a call takes. */
#include "rpc/engine.h"

#include "rpc/socket.h"

#include <stdlib.h>

/* More than this on one connection, and another pays: servers work on each with its own threads. */
#define LOAD_PER_CONNECTION (512 * KIB)
/*
 * By default, a TCP connection moves two to four MiB in a round trip. So a long link gets a further
 * one for each such load, until together they could carry a fast link.
 */
#define TCP_WINDOW (2 * MIB)
#define RUN_MAX (4 * TCP_WINDOW)
#define ROUND_TRIP_PER_CONNECTION (5 * MILLISECOND)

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
	if (shares_port(service))
		return 1;
	return (unsigned)LESSER(USUAL_CONNECTIONS + service->round_trip / ROUND_TRIP_PER_CONNECTION,
	                        service->engine->tuned_connections_max);
}

/* How many connections are worth opening for a call, if all that are open are loaded. */
static size_t connections_wanted(const struct rpc_call *call)
{
	const struct rpc_service *service = call->request.service;

	if (service->engine->settings->connections > 0)
		return RPC_CONNECTIONS_MAX;
	/* A listing or a small call is no measure of the bytes that will come. */
	if (transport_load_of(call) < LOAD_PER_CONNECTION)
		return USUAL_CONNECTIONS;
	return USUAL_CONNECTIONS + service->load / TCP_WINDOW;
}

/*
 * A server answers the calls of one connection in any order, and the connections are read by age.
 * So reads that are neighbours go together, and little arrives long before it is needed.
 */
static struct transport *continue_run(struct transport *least_loaded)
{
	struct rpc_service *service = least_loaded->service;
	struct transport *last = service->run;

	if (!last || last->state != TRANSPORT_OPEN || last->reserved != least_loaded->reserved ||
	    last->load >= least_loaded->load + RUN_MAX)
		service->run = least_loaded;
	return service->run;
}

/*
 * A further connection takes calls only once it is open, so that a server which allows just one
 * holds nothing up. Those after the second are opened together.
 */
static struct transport *choose_by_load(struct rpc_call *call, int64_t now)
{
	struct rpc_service *service = call->request.service;
	struct transport *best = transport_at(service, 0);
	unsigned limit = connection_limit(service);

	for (unsigned i = 1; best && i < limit && best->load >= LOAD_PER_CONNECTION; i++) {
		struct transport *next = transport_at(service, i);

		if (next && service->has_served && i < connections_wanted(call))
			preconnect(next, call->request.caller, now);
		if (!next || (next->state != TRANSPORT_OPEN && i < USUAL_CONNECTIONS))
			break;
		if (next->state == TRANSPORT_OPEN && next->load < best->load)
			best = next;
	}
	return best && call_has_expendable_reply(call) ? continue_run(best) : best;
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
