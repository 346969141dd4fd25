#include "progress.h"

#include "../common/sizes.h"
#include "../common/status_line.h"
#include "../common/terminal.h"
#include "../common/times.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TICK_MS = 250 };

static const char *action;
static double began;
static _Atomic uint64_t entries, total_bytes;

/* The last figures give way in a narrow window. */
static void paint(void)
{
	double seconds = stopwatch() - began;
	uint64_t count = entries, bytes = total_bytes;
	char line[STATUS_LINE_MAX + 1], size[HUMAN_SIZE_MAX];
	size_t width = status_line_width();

	snprintf(line, sizeof line, "%s %" PRIu64 " entries  %s%s%d:%02d  %.0f/s", action, count,
	         bytes ? human_size(size, bytes) : "", bytes ? "  " : "", (int)seconds / MINUTE,
	         (int)seconds % MINUTE, (double)count / seconds);
	while (strlen(line) > width && strrchr(line, ' '))
		*strrchr(line, ' ') = '\0';
	status_line_show(line);
}

/* What reads a pipe, such as less or ncdu, may be drawing on the same terminal. */
static bool output_is_piped(void)
{
	struct stat status;

	return fstat(STDOUT_FILENO, &status) == 0 &&
	       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void progress_start(const char *verb)
{
	action = verb;
	began = stopwatch();
	if (terminal_is_capable(STDERR_FILENO) && !output_is_piped())
		status_line_start(paint, TICK_MS);
}

void progress_count(uint64_t bytes)
{
	entries++;
	total_bytes += bytes;
}

void progress_stop(void)
{
	status_line_stop();
}
