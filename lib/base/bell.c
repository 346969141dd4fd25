#include "base/bell.h"

#include "base/error.h"

#include <fcntl.h>
#include <unistd.h>

int bell_open(struct bell *bell)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		return error_result(errno);
	*bell = (struct bell){ends[0], ends[1]};
	return 0;
}

void bell_close(struct bell *bell)
{
	if (bell->listen_fd < 0)
		return;
	close(bell->listen_fd);
	close(bell->ring_fd);
	*bell = BELL_CLOSED;
}

void bell_ring(const struct bell *bell)
{
	/* Any other failure means a full pipe, which is already ringing. */
	while (write(bell->ring_fd, "", 1) < 0 && errno == EINTR)
		continue;
}

void bell_silence(const struct bell *bell)
{
	char rings[256];

	while (read(bell->listen_fd, rings, sizeof rings) == (ssize_t)sizeof rings)
		continue;
}
