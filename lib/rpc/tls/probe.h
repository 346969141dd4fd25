#ifndef RPC_TLS_PROBE_H
#define RPC_TLS_PROBE_H

#include "rpc/tls/tls.h"

/* Asks in clear, with AUTH_TLS, whether TLS may start (RFC 9289, section 4.1). It blocks. */
int tls_probe(struct stream *stream, const struct rpc_program *program, struct deadline deadline,
              nfsc_error *error);

#endif
