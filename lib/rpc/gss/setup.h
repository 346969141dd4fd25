/* Finds the caller's credentials and sets up a context (RFC 2203, section 5.2). It blocks. */
#ifndef RPC_GSS_SETUP_H
#define RPC_GSS_SETUP_H

#include "rpc/call.h"
#include "rpc/gss/context.h"

struct gss_setup {
	struct rpc_service *service;
	struct rpc_caller caller;
	uint32_t affinity;
	const char *principal; /* NULL for the default */
	enum gss_service protection;
};

/* Also gives the whole name of the principal that was used, for free(). */
int kerberos_set_up(const struct gss_setup *setup, struct gss_context **context, char **principal,
                    nfsc_error *error);

#endif
