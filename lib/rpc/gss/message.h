/*
 * Protects calls and checks replies (RFC 2203, section 5.3), under the context of the
 * call's try.
 */
#ifndef RPC_GSS_MESSAGE_H
#define RPC_GSS_MESSAGE_H

#include "rpc/message.h"

int kerberos_seal(const struct rpc_call *call, struct buffer_pool *pool, struct outgoing *message,
                  nfsc_error *error);
/* `results` is NULL if the reply has none; else it becomes plain, in place. */
int kerberos_open(const struct auth_try *auth_try, const struct opaque_auth *verifier,
                  struct slice *results, nfsc_error *error);

#endif
