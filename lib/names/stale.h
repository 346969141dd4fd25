/* Finding a node again after its file handle has gone stale. */
#ifndef NAMES_STALE_H
#define NAMES_STALE_H

#include "client/node.h"

/* What shows that an open file can go on with the file that was found. */
enum node_proof {
	PROOF_SAME_HANDLE, /* for a file whose size and times our own writes change */
	PROOF_UNCHANGED    /* its fileid, size and times */
};

/*
 * Gives a new node for the same file, which had the attributes `known`, and follows no symlink on
 * the way. Fails with ESTALE, and says why, if the file was removed or replaced.
 */
int node_find_again(nfsc *client, nfsc_node *node, enum node_proof proof, const nfsc_attrs *known,
                    nfsc_node **found, nfsc_error *error);
/*
 * Sees that the handle of node_latest(node) is good, if need be by giving it a successor. Fails
 * with ESTALE unless the server has renewed its handles and the file is demonstrably the same.
 */
int node_renew(nfsc *client, nfsc_node *node, nfsc_error *error);
/* Fails with ENOENT or ESTALE unless the name by which a node was found still holds its file. */
int node_check_name(nfsc *client, const nfsc_node *node, nfsc_error *error);
/* Resolves a path; after a stale handle, once more. `*found` is replaced only on success. */
int node_find(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_node **found,
              nfsc_error *error);

#endif
