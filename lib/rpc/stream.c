#include "rpc/stream.h"

#include "base/error.h"
#include "rpc/socket.h"
#include "rpc/tls/tls.h"

#include <netinet/tcp.h>
#include <unistd.h>

int stream_fail_closed(nfsc_error *error)
{
	return FAIL(error, ECONNRESET, "the server closed the connection");
}

static ssize_t check_transfer(ssize_t moved, nfsc_error *error)
{
	if (moved > 0)
		return moved;
	if (moved == 0 || errno == EPIPE)
		return stream_fail_closed(error);
	return errno == EAGAIN || errno == EINTR ? 0 : fail_errno(error, errno);
}

ssize_t stream_read(struct stream *stream, const struct iovec *parts, int count, nfsc_error *error)
{
	struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = (unsigned)count};

	if (stream->tls)
		return tls_read(stream->tls, parts, count, error);
	return check_transfer(recvmsg(stream->fd, &message, 0), error);
}

ssize_t stream_write(struct stream *stream, const struct iovec *parts, int count, nfsc_error *error)
{
	struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = (unsigned)count};

	if (stream->tls)
		return tls_write(stream->tls, parts, count, error);
	return check_transfer(sendmsg(stream->fd, &message, MSG_NOSIGNAL), error);
}

void stream_cork(struct stream *stream, bool is_corked)
{
#if HAVE_DECL_TCP_CORK
	setsockopt(stream->fd, IPPROTO_TCP, TCP_CORK, &(int){is_corked}, sizeof(int));
#else
	(void)stream;
	(void)is_corked;
#endif
}

bool stream_has_buffered(const struct stream *stream)
{
	return stream->tls && tls_has_buffered(stream->tls);
}

void stream_close(struct stream *stream, bool abortively)
{
	tls_session_free(stream->tls);
	if (abortively)
		socket_make_abortive(stream->fd);
	close(stream->fd);
	*stream = (struct stream){.fd = -1};
}
