#include "rpc/gss/setup.h"

#include "base/error.h"
#include "rpc/engine.h"
#include "rpc/gss/error.h"
#include "rpc/gss/gss.h"
#include "rpc/offload.h"
#include "xdr/fields.h"

#include <gssapi/gssapi_krb5.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOKEN_MAX (64 * KIB)
/* No sequence or replay flag: replies come in any order, and RPC has numbers of its own. */
#define WANTED_FLAGS (GSS_C_MUTUAL_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG)
/* Kerberos takes one round. */
enum { ROUNDS_MAX = 4, ATTEMPTS_MAX = 4 };

struct handshake {
	struct offload
		offload; /* for the first step, which may ask a KDC, and must not use `setup` */
	const struct gss_setup *setup;
	char *principal;
	char target_text[sizeof "nfs@" + NI_MAXHOST];
	gss_cred_id_t credentials;
	gss_name_t target;
	struct gss_context *context;
	struct rpc_auth auth;
	struct opaque_auth verifier; /* of the latest reply */
	char verifier_body[MAX_AUTH_BYTES];
	gss_buffer_desc token; /* to be sent */
	bool we_are_done, server_is_done;
	bool replayed;
};

static int import_name(const char *text, gss_const_OID type, gss_name_t *name, nfsc_error *error)
{
	struct gss_status status;

	status.major = gss_import_name(
		&status.minor, &(gss_buffer_desc){strlen(text), (void *)text}, (gss_OID)type, name);
	return status.major == GSS_S_COMPLETE ? 0 : kerberos_fail(status, error);
}

/* From the credential cache, which the library fills from the client keytab if there is one. */
static int acquire(const char *principal, gss_cred_id_t *credentials, nfsc_error *error)
{
	gss_OID_set_desc kerberos = {1, gss_mech_krb5};
	gss_name_t name = GSS_C_NO_NAME;
	struct gss_status status;
	OM_uint32 seconds_left = 0;
	int result = 0;

	if (principal &&
	    (result = import_name(principal, GSS_KRB5_NT_PRINCIPAL_NAME, &name, error)) < 0)
		return result;
	status.major = gss_acquire_cred(&status.minor, name, GSS_C_INDEFINITE, &kerberos,
	                                GSS_C_INITIATE, credentials, NULL, &seconds_left);
	if (status.major == GSS_S_COMPLETE && seconds_left == 0)
		status = (struct gss_status){.major = GSS_S_CREDENTIALS_EXPIRED};
	if (status.major != GSS_S_COMPLETE)
		result = kerberos_fail(status, error);
	gss_release_name(&status.minor, &name);
	return result;
}

bool rpc_gss_has_credentials(const char *principal)
{
	gss_cred_id_t credentials = GSS_C_NO_CREDENTIAL;
	nfsc_error ignored;
	OM_uint32 minor;
	int result = acquire(principal, &credentials, &ignored);

	gss_release_cred(&minor, &credentials);
	return result == 0;
}

/* The verifier can be checked only once the context is complete (RFC 2203, section 5.2.3.1). */
static int keep_verifier(struct rpc_call *call, const struct opaque_auth *verifier,
                         struct slice *results, nfsc_error *error)
{
	struct handshake *handshake = CONTAINER_OF(call->request.auth, struct handshake, auth);

	(void)results, (void)error;
	handshake->verifier = *verifier;
	handshake->verifier.oa_base =
		memcpy(handshake->verifier_body, verifier->oa_base, verifier->oa_length);
	return 0;
}

static const struct auth_mechanism plain = {.open = keep_verifier};

/* Gives Kerberos the server's token, if there is one yet, and takes the next to send. */
static int advance(struct handshake *handshake, gss_buffer_t received, nfsc_error *error)
{
	struct gss_status status;
	OM_uint32 flags = 0;

	status.major = gss_init_sec_context(
		&status.minor, handshake->credentials, &handshake->context->keys, handshake->target,
		gss_mech_krb5, WANTED_FLAGS, 0, GSS_C_NO_CHANNEL_BINDINGS, received, NULL,
		&handshake->token, &flags, NULL);
	handshake->we_are_done = status.major == GSS_S_COMPLETE;
	if (handshake->we_are_done && (flags & WANTED_FLAGS) != WANTED_FLAGS)
		status = (struct gss_status){.major = GSS_S_UNAVAILABLE};
	return GSS_ERROR(status.major) ? kerberos_fail(status, error) : 0;
}

static int take_answer(struct handshake *handshake, struct slice results, nfsc_error *error)
{
	struct gss_context *context = handshake->context;
	struct xdr_text handle, token;
	struct gss_status status;
	XDR xdr;

	xdrmem_create(&xdr, (char *)results.bytes, (u_int)results.size, XDR_DECODE);
	if (!xdr_bounded_text(&xdr, &handle, CONTEXT_HANDLE_MAX) ||
	    !xdr_u_int(&xdr, &status.major) || !xdr_u_int(&xdr, &status.minor) ||
	    !xdr_u_int(&xdr, &context->window) || !xdr_bounded_text(&xdr, &token, TOKEN_MAX))
		return FAIL_MALFORMED(error, "the answer to a Kerberos ticket cannot be decoded");
	if (GSS_ERROR(status.major))
		return kerberos_fail_remote(status, error);
	memcpy(context->handle, handle.bytes, handle.size);
	context->handle_size = handle.size;
	handshake->server_is_done = status.major == GSS_S_COMPLETE;
	if (handshake->we_are_done)
		return 0;
	return advance(handshake, &(gss_buffer_desc){token.size, (void *)token.bytes}, error);
}

/* AUTH_TOOWEAK is left as it is: it may be about the source port. */
static int explain_denial(nfsc_error *error)
{
	nfsc_error denial = *error;

	if (denial.protocol != NFSC_PROTOCOL_AUTH || denial.status == AUTH_TOOWEAK)
		return error_result(denial.code);
	return kerberos_fail_refused(denial.message, GSS_S_FAILURE, error);
}

/* The token travels as a payload: a ticket that lists many groups is too long for arguments. */
static int exchange(struct handshake *handshake, enum gss_procedure procedure, nfsc_error *error)
{
	const struct gss_setup *setup = handshake->setup;
	struct rpc_request request = {.service = setup->service,
	                              .caller = &setup->caller,
	                              .auth = &handshake->auth,
	                              .program = setup->service->settings.program,
	                              .name = "GSS_INIT",
	                              .reply_max = TOKEN_MAX + KIB,
	                              .affinity = setup->affinity};
	u_int size = (u_int)handshake->token.length;
	struct rpc_call call;
	OM_uint32 minor;
	int result;

	if (slice_allocate(&request.payload, &setup->service->engine->buffers, size) < 0)
		return fail_memory(error);
	memcpy(request.payload.bytes, handshake->token.value, size);
	gss_release_buffer(&minor, &handshake->token);
	handshake->auth.credential =
		context_credential(handshake->context, procedure, 0, handshake->auth.body);
	rpc_call_start(&call, &request, (xdrproc_t)xdr_u_int, &size);
	slice_release(&request.payload);
	if (rpc_call_wait(&call, error) < 0)
		result = explain_denial(error);
	else
		result = take_answer(handshake, call.outcome.results, error);
	handshake->replayed |= call.outcome.replayed;
	rpc_call_release(&call);
	return result;
}

static int shake_hands(struct handshake *handshake, nfsc_error *error)
{
	const struct gss_context *context = handshake->context;
	int result = 0;

	for (int round = 0; result == 0 && handshake->token.length > 0 && round < ROUNDS_MAX;
	     round++)
		result = exchange(handshake, round == 0 ? PROCEDURE_INIT : PROCEDURE_CONTINUE_INIT,
		                  error);
	if (result < 0)
		return result;
	if (!handshake->we_are_done || !handshake->server_is_done || context->window == 0)
		return FAIL_MALFORMED(error, "the server does not complete the Kerberos context");
	return context_check_verifier(context, &handshake->verifier, context->window, error);
}

static int name_principal(const struct gss_context *context, char **principal, nfsc_error *error)
{
	gss_buffer_desc text = GSS_C_EMPTY_BUFFER;
	gss_name_t name = GSS_C_NO_NAME;
	struct gss_status status;
	int result = 0;

	status.major = gss_inquire_context(&status.minor, context->keys, &name, NULL, NULL, NULL,
	                                   NULL, NULL, NULL);
	if (status.major == GSS_S_COMPLETE)
		status.major = gss_display_name(&status.minor, name, &text, NULL);
	if (status.major != GSS_S_COMPLETE)
		result = kerberos_fail(status, error);
	else if (!(*principal = strndup(text.value, text.length)))
		result = fail_memory(error);
	gss_release_buffer(&status.minor, &text);
	gss_release_name(&status.minor, &name);
	return result;
}

static int get_ticket(struct offload *offload, nfsc_error *error)
{
	struct handshake *handshake = CONTAINER_OF(offload, struct handshake, offload);
	int result;

	if ((result = acquire(handshake->principal, &handshake->credentials, error)) < 0 ||
	    (result = import_name(handshake->target_text, GSS_C_NT_HOSTBASED_SERVICE,
	                          &handshake->target, error)) < 0)
		return result;
	return advance(handshake, GSS_C_NO_BUFFER, error);
}

static void free_handshake(struct offload *offload)
{
	struct handshake *handshake = CONTAINER_OF(offload, struct handshake, offload);
	OM_uint32 minor;

	gss_release_buffer(&minor, &handshake->token);
	gss_release_name(&minor, &handshake->target);
	gss_release_cred(&minor, &handshake->credentials);
	context_retire(handshake->context);
	free(handshake->principal);
	free(handshake);
}

/* A handshake with its first token ready, or NULL. */
static struct handshake *begin(const struct gss_setup *setup, nfsc_error *error)
{
	struct rpc_engine *engine = setup->service->engine;
	struct handshake *handshake = malloc(sizeof *handshake);

	if (!handshake)
		return NULL_AFTER(fail_memory(error));
	*handshake =
		(struct handshake){.offload = {.run = get_ticket, .destroy = free_handshake},
	                           .setup = setup,
	                           .principal = setup->principal ? strdup(setup->principal) : NULL,
	                           .context = context_new(setup->protection),
	                           .auth = {.references = 1, .mechanism = &plain}};
	snprintf(handshake->target_text, sizeof handshake->target_text, "nfs@%s",
	         engine->settings->host);
	if (!handshake->context || (setup->principal && !handshake->principal)) {
		free_handshake(&handshake->offload);
		return NULL_AFTER(fail_memory(error));
	}
	return offload_run(engine, &handshake->offload, error) < 0 ? NULL : handshake;
}

int kerberos_set_up(const struct gss_setup *setup, struct gss_context **context, char **principal,
                    nfsc_error *error)
{
	for (int count = 1;; count++) {
		struct handshake *handshake = begin(setup, error);
		bool was_replayed;
		int result;

		if (!handshake)
			return error_result(error->code);
		if ((result = shake_hands(handshake, error)) == 0 &&
		    (setup->protection == SERVICE_NONE ||
		     (result = context_export_keys(handshake->context, error)) == 0) &&
		    (result = name_principal(handshake->context, principal, error)) == 0) {
			*context = handshake->context;
			handshake->context = NULL;
		}
		was_replayed = handshake->replayed;
		free_handshake(&handshake->offload);
		/* A server refuses a token that it has seen before, so a resend needs a new one. */
		if (result == 0 || !was_replayed || error->protocol != NFSC_PROTOCOL_GSS ||
		    count == ATTEMPTS_MAX)
			return result;
	}
}
