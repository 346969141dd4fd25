/*
 * What every answer to the kernel does around its own work:
 *
 *	if (!request_begin(&request, fuse, id, WAIT_PLAIN))
 *		return;
 *	if ((result = nfsc_...(request.client, request.node, ..., &request.error)) == 0)
 *		fuse_reply_...(request_take(&request), ...);
 *	request_end(&request, result);
 */
#ifndef CLI_NFSMOUNT_REQUEST_H
#define CLI_NFSMOUNT_REQUEST_H

#include "inode.h"
#include "watcher.h"

struct request {
	struct inode *inode; /* the kernel keeps it until the reply */
	nfsc_node *node;     /* the inode's */
	nfsc *client;        /* with the caller's identity; NULL for a request on an open file */
	struct observation observation;
	struct wait wait;
	nfsc_error error;
};

/* If these fail, they have replied. */
bool request_begin(struct request *request, fuse_req_t fuse, fuse_ino_t id, enum wait_kind kind);
/* For a request that goes under the identity of whoever opened the file or directory. */
bool request_begin_on_open(struct request *request, fuse_req_t fuse, fuse_ino_t id,
                           enum wait_kind kind);
/* For a reply that is more than a status. Not for WAIT_FOR_LOCK or WAIT_TO_CLOSE. */
fuse_req_t request_take(struct request *request);
/* Replies with the status of `result`, unless a reply is made. */
void request_reply(struct request *request, int64_t result);
/* The same, and releases the request. */
void request_end(struct request *request, int64_t result);

/* The result of a library call that has returned `pointer`. */
int request_result(const struct request *request, const void *pointer);
/* With the table's lock: waits a moment for it to change. Returns 0, or -EINTR. */
int request_pause(const struct request *request);

/* Logs a failure of a file if its errno value alone would leave the user guessing. */
void log_failure(const nfsc_node *node, const nfsc_error *error);

#endif
