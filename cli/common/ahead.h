/* Works on many operands at once, and hands over the results in the operands' order. */
#ifndef CLI_COMMON_AHEAD_H
#define CLI_COMMON_AHEAD_H

#include "remote.h"

#include <stddef.h>

struct ahead {
	/* Runs on any thread, and fills a zeroed result. A failure is reported in its turn. */
	int (*fetch)(void *context, const struct remote *remote, void *result, nfsc_error *error);
	/* Runs on the caller's thread if the fetch worked. False stops the run. May be NULL. */
	bool (*use)(void *context, const struct remote *remote, void *result);
	/* Runs for each result, used or not. May be NULL. */
	void (*release)(void *result);
	size_t result_size;
	void *context;
};

void ahead_run(const struct ahead *ahead, const struct remotes *remotes);
/* The same for all that remote_parse_operands finds, with globs expanded. */
void ahead_run_operands(const struct ahead *ahead, int argc, char **argv, enum wildcards wildcards);

#endif
