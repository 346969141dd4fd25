#include "progress.h"

#include "../common/output.h"
#include "../common/report.h"
#include "../common/sizes.h"
#include "../common/terminal.h"
#include "../common/times.h"
#include "settings.h"

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LINE_MAX_WIDTH = 120, BAR_MIN_WIDTH = 12, BAR_TICK_MS = 200, LINE_TICK_MS = 1000 };

static const double RATE_SECONDS = 3; /* about how far back the rate looks */

static const struct copy_progress *counts;
static bool wanted;
static bool redraws; /* otherwise it prints a line now and then */
static bool running;
static bool on_screen; /* guarded by report_lock */
static pthread_t painter;
static sem_t stop;

/*
 * The cursor rests at the bar's start. If a narrower window wraps the bar, the rest lies below,
 * so erasing to the end of the screen gets all of it.
 */
static void wipe(void *unused)
{
	(void)unused;
	if (on_screen)
		fputs("\r\033[J", stderr);
	on_screen = false;
}

static void format_time_left(char *text, size_t size, double seconds)
{
	if (seconds < 0 || seconds >= 100 * HOUR) {
		snprintf(text, size, "-:--");
		return;
	}
	int whole = (int)(seconds + 0.99);

	if (whole >= HOUR)
		snprintf(text, size, "%d:%02d:%02d", whole / HOUR, whole / 60 % 60, whole % 60);
	else
		snprintf(text, size, "%d:%02d", whole / 60, whole % 60);
}

/* A "+" marks a total that is still growing. The count of files is the first to give way. */
static size_t format_figures(char *line, size_t width, uint64_t done, uint64_t due, double rate)
{
	const char *more = counts->found_all && due >= done ? "" : "+";
	char sizes[3][HUMAN_SIZE_MAX];
	char files[64];
	char left[32];
	int length;

	human_size(sizes[0], done);
	human_size(sizes[1], due > done ? due : done);
	human_size(sizes[2], (uint64_t)rate);
	snprintf(files, sizeof files, "%" PRIu64 "/%" PRIu64 "%s files  ", counts->files_done,
	         counts->files_due, counts->found_all ? "" : "+");
	format_time_left(left, sizeof left, rate < 1 ? -1 : ((double)due - (double)done) / rate);
	for (int tries = 0; tries < 2; tries++, files[0] = '\0') {
		length = snprintf(line, width + 1, "%s/%s%s  %s%sB/s  %s%s left", sizes[0],
		                  sizes[1], more, files, sizes[2], left, more);
		if ((size_t)length <= width)
			break;
	}
	return strlen(line);
}

static size_t screen_width(void)
{
	size_t width = terminal_width(STDERR_FILENO);

	return width > LINE_MAX_WIDTH ? LINE_MAX_WIDTH : width - 1;
}

static void paint(uint64_t done, double rate)
{
	uint64_t due = counts->bytes_due;
	size_t width = redraws ? screen_width() : LINE_MAX_WIDTH;
	char figures[LINE_MAX_WIDTH + 1];
	char bar[LINE_MAX_WIDTH + 1] = "";
	size_t room = width - format_figures(figures, width, done, due, rate);

	if (!redraws) {
		report_note(NULL, "%s", figures);
		return;
	}
	/* In steps, so that its length does not follow each change of the figures. */
	room -= room % BAR_MIN_WIDTH;
	if (room > 0 && due >= done && due > 0) {
		size_t cells = room - 3;

		snprintf(bar, sizeof bar, "[%*s] ", (int)cells, "");
		memset(bar + 1, '#', (size_t)((double)done / (double)due * (double)cells));
	}
	report_lock();
	fprintf(stderr, "\r%s%s\033[J\r", bar, figures);
	on_screen = true;
	report_unlock();
}

static bool wait_for_tick(void)
{
	long milliseconds = redraws ? BAR_TICK_MS : LINE_TICK_MS;
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += milliseconds * 1000000;
	until.tv_sec += until.tv_nsec / NANOSECONDS;
	until.tv_nsec %= NANOSECONDS;
	return sem_timedwait(&stop, &until) < 0;
}

static void *keep_painting(void *unused)
{
	double began = stopwatch();
	double then = began;
	double rate = 0;
	uint64_t done_then = 0;

	while (wait_for_tick()) {
		double now = stopwatch();
		double span = now - began < RATE_SECONDS ? now - began : RATE_SECONDS;
		uint64_t done = counts->bytes_done;

		if (span < now - then)
			span = now - then;
		rate += ((double)(done - done_then) - rate * (now - then)) / (span + 1e-9);
		then = now;
		done_then = done;
		paint(done, rate);
	}
	return unused;
}

void progress_open(const struct copy_progress *progress, const struct operand *dest)
{
	bool prints = display.json || operand_is_stream(dest);

	counts = progress;
	redraws = terminal_is_capable(STDERR_FILENO) && !(prints && output_is_terminal());
	wanted = !display.quiet && !settings.dry_run && (display.progress || redraws);
	running = wanted && sem_init(&stop, 0, 0) == 0 &&
	          pthread_create(&painter, NULL, keep_painting, NULL) == 0;
	report_set_hook(wipe, NULL);
}

bool progress_close(void)
{
	if (running) {
		sem_post(&stop);
		pthread_join(painter, NULL);
	}
	report_set_hook(NULL, NULL);
	wipe(NULL);
	return wanted;
}
