/* A connected socket, in clear or under TLS, that never blocks. */
#ifndef RPC_STREAM_H
#define RPC_STREAM_H

#include <nfsclient.h>
#include <stdbool.h>
#include <sys/uio.h>

struct stream {
	int fd;
	struct tls_session *tls;
};

/* Both return the bytes moved, 0 if they would block, or a failure; the peer's close is one. */
ssize_t stream_read(struct stream *stream, const struct iovec *parts, int count, nfsc_error *error);
ssize_t stream_write(struct stream *stream, const struct iovec *parts, int count,
                     nfsc_error *error);
/* While corked, small writes share packets. Uncorking sends the rest. */
void stream_cork(struct stream *stream, bool is_corked);
/* Whether a read would give bytes that poll no longer sees. */
bool stream_has_buffered(const struct stream *stream);
void stream_close(struct stream *stream, bool abortively);
int stream_fail_closed(nfsc_error *error);

#endif
