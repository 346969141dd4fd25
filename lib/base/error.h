/*
 * Inside the library an error is never NULL, and may be written and then recovered from. Public
 * functions work on their own, and hand it over with error_report.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/macros.h"

#include <errno.h>
#include <nfsclient.h>

/* Starts `error`, which may be NULL, afresh with the code's usual kind. */
PRINTF_LIKE(3, 4) void error_format(nfsc_error *error, int code, const char *format, ...);
void error_describe(nfsc_error *error, int code);
/* Puts "what failed: " before the message. */
PRINTF_LIKE(2, 3) void error_prefix(nfsc_error *error, const char *format, ...);
PRINTF_LIKE(2, 3) void error_hint(nfsc_error *error, const char *format, ...);

/* The result that goes with an error, in a form that analysers can see is negative. */
static inline int error_result(int code)
{
	return code > 0 ? -code : -EIO;
}

static inline int error_with_kind(nfsc_error *error, int result, int kind)
{
	if (error)
		error->kind = kind;
	return result;
}

static inline int fail_errno(nfsc_error *error, int code)
{
	error_describe(error, code);
	return error_result(code);
}

static inline int fail_memory(nfsc_error *error)
{
	return fail_errno(error, ENOMEM);
}

/* Gives the caller `failure` if `result` is one. */
static inline int error_report(int result, const nfsc_error *failure, nfsc_error *error)
{
	if (result < 0 && error)
		*error = *failure;
	return result;
}

static inline int64_t error_report_count(int64_t result, const nfsc_error *failure,
                                         nfsc_error *error)
{
	return result < 0 ? error_report((int)result, failure, error) : result;
}

/* Fails in the same way as `earlier` did. */
static inline int fail_again(nfsc_error *error, const nfsc_error *earlier)
{
	return error_report(error_result(earlier->code), earlier, error);
}

/* Each of these evaluates to the negative errno value. */
#define FAIL(error, code, ...) (error_format(error, code, __VA_ARGS__), error_result(code))
#define FAIL_AS(error, kind, code, ...) error_with_kind(error, FAIL(error, code, __VA_ARGS__), kind)
#define FAIL_USAGE(error, ...) FAIL_AS(error, NFSC_KIND_USAGE, EINVAL, __VA_ARGS__)
#define FAIL_MALFORMED(error, ...) FAIL(error, EPROTO, "malformed reply: " __VA_ARGS__)
#define FAIL_MISUSE(error) FAIL_USAGE(error, "%s: a null or invalid argument", __func__)
#define FAIL_WHILE(error, ...) (error_prefix(error, __VA_ARGS__), error_result((error)->code))
/* For functions that return a pointer. */
#define NULL_AFTER(failure) ((void)(failure), NULL)

#endif
