#include "rpc/message.h"

#include "base/error.h"
#include "rpc/record.h"

#include <arpa/inet.h>
#include <string.h>

size_t outgoing_size(const struct outgoing *message)
{
	return message->head.size + message->payload.size + message->padding;
}

void outgoing_skip(struct outgoing *message, size_t size)
{
	size_t of_head = LESSER(size, message->head.size);
	size_t of_payload = LESSER(size - of_head, message->payload.size);

	slice_skip(&message->head, of_head);
	if (of_payload > 0)
		slice_skip(&message->payload, of_payload);
	message->padding -= size - of_head - of_payload;
}

void outgoing_release(struct outgoing *message)
{
	slice_release(&message->head);
	slice_release(&message->payload);
	message->padding = 0;
}

int message_begin(struct outgoing *message, XDR *xdr, struct buffer_pool *pool,
                  const struct rpc_call *call, struct opaque_auth credential, size_t body_size)
{
	const struct rpc_request *request = &call->request;
	struct rpc_msg header = {.rm_xid = call->tracking.xid};
	uint32_t procedure = request->procedure, mark = 0;

	*message = (struct outgoing){0};
	if (slice_allocate(&message->head, pool, MESSAGE_HEADER_MAX + body_size) < 0)
		return -ENOMEM;
	header.rm_call.cb_prog = request->program->number;
	header.rm_call.cb_vers = request->program->version;
	/* The head has room for the largest header, so no encoding into it can fail. */
	xdrmem_create(xdr, (char *)message->head.bytes, (u_int)message->head.size, XDR_ENCODE);
	xdr_u_int(xdr, &mark);
	xdr_callhdr(xdr, &header);
	xdr_u_int(xdr, &procedure);
	xdr_opaque_auth(xdr, &credential);
	return 0;
}

void message_end(struct outgoing *message, XDR *xdr, struct slice payload)
{
	uint32_t mark;

	message->head.size = xdr_getpos(xdr);
	message->payload = slice_share(payload);
	message->padding = -payload.size % BYTES_PER_XDR_UNIT;
	mark = htonl(RECORD_LAST_FRAGMENT | (uint32_t)(outgoing_size(message) - RECORD_MARK_SIZE));
	memcpy(message->head.bytes, &mark, sizeof mark);
}

int message_build(struct outgoing *message, struct buffer_pool *pool, const struct rpc_call *call)
{
	const struct rpc_auth *auth = call->request.auth;
	struct opaque_auth none = {.oa_flavor = AUTH_NONE};
	struct slice arguments = call->tracking.arguments;
	XDR xdr;

	if (message_begin(message, &xdr, pool, call, auth ? auth->credential : none,
	                  arguments.size) < 0)
		return -ENOMEM;
	xdr_opaque_auth(&xdr, &none);
	xdr_opaque(&xdr, (char *)arguments.bytes, (u_int)arguments.size);
	message_end(message, &xdr, call->request.payload);
	return 0;
}

uint32_t message_first_word(struct slice bytes)
{
	uint32_t word;

	memcpy(&word, bytes.bytes, sizeof word);
	return ntohl(word);
}

static bool_t leave_results(XDR *xdr, ...)
{
	(void)xdr;
	return TRUE;
}

/* go-nfs ends a PROG_MISMATCH before its versions. */
static bool is_bare_mismatch(const struct rpc_msg *message)
{
	return message->rm_direction == REPLY && message->rm_reply.rp_stat == MSG_ACCEPTED &&
	       message->acpted_rply.ar_stat == PROG_MISMATCH;
}

int message_decode_reply(struct slice record, struct reply_header *header, nfsc_error *error)
{
	struct rpc_msg *message = &header->message;
	XDR xdr;

	*message = (struct rpc_msg){0};
	message->acpted_rply.ar_verf.oa_base = header->verifier_body;
	message->acpted_rply.ar_results.proc = leave_results;
	xdrmem_create(&xdr, (char *)record.bytes, (u_int)record.size, XDR_DECODE);
	if (!xdr_replymsg(&xdr, message)) {
		if (!is_bare_mismatch(message))
			return FAIL_MALFORMED(error, "not an RPC reply");
		message->acpted_rply.ar_vers.low = message->acpted_rply.ar_vers.high = 0;
	}
	header->size = xdr_getpos(&xdr);
	return 0;
}

static const char *denial_text(uint32_t why)
{
	switch (why) {
	case AUTH_TOOWEAK:
		return "the server finds this client's security too weak";
	case AUTH_BADCRED:
	case AUTH_REJECTEDCRED:
		return "the server rejects the credentials";
	case AUTH_BADVERF:
	case AUTH_REJECTEDVERF:
		return "the server rejects the call's verifier";
	case RPCSEC_GSS_CREDPROBLEM:
	case RPCSEC_GSS_CTXPROBLEM:
		return "the server keeps rejecting the Kerberos context";
	default:
		return "the server refuses to authenticate this client";
	}
}

static int explain_denial(const struct rejected_reply *denial, nfsc_error *error)
{
	if (denial->rj_stat != AUTH_ERROR)
		return FAIL(error, EPROTONOSUPPORT, "the server does not speak RPC version 2");
	error_format(error, EACCES, "%s", denial_text(denial->rj_why));
	if (denial->rj_why == RPCSEC_GSS_CREDPROBLEM || denial->rj_why == RPCSEC_GSS_CTXPROBLEM)
		error_hint(error, "the server's clock may be wrong, or a load balancer may lead "
		                  "each connection to another machine");
	error->protocol = NFSC_PROTOCOL_AUTH;
	error->status = denial->rj_why;
	return -EACCES;
}

static void explain_mismatch(const struct accepted_reply *reply, const struct rpc_program *program,
                             nfsc_error *error)
{
	if (reply->ar_vers.low == reply->ar_vers.high && reply->ar_vers.low > 0)
		error_format(error, EPROTONOSUPPORT, "the server speaks only %sv%u, not version %u",
		             program->name, (unsigned)reply->ar_vers.low, program->version);
	else
		error_format(error, EPROTONOSUPPORT, "the server does not speak version %u of %s",
		             program->version, program->name);
	error->kind = NFSC_KIND_UNREACHABLE;
}

static void explain_refusal(const struct accepted_reply *reply, const struct rpc_request *request,
                            nfsc_error *error)
{
	switch (reply->ar_stat) {
	case PROG_UNAVAIL:
		error_format(error, EPROTONOSUPPORT, "the server offers no %s on that port",
		             request->program->name);
		error->kind = NFSC_KIND_UNREACHABLE;
		break;
	case PROG_MISMATCH:
		explain_mismatch(reply, request->program, error);
		break;
	case PROC_UNAVAIL:
		error_format(error, ENOTSUP, "the server has no %s procedure", request->name);
		break;
	case GARBAGE_ARGS:
		error_format(error, EINVAL, "the server could not decode the %s call",
		             request->name);
		break;
	default:
		error_format(error, EIO, "the server had an internal error");
	}
	error->protocol = NFSC_PROTOCOL_RPC;
	error->status = reply->ar_stat;
}

int message_check_reply(const struct reply_header *header, const struct rpc_request *request,
                        nfsc_error *error)
{
	const struct rpc_msg *message = &header->message;

	if (message->rm_reply.rp_stat != MSG_ACCEPTED)
		return explain_denial(&message->rjcted_rply, error);
	if (message->acpted_rply.ar_stat == SUCCESS)
		return 0;
	explain_refusal(&message->acpted_rply, request, error);
	return error_result(error->code);
}
