#ifndef CLI_TREE_FAILURE_H
#define CLI_TREE_FAILURE_H

#include <nfsclient.h>

/* Describes a failure that no errno value's text would. `error` may be NULL. Returns -code. */
int failure_set(nfsc_error *error, int kind, int code, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

#endif
