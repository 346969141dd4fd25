/* NFSv4's ACLs on the wire (RFC 5661, 6.2.1). */
#include "proto/acl.h"
#include "base/error.h"
#include "nfs4/call.h"
#include "nfs4/ops.h"
#include "proto/acl4.h"

#include <stdlib.h>
#include <string.h>

#define ACL_SIZE_MAX (256 * KIB)

static const char *const special_names[] = {[NFSC_ACE_OWNER] = "OWNER@",
                                            [NFSC_ACE_OWNING_GROUP] = "GROUP@",
                                            [NFSC_ACE_OTHER] = "EVERYONE@"};

static int fail_unsupported(nfsc_error *error)
{
	error_format(error, ENOTSUP, "the server keeps no ACLs here");
	error_hint(error, "they are optional in NFSv4, and this server or export lacks them");
	return -ENOTSUP;
}

static uint32_t who_of(const nfsace4 *wire)
{
	for (uint32_t who = 0; who < COUNT_OF(special_names); who++)
		if (special_names[who] && component_is((struct component){.name = wire->who.bytes,
		                                                          .length = wire->who.size},
		                                       special_names[who]))
			return who;
	return wire->flags & ACE4_IDENTIFIER_GROUP ? NFSC_ACE_GROUP : NFSC_ACE_USER;
}

int nfs4_decode_acl(const void *bytes, size_t size, nfsc_acl **acl, nfsc_error *error)
{
	char *names;
	u_int count;
	XDR xdr;

	nfs4_decode_data(&xdr, (data4){.bytes = bytes, .size = (u_int)size});
	if (!xdr_u_int(&xdr, &count) || count > ACL4_ENTRIES_MAX)
		return FAIL_MALFORMED(error, "an ACL has more than %d entries", ACL4_ENTRIES_MAX);
	if (!(*acl = acl4_new(count, size, &names)))
		return fail_memory(error);
	while ((*acl)->count < count) {
		nfsc_ace *entry = &(*acl)->entries[(*acl)->count++];
		nfsace4 wire;

		if (!xdr_nfsace4(&xdr, &wire) || wire.flags > UINT16_MAX || wire.who.size == 0 ||
		    xdr_text_has(wire.who, '\0')) {
			free(*acl);
			*acl = NULL;
			return FAIL_MALFORMED(error, "an entry of an ACL cannot be decoded");
		}
		*entry = (nfsc_ace){.who = who_of(&wire),
		                    .rights = wire.mask,
		                    .flags = wire.flags,
		                    .type = wire.type};
		if (acl_is_named(entry->who)) {
			entry->name = memcpy(names, wire.who.bytes, wire.who.size);
			names += wire.who.size + 1;
		}
	}
	return 0;
}

static enum owner_kind kind_of(const nfsc_ace *entry)
{
	return entry->who == NFSC_ACE_GROUP ? OWNER_GROUP : OWNER_USER;
}

/* A server leaves an attribute that it lacks out of its reply. */
int nfs4_get_acl(const struct proto_route *route, const struct proto_file *file, nfsc_acl **acl,
                 nfsc_attrs *after, nfsc_error *error)
{
	struct nfs4_attrs list, attrs;
	struct compound compound;
	struct nfs4_call call;
	int result;

	*acl = NULL;
	compound_begin(&compound, &file->handle);
	compound_getattr(&compound, ATTR(ACL), &list);
	compound_getattr(&compound, ATTRS_OF_FILE, &attrs);
	compound.expected = ACL_SIZE_MAX;
	result = nfs4_call(&call, route, &compound, NULL, error);
	if (result == -ENOTSUP || (result == 0 && list.mask != ATTR(ACL)))
		result = fail_unsupported(error);
	else if (result == 0)
		result = nfs4_decode_acl(list.list.bytes, list.list.size, acl, error);
	nfs4_release(&call);
	*after = nfs4_attrs_to_public(&attrs);
	/* A server that keeps only modes may say so with an empty ACL. */
	if (*acl && ((*acl)->count == 0 || acl4_restates_mode(*acl, attrs.mode))) {
		free(*acl);
		*acl = NULL;
	}
	for (uint32_t i = 0; *acl && i < (*acl)->count; i++) {
		nfsc_ace *entry = &(*acl)->entries[i];

		if (entry->name)
			entry->id = owners_to_id(&session_of(route)->owners, kind_of(entry),
			                         xdr_text_of(entry->name));
	}
	return result;
}

static bool encode(struct owners *owners, const nfsc_acl *acl, struct slice *bytes)
{
	u_int count = acl->count;
	XDR xdr;
	bool fits;

	xdrmem_create(&xdr, (char *)bytes->bytes, (u_int)bytes->size, XDR_ENCODE);
	fits = xdr_u_int(&xdr, &count);
	for (const nfsc_ace *entry = acl->entries; fits && entry < acl->entries + count; entry++) {
		nfsace4 wire = {.type = entry->type, .flags = entry->flags, .mask = entry->rights};
		char text[NFS4_OWNER_SIZE];

		if (!acl_is_named(entry->who))
			wire.who = xdr_text_of(special_names[entry->who]);
		else if (entry->name)
			wire.who = xdr_text_of(entry->name);
		else
			wire.who = owners_from_id(owners, kind_of(entry), entry->id, true, text);
		fits = xdr_nfsace4(&xdr, &wire);
	}
	bytes->size = xdr_getpos(&xdr);
	return fits;
}

static int send_acl(const struct proto_route *route, const nfsc_handle *handle, const nfsc_acl *acl,
                    nfsc_error *error)
{
	struct compound compound;
	int result;

	compound_begin(&compound, handle);
	if (slice_allocate(&compound.payload, rpc_engine_buffers(route->server->engine),
	                   ACL_SIZE_MAX) < 0)
		return fail_memory(error);
	compound.is_invalid |= !encode(&session_of(route)->owners, acl, &compound.payload);
	compound_add(
		&compound, OP_SETATTR,
		&(SETATTR4args){.mask = ATTR(ACL), .values_size = (u_int)compound.payload.size},
		NULL);
	result = nfs4_run(route, &compound, NULL, error);
	slice_release(&compound.payload);
	return result == -ENOTSUP ? fail_unsupported(error) : result;
}

/* A POSIX ACL that is only a mode takes away the file's own; any other has no exact NFSv4 form. */
int nfs4_set_acl(const struct proto_route *route, const struct proto_file *file,
                 const nfsc_acl *acl, nfsc_attrs *after, nfsc_error *error)
{
	nfsc_acl *plain;
	int result;

	after->type = 0;
	if (acl->model == NFSC_ACL_NFS4)
		return send_acl(route, &file->handle, acl, error);
	if (acl->count > ACL_BASE_ENTRIES) {
		error_format(error, ENOTSUP, "NFSv4 cannot hold a POSIX ACL");
		error_hint(error, "version=3 can, if the server has that and NFSACL");
		return -ENOTSUP;
	}
	if (!(plain = acl4_from_mode(acl_mode(acl), file->attrs.type == NFSC_TYPE_DIRECTORY)))
		return fail_memory(error);
	result = send_acl(route, &file->handle, plain, error);
	free(plain);
	return result < 0 ? result : route->ops->getattr(route, &file->handle, after, error);
}
