#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/macros.h"

#include <nfsclient.h>
#include <stdbool.h>

struct log {
	int level;
	nfsc_log_fn *write;
	void *context;
};

bool log_wants(const struct log *log, int level);
PRINTF_LIKE(3, 4) void log_line(const struct log *log, int level, const char *format, ...);

#endif
