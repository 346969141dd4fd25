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

/*
 * Put these around a lock, so that the callback never runs under it. They nest, and this thread's
 * lines wait until the last release.
 */
void log_hold(void);
void log_release(void);

#endif
