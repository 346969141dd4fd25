/* The most that one READ and one WRITE of an export move, by its FSINFO and the options. */
#ifndef CLIENT_SIZES_H
#define CLIENT_SIZES_H

#include "nfs3/call.h"

struct transfer_sizes {
	uint32_t read, write;
};

/* A new mount's FSINFO, in flight beside the look-ups that follow the mount. */
struct sizes_request {
	struct mount *mount; /* NULL if none was started */
	struct nfs_call call;
};

void sizes_start(nfsc *client, const nfsc_node *node, struct sizes_request *request);
/* Ends a request, if one was started. It waits for the answer only if that `is_wanted`. */
void sizes_finish(nfsc *client, struct sizes_request *request, bool is_wanted);
/* Asks the server if they are not known yet. */
int sizes_get(nfsc *client, const nfsc_node *node, struct transfer_sizes *sizes, nfsc_error *error);

#endif
