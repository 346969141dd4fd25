/* An NFS server's two services, and the way that one identity's calls take to them. */
#ifndef NFS3_SERVER_H
#define NFS3_SERVER_H

#include "proto/proto.h"

/* As IANA assigns it. Only some servers keep to it. */
enum { MOUNT_PORT = 20048 };

extern const struct rpc_program nfs_program, mount_program;
extern const struct proto_ops nfs3_ops;

/* The state of a proto_server. */
struct nfs_server {
	struct rpc_service *mount;
	struct rpc_service *usual_mount; /* the port that mountd is likely to have, or NULL */
	atomic_bool lacks_acls;
};

/* A port of 0 is asked of rpcbind. */
int nfs3_connect(struct proto_server *server);
void nfs3_disconnect(struct proto_server *server);

static inline struct nfs_server *nfs_server_of(const struct proto_route *route)
{
	return route->server->state;
}

/* Old names, until lib/file and lib/walk use the table. */
#define nfs_route proto_route
#define nfs_is_done nfs_advance

/* Opens a stream over a call's results. */
void nfs_decode_results(XDR *xdr, const struct rpc_call *call);
/* Sends a refused call again from a reserved port, if it was not from one and may be. */
bool nfs_retry_reserved(struct rpc_call *call);

#endif
