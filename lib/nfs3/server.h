/* An NFS server's two services, and the way that one identity's calls take to them. */
#ifndef NFS3_SERVER_H
#define NFS3_SERVER_H

#include "proto/proto.h"

/* As IANA assigns it. Only some servers keep to it. */
enum { MOUNT_PORT = 20048 };

extern const struct rpc_program nfs_program, mount_program;

/* An export that has been mounted. It lives as long as the server. */
struct mount {
	struct proto_export export;
	struct mount *next;
	const char *listed_as;
	nfsc_handle root; /* under the server's lock */
};

/* The state of a proto_server. */
struct nfs_server {
	struct rpc_service *mount;
	struct rpc_service *usual_mount; /* the port that mountd is likely to have, or NULL */
	atomic_bool lacks_acls;
	pthread_mutex_t lock;
	struct mount *_Atomic latest; /* the list only grows, at this end and under the lock */
};

/* A port of 0 is asked of rpcbind. */
int nfs3_connect(struct proto_server *server);
void nfs3_disconnect(struct proto_server *server);

static inline struct nfs_server *nfs_server_of(const struct proto_route *route)
{
	return route->server->state;
}

/* Opens a stream over a call's results. */
void nfs_decode_results(XDR *xdr, const struct rpc_call *call);

#endif
