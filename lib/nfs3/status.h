/* What a server's refusals mean, and what to change. */
#ifndef NFS3_STATUS_H
#define NFS3_STATUS_H

#include "nfs3/server.h"
#include "xdr/nfs3_x.h"

/* A right, for the owner, the group and others alike. */
enum { MODE_READ = 0444, MODE_WRITE = 0222, MODE_SEARCH = 0111 };

int nfs_fail_status(nfsc_error *error, int protocol, uint32_t status);
enum proto_failure nfs3_classify(const nfsc_error *error);
bool nfs_error_is(const nfsc_error *error, uint32_t status);
/* Whether the server answered the call for good, as opposed to being busy or out of reach. */
bool nfs_error_is_status(const nfsc_error *error);
bool nfs_error_is_too_weak(const nfsc_error *error);

/* For a denial that the client's place or protection may explain, rather than who it is. */
void nfs_hint_at_client(nfsc_error *error, const struct proto_server *server,
                        const struct rpc_call *call);
/* If the mode `allows_all` to do what was refused, who we are is not the cause. */
void nfs_hint_at_identity(nfsc_error *error, const struct proto_route *route, bool allows_all);
/* For a failure of Kerberos, where the URL names a user. */
void nfs_hint_at_uid(nfsc_error *error);
/* Whether root squash can be behind a refusal. `trusts_root` may be NULL. */
bool nfs_may_squash(const struct rpc_auth *auth, const struct proto_export *export);
bool nfs_mode_allows_all(const post_op_attr *attrs, uint32_t rights);

#endif
