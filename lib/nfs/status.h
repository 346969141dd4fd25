/* What a server's refusals mean, and what to change. */
#ifndef NFS_STATUS_H
#define NFS_STATUS_H

#include "nfs/server.h"

int nfs_fail_status(nfsc_error *error, int protocol, uint32_t status);
bool nfs_error_is(const nfsc_error *error, uint32_t status);
/* Whether the server answered the call for good, as opposed to being busy or out of reach. */
bool nfs_error_is_status(const nfsc_error *error);
bool nfs_error_is_too_weak(const nfsc_error *error);

/* For a denial that the client's place or protection may explain, rather than who it is. */
void nfs_hint_at_client(nfsc_error *error, const struct nfs_server *server,
                        const struct rpc_call *call);
void nfs_hint_at_identity(nfsc_error *error, const struct nfs_server *server,
                          const struct rpc_call *call);

#endif
