/* Opens a transport's connection, as plain blocking code: the name, the port, TCP, then TLS. */
#include "rpc/engine.h"

#include "base/error.h"
#include "rpc/socket.h"
#include "rpc/tls/tls.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The settings of one attempt, copied under the lock. */
struct attempt {
	struct rpc_service *service;
	struct transport *transport; /* NULL for a diagnosis */
	struct address_list addresses;
	struct rpc_caller caller;
	struct socket_plan plan;
	int64_t retransmit_timeout;
	unsigned failures;
	bool is_reconnect;
	const char *port_source;
	nfsc_error rpcbind_failure; /* why the port is only assumed */
};

static void enter_phase(const struct attempt *attempt, const char *phase)
{
	if (!attempt->transport)
		return;
	engine_lock(attempt->service->engine);
	attempt->transport->phase = phase;
	engine_unlock(attempt->service->engine);
}

/* The name is looked up again while connecting keeps failing, in case it has moved. */
static int find_addresses(struct attempt *attempt, nfsc_error *error)
{
	struct rpc_engine *engine = attempt->service->engine;
	struct address_list found;
	int result;

	if (attempt->addresses.count > 0 && attempt->failures % 4 != 3)
		return 0;
	enter_phase(attempt, "looking up its name");
	result = address_resolve(engine, engine->settings->host, &found, error);
	if (result < 0)
		return attempt->addresses.count > 0 ? 0 : result;
	engine_lock(engine);
	attempt->addresses = engine->addresses = found;
	engine_unlock(engine);
	return 0;
}

static int assume_port(struct attempt *attempt, int answer, nfsc_error *error)
{
	const struct rpc_service_settings *settings = &attempt->service->settings;

	if (answer == 0)
		error_format(error, ECONNREFUSED, "rpcbind on %s has no %s version %u over TCP",
		             attempt->service->engine->settings->host, settings->program->name,
		             settings->program->version);
	else if (answer != -ECONNREFUSED && answer != -EHOSTUNREACH && answer != -EPROTONOSUPPORT)
		return answer;
	attempt->rpcbind_failure = *error;
	attempt->plan.port = settings->fallback_port;
	attempt->port_source = "assumed, without rpcbind";
	return 0;
}

/* A reconnect tries the old port first, and then asks again: a restart can move it. */
static int find_port(struct attempt *attempt, nfsc_error *error)
{
	struct rpc_service *service = attempt->service;
	int answer;

	attempt->port_source = "given";
	if (service->settings.port != 0 || (attempt->is_reconnect && attempt->failures == 0))
		return 0;
	enter_phase(attempt, "asking rpcbind for its port");
	answer = rpcbind_find_port(service->engine, &attempt->caller, service->settings.program,
	                           error);
	if (answer <= 0)
		return attempt->is_reconnect ? 0 : assume_port(attempt, answer, error);
	attempt->plan.port = (uint16_t)answer;
	attempt->port_source = "from rpcbind";
	return 0;
}

static int explain_failure(const struct attempt *attempt, nfsc_error *error)
{
	const struct rpc_service *service = attempt->service;

	if (service->settings.sequencer && error->code == ECONNREFUSED)
		error_hint(error, "nothing listens there: check that the server is running, and "
		                  "give another port as the option nfsport");
	else if (attempt->rpcbind_failure.code != 0 && error->kind == NFSC_KIND_UNREACHABLE)
		error_hint(error,
		           "that port was assumed (%s); is the server running? Without rpcbind, "
		           "give the options mountport and nfsport",
		           attempt->rpcbind_failure.message);
	else if (error->code == ECONNREFUSED)
		error_hint(error, service->settings.port != 0
		                          ? "nothing listens there: check the port, and that the "
		                            "server is running"
		                          : "rpcbind gave that port: the server may have stopped, "
		                            "or a firewall rejects it");
	return FAIL_WHILE(error, "cannot connect to %s on %s port %u",
	                  service->settings.program->name, service->engine->settings->host,
	                  attempt->plan.port);
}

static unsigned first_address(const struct transport *transport)
{
	struct rpc_engine *engine = transport->service->engine;
	unsigned first;

	engine_lock(engine);
	first = service_is_spread(transport->service) ? transport->index + transport->address_offset
	                                              : engine->preferred_address;
	engine_unlock(engine);
	return first;
}

/* Saves a round trip where the guess is right, and costs the server one refusal where it is not. */
static void guess_port(struct attempt *attempt)
{
	const struct rpc_service_settings *settings = &attempt->service->settings;
	struct socket_plan plan = attempt->plan;

	if (settings->port != 0 || settings->usual_port == 0 || attempt->is_reconnect)
		return;
	plan.port = settings->usual_port;
	plan.first = attempt->plan.first = first_address(attempt->transport);
	attempt->plan.early_fd = socket_begin(&plan);
}

static void drop_guess(struct attempt *attempt)
{
	if (attempt->plan.early_fd >= 0)
		close(attempt->plan.early_fd);
	attempt->plan.early_fd = -1;
}

/* A tunnel is a property of the port, so it holds for each program that is called there. */
static bool needs_tls(const struct attempt *attempt)
{
	const struct rpc_engine *engine = attempt->service->engine;

	if (engine->settings->tls.mode == XPRTSEC_TUNNEL)
		for (unsigned i = 0; i < engine->service_count; i++)
			if (engine->services[i]->settings.carries_data &&
			    engine->services[i]->settings.port == attempt->plan.port)
				return true;
	return engine->tls && attempt->service->settings.carries_data;
}

static int start_tls(const struct attempt *attempt, struct stream *stream, nfsc_error *error)
{
	const struct rpc_engine *engine = attempt->service->engine;
	int result;

	enter_phase(attempt, "starting TLS");
	result = tls_start(engine->tls, stream, attempt->service->settings.program,
	                   attempt->plan.deadline, error);
	if (result < 0)
		stream_close(stream, true);
	if (result != -ECONNRESET || error->protocol != NFSC_PROTOCOL_NONE ||
	    attempt->is_reconnect || engine->settings->tls.mode != XPRTSEC_TUNNEL)
		return result;
	error_format(error, EACCES, "%s port %u does not take TLS from the first byte",
	             engine->settings->host, attempt->plan.port);
	error_hint(error, "give the tunnel's port as the option nfsport; for a server that starts "
	                  "TLS within RPC, use xprtsec=tls");
	error->protocol = NFSC_PROTOCOL_TLS;
	return -EACCES;
}

static int connect_stream(struct attempt *attempt, struct stream *stream, unsigned *winner,
                          nfsc_error *error)
{
	struct rpc_service *service = attempt->service;
	/* Only now, since rpcbind's connection may just have shown which address works. */
	unsigned first = first_address(attempt->transport);
	const char *source = service->engine->settings->source_address;
	int result;

	enter_phase(attempt, "connecting");
	if (first != attempt->plan.first || attempt->plan.port != service->settings.usual_port)
		drop_guess(attempt);
	attempt->plan.first = first;
	attempt->plan.deadline.at =
		clock_now() + (attempt->retransmit_timeout << LESSER(attempt->failures, 1));
	if ((source &&
	     address_resolve(service->engine, source, &attempt->plan.sources, error) < 0) ||
	    (result = socket_connect(&attempt->plan, winner, error)) < 0)
		return explain_failure(attempt, error);
	*stream = (struct stream){.fd = result};
	inherited_note(&attempt->transport->socket, stream->fd);
	return needs_tls(attempt) ? start_tls(attempt, stream, error) : 0;
}

static void plan_attempt(struct attempt *attempt, struct transport *transport)
{
	struct rpc_service *service = transport->service;
	struct rpc_engine *engine = service->engine;

	engine_lock(engine);
	*attempt = (struct attempt){
		.service = service,
		.transport = transport,
		.addresses = engine->addresses,
		.caller = {.timeout = transport->timeout, .parent = &engine->own_caller},
		.failures = transport->failures,
		.is_reconnect = service->has_connected};
	attempt->plan = (struct socket_plan){.settings = engine->settings,
	                                     .addresses = &attempt->addresses,
	                                     .port = service->port,
	                                     .reserved = transport->reserved,
	                                     .source_port = transport->source_port,
	                                     .deadline.stop_fd = engine->stop.read_fd,
	                                     .early_fd = -1};
	attempt->retransmit_timeout = retry_first_timeout(transport->timeout);
	/* With a port to fall back on, a silent rpcbind must not use up all the time. */
	if (attempt->is_reconnect)
		attempt->caller.timeout = attempt->retransmit_timeout;
	engine_unlock(engine);
}

static void remember_route(const struct attempt *attempt, unsigned winner)
{
	struct rpc_engine *engine = attempt->service->engine;

	attempt->service->port = attempt->plan.port;
	if (service_is_spread(attempt->service) || attempt->transport->index > 0)
		return;
	if (winner != engine->preferred_address % attempt->addresses.count)
		attempt->service->round_trip = 0;
	engine->preferred_address = winner;
}

void connect_run(struct job *job)
{
	struct transport *transport = CONTAINER_OF(job, struct transport, connect_job);
	struct rpc_engine *engine = transport->service->engine;
	struct stream stream = {.fd = -1};
	struct attempt attempt;
	unsigned winner = 0;
	nfsc_error error;
	int result;

	plan_attempt(&attempt, transport);
	if ((result = find_addresses(&attempt, &error)) == 0) {
		guess_port(&attempt);
		if ((result = find_port(&attempt, &error)) == 0)
			result = connect_stream(&attempt, &stream, &winner, &error);
		else
			drop_guess(&attempt);
	}
	engine_lock(engine);
	transport->phase = NULL;
	if (result == 0) {
		remember_route(&attempt, winner);
		transport_connected(transport, stream, clock_now());
	} else if (!engine->stopping) {
		transport->source_port = result == -EADDRNOTAVAIL ? 0 : transport->source_port;
		transport_failed(transport, &error, clock_now());
	}
	engine_unlock(engine);
}

int rpc_probe_addresses(struct rpc_engine *engine, char *text, size_t size, nfsc_error *error)
{
	struct attempt attempt = {.service = engine->rpcbind};
	int result = find_addresses(&attempt, error);

	text[0] = '\0';
	for (unsigned i = 0; i < attempt.addresses.count; i++) {
		char address[ADDRESS_TEXT_SIZE];
		size_t used = strlen(text);

		snprintf(text + used, size - used, "%s%s", i > 0 ? ", " : "",
		         address_text(&attempt.addresses.items[i], address));
	}
	return result;
}

int rpc_probe_port(struct rpc_service *service, const struct rpc_caller *caller,
                   const char **source, nfsc_error *error)
{
	struct attempt attempt = {.service = service,
	                          .caller = {.timeout = caller->timeout, .parent = caller},
	                          .plan.port = service->settings.port};
	int result = find_port(&attempt, error);

	*source = attempt.port_source;
	return result < 0 ? result : attempt.plan.port;
}
