#include "rpc/offload.h"

#include "base/error.h"
#include "rpc/engine.h"

static void *work(void *argument)
{
	struct offload *offload = argument;
	bool is_abandoned;

	offload->result = offload->run(offload, &offload->error);
	pthread_mutex_lock(&offload->lock);
	offload->is_done = true;
	if (!(is_abandoned = !offload->event))
		event_raise(offload->event);
	pthread_mutex_unlock(&offload->lock);
	if (is_abandoned) {
		pthread_mutex_destroy(&offload->lock);
		offload->destroy(offload);
	}
	return NULL;
}

/* False if the work was abandoned to its thread. */
static bool await_work(struct rpc_engine *engine, struct offload *offload)
{
	for (;;) {
		uint64_t seen = event_count(&engine->offloads);
		bool must_leave = engine->own_caller.cancelled || interrupt_is_pending(), is_done;

		pthread_mutex_lock(&offload->lock);
		is_done = offload->is_done;
		if (must_leave)
			offload->event = NULL;
		pthread_mutex_unlock(&offload->lock);
		if (is_done || must_leave)
			return is_done;
		event_wait(&engine->offloads, seen);
	}
}

int offload_run(struct rpc_engine *engine, struct offload *offload, nfsc_error *error)
{
	pthread_t thread;
	int result;

	pthread_mutex_init(&offload->lock, NULL);
	offload->event = &engine->offloads;
	offload->is_done = false;
	if ((result = thread_start(&thread, 0, work, offload)) < 0) {
		nfsc_error_set(error, -result, "cannot start a thread");
	} else if (await_work(engine, offload)) {
		pthread_join(thread, NULL);
		result = error_report(offload->result, &offload->error, error);
	} else {
		pthread_detach(thread);
		return fail_errno(error, interrupt_is_pending() ? EINTR : ECANCELED);
	}
	pthread_mutex_destroy(&offload->lock);
	if (result < 0)
		offload->destroy(offload);
	return result;
}
