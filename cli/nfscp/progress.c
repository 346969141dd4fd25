#include "progress.h"

#include "../common/output.h"
#include "../common/report.h"
#include "../common/sizes.h"
#include "../common/status_line.h"
#include "../common/terminal.h"
#include "../common/times.h"
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BAR_MIN_WIDTH = 12, BAR_TICK_MS = 200, LINE_TICK_MS = 1000 };

static const double RATE_SECONDS = 3; /* about how far back the rate looks */

static const struct copy_progress *counts;
static bool wanted;
static bool redraws; /* otherwise it prints a line now and then */
static double began;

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

static void paint(uint64_t done, double rate)
{
	uint64_t due = counts->bytes_due;
	size_t width = redraws ? status_line_width() : STATUS_LINE_MAX;
	char figures[STATUS_LINE_MAX + 1];
	char bar[STATUS_LINE_MAX + 1] = "";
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
	memcpy(bar + strlen(bar), figures, strlen(figures) + 1);
	status_line_show(bar);
}

static void tick(void)
{
	static double then, rate; /* `then` counts from `began` */
	static uint64_t done_then;
	double now = stopwatch() - began;
	double span = now < RATE_SECONDS ? now : RATE_SECONDS;
	uint64_t done = counts->bytes_done;

	if (span < now - then)
		span = now - then;
	rate += ((double)(done - done_then) - rate * (now - then)) / (span + 1e-9);
	then = now;
	done_then = done;
	paint(done, rate);
}

void progress_open(const struct copy_progress *progress, const struct operand *dest)
{
	bool prints = display.json || operand_is_stream(dest);

	counts = progress;
	redraws = terminal_is_capable(STDERR_FILENO) && !(prints && output_is_terminal());
	wanted = !display.quiet && !settings.dry_run && (display.progress || redraws);
	began = stopwatch();
	if (wanted)
		status_line_start(tick, redraws ? BAR_TICK_MS : LINE_TICK_MS);
}

bool progress_close(void)
{
	status_line_stop();
	return wanted;
}
