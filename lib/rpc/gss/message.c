#include "rpc/gss/message.h"

#include "base/error.h"
#include "rpc/gss/context.h"
#include "rpc/gss/error.h"
#include "rpc/record.h"
#include "xdr/fields.h"

#include <string.h>

/* For a body's lengths, sequence number and padding, and Kerberos's token of under 100 bytes. */
enum { PROTECTION_ROOM = 256 };

/* Appends what GSS-API made, and frees it. */
static int put_token(XDR *xdr, struct gss_status status, gss_buffer_desc *token, nfsc_error *error)
{
	struct xdr_text text = {token->value, (u_int)token->length};
	int result = 0;

	if (status.major != GSS_S_COMPLETE)
		result = kerberos_fail(status, error);
	else if (!xdr_bounded_text(xdr, &text, RPC_RECORD_MAX))
		result = FAIL(error, EMSGSIZE, "a Kerberos token is too long");
	gss_release_buffer(&status.minor, token);
	return result;
}

static int put_checksum(XDR *xdr, gss_ctx_id_t keys, gss_buffer_desc bytes, nfsc_error *error)
{
	gss_buffer_desc token = GSS_C_EMPTY_BUFFER;
	struct gss_status status;

	status.major = gss_get_mic(&status.minor, keys, GSS_C_QOP_DEFAULT, &bytes, &token);
	return put_token(xdr, status, &token, error);
}

static int put_encrypted(XDR *xdr, gss_ctx_id_t keys, gss_buffer_desc bytes, nfsc_error *error)
{
	gss_buffer_desc token = GSS_C_EMPTY_BUFFER;
	struct gss_status status;
	int encrypted = false;

	status.major =
		gss_wrap(&status.minor, keys, true, GSS_C_QOP_DEFAULT, &bytes, &encrypted, &token);
	if (status.major == GSS_S_COMPLETE && !encrypted)
		status = (struct gss_status){.major = GSS_S_UNAVAILABLE};
	return put_token(xdr, status, &token, error);
}

/* It covers the header, from the XID to the end of the credential (RFC 2203, section 5.3.1). */
static int put_verifier(XDR *xdr, gss_ctx_id_t keys, uint8_t *head, nfsc_error *error)
{
	gss_buffer_desc header = {xdr_getpos(xdr) - RECORD_MARK_SIZE, head + RECORD_MARK_SIZE};
	u_int flavor = RPCSEC_GSS;

	xdr_u_int(xdr, &flavor);
	return put_checksum(xdr, keys, header, error);
}

static void put_slice(XDR *xdr, struct slice slice)
{
	xdr_opaque(xdr, (char *)slice.bytes, (u_int)slice.size);
}

/* The sequence number, the arguments and the payload, signed or encrypted (RFC 2203, 5.3.2). */
static int put_protected_body(XDR *xdr, const struct rpc_call *call, uint8_t *head,
                              nfsc_error *error)
{
	const struct gss_context *context = call->tracking.auth_try.context;
	u_int start = xdr_getpos(xdr), sequence = call->tracking.auth_try.sequence;
	u_int size = (u_int)(sizeof sequence + call->tracking.arguments.size +
	                     RNDUP(call->request.payload.size));
	gss_buffer_desc body = {size, head + start + sizeof size};

	xdr_u_int(xdr, &size);
	xdr_u_int(xdr, &sequence);
	put_slice(xdr, call->tracking.arguments);
	put_slice(xdr, call->request.payload);
	if (context->service == SERVICE_INTEGRITY)
		return put_checksum(xdr, context->keys, body, error);
	xdr_setpos(xdr, start);
	return put_encrypted(xdr, context->keys, body, error);
}

int kerberos_seal(const struct rpc_call *call, struct buffer_pool *pool, struct outgoing *message,
                  nfsc_error *error)
{
	const struct auth_try *auth_try = &call->tracking.auth_try;
	bool is_plain = auth_try->context->service == SERVICE_NONE;
	struct slice payload = call->request.payload;
	size_t body_size =
		call->tracking.arguments.size + (is_plain ? 0 : payload.size + PROTECTION_ROOM);
	char body[MAX_AUTH_BYTES];
	struct opaque_auth credential =
		context_credential(auth_try->context, PROCEDURE_DATA, auth_try->sequence, body);
	XDR xdr;
	int result;

	if (message_begin(message, &xdr, pool, call, credential, body_size) < 0)
		return fail_memory(error);
	result = put_verifier(&xdr, auth_try->context->keys, message->head.bytes, error);
	if (result == 0 && is_plain)
		put_slice(&xdr, call->tracking.arguments);
	else if (result == 0)
		result = put_protected_body(&xdr, call, message->head.bytes, error);
	if (result == 0)
		message_end(message, &xdr, is_plain ? payload : (struct slice){0});
	else
		outgoing_release(message);
	return result;
}

/* Takes a counted run of bytes off the front of `rest`. */
static bool take_opaque(struct slice *rest, gss_buffer_desc *bytes)
{
	struct xdr_text text;
	XDR xdr;

	xdrmem_create(&xdr, (char *)rest->bytes, (u_int)rest->size, XDR_DECODE);
	if (!xdr_bounded_text(&xdr, &text, (u_int)rest->size))
		return false;
	*bytes = (gss_buffer_desc){text.size, (void *)text.bytes};
	slice_skip(rest, xdr_getpos(&xdr));
	return true;
}

static int check_body(gss_ctx_id_t keys, struct slice *results, nfsc_error *error)
{
	OM_uint32 minor, major = GSS_S_DEFECTIVE_TOKEN;
	gss_buffer_desc body, checksum;

	if (take_opaque(results, &body) && take_opaque(results, &checksum))
		major = gss_verify_mic(&minor, keys, &body, &checksum, NULL);
	if (major != GSS_S_COMPLETE)
		return kerberos_fail_reply("checksum", major, error);
	results->bytes = body.value;
	results->size = body.length;
	return 0;
}

static int decrypt_body(gss_ctx_id_t keys, struct slice *results, nfsc_error *error)
{
	OM_uint32 minor = 0, major = GSS_S_DEFECTIVE_TOKEN;
	gss_buffer_desc token, body = GSS_C_EMPTY_BUFFER;
	int encrypted = false, result = 0;

	if (take_opaque(results, &token))
		major = gss_unwrap(&minor, keys, &token, &body, &encrypted, NULL);
	if (major != GSS_S_COMPLETE && minor == ENOMEM) {
		result = fail_memory(error);
	} else if (major != GSS_S_COMPLETE || !encrypted || body.length > token.length) {
		result = kerberos_fail_reply("encryption", major, error);
	} else {
		results->bytes = token.value;
		results->size = body.length;
		if (body.length > 0)
			memcpy(results->bytes, body.value, body.length);
	}
	gss_release_buffer(&minor, &body);
	return result;
}

int kerberos_open(const struct auth_try *auth_try, const struct opaque_auth *verifier,
                  struct slice *results, nfsc_error *error)
{
	const struct gss_context *context = auth_try->context;
	int result = context_check_verifier(context, verifier, auth_try->sequence, error);

	if (result < 0 || !results || context->service == SERVICE_NONE)
		return result;
	result = context->service == SERVICE_INTEGRITY
	                 ? check_body(context->keys, results, error)
	                 : decrypt_body(context->keys, results, error);
	if (result < 0)
		return result;
	if (results->size < sizeof auth_try->sequence ||
	    message_first_word(*results) != auth_try->sequence)
		return kerberos_fail_reply("sequence number", GSS_S_UNSEQ_TOKEN, error);
	slice_skip(results, sizeof auth_try->sequence);
	return 0;
}
