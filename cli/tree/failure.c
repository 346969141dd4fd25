#include "failure.h"

#include <nfsclient.h>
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
