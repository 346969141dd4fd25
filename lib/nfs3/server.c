#include "nfs3/server.h"

#include "xdr/mount3_x.h"

#include <errno.h>

const struct rpc_program nfs_program = {"NFS", 100003, 3};
const struct rpc_program mount_program = {"mountd", MOUNT3_PROGRAM, MOUNT3_VERSION};

int nfs_server_open(struct nfs_server *server, const struct rpc_settings *settings,
                    uint16_t nfs_port, uint16_t mount_port)
{
	/* MOUNT stays in clear, so under TLS it needs a connection of its own. */
	bool one_port =
		nfs_port != 0 && nfs_port == mount_port && settings->tls.mode == XPRTSEC_NONE;
	struct rpc_service_settings nfs = {&nfs_program, nfs_port, NFS_PORT, .carries_data = true,
	                                   .shared = one_port};
	/* A server without rpcbind has both programs on one port. */
	struct rpc_service_settings mount = {&mount_program, mount_port,
	                                     .fallback_port = nfs_port ? nfs_port : NFS_PORT};

	/* Where any port is given, the server is no usual one. */
	if (nfs_port == 0 && settings->rpcbind_port == RPCBIND_PORT)
		mount.usual_port = MOUNT_PORT;

	*server = (struct nfs_server){.settings = settings,
	                              .engine = rpc_engine_new(settings),
	                              .may_be_two_servers = nfs_port != 0 && mount_port == 0};
	if (!server->engine)
		return -ENOMEM;
	server->nfs = rpc_service_new(server->engine, &nfs);
	server->mount = one_port ? server->nfs : rpc_service_new(server->engine, &mount);
	if (mount.usual_port != 0 && mount_port == 0) {
		mount = (struct rpc_service_settings){.program = &mount_program,
		                                      .port = MOUNT_PORT};
		if (!(server->usual_mount = rpc_service_new(server->engine, &mount)))
			return -ENOMEM;
	}
	return server->nfs && server->mount ? 0 : -ENOMEM;
}

void nfs_server_close(struct nfs_server *server)
{
	if (server->engine)
		rpc_engine_free(server->engine);
}

void nfs_decode_results(XDR *xdr, const struct rpc_call *call)
{
	const struct slice *results = &call->outcome.results;

	xdrmem_create(xdr, (char *)results->bytes, (u_int)results->size, XDR_DECODE);
}

bool nfs_retry_reserved(struct rpc_call *call)
{
	if (call->outcome.from_reserved_port || call->request.single_try ||
	    !rpc_service_reserve(call->request.service))
		return false;
	rpc_call_restart(call);
	return true;
}
