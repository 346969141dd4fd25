/* Failures of the tools' own, in the library's form. */
#ifndef CLI_COMMON_FAILURE_H
#define CLI_COMMON_FAILURE_H

#include <nfsclient.h>

/* Describes a failure that no errno value's text would. `error` may be NULL. Returns -code. */
int failure_set(nfsc_error *error, int kind, int code, const char *format, ...)
	__attribute__((format(printf, 4, 5)));
/* For what a tool will not do: "WHAT: WHY", with status 1. Returns -EINVAL. */
int failure_refuse(nfsc_error *error, const char *what, const char *why);
/* Adds to a failure's hint, before what it says already. */
void failure_hint(nfsc_error *error, const char *hint);

#endif
