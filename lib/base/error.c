#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A long path in "what failed" must leave room for "why". */
enum { WHAT_MAX = 256 };

static int kind_of(int code)
{
	switch (code) {
	case ENOENT:
		return NFSC_KIND_NOT_FOUND;
	case EACCES:
	case EPERM:
	case EROFS:
		return NFSC_KIND_DENIED;
	case ETIMEDOUT:
	case ECONNREFUSED:
	case ECONNRESET:
	case ECONNABORTED:
	case EHOSTUNREACH:
	case ENETUNREACH:
	case ENETDOWN:
		return NFSC_KIND_UNREACHABLE;
	case ENOSPC:
	case EDQUOT:
		return NFSC_KIND_NO_SPACE;
	default:
		return NFSC_KIND_FAILED;
	}
}

/* Ends text that was cut short with dots, at a character's boundary. */
static void mark_cut(char *text, size_t size)
{
	size_t end = LESSER(strlen(text), size - sizeof "...");

	while (end > 0 && (text[end] & 0xc0) == 0x80)
		end--;
	memcpy(text + end, "...", sizeof "...");
}

PRINTF_LIKE(3, 0)
static void format_safely(char *out, size_t size, const char *format, va_list list)
{
	char raw[1024];

	vsnprintf(raw, sizeof raw, format, list);
	if (nfsc_escape(out, size, raw) >= size)
		mark_cut(out, size);
}

void error_format(nfsc_error *error, int code, const char *format, ...)
{
	va_list list;

	if (!error)
		return;
	*error = (nfsc_error){.code = -error_result(code), .kind = kind_of(code)};
	va_start(list, format);
	format_safely(error->message, sizeof error->message, format, list);
	va_end(list);
}

void error_describe(nfsc_error *error, int code)
{
	error_format(error, code, "%s", strerror(code));
}

void error_prefix(nfsc_error *error, const char *format, ...)
{
	char what[WHAT_MAX], whole[WHAT_MAX + sizeof error->message + 2];
	va_list list;

	va_start(list, format);
	format_safely(what, sizeof what, format, list);
	va_end(list);
	snprintf(whole, sizeof whole, "%s: %s", what, error->message);
	if (nfsc_escape(error->message, sizeof error->message, whole) >= sizeof error->message)
		mark_cut(error->message, sizeof error->message);
}

void error_hint(nfsc_error *error, const char *format, ...)
{
	va_list list;

	if (!error)
		return;
	va_start(list, format);
	format_safely(error->hint, sizeof error->hint, format, list);
	va_end(list);
}
