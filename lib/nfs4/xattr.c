/* Extended attributes (RFC 8276, 8.4). */
#include "base/error.h"
#include "nfs4/call.h"
#include "nfs4/ops.h"
#include "proto/replay.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_SIZE_MAX ((uint32_t)(64 * KIB))

static int explain(const struct proto_route *route, int result, nfsc_error *error)
{
	return nfs4_hint_at_version(route, result, "keeping extended attributes", error);
}

/* Also leaves a NUL after them, which the size counts only if `ends_name`. */
static int append(struct proto_bytes *to, data4 bytes, bool ends_name, nfsc_error *error)
{
	char *grown = realloc(to->bytes, to->size + bytes.size + 1);

	if (!grown)
		return fail_memory(error);
	memcpy(grown + to->size, bytes.bytes, bytes.size);
	grown[to->size + bytes.size] = '\0';
	*to = (struct proto_bytes){.bytes = grown, .size = to->size + bytes.size + ends_name};
	return 0;
}

int nfs4_get_xattr(const struct proto_route *route, const nfsc_handle *handle, const char *name,
                   struct proto_bytes *value, nfsc_error *error)
{
	const name4 wire = xdr_text_of(name);
	struct compound compound;
	struct nfs4_call call;
	data4 reply;
	int result;

	*value = (struct proto_bytes){0};
	compound_begin(&compound, handle);
	compound_add(&compound, OP_GETXATTR, &wire, &reply);
	compound.expected = PROTO_TRANSFER_MAX;
	if ((result = nfs4_call(&call, route, &compound, NULL, error)) == 0)
		result = append(value, reply, false, error);
	nfs4_release(&call);
	return explain(route, result, error);
}

/* Returns 1 if another page follows. */
static int read_names(XDR *rest, u_int count, struct proto_bytes *names, nfsc_error *error)
{
	bool_t eof;
	name4 name;

	for (u_int i = 0; i < count; i++) {
		if (!xdr_name4(rest, &name) || name.size == 0 || xdr_text_has(name, '\0') ||
		    names->size > PROTO_TRANSFER_MAX)
			return FAIL_MALFORMED(
				error, "a list of extended attributes is invalid or too long");
		if (append(names, name, true, error) < 0)
			return -ENOMEM;
	}
	if (!xdr_bool(rest, &eof) || (!eof && count == 0))
		return FAIL_MALFORMED(error, "a list of extended attributes does not end");
	return !eof;
}

int nfs4_list_xattrs(const struct proto_route *route, const nfsc_handle *handle,
                     struct proto_bytes *names, nfsc_error *error)
{
	LISTXATTRS4args arguments = {
		.size_max = LESSER(PAGE_SIZE_MAX, session_read_max(session_of(route)))};
	LISTXATTRS4resok reply = {0};
	int result;

	*names = (struct proto_bytes){0};
	do {
		struct compound compound;
		struct nfs4_call call;

		arguments.cookie = reply.cookie;
		compound_begin(&compound, handle);
		compound_add(&compound, OP_LISTXATTRS, &arguments, &reply);
		compound.expected = arguments.size_max;
		if ((result = nfs4_call(&call, route, &compound, NULL, error)) == 0)
			result = read_names(&call.reply.rest, reply.count, names, error);
		nfs4_release(&call);
	} while (result > 0);
	if (result < 0) {
		free(names->bytes);
		*names = (struct proto_bytes){0};
	}
	return explain(route, result, error);
}

int nfs4_set_xattr(const struct proto_route *route, const nfsc_handle *handle,
                   const struct proto_xattr *xattr, nfsc_error *error)
{
	const SETXATTR4args arguments = {.option = xattr->how,
	                                 .name = xdr_text_of(xattr->name),
	                                 .payload_size = (u_int)xattr->size};
	struct compound compound;
	bool replayed = false;
	int result;

	if (xattr->size > session_write_max(session_of(route)))
		return nfs4_fail_status(error, NFS4ERR_XATTR2BIG);
	compound_begin(&compound, handle);
	if (slice_allocate(&compound.payload, rpc_engine_buffers(route->server->engine),
	                   xattr->size) < 0)
		return fail_memory(error);
	if (xattr->size > 0)
		memcpy(compound.payload.bytes, xattr->value, xattr->size);
	compound_add(&compound, OP_SETXATTR, &arguments, NULL);
	result = nfs4_run(route, &compound, &replayed, error);
	slice_release(&compound.payload);
	return result == -EEXIST && replayed ? replay_fail_unknown(error)
	                                     : explain(route, result, error);
}

int nfs4_remove_xattr(const struct proto_route *route, const nfsc_handle *handle, const char *name,
                      nfsc_error *error)
{
	const name4 wire = xdr_text_of(name);
	struct compound compound;
	bool replayed = false;
	int result;

	compound_begin(&compound, handle);
	compound_add(&compound, OP_REMOVEXATTR, &wire, NULL);
	result = nfs4_run(route, &compound, &replayed, error);
	return result == -ENODATA && replayed ? 0 : explain(route, result, error);
}
