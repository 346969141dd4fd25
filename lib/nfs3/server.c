#include "nfs3/server.h"

#include "xdr/mount3_x.h"

#include <errno.h>
#include <stdlib.h>

const struct rpc_program nfs_program = {.name = "NFS", .number = 100003, .version = 3};
const struct rpc_program mount_program = {
	.name = "mountd", .number = MOUNT3_PROGRAM, .version = MOUNT3_VERSION};

int nfs3_connect(struct proto_server *server)
{
	uint16_t nfs_port = server->nfs_port, mount_port = server->mount_port;
	/* MOUNT stays in clear, so under TLS it needs a connection of its own. */
	bool one_port = nfs_port != 0 && nfs_port == mount_port &&
	                server->settings->tls.mode == XPRTSEC_NONE;
	struct rpc_service_settings nfs = {.program = &nfs_program,
	                                   .port = nfs_port,
	                                   .fallback_port = NFS_PORT,
	                                   .carries_data = true,
	                                   .shared = one_port};
	/* A server without rpcbind has both programs on one port. */
	struct rpc_service_settings mount = {.program = &mount_program,
	                                     .port = mount_port,
	                                     .fallback_port = nfs_port ? nfs_port : NFS_PORT};
	struct nfs_server *state = malloc(sizeof *state);

	if (!(server->state = state))
		return -ENOMEM;
	*state = (struct nfs_server){.lock = PTHREAD_MUTEX_INITIALIZER};
	/* Where any port is given, the server is no usual one. */
	if (nfs_port == 0 && server->settings->rpcbind_port == RPCBIND_PORT)
		mount.usual_port = MOUNT_PORT;
	server->nfs = rpc_service_new(server->engine, &nfs);
	state->mount = one_port ? server->nfs : rpc_service_new(server->engine, &mount);
	if (mount.usual_port != 0 && mount_port == 0) {
		mount = (struct rpc_service_settings){.program = &mount_program,
		                                      .port = MOUNT_PORT};
		if (!(state->usual_mount = rpc_service_new(server->engine, &mount)))
			return -ENOMEM;
	}
	return server->nfs && state->mount ? 0 : -ENOMEM;
}

void nfs3_disconnect(struct proto_server *server)
{
	struct nfs_server *state = server->state;

	if (!state)
		return;
	for (struct mount *mount = state->latest, *next; mount; mount = next) {
		next = mount->next;
		free(mount);
	}
	pthread_mutex_destroy(&state->lock);
	free(state);
}

void nfs_decode_results(XDR *xdr, const struct rpc_call *call)
{
	const struct slice *results = &call->outcome.results;

	xdrmem_create(xdr, (char *)results->bytes, (u_int)results->size, XDR_DECODE);
}
