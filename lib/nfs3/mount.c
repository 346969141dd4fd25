#include "nfs3/mount.h"

#include "base/clock.h"
#include "base/error.h"
#include "nfs3/call.h"
#include "nfs3/status.h"
#include "proto/exports.h"
#include "proto/hints.h"
#include "xdr/mount3_x.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
	const struct rpc_caller brief = {.timeout = 2 * SECOND, .parent = route->caller};
	struct proto_route probe = *route;
	nfsc_error answer;

	probe.caller = &brief;
	if (error->kind == NFSC_KIND_UNREACHABLE && error->code != ETIMEDOUT &&
	    error->code != EHOSTUNREACH &&
	    nfs_run(&probe, NFS_NULL, NULL, NULL, NULL, &answer) < 0 &&
	    answer.protocol == NFSC_PROTOCOL_RPC && answer.status == PROG_MISMATCH)
		error_hint(error,
		           "%s; use version=4 and no mountport, or turn on NFSv3 and mountd there",
		           answer.message);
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
	} while (denied && proto_retry_reserved(&call));
	if (denied)
		proto_hint_at_client(error, route->server, &call, true);
	if (result == 0 && call.outcome.from_reserved_port)
		rpc_service_reserve(route->server->nfs);
	rpc_call_release(&call);
	if (result < 0)
		return explain_absence(route, error);
	request = request_for(route, MOUNT3_UMNT, "UMNT");
	rpc_call_detached(&request, (xdrproc_t)xdr_dirpath3, &argument);
	return 0;
}

/* Reads a list's next name into the arena: 1 if there is one, or 0 at the list's end. */
static int next_name(XDR *xdr, struct arena *arena, const char **name, nfsc_error *error)
{
	int follows = xdr_list_next(xdr);
	dirpath3 text;

	if (follows == 0)
		return 0;
	if (follows < 0 || !xdr_dirpath3(xdr, &text) || xdr_text_has(text, '\0'))
		return FAIL_MALFORMED(error, "the export list cannot be decoded");
	return (*name = arena_copy(arena, text.bytes, text.size)) ? 1 : fail_memory(error);
}

static int decode_export(XDR *xdr, const char *path, struct exports *exports, nfsc_error *error)
{
	struct vector names = {0};
	const char **clients, **slot;
	int result;

	do {
		if ((slot = vector_add(&names, sizeof *slot)))
			*slot = NULL;
		result = slot ? next_name(xdr, &exports->arena, slot, error) : fail_memory(error);
	} while (result > 0);
	if (result == 0) {
		size_t size = names.count * sizeof *clients;

		clients = arena_allocate(&exports->arena, size);
		result = clients ? exports_add(exports, path, memcpy(clients, names.items, size),
		                               error)
		                 : fail_memory(error);
	}
	free(names.items);
	return result;
}

/* A server that has MOUNT may lack EXPORT, and says so in several ways. */
static bool means_no_list(const nfsc_error *error)
{
	return error->protocol == NFSC_PROTOCOL_AUTH ||
	       (error->protocol == NFSC_PROTOCOL_RPC && error->status != PROG_UNAVAIL);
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
	rpc_service_preconnect(nfs_server_of(route)->mount, route->caller);
	rpc_call_start(call, &request, NULL, NULL);
	if (rpc_probe_port(nfs_server_of(route)->mount, brief, &source, &ignored) == MOUNT_PORT &&
	    rpc_call_wait(call, &ignored) == 0)
		return true;
	rpc_call_release(call);
	return false;
}

int nfs3_exports(const struct proto_route *route, struct exports *exports, nfsc_error *error)
{
	struct rpc_request request = request_for(route, MOUNT3_EXPORT, "EXPORT");
	struct rpc_caller brief = {.timeout = SECOND, .parent = route->caller};
	struct rpc_call call;
	const char *path = NULL;
	int result;
	XDR xdr;

	if (!ask_early(route, request, &brief, &call))
		rpc_call_start(&call, &request, NULL, NULL);
	do
		result = rpc_call_wait(&call, error);
	while (result < 0 && proto_error_is_too_weak(error) && proto_retry_reserved(&call));
	if (result == 0) {
		nfs_decode_results(&xdr, &call);
		while ((result = next_name(&xdr, &exports->arena, &path, error)) > 0 &&
		       (result = decode_export(&xdr, path, exports, error)) == 0)
			continue;
	}
	rpc_call_release(&call);
	if (result == 0)
		return 0;
	result = explain_absence(route, error);
	if (result == -EPROTO)
		error_hint(error, "with the option export, the list is not needed");
	exports->is_missing = means_no_list(error);
	return exports->is_missing ? 0 : result;
}

static int try_mountd(const struct proto_route *route, char detail[PROTO_DETAIL_SIZE],
                      nfsc_error *error)
{
	struct rpc_request request = request_for(route, MOUNT3_NULL, "NULL");
	struct rpc_call call;
	int result;

	snprintf(detail, PROTO_DETAIL_SIZE, "answers in version 3");
	rpc_call_start(&call, &request, NULL, NULL);
	result = rpc_call_wait(&call, error);
	rpc_call_release(&call);
	return result < 0 ? explain_absence(route, error) : 0;
}

static int try_rpcbind(const struct proto_route *route, char detail[PROTO_DETAIL_SIZE],
                       nfsc_error *error)
{
	const char *mount_source, *nfs_source;
	int mount_port =
		rpc_probe_port(nfs_server_of(route)->mount, route->caller, &mount_source, error);
	int nfs_port = mount_port < 0 ? mount_port
	                              : rpc_probe_port(route->server->nfs, route->caller,
	                                               &nfs_source, error);

	if (nfs_port < 0)
		return nfs_port;
	snprintf(detail, PROTO_DETAIL_SIZE, "mountd on port %d (%s), NFS on port %d (%s)",
	         mount_port, mount_source, nfs_port, nfs_source);
	return 0;
}

const struct proto_step nfs3_first_steps[] = {{.name = "rpcbind", .try = try_rpcbind},
                                              {.name = "mountd", .try = try_mountd},
                                              {.name = NULL}};
