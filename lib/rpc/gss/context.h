/* A security context that is shared with a server, and the sequence numbers in use under it. */
#ifndef RPC_GSS_CONTEXT_H
#define RPC_GSS_CONTEXT_H

#include "rpc/credential.h"

#include <gssapi/gssapi.h>

/* RFC 2203, section 5. */
enum gss_procedure { PROCEDURE_DATA, PROCEDURE_INIT, PROCEDURE_CONTINUE_INIT };
enum gss_service { SERVICE_NONE = 1, SERVICE_INTEGRITY, SERVICE_PRIVACY };

/* The handle shares a credential with five words. */
enum { CONTEXT_HANDLE_MAX = MAX_AUTH_BYTES - 5 * BYTES_PER_XDR_UNIT };

struct gss_context {
	gss_ctx_id_t keys;
	gss_buffer_desc exported_keys; /* empty unless bodies are protected */
	enum gss_service service;
	char handle[CONTEXT_HANDLE_MAX];
	u_int handle_size;
	uint32_t window; /* the server's */
	uint32_t next_sequence;
	TAILQ_HEAD(, auth_try) tries; /* of the tries that await a reply, the oldest first */
	unsigned pins;
	bool retired;
};

/* NULL without memory. */
struct gss_context *context_new(enum gss_service service);
/* Gives it up. It lasts until its last try has ended. Takes NULL. */
void context_retire(struct gss_context *context);

/* Keeps it from being freed. */
struct gss_context *context_pin(struct gss_context *context);
void context_unpin(struct gss_context *context);

/* Two threads cannot share GSS-API's keys, so each imports its own from what was exported once. */
int context_export_keys(struct gss_context *context, nfsc_error *error);
/* Overwrites `keys`. */
int context_import_keys(struct gss_context *context, nfsc_error *error);

bool context_is_used_up(const struct gss_context *context);
/* Whether the next number keeps all others well inside the window (RFC 2203, 5.3.3.1). */
bool context_has_room(const struct gss_context *context);
void context_begin_try(struct gss_context *context, struct auth_try *auth_try);
void context_end_try(struct auth_try *auth_try);

/* The credential for a call. It points into `body`. */
struct opaque_auth context_credential(struct gss_context *context, enum gss_procedure procedure,
                                      uint32_t sequence, char body[MAX_AUTH_BYTES]);
/* Fails unless `verifier` is the server's checksum of `number`. */
int context_check_verifier(const struct gss_context *context, const struct opaque_auth *verifier,
                           uint32_t number, nfsc_error *error);

#endif
