/* A view's way into the server's exports, and how much one call to an export moves. */
#ifndef CLIENT_ROOTS_H
#define CLIENT_ROOTS_H

#include "client/node.h"

struct transfer_sizes {
	uint32_t read, write;
};

/* As the table's root, with PROTO_ROOT_DISCOVER or PROTO_ROOT_PREPARE if it is not known yet. */
int client_find_root(nfsc *client, const char *path, enum proto_search search,
                     struct proto_root *root, nfsc_error *error);
/* Asks again for the handle of the root's export. */
int client_renew_root(nfsc *client, struct proto_root *root, nfsc_error *error);
/* By the options and the export's limits, which it asks for if they are not known yet. */
int sizes_get(nfsc *client, const nfsc_node *node, struct transfer_sizes *sizes, nfsc_error *error);

#endif
