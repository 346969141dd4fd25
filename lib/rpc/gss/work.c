#include "rpc/gss/work.h"

#include "base/error.h"
#include "rpc/engine.h"
#include "rpc/gss/context.h"
#include "rpc/gss/message.h"

#include <stdlib.h>
#include <string.h>

/* The call can end at any moment, so the thread uses only copies, and keys of its own. */
struct gss_work {
	struct job job;
	struct rpc_call *call; /* under the lock; NULL once the try is over */
	bool is_done;          /* likewise */
	struct gss_context *shared, context;
	struct rpc_call copy;
	struct slice record, results; /* when opening */
	struct outgoing message;      /* when sealing */
	int result;
	nfsc_error error;
};

static void free_work(struct gss_work *work)
{
	slice_release(&work->copy.tracking.arguments);
	slice_release(&work->copy.request.payload);
	slice_release(&work->record);
	outgoing_release(&work->message);
	context_unpin(work->shared);
	free(work);
}

static int open_record(struct gss_work *work)
{
	struct reply_header header;
	int result = message_decode_reply(work->record, &header, &work->error);

	if (result < 0)
		return result;
	work->results = work->record;
	slice_skip(&work->results, header.size);
	return kerberos_open(&work->copy.tracking.auth_try, &header.message.acpted_rply.ar_verf,
	                     &work->results, &work->error);
}

static void announce(struct gss_work *work)
{
	struct rpc_service *service = work->copy.request.service;

	work->is_done = true;
	if (!work->call) {
		if (work->record.buffer && !service->engine->stopping)
			reply_note_stray(service, work->record);
		free_work(work);
		return;
	}
	if (work->record.buffer)
		reply_deliver(work->call->tracking.transport, slice_share(work->record),
		              clock_now());
	/* There is a message to send, or room on the connection for one. */
	wakeup_signal(&service->engine->wake);
}

static void run(struct job *job)
{
	struct gss_work *work = CONTAINER_OF(job, struct gss_work, job);
	struct rpc_engine *engine = engine_of(&work->copy);
	OM_uint32 minor;

	if ((work->result = context_import_keys(&work->context, &work->error)) == 0) {
		work->result = work->record.buffer ? open_record(work)
		                                   : kerberos_seal(&work->copy, &engine->buffers,
		                                                   &work->message, &work->error);
		gss_delete_sec_context(&minor, &work->context.keys, GSS_C_NO_BUFFER);
	}
	engine_lock(engine);
	announce(work);
	engine_unlock(engine);
}

/* NULL without memory. */
static struct gss_work *new_work(struct rpc_call *call)
{
	const struct auth_try *auth_try = &call->tracking.auth_try;
	struct gss_work *work = calloc(1, sizeof *work);

	if (!work)
		return NULL;
	work->job.run = run;
	work->call = call;
	work->shared = context_pin(auth_try->context);
	work->context = *auth_try->context;
	work->copy.request = call->request;
	work->copy.request.payload = slice_share(call->request.payload);
	work->copy.tracking.xid = call->tracking.xid;
	work->copy.tracking.auth_try.context = &work->context;
	work->copy.tracking.auth_try.sequence = auth_try->sequence;
	return work;
}

static bool submit(struct gss_work *work)
{
	if (pool_submit(&engine_of(work->call)->cipher_pool, &work->job) < 0) {
		free_work(work);
		return false;
	}
	work->call->tracking.auth_try.work = work;
	return true;
}

bool work_start_sealing(struct rpc_call *call)
{
	struct slice arguments = call->tracking.arguments;
	struct gss_work *work = new_work(call);

	if (!work)
		return false;
	/* A sequencer rewrites the arguments for each try. */
	if (slice_allocate(&work->copy.tracking.arguments, &engine_of(call)->buffers,
	                   arguments.size) < 0) {
		free_work(work);
		return false;
	}
	memcpy(work->copy.tracking.arguments.bytes, arguments.bytes, arguments.size);
	return submit(work);
}

bool work_start_opening(struct rpc_call *call, struct slice record)
{
	struct gss_work *work = new_work(call);

	if (!work)
		return false;
	work->record = slice_share(record);
	return submit(work);
}

bool work_is_done(const struct auth_try *auth_try)
{
	return auth_try->work->is_done;
}

static int end_work(struct auth_try *auth_try, nfsc_error *error)
{
	int result = error_report(auth_try->work->result, &auth_try->work->error, error);

	work_drop(auth_try);
	return result;
}

int work_take_message(struct auth_try *auth_try, struct outgoing *message, nfsc_error *error)
{
	*message = auth_try->work->message;
	auth_try->work->message = (struct outgoing){0};
	return end_work(auth_try, error);
}

int work_take_results(struct auth_try *auth_try, struct slice *results, nfsc_error *error)
{
	if (auth_try->work->result == 0)
		*results = auth_try->work->results;
	return end_work(auth_try, error);
}

void work_drop(struct auth_try *auth_try)
{
	struct gss_work *work = auth_try->work;

	auth_try->work = NULL;
	if (work && work->is_done)
		free_work(work);
	else if (work)
		work->call = NULL;
}
