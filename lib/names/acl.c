/* Getting and setting POSIX ACLs. */
#include "nfs3/acl.h"
#include "base/error.h"
#include "names/attrs.h"
#include "names/operation.h"
#include "nfs3/convert.h"

#include <stdlib.h>

static int fail_unsupported(nfsc_error *error)
{
	error_format(error, ENOTSUP, "the server has no ACLs here");
	error_hint(error, "over NFSv3, ACLs need a server that offers NFSACL, as Linux's does, and "
	                  "a file system that keeps POSIX ACLs");
	return -ENOTSUP;
}

static int check_support(const struct operation *operation, nfsc_error *error)
{
	if (operation->place.node->attrs.type == NFSC_TYPE_SYMLINK)
		return FAIL(error, ENOTSUP, "a symlink has no ACL");
	return operation->client->server->lacks_acls ? fail_unsupported(error) : 0;
}

/* One file system may lack ACLs where another has them, so only a missing program is remembered. */
static int finish(struct server *server, struct nfs_call *call, void *reply, nfsc_error *error)
{
	int result = nfs_finish(call, reply, error);

	if (result < 0 && error->protocol == NFSC_PROTOCOL_RPC &&
	    (error->status == PROG_UNAVAIL || error->status == PROG_MISMATCH ||
	     error->status == PROC_UNAVAIL)) {
		server->lacks_acls = true;
		return fail_unsupported(error);
	}
	/* nfs-ganesha 4.3 answers GETACL with no entries, and cannot decode SETACL. */
	if (result < 0 && error->protocol == NFSC_PROTOCOL_RPC && error->status == GARBAGE_ARGS)
		return fail_unsupported(error);
	return result == -ENOTSUP ? fail_unsupported(error) : result;
}

static int fetch(nfsc *client, const nfsc_node *node, nfsc_acl **acl, nfsc_attrs *attrs,
                 nfsc_error *error)
{
	struct proto_route route = client_route(client, node->mount);
	ACL3args arguments = {.object = node->handle,
	                      .mask = NFSACL3_ACCESS | NFSACL3_ACCESS_COUNT};
	GETACL3resok reply;
	struct nfs_call call;
	int result;

	if (node_is_directory(node))
		arguments.mask |= NFSACL3_DEFAULT | NFSACL3_DEFAULT_COUNT;
	nfs_start(&call, &route,
	          &(struct nfs_request){.procedure = NFS_GETACL,
	                                .arguments = &arguments,
	                                .expected = ACL_WIRE_MAX});
	if ((result = finish(client->server, &call, &reply, error)) == 0)
		result = acl_decode(&call.rest, acl, error);
	nfs_release(&call);
	*attrs = attrs_from_optional(&reply.attrs);
	return result;
}

static int act_get(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	nfsc_attrs attrs = node->attrs;
	nfsc_acl *acl = NULL;
	int result = check_support(operation, error);

	if (result == 0 && node->mount)
		result = fetch(operation->client, node, &acl, &attrs, error);
	if (result == 0 && !(acl && acl_has_access(acl))) {
		if (attrs.type == 0)
			result = node_getattr(operation->client, node->mount, &node->handle, &attrs,
			                      error);
		if (result == 0)
			result = acl_add_mode(&acl, attrs.mode, error);
	}
	if (result == 0)
		*(nfsc_acl **)operation->output = acl;
	else
		free(acl);
	return result;
}

nfsc_acl *nfsc_get_acl(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_error *error)
{
	nfsc_acl *acl = NULL;
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot get the ACL",
	                              .act = act_get,
	                              .output = &acl};

	if (operation_check(client, at, path, flags, PATH_FLAGS, error) == 0)
		operation_run(&operation, error);
	return acl;
}

/* The lists can be larger than any other arguments, so they go as a payload. */
static int store(nfsc *client, const nfsc_node *node, const nfsc_acl *acl, post_op_attr *after,
                 nfsc_error *error)
{
	struct proto_route route = client_route(client, node->mount);
	ACL3args arguments = {.object = node->handle,
	                      .mask = NFSACL3_ACCESS |
	                              (node_is_directory(node) ? NFSACL3_DEFAULT : 0)};
	struct nfs_request request = {.procedure = NFS_SETACL, .arguments = &arguments};
	struct nfs_call call;
	int result;
	XDR xdr;

	if (slice_allocate(&request.payload, rpc_engine_buffers(route.server->engine),
	                   acl_wire_size(acl)) < 0)
		return fail_memory(error);
	xdrmem_create(&xdr, (char *)request.payload.bytes, (u_int)request.payload.size, XDR_ENCODE);
	acl_encode(&xdr, acl, &node->attrs);
	request.payload.size = xdr_getpos(&xdr);
	nfs_start(&call, &route, &request);
	slice_release(&request.payload);
	result = finish(client->server, &call, after, error);
	nfs_release(&call);
	return result;
}

static int act_set(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	const nfsc_acl *acl = operation->input;
	post_op_attr reply;
	nfsc_attrs after;
	int result;

	if (operation->client->settings.readonly)
		return proto_fail_readonly(error);
	if (!node->mount)
		return node_fail_above_exports(error);
	if ((result = check_support(operation, error)) < 0)
		return result;
	if (acl_has_default(acl) && !node_is_directory(node))
		return FAIL_AS(error, NFSC_KIND_FAILED, ENOTDIR,
		               "only a directory can have a default ACL");
	if ((result = writers_flush(operation->client, &node->handle, error)) < 0 ||
	    (result = store(operation->client, node, acl, &reply, error)) < 0)
		return result;
	after = attrs_from_optional(&reply);
	if (after.type != 0 && (after.mode & 0777) != acl_mode(acl))
		return FAIL(error, EPERM, "the server accepted the ACL, but the mode is %04o",
		            after.mode);
	return 0;
}

int nfsc_set_acl(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const nfsc_acl *acl,
                 nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot set the ACL",
	                              .act = act_set};
	int result = acl ? operation_check(client, at, path, flags, PATH_FLAGS, error)
	                 : FAIL_MISUSE(error);
	nfsc_acl *sorted = NULL;

	if (result < 0 || (result = acl_copy(acl, &sorted, error)) < 0)
		return result;
	operation.input = sorted;
	result = operation_run(&operation, error);
	free(sorted);
	return result;
}
