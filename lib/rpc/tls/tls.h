/* RPC-with-TLS (RFC 9289), or a plain TLS tunnel: a transport under record marking. */
#ifndef RPC_TLS_TLS_H
#define RPC_TLS_TLS_H

#include "rpc/call.h"
#include "rpc/socket.h"
#include "rpc/stream.h"

struct tls_client;
struct tls_session;

/* Starts nothing of OpenSSL's yet. The arguments must outlive it. NULL without memory. */
struct tls_client *tls_client_new(const struct tls_settings *settings, const char *host);
void tls_client_free(struct tls_client *client);

/* Blocks. Either the stream is then protected, or this fails. */
int tls_start(struct tls_client *client, struct stream *stream, const struct rpc_program *program,
              struct deadline deadline, nfsc_error *error);
void tls_session_free(struct tls_session *session);

/* As stream_read and stream_write, for threads that have SIGPIPE blocked. */
ssize_t tls_read(struct tls_session *session, const struct iovec *parts, int count,
                 nfsc_error *error);
ssize_t tls_write(struct tls_session *session, const struct iovec *parts, int count,
                  nfsc_error *error);
bool tls_has_buffered(const struct tls_session *session);

#endif
