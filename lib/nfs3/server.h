/* An NFS server's two services, and the way that one identity's calls take to them. */
#ifndef NFS3_SERVER_H
#define NFS3_SERVER_H

#include "rpc/call.h"

/* As IANA assigns them. Only some servers keep to the one for mountd. */
enum { NFS_PORT = 2049, MOUNT_PORT = 20048 };

extern const struct rpc_program nfs_program, mount_program;

struct nfs_server {
	const struct rpc_settings *settings;
	struct rpc_engine *engine;
	struct rpc_service *nfs, *mount;
	bool may_be_two_servers;         /* only the NFS port was given, as for a tunnel */
	bool has_named_user;             /* in the URL */
	struct rpc_service *usual_mount; /* the port that mountd is likely to have, or NULL */
	atomic_bool has_accepted;        /* a call from this kind of source port */
};

struct nfs_route {
	struct nfs_server *server;
	const struct rpc_caller *caller;
	struct rpc_auth *auth;
	bool readonly;
	atomic_bool *trusts_root; /* the export's: it has let root own a new file. May be NULL */
};

/* A port of 0 is asked of rpcbind. Returns 0 or -ENOMEM; close it either way. */
int nfs_server_open(struct nfs_server *server, const struct rpc_settings *settings,
                    uint16_t nfs_port, uint16_t mount_port);
void nfs_server_close(struct nfs_server *server);

/* Opens a stream over a call's results. */
void nfs_decode_results(XDR *xdr, const struct rpc_call *call);
/* Sends a refused call again from a reserved port, if it was not from one and may be. */
bool nfs_retry_reserved(struct rpc_call *call);

#endif
