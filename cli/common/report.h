/* Messages on standard error, and the exit status that they add up to. Any thread may report. */
#ifndef CLI_COMMON_REPORT_H
#define CLI_COMMON_REPORT_H

#include "base/macros.h"

#include <nfsclient.h>

#include <stdbool.h>

/* Names the tool in messages, and the command (or NULL) whose --help a usage error points to. */
void report_set_names(const char *tool, const char *command);
const char *report_tool(void);
/* From now on, errors, failures and notes go to syslog. */
void report_to_syslog(void);

/*
 * Each of these prints "TOOL: LOCATION: TEXT", escaped for a terminal; `location` may be NULL.
 * A note and a passing error leave the exit status alone.
 */
void report_error(const char *location, const nfsc_error *error);
void report_passing_error(const char *location, const nfsc_error *error);
void report_errno(const char *location, int code, const char *what);
void report_failure(int status, const char *location, const char *format, ...) PRINTF_LIKE(3, 4);
void report_note(const char *location, const char *format, ...) PRINTF_LIKE(2, 3);

/* How often -v was given. */
void report_raise_verbosity(void);
int report_verbosity(void);
bool report_is_verbose(void);
/* With -v, prints "VERB LOCATION", such as "removed nfs://filer/a", escaped for a terminal. */
void report_action(const char *verb, const char *location);

/* These end the program, so they are for the time before anything has been done. */
_Noreturn void report_usage(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void report_fatal(const char *location, const nfsc_error *error);
/* For a usage error that has been described already. */
_Noreturn void report_see_help(void);

/* Counts a status that needs no message. */
void report_status(int status);
/* The most severe status so far. */
int report_exit_status(void);

/*
 * Has `clear` called before each message, under the lock, to wipe a progress bar. Draw the
 * bar under that lock too. NULL removes the hook.
 */
void report_set_hook(void (*clear)(void *context), void *context);
/* Calls the hook, for other text that is about to reach the terminal. */
void report_clear(void);
void report_lock(void);
void report_unlock(void);

#endif
