/* RPC-with-TLS (RFC 9289), under a connection's transport. */
#ifndef SERVER_TLS_H
#define SERVER_TLS_H

#include "net.h"

void tls_offer(const char *settings_path);
/* If the connection's record is a probe and TLS is on offer, answers it and starts TLS. */
bool tls_answer_probe(struct connection *connection);

/* As transport_read and transport_write. The first read shakes hands. */
ssize_t tls_read(struct transport *transport, void *bytes, size_t size);
ssize_t tls_write(struct transport *transport, const void *bytes, size_t size);
/* Whether a read would give bytes that poll no longer sees. */
bool tls_has_buffered(const struct transport *transport);
void tls_end(struct transport *transport);

#endif
