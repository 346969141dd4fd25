/* Whether a listed export that lies inside another is one for this host. */
#ifndef CLIENT_BOUNDARY_H
#define CLIENT_BOUNDARY_H

#include "client/mounts.h"

/*
 * Linux grants a MNT of another host's export if ours holds it, as it would for any directory in
 * ours. Returns 1 if that is all that `inner` is, and 0 if it is an export or nothing tells.
 */
int boundary_is_plain_directory(nfsc *client, struct mount *outer, const struct mount *inner,
                                nfsc_error *error);

#endif
