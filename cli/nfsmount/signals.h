/* What the signals that wait for a thread of another process ask of it, by Linux's /proc. */
#ifndef CLI_NFSMOUNT_SIGNALS_H
#define CLI_NFSMOUNT_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

enum pending {
	PENDING_UNKNOWN,
	PENDING_NOTHING, /* or only such as SIGCHLD, for which no program expects a call to fail */
	PENDING_OTHER,
	PENDING_END /* SIGKILL, SIGTERM, SIGINT, SIGHUP or SIGQUIT */
};

enum pending signals_pending(pid_t thread);
/* A thread that is exiting takes no signal. */
bool signals_is_exiting(pid_t thread);

#endif
