/*
 * Which context a call uses, and when one is built or given up. Each of a service's connections
 * has its own: they may lead to different machines, and need not share one sequence window.
 */
#include "rpc/gss/gss.h"

#include "base/error.h"
#include "rpc/engine.h"
#include "rpc/gss/message.h"
#include "rpc/gss/setup.h"
#include "rpc/gss/work.h"

#include <stdio.h>
#include <stdlib.h>

/* How often one call may find its context gone. */
enum { RENEWALS_MAX = 4 };
/* From this size on, protecting a body takes longer than handing it to another thread. */
#define LONG_BODY (128 * KIB)

/* Serves the transports of one index. */
struct context_state {
	struct kerberos *kerberos;
	struct gss_context *context;
	struct job build;
	int64_t timeout;  /* of the call that asked for the build */
	unsigned sealing; /* calls whose message is being made, or is made and not yet taken */
	bool building;
	bool holds_calls; /* some wait for room in the window */
};

struct kerberos {
	struct rpc_auth auth; /* first, since freeing it frees the whole */
	struct rpc_service *service;
	enum gss_service protection;
	const char *wanted;
	char *principal; /* once known it stays, so that a kinit cannot change who we are */
	struct context_state states[RPC_CONNECTIONS_MAX];
};

static struct kerberos *kerberos_of(struct rpc_auth *auth)
{
	return CONTAINER_OF(auth, struct kerberos, auth);
}

static struct context_state *state_of(const struct rpc_call *call)
{
	return &kerberos_of(call->request.auth)->states[call->tracking.transport->index];
}

static void give_up_context(struct context_state *state)
{
	context_retire(state->context);
	state->context = NULL;
}

static void fail_waiting(const struct context_state *state, const nfsc_error *why)
{
	struct rpc_call *call, *next;

	TAILQ_FOREACH_SAFE (call, &state->kerberos->service->engine->calls, tracking.engine_link,
	                    next)
		if (call->request.auth == &state->kerberos->auth &&
		    call->tracking.state == CALL_WAITING && state_of(call) == state)
			call_fail(call, why);
}

/* Keeps or frees `principal`. */
static void note_principal(struct kerberos *kerberos, char *principal)
{
	log_line(&kerberos->service->engine->settings->log, NFSC_LOG_TRACE,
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
	struct context_state *state = CONTAINER_OF(job, struct context_state, build);
	struct kerberos *kerberos = state->kerberos;
	struct rpc_engine *engine = kerberos->service->engine;
	struct gss_setup setup = {
		.service = kerberos->service,
		.caller = {.timeout = state->timeout, .parent = &engine->own_caller},
		.affinity = (uint32_t)(state - kerberos->states),
		.protection = kerberos->protection};
	struct gss_context *context = NULL;
	char *principal = NULL;
	nfsc_error error;
	int result;

	engine_lock(engine);
	setup.principal = kerberos->principal ? kerberos->principal : kerberos->wanted;
	engine_unlock(engine);
	result = kerberos_set_up(&setup, &context, &principal, &error);
	engine_lock(engine);
	state->context = context;
	state->building = false;
	if (result == 0)
		note_principal(kerberos, principal);
	else if (result != -ETIMEDOUT) /* each call has a timeout of its own, and asks again */
		fail_waiting(state, &error);
	engine_unlock(engine);
	wakeup_signal(&engine->wake);
}

static bool is_long(const struct rpc_call *call, size_t size)
{
	return size >= LONG_BODY && kerberos_of(call->request.auth)->protection != SERVICE_NONE;
}

static int admit(struct rpc_call *call, nfsc_error *error)
{
	struct context_state *state = state_of(call);
	int result;

	/* Each holds a second copy of its payload. */
	if (is_long(call, call->request.payload.size) &&
	    state->sealing >= CIPHER_THREADS / USUAL_CONNECTIONS)
		return ADMIT_LATER;
	if (state->context && context_is_used_up(state->context))
		give_up_context(state);
	if (state->context) {
		state->holds_calls = !context_has_room(state->context);
		return state->holds_calls ? ADMIT_LATER : ADMIT_NOW;
	}
	if (state->building)
		return ADMIT_LATER;
	state->timeout = call->request.caller->timeout;
	if ((result = pool_submit(&engine_of(call)->connect_pool, &state->build)) < 0)
		return nfsc_error_set(error, -result, "cannot start a thread for Kerberos");
	state->building = true;
	return ADMIT_LATER;
}

static int seal(struct rpc_call *call, struct outgoing *message, nfsc_error *error)
{
	struct auth_try *auth_try = &call->tracking.auth_try;
	int result;

	if (!auth_try->work) {
		context_begin_try(state_of(call)->context, auth_try);
		if (is_long(call, call->request.payload.size) && work_start_sealing(call))
			state_of(call)->sealing++;
	}
	if (!auth_try->work) {
		result = kerberos_seal(call, &engine_of(call)->buffers, message, error);
	} else if (work_is_done(auth_try)) {
		state_of(call)->sealing--;
		result = work_take_message(auth_try, message, error);
	} else {
		return ADMIT_LATER;
	}
	if (result < 0)
		context_end_try(auth_try);
	return result < 0 ? result : ADMIT_NOW;
}

/* A second copy of a reply that is being opened is dropped. */
static bool defer(struct rpc_call *call, struct slice record)
{
	struct reply_header header;
	nfsc_error ignored; /* opening it at once meets the same failure */

	if (call->tracking.auth_try.work)
		return !work_is_done(&call->tracking.auth_try);
	return is_long(call, record.size) && message_decode_reply(record, &header, &ignored) == 0 &&
	       message_check_reply(&header, &call->request, &ignored) == 0 &&
	       work_start_opening(call, record);
}

static int open_reply(struct rpc_call *call, const struct opaque_auth *verifier,
                      struct slice *results, nfsc_error *error)
{
	struct auth_try *auth_try = &call->tracking.auth_try;

	return auth_try->work ? work_take_results(auth_try, results, error)
	                      : kerberos_open(auth_try, verifier, results, error);
}

/* RFC 2203, section 5.3.3.3. */
static bool recover(struct rpc_call *call, uint32_t why)
{
	struct auth_try *auth_try = &call->tracking.auth_try;

	if (why != RPCSEC_GSS_CREDPROBLEM && why != RPCSEC_GSS_CTXPROBLEM)
		return false;
	if (auth_try->context == state_of(call)->context)
		give_up_context(state_of(call));
	return auth_try->renewals++ < RENEWALS_MAX;
}

static void forget(struct rpc_call *call)
{
	struct context_state *state = state_of(call);
	bool was_sealing = call->tracking.state != CALL_SENT;

	state->sealing -= was_sealing;
	work_drop(&call->tracking.auth_try);
	context_end_try(&call->tracking.auth_try);
	if (state->holds_calls || was_sealing)
		wakeup_signal(&engine_of(call)->wake);
	state->holds_calls = false;
}

static void destroy(struct rpc_auth *auth)
{
	struct kerberos *kerberos = kerberos_of(auth);

	for (size_t i = 0; i < COUNT_OF(kerberos->states); i++)
		give_up_context(&kerberos->states[i]);
	free(kerberos->principal);
}

struct rpc_auth *rpc_gss_new(struct rpc_service *service, const char *principal, uint32_t flavor)
{
	static const struct auth_mechanism mechanism = {.admit = admit,
	                                                .seal = seal,
	                                                .defer = defer,
	                                                .open = open_reply,
	                                                .recover = recover,
	                                                .forget = forget,
	                                                .destroy = destroy};
	struct kerberos *kerberos = malloc(sizeof *kerberos);

	if (!kerberos)
		return NULL;
	*kerberos = (struct kerberos){.auth = {.references = 1, .mechanism = &mechanism},
	                              .service = service,
	                              .protection = SERVICE_NONE + (flavor - FLAVOR_KRB5),
	                              .wanted = principal};
	for (size_t i = 0; i < COUNT_OF(kerberos->states); i++)
		kerberos->states[i] =
			(struct context_state){.kerberos = kerberos, .build.run = build};
	return &kerberos->auth;
}
