#include "chart.h"

#include "../common/output.h"
#include "../common/sizes.h"
#include "../common/terminal.h"
#include "base/macros.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In columns. The figures are a size, a share and the spaces before the count of files. */
enum { FIGURES = 13, LABEL_LEAST = 12, BAR_LEAST = 5, BAR_MOST = 50 };

static uint64_t total_size;
static int files_width;
static size_t window, bar_width; /* both 0 if there is no terminal */

/* Ends a line of which `used` columns are taken. A path gives way at its start. */
static void print_label(const char *label, size_t used)
{
	static const char gap[] = "...";
	size_t room = window > used ? window - used : 0;

	if (window > 0 && terminal_text_width(label) > room) {
		printf("%.*s", (int)room, gap);
		while (*label && terminal_text_width(label) + strlen(gap) > room)
			label += utf8_decode(label, SIZE_MAX).length;
	}
	char *safe = terminal_escape(label);

	puts(safe);
	free(safe);
}

void chart_begin(const char *title, struct sum total)
{
	char size[HUMAN_SIZE_MAX], used[HUMAN_SIZE_MAX];

	total_size = total.size;
	files_width = GREATER(snprintf(NULL, 0, "%" PRIu64, total.files), (int)strlen("files"));
	window = output_is_terminal() ? terminal_width(STDOUT_FILENO) : 0;

	size_t taken = FIGURES + (size_t)files_width + strlen("  [] ") + LABEL_LEAST;

	if (window >= taken + BAR_LEAST)
		bar_width = LESSER(GREATER((window - taken) / 2, BAR_LEAST), BAR_MOST);
	print_label(title, 0);
	printf("%s in %" PRIu64 " file%s, %s on disk\n", human_size(size, total.size), total.files,
	       total.files == 1 ? "" : "s", human_size(used, total.used));
}

void chart_heading(const char *heading)
{
	putchar('\n');
	print_label(heading,
	            (size_t)printf("%5s %5s  %*s  ", "size", "share", files_width, "files"));
}

void chart_row(const char *label, struct sum sum)
{
	double share = total_size > 0 ? (double)sum.size / (double)total_size : 0;
	char size[HUMAN_SIZE_MAX];
	int used = printf("%5s %4.0f%%  %*" PRIu64 "  ", human_size(size, sum.size), share * 100,
	                  files_width, sum.files);

	if (bar_width > 0) {
		char bar[BAR_MOST + 1] = "";

		memset(bar, '#', (size_t)(LESSER(share, 1.0) * (double)bar_width + 0.5));
		used += printf("[%-*s] ", (int)bar_width, bar);
	}
	print_label(label, (size_t)used);
}
