/*
 * Tells of each change: for --json, for --dry-run on standard output, and for -v on
 * standard error.
 */
#ifndef CLI_NFSTOOL_ACTION_H
#define CLI_NFSTOOL_ACTION_H

#include "../common/remote.h"

struct action {
	const char *verb; /* such as "delete", which is also the word of nfscp */
	const struct remote *remote;
	const char *below;  /* a path relative to `remote`, or NULL */
	const char *to;     /* a new path, or NULL */
	nfsc_change change; /* of which the mode, owner and group are told */
};

/* After it has been done, or in place of that. Any thread may. */
void action_tell(const struct action *action);

#endif
