/*
 * Which context a call uses, and when one is built or given up. Each of a service's connections
 * has its own: they may lead to different machines, and need not share one sequence window.
 */
#include "rpc/gss/gss.h"

#include "base/error.h"
#include "rpc/engine.h"
#include "rpc/gss/message.h"
#include "rpc/gss/setup.h"

#include <stdio.h>
#include <stdlib.h>

/* How often one call may find its context gone. */
enum { RENEWALS_MAX = 4 };

/* Serves the transports of one index. */
struct lane {
	struct kerberos *kerberos;
	struct gss_context *context;
	struct job build;
	int64_t timeout; /* of the call that asked for the build */
	bool building;
	bool holds_calls; /* some wait for room in the window */
};

struct kerberos {
	struct rpc_auth auth; /* first, since freeing it frees the whole */
	struct rpc_service *service;
	enum gss_service protection;
	const char *wanted;
	char *principal; /* once known it stays, so that a kinit cannot change who we are */
	struct lane lanes[RPC_CONNECTIONS_MAX];
};

static struct kerberos *kerberos_of(struct rpc_auth *auth)
{
	return CONTAINER_OF(auth, struct kerberos, auth);
}

static struct lane *lane_of(const struct rpc_call *call)
{
	return &kerberos_of(call->request.auth)->lanes[call->tracking.transport->index];
}

static void give_up_context(struct lane *lane)
{
	context_retire(lane->context);
	lane->context = NULL;
}

static void fail_waiting(const struct lane *lane, const nfsc_error *why)
{
	LIST_EACH (link, &lane->kerberos->service->engine->calls) {
		struct rpc_call *call = call_on_engine(link);

		if (call->request.auth == &lane->kerberos->auth &&
		    call->tracking.state == CALL_WAITING && lane_of(call) == lane)
			call_fail(call, why);
	}
}

/* Takes over the name. */
static void note_principal(struct kerberos *kerberos, char *principal)
{
	log_line(&kerberos->service->engine->settings->log, NFSC_LOG_INFO,
	         "%s: set up a Kerberos context as %s", kerberos->service->settings.program->name,
	         principal);
	if (kerberos->principal) {
		free(principal);
		return;
	}
	kerberos->principal = principal;
	snprintf(kerberos->auth.description, sizeof kerberos->auth.description,
	         "the Kerberos principal %s", principal);
}

static void build(struct job *job)
{
	struct lane *lane = CONTAINER_OF(job, struct lane, build);
	struct kerberos *kerberos = lane->kerberos;
	struct rpc_engine *engine = kerberos->service->engine;
	struct gss_setup setup = {.service = kerberos->service,
	                          .caller = {lane->timeout, false, &engine->own_caller},
	                          .affinity = (uint32_t)(lane - kerberos->lanes),
	                          .protection = kerberos->protection};
	struct gss_context *context = NULL;
	char *principal = NULL;
	nfsc_error error;
	int result;

	pthread_mutex_lock(&engine->lock);
	setup.principal = kerberos->principal ? kerberos->principal : kerberos->wanted;
	pthread_mutex_unlock(&engine->lock);
	result = kerberos_set_up(&setup, &context, &principal, &error);
	pthread_mutex_lock(&engine->lock);
	lane->context = context;
	lane->building = false;
	if (result == 0)
		note_principal(kerberos, principal);
	else if (result != -ETIMEDOUT) /* each call has a timeout of its own, and asks again */
		fail_waiting(lane, &error);
	pthread_mutex_unlock(&engine->lock);
	wakeup_signal(&engine->wake);
}

static int admit(struct rpc_auth *auth, struct rpc_call *call, nfsc_error *error)
{
	struct lane *lane = lane_of(call);
	int result;

	(void)auth;
	if (lane->context && context_is_used_up(lane->context))
		give_up_context(lane);
	if (lane->context) {
		lane->holds_calls = !context_has_room(lane->context);
		return !lane->holds_calls;
	}
	if (lane->building)
		return 0;
	lane->timeout = call->request.caller->timeout;
	if ((result = pool_submit(&engine_of(call)->dialers, &lane->build)) < 0)
		return nfsc_error_set(error, -result, "cannot start a thread for Kerberos");
	lane->building = true;
	return 0;
}

static int seal(struct rpc_auth *auth, struct rpc_call *call, struct outgoing *message,
                nfsc_error *error)
{
	int result;

	(void)auth;
	context_issue_ticket(lane_of(call)->context, &call->tracking.ticket);
	if ((result = kerberos_seal(call, &engine_of(call)->buffers, message, error)) < 0)
		context_return_ticket(&call->tracking.ticket);
	return result;
}

static int open_reply(struct rpc_auth *auth, struct rpc_call *call,
                      const struct opaque_auth *verifier, struct slice *results, nfsc_error *error)
{
	(void)auth;
	return kerberos_open(&call->tracking.ticket, verifier, results, error);
}

static bool recover(struct rpc_auth *auth, struct rpc_call *call, uint32_t why)
{
	struct auth_ticket *ticket = &call->tracking.ticket;

	(void)auth;
	if (why != RPCSEC_GSS_CREDPROBLEM && why != RPCSEC_GSS_CTXPROBLEM)
		return false;
	if (ticket->context == lane_of(call)->context)
		give_up_context(lane_of(call));
	return ticket->renewals++ < RENEWALS_MAX;
}

static void forget(struct rpc_auth *auth, struct rpc_call *call)
{
	struct lane *lane = lane_of(call);

	(void)auth;
	context_return_ticket(&call->tracking.ticket);
	if (lane->holds_calls)
		wakeup_signal(&engine_of(call)->wake);
	lane->holds_calls = false;
}

static void destroy(struct rpc_auth *auth)
{
	struct kerberos *kerberos = kerberos_of(auth);

	for (size_t i = 0; i < COUNT_OF(kerberos->lanes); i++)
		give_up_context(&kerberos->lanes[i]);
	free(kerberos->principal);
}

struct rpc_auth *rpc_gss_new(struct rpc_service *service, const char *principal, uint32_t flavor)
{
	static const struct auth_mechanism mechanism = {admit,   seal,   open_reply,
	                                                recover, forget, destroy};
	struct kerberos *kerberos = malloc(sizeof *kerberos);

	if (!kerberos)
		return NULL;
	*kerberos = (struct kerberos){.auth = {.references = 1, .mechanism = &mechanism},
	                              .service = service,
	                              .protection = SERVICE_NONE + (flavor - FLAVOR_KRB5),
	                              .wanted = principal};
	for (size_t i = 0; i < COUNT_OF(kerberos->lanes); i++)
		kerberos->lanes[i] = (struct lane){.kerberos = kerberos, .build.run = build};
	return &kerberos->auth;
}
