/* A line on standard error that a thread keeps up to date. Messages and output wipe it first. */
#ifndef CLI_COMMON_STATUS_LINE_H
#define CLI_COMMON_STATUS_LINE_H

#include <stddef.h>

enum { STATUS_LINE_MAX = 120 };

/* Has `tick` called so often, on a thread of its own. If none can be had, nothing is shown. */
void status_line_start(void (*tick)(void), long milliseconds);
/* The columns that the line may take now. */
size_t status_line_width(void);
/* For `tick`, on a terminal. */
void status_line_show(const char *text);
/* Wipes the line. It need not have been started. */
void status_line_stop(void);

#endif
