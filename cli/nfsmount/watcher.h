/*
 * A thread that ends the waits of requests, so that no process is stuck in an outage and the mount
 * can always be ended. The kernel asks to interrupt a request for any signal, and only once; few
 * programs expect EINTR from a file. So the watcher looks at the waiting thread's signals itself.
 */
#ifndef CLI_NFSMOUNT_WATCHER_H
#define CLI_NFSMOUNT_WATCHER_H

#include "base/clock.h"
#include "base/queue.h"

#include <fuse_lowlevel.h>
#include <nfsclient.h>
#include <stdatomic.h>

/* Each request that is being answered has a thread. */
enum { REQUESTS_MAX = 1024 };

enum wait_kind {
	WAIT_PLAIN,
	WAIT_FOR_LOCK, /* any signal ends it. If the work does not stop, it is left to go on */
	WAIT_TO_CLOSE, /* the work always goes on, after the process has been let go */
	WAIT_BRIEFLY   /* an outage ends it */
};

struct wait {
	enum wait_kind kind;
	atomic_bool is_interrupted;
	pid_t thread; /* that waits for the reply */
	/* The rest is the watcher's. */
	TAILQ_ENTRY(wait) link;
	fuse_req_t fuse; /* NULL once somebody has taken it to reply */
	nfsc_interrupt *interrupt;
	int64_t began_at, signalled_at;
};

int watcher_start(void);
void watcher_stop(void);
/* From now on, a server that stays silent ends the process. */
void watcher_note_ending(void);

/* Lets the watcher interrupt this thread's calls. False without memory. */
bool watcher_add(struct wait *wait, fuse_req_t fuse, enum wait_kind kind);
/* Gives the request for its one reply, or NULL if that is made. No call is interrupted after. */
fuse_req_t watcher_take(struct wait *wait);
void watcher_remove(struct wait *wait);

#endif
