#include "output.h"

#include "report.h"
#include "terminal.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool terminal;
static atomic_bool failed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void fail(int code)
{
	if (!atomic_exchange(&failed, true))
		report_errno("standard output", code ? code : EIO, "cannot write");
}

void output_open(void)
{
	static char buffer[64 * 1024];

	terminal = isatty(STDOUT_FILENO);
	setvbuf(stdout, buffer, terminal ? _IOLBF : _IOFBF, sizeof buffer);
}

void output_close(void)
{
	output_ok();
	if (fclose(stdout) != 0)
		fail(errno);
}

bool output_is_terminal(void)
{
	return terminal;
}

bool output_ok(void)
{
	if (ferror(stdout))
		fail(errno);
	return !failed;
}

bool output_write(const void *bytes, size_t size)
{
	const char *next = bytes;

	while (size > 0 && !failed) {
		ssize_t written = write(STDOUT_FILENO, next, size);

		if (written >= 0) {
			next += written;
			size -= (size_t)written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
		} else if (errno != EINTR) {
			fail(errno);
		}
	}
	return !failed;
}

void output_text(const char *text)
{
	char *safe = terminal ? terminal_escape(text) : NULL;

	fputs(safe ? safe : text, stdout);
	free(safe);
}

/* Beside stdio's own lock, which ThreadSanitizer cannot see. */
void output_lock(void)
{
	pthread_mutex_lock(&lock);
	flockfile(stdout);
	if (terminal)
		report_clear();
}

void output_unlock(void)
{
	funlockfile(stdout);
	pthread_mutex_unlock(&lock);
}
