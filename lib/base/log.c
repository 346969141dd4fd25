#include "base/log.h"

#include "base/queue.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct held_line {
	STAILQ_ENTRY(held_line) link;
	struct log log;
	int level;
	char text[];
};

STAILQ_HEAD(held_lines, held_line);

static _Thread_local struct {
	unsigned depth;
	struct held_lines lines;
} held;

void log_hold(void)
{
	if (held.depth++ == 0)
		STAILQ_INIT(&held.lines);
}

/* Without memory the line is lost. */
static void hold_line(const struct log *log, int level, const char *text)
{
	size_t size = strlen(text) + 1;
	struct held_line *line = malloc(sizeof *line + size);

	if (!line)
		return;
	line->log = *log;
	line->level = level;
	memcpy(line->text, text, size);
	STAILQ_INSERT_TAIL(&held.lines, line, link);
}

void log_release(void)
{
	struct held_line *line = STAILQ_FIRST(&held.lines), *next;
	int code;

	if (--held.depth > 0 || !line)
		return;
	code = errno;
	for (; line; line = next) {
		next = STAILQ_NEXT(line, link);
		line->log.write(line->log.context, line->level, line->text);
		free(line);
	}
	errno = code;
}

bool log_wants(const struct log *log, int level)
{
	return log->write && level <= log->level;
}

void log_line(const struct log *log, int level, const char *format, ...)
{
	char raw[768], line[1024];
	va_list list;

	if (!log_wants(log, level))
		return;
	va_start(list, format);
	vsnprintf(raw, sizeof raw, format, list);
	va_end(list);
	nfsc_escape(line, sizeof line, raw);
	if (held.depth > 0)
		hold_line(log, level, line);
	else
		log->write(log->context, level, line);
}
