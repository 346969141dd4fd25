/* Turns OpenSSL's failures into messages that say what to change. Each empties its error queue. */
#ifndef RPC_TLS_ERROR_H
#define RPC_TLS_ERROR_H

#include "rpc/settings.h"

#include <openssl/ssl.h>

/* `what` names the file's role, such as "the client key". A NULL `why` is OpenSSL's reason. */
int tls_fail_file(const char *what, const char *path, const char *why, nfsc_error *error);
/* `demand` is who asks for a client certificate, such as "the server requires". */
int tls_fail_without_certificate(const char *demand, nfsc_error *error);
/* `status` is SSL_get_error's; `name` is what the certificate had to show. */
int tls_fail(const SSL *ssl, int status, const char *name, nfsc_error *error);

#endif
