#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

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
	log->write(log->context, level, line);
}
