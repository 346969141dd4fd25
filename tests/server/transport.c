#include "tls.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

static ssize_t moved(ssize_t result)
{
	if (result < 0 && (errno == EAGAIN || errno == EINTR))
		return 0;
	return result > 0 ? result : -1;
}

ssize_t transport_read(struct transport *transport, void *bytes, size_t size)
{
	if (transport->tls)
		return tls_read(transport, bytes, size);
	return moved(recv(transport->fd, bytes, size, 0));
}

ssize_t transport_write(struct transport *transport, const void *bytes, size_t size)
{
	if (transport->tls)
		return tls_write(transport, bytes, size);
	return moved(send(transport->fd, bytes, size, MSG_NOSIGNAL));
}

void transport_close(struct transport *transport, bool reset)
{
	struct linger linger = {.l_onoff = reset};
	if (transport->fd < 0)
		return;
	tls_end(transport);
	setsockopt(transport->fd, SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
	close(transport->fd);
	transport->fd = -1;
}
