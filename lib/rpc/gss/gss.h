/* RPCSEC_GSS (RFC 2203) with Kerberos, as a credential flavour. */
#ifndef RPC_GSS_GSS_H
#define RPC_GSS_GSS_H

#include "rpc/call.h"

/*
 * Does nothing until a call uses it. `principal` is NULL for the default, and must outlive it.
 * Free the service's engine first. NULL without memory.
 */
struct rpc_auth *rpc_gss_new(struct rpc_service *service, const char *principal, uint32_t flavor);
/* Blocks: it may read a credential cache, or use a keytab. */
bool rpc_gss_has_credentials(const char *principal);

#endif
