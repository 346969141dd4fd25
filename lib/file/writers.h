/* A server's files that are open for writing, so that other calls can wait for their bytes. */
#ifndef FILE_WRITERS_H
#define FILE_WRITERS_H

#include "base/list.h"

#include <nfsclient.h>
#include <pthread.h>

struct writers {
	pthread_mutex_t lock;
	struct list list;
};

void writers_init(struct writers *files);
void writers_add(struct writers *files, nfsc_file *file);
void writers_remove(struct writers *files, nfsc_file *file);

/* Makes stable what any file of the server has written to a handle. 1 if there was any. */
int writers_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
/* The same for one who only looks, and whom a writer's failure does not concern. */
int writers_await(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
/* Has all who wait for a writer look at their own cancel state. */
void writers_wake(struct writers *files);

#endif
