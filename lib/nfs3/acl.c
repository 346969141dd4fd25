#include "nfs3/acl.h"

#include "base/error.h"
#include "nfs3/call.h"
#include "nfs3/convert.h"

#include <stdlib.h>

static uint32_t type_of(uint32_t who)
{
	return UINT32_C(1) << (who - NFSC_ACE_OWNER);
}

static bool decode_entry(XDR *xdr, uint32_t flags, nfsc_ace *entry)
{
	aclent3 wire;

	if (!xdr_aclent3(xdr, &wire))
		return false;
	for (uint32_t who = NFSC_ACE_OWNER; who <= NFSC_ACE_OTHER; who++) {
		if (type_of(who) != (wire.type & ~(uint32_t)NFSACL3_TYPE_DEFAULT))
			continue;
		/* Solaris sets further bits in a mask. */
		*entry = (nfsc_ace){.who = who,
		                    .id = acl_is_named(who) ? wire.id : 0,
		                    .rights = wire.perm & ACL_ALL_RIGHTS,
		                    .flags = flags};
		return true;
	}
	return false;
}

/* On the wire even the smallest ACL has a mask, with the rights of the owning group. */
static void drop_idle_mask(struct acl_part *part)
{
	nfsc_ace *mask = acl_find(*part, NFSC_ACE_MASK);

	if (part->count == ACL_BASE_ENTRIES + 1 && mask && mask[-1].rights == mask->rights) {
		mask[0] = mask[1];
		part->count--;
	}
}

static int decode_part(XDR *xdr, uint32_t flags, nfsc_acl *acl, nfsc_error *error)
{
	struct acl_part part = {.entries = acl->entries + acl->count};
	const char *flaw;
	aclhead3 head;

	if (!xdr_aclhead3(xdr, &head) || head.length > NFSACL3_ENTRIES_MAX ||
	    head.length != head.count)
		return FAIL_MALFORMED(error, "an ACL is cut short, or has over %d entries",
		                      NFSACL3_ENTRIES_MAX);
	for (; part.count < head.length; part.count++)
		if (!decode_entry(xdr, flags, &part.entries[part.count]))
			return FAIL_MALFORMED(error, "an entry of an ACL cannot be decoded");
	acl_sort(part.entries, part.count);
	if (part.count > 0 && (flaw = acl_flaw_of(part)))
		return FAIL_MALFORMED(error, "an ACL %s", flaw);
	drop_idle_mask(&part);
	acl->count += part.count;
	return 0;
}

/* An upper bound on the entries that decoding will store. It consumes nothing. */
static size_t count_entries(XDR *xdr)
{
	u_int start = xdr_getpos(xdr);
	size_t count = 0;
	aclhead3 head;

	for (int i = 0; i < 2 && xdr_aclhead3(xdr, &head) && head.length <= NFSACL3_ENTRIES_MAX;
	     i++) {
		count += head.length;
		if (!xdr_setpos(xdr, xdr_getpos(xdr) + head.length * (u_int)sizeof(aclent3)))
			break;
	}
	xdr_setpos(xdr, start);
	return count;
}

int acl_decode(XDR *xdr, nfsc_acl **acl, nfsc_error *error)
{
	nfsc_acl *decoded = acl_new(count_entries(xdr));
	int result;

	if (!decoded)
		return fail_memory(error);
	if ((result = decode_part(xdr, 0, decoded, error)) < 0 ||
	    (result = decode_part(xdr, NFSC_ACE_DEFAULT, decoded, error)) < 0)
		free(decoded);
	else
		*acl = decoded;
	return result;
}

size_t acl_wire_size(const nfsc_acl *acl)
{
	return 2 * sizeof(aclhead3) + ((size_t)acl->count + 2) * sizeof(aclent3);
}

static void encode_entry(XDR *xdr, nfsc_ace entry, const nfsc_attrs *attrs)
{
	aclent3 wire = {.type = type_of(entry.who) | (entry.flags ? NFSACL3_TYPE_DEFAULT : 0),
	                .id = entry.id,
	                .perm = entry.rights};

	if (entry.who == NFSC_ACE_OWNER)
		wire.id = attrs->uid;
	else if (entry.who == NFSC_ACE_OWNING_GROUP)
		wire.id = attrs->gid;
	xdr_aclent3(xdr, &wire);
}

static void encode_part(XDR *xdr, struct acl_part part, const nfsc_attrs *attrs)
{
	bool lacks_mask = part.count == ACL_BASE_ENTRIES;
	aclhead3 head = {.count = part.count + lacks_mask, .length = part.count + lacks_mask};

	xdr_aclhead3(xdr, &head);
	for (uint32_t i = 0; i < part.count; i++) {
		nfsc_ace entry = part.entries[i];

		encode_entry(xdr, entry, attrs);
		if (lacks_mask && entry.who == NFSC_ACE_OWNING_GROUP) {
			entry.who = NFSC_ACE_MASK;
			encode_entry(xdr, entry, attrs);
		}
	}
}

void acl_encode(XDR *xdr, const nfsc_acl *acl, const nfsc_attrs *attrs)
{
	encode_part(xdr, acl_part_of(acl, 0), attrs);
	encode_part(xdr, acl_part_of(acl, NFSC_ACE_DEFAULT), attrs);
}

static int fail_unsupported(nfsc_error *error)
{
	error_format(error, ENOTSUP, "the server has no ACLs here");
	error_hint(error, "over NFSv3, ACLs need a server that offers NFSACL, as Linux's does, and "
	                  "a file system that keeps POSIX ACLs");
	return -ENOTSUP;
}

/* One file system may lack ACLs where another has them, so only a missing program is remembered. */
static int finish(struct nfs_server *server, struct nfs_call *call, void *reply, nfsc_error *error)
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

int nfs3_get_acl(const struct proto_route *route, const struct proto_file *file, nfsc_acl **acl,
                 nfsc_attrs *after, nfsc_error *error)
{
	ACL3args arguments = {.object = file->handle,
	                      .mask = NFSACL3_ACCESS | NFSACL3_ACCESS_COUNT};
	GETACL3resok reply;
	struct nfs_call call;
	int result;

	if (nfs_server_of(route)->lacks_acls)
		return fail_unsupported(error);
	if (file->attrs.type == NFSC_TYPE_DIRECTORY)
		arguments.mask |= NFSACL3_DEFAULT | NFSACL3_DEFAULT_COUNT;
	nfs_start(&call, route,
	          &(struct nfs_request){.procedure = NFS_GETACL,
	                                .arguments = &arguments,
	                                .expected = ACL_WIRE_MAX});
	if ((result = finish(nfs_server_of(route), &call, &reply, error)) == 0)
		result = acl_decode(&call.rest, acl, error);
	nfs_release(&call);
	*after = attrs_from_optional(&reply.attrs);
	return result;
}

/* The lists can be larger than any other arguments, so they go as a payload. */
int nfs3_set_acl(const struct proto_route *route, const struct proto_file *file,
                 const nfsc_acl *acl, nfsc_attrs *after, nfsc_error *error)
{
	ACL3args arguments = {.object = file->handle, .mask = NFSACL3_ACCESS};
	struct nfs_request request = {.procedure = NFS_SETACL, .arguments = &arguments};
	struct nfs_call call;
	post_op_attr reply;
	int result;
	XDR xdr;

	if (nfs_server_of(route)->lacks_acls)
		return fail_unsupported(error);
	if (acl->model != NFSC_ACL_POSIX) {
		error_format(error, ENOTSUP, "NFSv3 cannot hold an NFSv4 ACL");
		error_hint(error, "version=4 can, if the server has that");
		return -ENOTSUP;
	}
	if (file->attrs.type == NFSC_TYPE_DIRECTORY)
		arguments.mask |= NFSACL3_DEFAULT;
	if (slice_allocate(&request.payload, rpc_engine_buffers(route->server->engine),
	                   acl_wire_size(acl)) < 0)
		return fail_memory(error);
	xdrmem_create(&xdr, (char *)request.payload.bytes, (u_int)request.payload.size, XDR_ENCODE);
	acl_encode(&xdr, acl, &file->attrs);
	request.payload.size = xdr_getpos(&xdr);
	nfs_start(&call, route, &request);
	slice_release(&request.payload);
	result = finish(nfs_server_of(route), &call, &reply, error);
	nfs_release(&call);
	*after = attrs_from_optional(&reply);
	return result;
}
