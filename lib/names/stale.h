/* Finding a node again after its file handle has gone stale. */
#ifndef NAMES_STALE_H
#define NAMES_STALE_H

#include "client/node.h"

/* What shows that the file which is now at a node's path is the node's own. */
enum node_proof {
	PROOF_DIRECTORY,      /* any directory will do: nothing of the old one has been used */
	PROOF_SAME_DIRECTORY, /* its fileid */
	PROOF_SAME_HANDLE,    /* for a file whose size and times our own writes change */
	PROOF_UNCHANGED       /* its fileid, size and times */
};

/*
 * Gives a new node for the same file, which had the attributes `known`, and follows no symlink on
 * the way. Fails with ESTALE, and says why, if the file was removed or replaced.
 */
int node_find_again(nfsc *client, nfsc_node *node, enum node_proof proof, const nfsc_attrs *known,
                    nfsc_node **found, nfsc_error *error);
/* Resolves a path; after a stale handle, once more. `*found` is replaced only on success. */
int node_find(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_node **found,
              nfsc_error *error);

#endif
