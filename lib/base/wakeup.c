#include "base/wakeup.h"

#include "base/error.h"

#include <fcntl.h>
#include <unistd.h>

int wakeup_open(struct wakeup *wakeup)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		return error_result(errno);
	*wakeup = (struct wakeup){.read_fd = ends[0], .write_fd = ends[1]};
	return 0;
}

void wakeup_close(struct wakeup *wakeup)
{
	if (wakeup->read_fd < 0)
		return;
	close(wakeup->read_fd);
	close(wakeup->write_fd);
	*wakeup = WAKEUP_CLOSED;
}

void wakeup_signal(const struct wakeup *wakeup)
{
	/* Any other failure means a full pipe, which is readable already. */
	while (write(wakeup->write_fd, "", 1) < 0 && errno == EINTR)
		continue;
}

void wakeup_clear(const struct wakeup *wakeup)
{
	char bytes[256];

	while (read(wakeup->read_fd, bytes, sizeof bytes) == (ssize_t)sizeof bytes)
		continue;
}
