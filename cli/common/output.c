#include "output.h"

#include "memory.h"
#include "report.h"

#include <errno.h>
#include <inttypes.h>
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
	if (!terminal) {
		fputs(text, stdout);
		return;
	}
	size_t size = nfsc_escape(NULL, 0, text) + 1;
	char *safe = must(malloc(size));

	nfsc_escape(safe, size, text);
	fputs(safe, stdout);
	free(safe);
}

const char *human_size(char text[HUMAN_SIZE_MAX], uint64_t bytes)
{
	const char *suffix = "KMGTPE";
	uint64_t unit = 1024;

	if (bytes < unit) {
		snprintf(text, HUMAN_SIZE_MAX, "%" PRIu64, bytes);
		return text;
	}
	for (; (bytes - 1) / unit >= 1023; suffix++)
		unit *= 1024;

	uint64_t tenths = bytes / unit * 10 + (bytes % unit * 10 + unit - 1) / unit;

	if (tenths < 100)
		snprintf(text, HUMAN_SIZE_MAX, "%d.%d%c", (int)tenths / 10, (int)tenths % 10,
		         *suffix);
	else
		snprintf(text, HUMAN_SIZE_MAX, "%d%c", (int)(tenths + 9) / 10, *suffix);
	return text;
}

uint64_t kibibytes(uint64_t bytes)
{
	return bytes / 1024 + (bytes % 1024 > 0);
}

/* Beside stdio's own lock, which ThreadSanitizer cannot see. */
void output_lock(void)
{
	pthread_mutex_lock(&lock);
	flockfile(stdout);
}

void output_unlock(void)
{
	funlockfile(stdout);
	pthread_mutex_unlock(&lock);
}
