#include "rpc/gss/context.h"

#include "base/macros.h"
#include "rpc/gss/error.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <stdlib.h>

#define SEQUENCE_END UINT32_C(0x80000000)
enum { PROTOCOL_VERSION = 1 };

struct gss_context *context_new(enum gss_service service)
{
	struct gss_context *context = malloc(sizeof *context);

	if (!context)
		return NULL;
	*context = (struct gss_context){.service = service, .next_sequence = 1};
	TAILQ_INIT(&context->tries);
	return context;
}

static void free_if_unused(struct gss_context *context)
{
	OM_uint32 minor;

	if (!context->retired || context->pins > 0 || !TAILQ_EMPTY(&context->tries))
		return;
	if (context->keys != GSS_C_NO_CONTEXT)
		gss_delete_sec_context(&minor, &context->keys, GSS_C_NO_BUFFER);
	if (context->exported_keys.value)
		OPENSSL_cleanse(context->exported_keys.value, context->exported_keys.length);
	gss_release_buffer(&minor, &context->exported_keys);
	free(context);
}

void context_retire(struct gss_context *context)
{
	if (!context)
		return;
	context->retired = true;
	free_if_unused(context);
}

struct gss_context *context_pin(struct gss_context *context)
{
	context->pins++;
	return context;
}

void context_unpin(struct gss_context *context)
{
	context->pins--;
	free_if_unused(context);
}

int context_export_keys(struct gss_context *context, nfsc_error *error)
{
	struct gss_status status;

	status.major =
		gss_export_sec_context(&status.minor, &context->keys, &context->exported_keys);
	return status.major == GSS_S_COMPLETE ? context_import_keys(context, error)
	                                      : kerberos_fail(status, error);
}

int context_import_keys(struct gss_context *context, nfsc_error *error)
{
	struct gss_status status;

	context->keys = GSS_C_NO_CONTEXT;
	status.major =
		gss_import_sec_context(&status.minor, &context->exported_keys, &context->keys);
	return status.major == GSS_S_COMPLETE ? 0 : kerberos_fail(status, error);
}

bool context_is_used_up(const struct gss_context *context)
{
	return context->next_sequence >= SEQUENCE_END;
}

/* A server silently drops a number that has fallen out, and its threads take calls out of order. */
bool context_has_room(const struct gss_context *context)
{
	const struct auth_try *oldest;

	TAILQ_FOREACH (oldest, &context->tries, link)
		if (!oldest->has_arrived)
			return context->next_sequence - oldest->sequence <
			       context->window - context->window / 4;
	return true;
}

void context_begin_try(struct gss_context *context, struct auth_try *auth_try)
{
	auth_try->context = context;
	auth_try->has_arrived = false;
	auth_try->sequence = context->next_sequence++;
	TAILQ_INSERT_TAIL(&context->tries, auth_try, link);
}

void context_end_try(struct auth_try *auth_try)
{
	TAILQ_REMOVE(&auth_try->context->tries, auth_try, link);
	free_if_unused(auth_try->context);
	auth_try->context = NULL;
}

struct opaque_auth context_credential(struct gss_context *context, enum gss_procedure procedure,
                                      uint32_t sequence, char body[MAX_AUTH_BYTES])
{
	u_int words[] = {PROTOCOL_VERSION, procedure, sequence, context->service,
	                 context->handle_size};
	XDR xdr;

	xdrmem_create(&xdr, body, MAX_AUTH_BYTES, XDR_ENCODE);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		xdr_u_int(&xdr, &words[i]);
	xdr_opaque(&xdr, context->handle, context->handle_size);
	return (struct opaque_auth){
		.oa_flavor = RPCSEC_GSS, .oa_base = body, .oa_length = xdr_getpos(&xdr)};
}

int context_check_verifier(const struct gss_context *context, const struct opaque_auth *verifier,
                           uint32_t number, nfsc_error *error)
{
	uint32_t word = htonl(number);
	OM_uint32 minor, major = GSS_S_DEFECTIVE_TOKEN;

	if (verifier->oa_flavor == RPCSEC_GSS)
		major = gss_verify_mic(
			&minor, context->keys, &(gss_buffer_desc){sizeof word, &word},
			&(gss_buffer_desc){verifier->oa_length, verifier->oa_base}, NULL);
	return major == GSS_S_COMPLETE ? 0 : kerberos_fail_reply("verifier", major, error);
}
