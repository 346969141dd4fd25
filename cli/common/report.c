#include "report.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <syslog.h>

/* A longer location or text is cut short. */
enum { PART_MAX = 8192 };

static const char *tool_name = "";
static const char *command_name;
static int verbosity;

/* Guards standard error, and these four. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int exit_status;
static bool uses_syslog;
static void (*hook)(void *context);
static void *hook_context;

void report_set_names(const char *tool, const char *command)
{
	tool_name = tool;
	command_name = command;
}

const char *report_tool(void)
{
	return tool_name;
}

void report_to_syslog(void)
{
	report_lock();
	openlog(tool_name, LOG_PID, LOG_DAEMON);
	uses_syslog = true;
	report_unlock();
}

void report_lock(void)
{
	pthread_mutex_lock(&lock);
}

void report_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void report_set_hook(void (*clear)(void *context), void *context)
{
	report_lock();
	hook = clear;
	hook_context = context;
	report_unlock();
}

void report_clear(void)
{
	report_lock();
	if (hook)
		hook(hook_context);
	report_unlock();
}

/* Those that running again may cure come last. */
static int severity(int status)
{
	static const int ranks[] = {
		[NFSC_KIND_USAGE] = 8,       [NFSC_KIND_MISMATCH] = 7, [NFSC_KIND_NO_SPACE] = 6,
		[NFSC_KIND_DENIED] = 5,      [NFSC_KIND_FAILED] = 4,   [NFSC_KIND_NOT_FOUND] = 3,
		[NFSC_KIND_UNREACHABLE] = 2, [NFSC_KIND_CHANGED] = 1,
	};

	return ranks[status];
}

void report_status(int status)
{
	if (status < 0 || status > NFSC_KIND_NO_SPACE)
		status = NFSC_KIND_FAILED;
	report_lock();
	if (severity(status) > severity(exit_status))
		exit_status = status;
	report_unlock();
}

int report_exit_status(void)
{
	report_lock();
	int status = exit_status;
	report_unlock();
	return status;
}

static void print(const char *location, const char *text, const char *hint)
{
	char safe_location[PART_MAX];
	char safe_text[PART_MAX];

	nfsc_escape(safe_location, sizeof safe_location, location ? location : "");
	nfsc_escape(safe_text, sizeof safe_text, text);
	report_lock();
	if (hook)
		hook(hook_context);
	if (uses_syslog)
		syslog(LOG_WARNING, "%s%s%s%s%s", safe_location, location ? ": " : "", safe_text,
		       *hint ? "; hint: " : "", hint);
	else
		fprintf(stderr, "%s: %s%s%s%s%s\n", tool_name, safe_location, location ? ": " : "",
		        safe_text, *hint ? "\nhint: " : "", hint);
	report_unlock();
}

PRINTF_LIKE(2, 0)
static void print_formatted(const char *location, const char *format, va_list arguments)
{
	char text[PART_MAX];

	vsnprintf(text, sizeof text, format, arguments);
	print(location, text, "");
}

void report_error(const char *location, const nfsc_error *error)
{
	print(location, error->message, error->hint);
	report_status(error->kind ? error->kind : NFSC_KIND_FAILED);
}

void report_passing_error(const char *location, const nfsc_error *error)
{
	print(location, error->message, error->hint);
}

void report_errno(const char *location, int code, const char *what)
{
	nfsc_error error;

	nfsc_error_set(&error, code, what);
	report_error(location, &error);
}

void report_failure(int status, const char *location, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_formatted(location, format, arguments);
	va_end(arguments);
	report_status(status);
}

void report_note(const char *location, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_formatted(location, format, arguments);
	va_end(arguments);
}

void report_raise_verbosity(void)
{
	verbosity++;
}

int report_verbosity(void)
{
	return verbosity;
}

bool report_is_verbose(void)
{
	return verbosity > 0;
}

void report_action(const char *verb, const char *location)
{
	char safe_location[PART_MAX];

	if (!report_is_verbose())
		return;
	nfsc_escape(safe_location, sizeof safe_location, location);
	report_lock();
	if (hook)
		hook(hook_context);
	fprintf(stderr, "%s %s\n", verb, safe_location);
	report_unlock();
}

void report_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_formatted(NULL, format, arguments);
	va_end(arguments);
	report_see_help();
}

void report_see_help(void)
{
	fprintf(stderr, "hint: see '%s%s%s --help'\n", tool_name, command_name ? " " : "",
	        command_name ? command_name : "");
	exit(NFSC_KIND_USAGE);
}

void report_fatal(const char *location, const nfsc_error *error)
{
	report_error(location, error);
	exit(report_exit_status());
}
