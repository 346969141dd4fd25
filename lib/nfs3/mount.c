#include "nfs3/mount.h"

#include "base/clock.h"
#include "base/error.h"
#include "nfs3/call.h"
#include "nfs3/status.h"
#include "xdr/mount3_x.h"

static struct rpc_request request_for(const struct proto_route *route, uint32_t procedure,
                                      const char *name)
{
	return (struct rpc_request){.service = nfs_server_of(route)->mount,
	                            .caller = route->caller,
	                            .auth = route->auth,
	                            .program = &mount_program,
	                            .name = name,
	                            .procedure = procedure,
	                            .reply_max =
	                                    procedure == MOUNT3_EXPORT ? RPC_RECORD_MAX : 4 * KIB};
}

/* A server with no MOUNT may still tell which versions of NFS it has. */
static int explain_absence(const struct proto_route *route, nfsc_error *error)
{
	const struct rpc_caller brief = {2 * SECOND, false, route->caller};
	struct proto_route probe = *route;
	nfsc_error answer;

	probe.caller = &brief;
	if (error->kind == NFSC_KIND_UNREACHABLE && error->code != ETIMEDOUT &&
	    error->code != EHOSTUNREACH &&
	    nfs_run(&probe, NFS_NULL, NULL, NULL, NULL, &answer) < 0 &&
	    answer.protocol == NFSC_PROTOCOL_RPC && answer.status == PROG_MISMATCH)
		error_hint(error, "%s; turn on NFSv3 and mountd there", answer.message);
	else if (error->protocol == NFSC_PROTOCOL_RPC && error->status == PROG_UNAVAIL)
		error_hint(error, "start mountd and rpcbind on the server, or give mountd's port "
		                  "as the option mountport");
	return error_result(error->code);
}

static int decode_grant(const struct rpc_call *call, struct mount_grant *grant, nfsc_error *error)
{
	mountres3_ok ok;
	uint32_t status;
	XDR xdr;

	nfs_decode_results(&xdr, call);
	if (!xdr_u_int(&xdr, &status))
		return FAIL_MALFORMED(error, "MNT has no status");
	if (status != NFS3_OK)
		return nfs_fail_status(error, NFSC_PROTOCOL_MOUNT3, status);
	if (!xdr_mountres3_ok(&xdr, &ok) || ok.root.size == 0)
		return FAIL_MALFORMED(error, "MNT gave no valid handle");
	grant->root = ok.root;
	grant->flavors.count = LESSER(ok.flavor_count, PROTO_FLAVORS_MAX);
	for (uint32_t i = 0; i < grant->flavors.count; i++)
		if (!xdr_u_int(&xdr, &grant->flavors.items[i]))
			return FAIL_MALFORMED(error, "MNT's list of flavours is cut short");
	return 0;
}

int mount_path(const struct proto_route *route, const char *path, struct mount_grant *grant,
               nfsc_error *error)
{
	struct rpc_request request = request_for(route, MOUNT3_MNT, "MNT");
	dirpath3 argument = xdr_text_of(path);
	struct rpc_call call;
	bool denied;
	int result;

	request.busy_status = NFS3ERR_JUKEBOX;
	rpc_call_start(&call, &request, (xdrproc_t)xdr_dirpath3, &argument);
	do {
		if ((result = rpc_call_wait(&call, error)) == 0)
			result = decode_grant(&call, grant, error);
		denied = result < 0 && error->kind == NFSC_KIND_DENIED && call.outcome.sent;
	} while (denied && nfs_retry_reserved(&call));
	if (denied)
		nfs_hint_at_client(error, route->server, &call);
	if (result == 0 && call.outcome.from_reserved_port)
		rpc_service_reserve(route->server->nfs);
	rpc_call_release(&call);
	if (result < 0)
		return explain_absence(route, error);
	request = request_for(route, MOUNT3_UMNT, "UMNT");
	rpc_call_detached(&request, (xdrproc_t)xdr_dirpath3, &argument);
	return 0;
}

static int decode_list(XDR *xdr, mount_export_fn *each, void *context, nfsc_error *error)
{
	bool in_clients = false;

	for (;;) {
		int follows = xdr_list_next(xdr), result;
		dirpath3 text;

		if (follows == 0 && !in_clients)
			return 0;
		if (follows == 0) {
			in_clients = false;
			continue;
		}
		if (follows < 0 || !xdr_dirpath3(xdr, &text) || xdr_text_has(text, '\0'))
			return FAIL_MALFORMED(error, "the export list cannot be decoded");
		if ((result = each(context, text, !in_clients, error)) < 0)
			return result;
		in_clients = true;
	}
}

/*
 * Saves a round trip: asks on mountd's usual port while rpcbind is still being asked, and keeps the
 * answer only if rpcbind then names that port. The call has been released unless this is true.
 */
static bool ask_early(const struct proto_route *route, struct rpc_request request,
                      struct rpc_caller *brief, struct rpc_call *call)
{
	const char *source;
	nfsc_error ignored; /* the ordinary call meets the same trouble, and reports it */

	if (!nfs_server_of(route)->usual_mount)
		return false;
	if (route->caller->timeout != 0)
		brief->timeout = LESSER(brief->timeout, route->caller->timeout / 16 + 1);
	request.service = nfs_server_of(route)->usual_mount;
	request.caller = brief;
	request.single_try = true;
	rpc_service_warm(nfs_server_of(route)->mount, route->caller);
	rpc_call_start(call, &request, NULL, NULL);
	if (rpc_probe_port(nfs_server_of(route)->mount, brief, &source, &ignored) == MOUNT_PORT &&
	    rpc_call_wait(call, &ignored) == 0)
		return true;
	rpc_call_release(call);
	return false;
}

int mount_list_exports(const struct proto_route *route, mount_export_fn *each, void *context,
                       nfsc_error *error)
{
	struct rpc_request request = request_for(route, MOUNT3_EXPORT, "EXPORT");
	struct rpc_caller brief = {.timeout = SECOND, .parent = route->caller};
	struct rpc_call call;
	int result;
	XDR xdr;

	if (!ask_early(route, request, &brief, &call))
		rpc_call_start(&call, &request, NULL, NULL);
	do
		result = rpc_call_wait(&call, error);
	while (result < 0 && nfs_error_is_too_weak(error) && nfs_retry_reserved(&call));
	if (result == 0) {
		nfs_decode_results(&xdr, &call);
		result = decode_list(&xdr, each, context, error);
	}
	rpc_call_release(&call);
	return result < 0 ? explain_absence(route, error) : 0;
}

int mount_ping(const struct proto_route *route, nfsc_error *error)
{
	struct rpc_request request = request_for(route, MOUNT3_NULL, "NULL");
	struct rpc_call call;
	int result;

	rpc_call_start(&call, &request, NULL, NULL);
	result = rpc_call_wait(&call, error);
	rpc_call_release(&call);
	return result < 0 ? explain_absence(route, error) : 0;
}
