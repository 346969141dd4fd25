#include "failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

int failure_set(nfsc_error *error, int kind, int code, const char *format, ...)
{
	char text[sizeof error->message];
	va_list arguments;

	if (!error)
		return -code;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	*error = (nfsc_error){.code = code, .kind = kind};
	nfsc_escape(error->message, sizeof error->message, text);
	return -code;
}

int failure_refuse(nfsc_error *error, const char *what, const char *why)
{
	return failure_set(error, NFSC_KIND_FAILED, EINVAL, "%s: %s", what, why);
}

void failure_hint(nfsc_error *error, const char *hint)
{
	char both[2 * sizeof error->hint + 2];

	snprintf(both, sizeof both, "%s%s%s", hint, *error->hint ? "; " : "", error->hint);
	nfsc_escape(error->hint, sizeof error->hint, both);
}
