/*
 * Every reply decoder. The first byte picks the call: 0 to 21 for NFS, then MNT, EXPORT, rpcbind
 * and GETACL. The rest is the reply's record, or for GETACL its lists. Each decoder must agree with
 * a plain reading of it.
 *
 * The linker sends the library's calls here, so none reaches a socket.
 */
#include "reply.h"

#include "rpc/engine.h"

#include <errno.h>
#include <string.h>

enum { MNT = 22, EXPORT, RPCBIND, GETACL, CALLS };

static struct input record;

void __real_rpc_call_start(struct rpc_call *call, const struct rpc_request *request,
                           xdrproc_t encode, const void *arguments);
void __wrap_rpc_call_start(struct rpc_call *call, const struct rpc_request *request,
                           xdrproc_t encode, const void *arguments);
void __wrap_rpc_call_detached(const struct rpc_request *request, xdrproc_t encode,
                              const void *arguments);
int __wrap_engine_start(struct rpc_engine *engine, nfsc_error *error);

/* A cancelled call ends at once; its outcome is then replaced. */
void __wrap_rpc_call_start(struct rpc_call *call, const struct rpc_request *request,
                           xdrproc_t encode, const void *arguments)
{
	static const struct rpc_caller cancelled = {.cancelled = true};
	struct rpc_outcome *outcome = &call->outcome;
	struct rpc_request unsent = *request;
	struct reply_header header;

	unsent.caller = &cancelled;
	__real_rpc_call_start(call, &unsent, encode, arguments);
	REQUIRE(rpc_call_wait(call, NULL) == -ECANCELED);
	*outcome = (struct rpc_outcome){.sent = true};
	REQUIRE(slice_allocate(&outcome->results, &engine_of(call)->buffers, record.size) == 0);
	memcpy(outcome->results.bytes, record.bytes, record.size);
	if ((outcome->result = message_decode_reply(outcome->results, &header, &outcome->error)) <
	    0)
		return;
	REQUIRE(header.size <= record.size);
	slice_skip(&outcome->results, header.size);
	outcome->result = message_check_reply(&header, request, &outcome->error);
}

void __wrap_rpc_call_detached(const struct rpc_request *request, xdrproc_t encode,
                              const void *arguments)
{
	(void)request, (void)encode, (void)arguments;
}

int __wrap_engine_start(struct rpc_engine *engine, nfsc_error *error)
{
	(void)engine, (void)error;
	fuzz_fail(__FILE__, __LINE__, "no connection is attempted");
}

static bool take_accepting_header(struct input *reply)
{
	bool accepted;

	take_word(reply);
	accepted = take_word(reply) == REPLY;
	accepted &= take_word(reply) == MSG_ACCEPTED;
	take_word(reply);
	take_opaque(reply, MAX_AUTH_BYTES);
	return accepted && take_word(reply) == SUCCESS && !reply->ran_out;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {data, size, false};
	uint32_t call = (uint32_t)take_number(&input, 1) % CALLS;
	bool accepted;

	record = input;
	accepted = take_accepting_header(&input);
	if (call == MNT)
		try_mount(accepted, input);
	else if (call == EXPORT)
		try_export(accepted, input);
	else if (call == RPCBIND)
		try_rpcbind(accepted, input);
	else if (call == GETACL)
		try_acl(record);
	else
		try_procedure(call, accepted, input);
	return 0;
}
