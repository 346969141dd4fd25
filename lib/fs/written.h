/* A session's files that are open for writing, so that other calls can wait for their bytes. */
#ifndef FS_WRITTEN_H
#define FS_WRITTEN_H

#include "base/list.h"

#include <nfsclient.h>
#include <pthread.h>

struct written_files {
	pthread_mutex_t lock;
	struct list list;
};

void written_init(struct written_files *files);
void written_add(struct written_files *files, nfsc_file *file);
void written_remove(struct written_files *files, nfsc_file *file);

/* Makes stable what any file of the session has written to a handle. 1 if there was any. */
int written_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
/* The same for one who only looks, and whom a writer's failure does not concern. */
int written_await(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
/* Has all who wait for a writer look at their own cancel state. */
void written_wake(struct written_files *files);

#endif
