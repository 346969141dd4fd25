/* Failures of the tools' own, in the library's form. */
#ifndef CLI_COMMON_FAILURE_H
#define CLI_COMMON_FAILURE_H

#include "base/error.h"

/* For what a tool will not do: "WHAT: WHY", with status 1. Returns -EINVAL. */
static inline int failure_refuse(nfsc_error *error, const char *what, const char *why)
{
	return FAIL(error, EINVAL, "%s: %s", what, why);
}

/* Adds to a failure's hint, before what it says already. */
static inline void failure_hint(nfsc_error *error, const char *hint)
{
	error_hint(error, "%s%s%s", hint, *error->hint ? "; " : "", error->hint);
}

#endif
