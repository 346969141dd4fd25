/* A server's files that are open for writing, so that other calls can wait for their bytes. */
#ifndef CLIENT_WRITERS_H
#define CLIENT_WRITERS_H

#include "base/queue.h"

#include <nfsclient.h>
#include <pthread.h>

/* The layer of open files fills this in. `flush` is writers_flush, and `wake` writers_wake. */
struct writer_hooks {
	int (*flush)(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
	void (*wake)(nfsc *client);
};

struct writers {
	pthread_mutex_t lock;
	TAILQ_HEAD(, nfsc_file) list;
	const struct writer_hooks *_Atomic hooks; /* NULL until the first writer */
};

void writers_init(struct writers *files);
/* Makes stable what any file of the server has written to a handle. 1 if there was any. */
int writers_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
/* The same for one who only looks, and whom a writer's failure does not concern. */
int writers_await(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
/* Has all who wait for a writer look at their own cancel state. */
void writers_wake(nfsc *client);

#endif
