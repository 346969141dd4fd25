/* A call's life: started, waited for, finished and released. */
#include "rpc/engine.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

bool rpc_caller_is_cancelled(const struct rpc_caller *caller)
{
	for (; caller; caller = caller->parent)
		if (caller->cancelled)
			return true;
	return false;
}

void rpc_caller_cancel(struct rpc_engine *engine, struct rpc_caller *caller)
{
	struct rpc_call *call, *next;

	engine_lock(engine);
	caller->cancelled = true;
	TAILQ_FOREACH_SAFE (call, &engine->calls, tracking.engine_link, next)
		if (rpc_caller_is_cancelled(call->request.caller))
			call_finish(call, fail_errno(&call->outcome.error, ECANCELED));
	engine_unlock(engine);
}

void call_unlink(struct rpc_call *call)
{
	struct rpc_tracking *tracking = &call->tracking;
	struct transport *transport = tracking->transport;

	assert(engine_is_held(engine_of(call)));
	if (!transport)
		return;
	if ((tracking->state == CALL_SENT || tracking->auth_try.work) && mechanism_of(call)->forget)
		mechanism_of(call)->forget(call);
	if (tracking->state == CALL_SENT) {
		TAILQ_REMOVE(&transport->sent, call, tracking.transport_link);
		transport->sent_count--;
	} else {
		TAILQ_REMOVE(&transport->waiting, call, tracking.transport_link);
	}
	transport->load -= transport_load_of(call);
	transport->service->load -= transport_load_of(call);
	tracking->transport = NULL;
}

static void free_parts(struct rpc_call *call)
{
	slice_release(&call->tracking.arguments);
	slice_release(&call->request.payload);
	slice_release(&call->outcome.results);
	rpc_auth_unref(call->request.auth);
	sem_destroy(&call->tracking.done);
}

static void trace(const struct rpc_call *call, int result)
{
	const struct log *log = &engine_of(call)->settings->log;
	const struct rpc_outcome *outcome = &call->outcome;
	const char *program = call->request.program->name;

	if (!log_wants(log, NFSC_LOG_TRACE))
		return;
	if (result < 0)
		log_line(log, NFSC_LOG_TRACE, "%08x < %s %s: %s", call->tracking.xid, program,
		         call->request.name, outcome->error.message);
	else
		log_line(log, NFSC_LOG_TRACE, "%08x < %s %s: %zu bytes in %.3f ms",
		         call->tracking.xid, program, call->request.name, outcome->results.size,
		         1000 * clock_seconds(outcome->latency));
}

static void announce(struct rpc_call *call)
{
	call->tracking.state = CALL_DONE;
	if (call->request.event)
		event_raise(call->request.event);
	if (call->tracking.watcher)
		sem_post(call->tracking.watcher);
	sem_post(&call->tracking.done);
}

void call_unlock_and_announce(struct rpc_engine *engine)
{
	struct rpc_call *call;

	assert(engine_is_io_thread(engine));
	engine_unlock(engine);
	while ((call = TAILQ_FIRST(&engine->ending))) {
		TAILQ_REMOVE(&engine->ending, call, tracking.engine_link);
		announce(call);
	}
}

static void end_turn(struct rpc_call *call)
{
	if (!sequencer_of(call))
		return;
	sequencer_of(call)->end(sequencer_of(call), call);
	manager_resume(call->request.service);
}

void call_finish(struct rpc_call *call, int result)
{
	struct rpc_tracking *tracking = &call->tracking;
	struct rpc_engine *engine = engine_of(call);

	assert(tracking->state < CALL_ENDING);
	call_unlink(call);
	TAILQ_REMOVE(&engine->calls, call, tracking.engine_link);
	call->outcome.result = result;
	end_turn(call);
	trace(call, result);
	if (tracking->detached) {
		free_parts(call);
		free(call);
		return;
	}
	tracking->state = CALL_ENDING;
	if (engine_is_io_thread(engine))
		TAILQ_INSERT_TAIL(&engine->ending, call, tracking.engine_link);
	else
		announce(call);
}

void call_fail(struct rpc_call *call, const nfsc_error *error)
{
	call_finish(call, fail_again(&call->outcome.error, error));
}

void call_dispatch(struct rpc_call *call, int64_t now)
{
	struct transport *transport = manager_choose(call, now);

	call->tracking.xid = engine_of(call)->next_xid++;
	if (transport)
		transport_add(transport, call, now);
	else
		call_finish(call, fail_memory(&call->outcome.error));
}

/* `result` is that of preparing the call. */
static void launch(struct rpc_call *call, int result)
{
	struct rpc_engine *engine = engine_of(call);
	nfsc_error *error = &call->outcome.error;
	int64_t now = clock_now();

	engine_lock(engine);
	call->tracking.state = CALL_WAITING;
	call->tracking.has_been_awaited = false;
	call->tracking.watcher = NULL;
	call->tracking.progress_at = now;
	call->tracking.retransmit_timeout = retry_first_timeout(call->request.caller->timeout);
	TAILQ_INSERT_TAIL(&engine->calls, call, tracking.engine_link);
	if (result == 0 && rpc_caller_is_cancelled(call->request.caller))
		result = fail_errno(error, ECANCELED);
	if (result == 0)
		result = engine_start(engine, error);
	if (result == 0) {
		engine->counters.calls++;
		engine_resume_ticks(engine, now);
		call_dispatch(call, now);
	} else {
		call_finish(call, result);
	}
	engine_unlock(engine);
}

static int prepare(struct rpc_call *call, const struct rpc_request *request, xdrproc_t encode,
                   const void *arguments)
{
	uint32_t encoded[RPC_ARGUMENTS_MAX / sizeof(uint32_t)];
	struct slice *kept = &call->tracking.arguments;
	XDR xdr;

	call->request = *request;
	call->request.payload = slice_share(request->payload);
	rpc_auth_ref(request->auth);
	call->tracking = (struct rpc_tracking){0};
	sem_init(&call->tracking.done, 0, 0);
	memset(&call->outcome, 0, offsetof(struct rpc_outcome, error));
	xdrmem_create(&xdr, (char *)encoded, sizeof encoded, XDR_ENCODE);
	if (encode && !encode(&xdr, arguments))
		return FAIL(&call->outcome.error, EINVAL,
		            "an argument of %s is too long or invalid", request->name);
	if (slice_allocate(kept, &engine_of(call)->buffers, xdr_getpos(&xdr)) < 0)
		return fail_memory(&call->outcome.error);
	memcpy(kept->bytes, encoded, kept->size);
	return 0;
}

void rpc_call_start(struct rpc_call *call, const struct rpc_request *request, xdrproc_t encode,
                    const void *arguments)
{
	launch(call, prepare(call, request, encode, arguments));
}

static void await_announcement(struct rpc_call *call)
{
	/* It fails only for a signal. */
	while (!call->tracking.has_been_awaited)
		call->tracking.has_been_awaited = sem_wait(&call->tracking.done) == 0;
}

void rpc_call_restart(struct rpc_call *call)
{
	await_announcement(call);
	slice_release(&call->outcome.results);
	launch(call, 0);
}

void rpc_call_detached(const struct rpc_request *request, xdrproc_t encode, const void *arguments)
{
	struct rpc_call *call = malloc(sizeof *call);
	int result;

	if (!call)
		return;
	result = prepare(call, request, encode, arguments);
	call->request.caller = &engine_of(call)->own_caller;
	call->request.single_try = true;
	call->tracking.detached = true;
	launch(call, result);
}

bool rpc_call_is_done(const struct rpc_call *call)
{
	return call->tracking.state == CALL_DONE;
}

static void wait_or_interrupt(struct rpc_call *call, sem_t *watcher)
{
	struct rpc_engine *engine = engine_of(call);

	engine_lock(engine);
	while (call->tracking.state < CALL_ENDING && !interrupt_is_pending()) {
		call->tracking.watcher = watcher;
		engine_unlock(engine);
		sem_wait(watcher);
		engine_lock(engine);
	}
	if (call->tracking.state < CALL_ENDING)
		call_finish(call, fail_errno(&call->outcome.error, EINTR));
	engine_unlock(engine);
}

int rpc_call_wait(struct rpc_call *call, nfsc_error *error)
{
	if (interrupt_semaphore() && !rpc_call_is_done(call))
		wait_or_interrupt(call, interrupt_semaphore());
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): nobody waits for a call that frees itself. */
	await_announcement(call);
	return error_report(call->outcome.result, &call->outcome.error, error);
}

/* False if the call has ended meanwhile. */
static bool withdraw(struct rpc_call *call)
{
	struct rpc_engine *engine = engine_of(call);
	bool is_pending;

	engine_lock(engine);
	if ((is_pending = call->tracking.state < CALL_ENDING)) {
		call_unlink(call);
		TAILQ_REMOVE(&engine->calls, call, tracking.engine_link);
		end_turn(call);
	}
	engine_unlock(engine);
	return is_pending;
}

void rpc_call_release(struct rpc_call *call)
{
	if (rpc_call_is_done(call) || !withdraw(call))
		await_announcement(call);
	free_parts(call);
}
