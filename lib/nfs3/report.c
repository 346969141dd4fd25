/* Finds, in each procedure's result, the attributes that the server's observer is told of. */
#include "nfs3/call.h"
#include "nfs3/convert.h"
#include "xdr/nfsacl3_x.h"

/* Those of the file that the call names first, or NULL. */
static const post_op_attr *own_attrs(enum nfs_procedure procedure, const void *result)
{
	switch (procedure) {
	case NFS_SETATTR:
		return &((const wcc_data *)result)->after;
	case NFS_ACCESS:
		return &((const ACCESS3resok *)result)->attrs;
	case NFS_READ:
		return &((const READ3resok *)result)->attrs;
	case NFS_WRITE:
		return &((const WRITE3resok *)result)->wcc.after;
	case NFS_COMMIT:
		return &((const COMMIT3resok *)result)->wcc.after;
	case NFS_LINK:
		return &((const LINK3res *)result)->attrs;
	case NFS_GETACL:
		return &((const GETACL3resok *)result)->attrs;
	case NFS_SETACL:
		return result;
	default:
		return NULL;
	}
}

void nfs_report(const struct nfs_call *call, const void *result)
{
	const post_op_attr *own = own_attrs(call->procedure, result);
	struct proto_file file = {.handle = call->handle};

	if (own) {
		file.attrs = attrs_from_optional(own);
	} else if (call->procedure == NFS_GETATTR) {
		file.attrs = attrs_from_wire(result);
	} else if (call->procedure == NFS_LOOKUP) {
		file.handle = ((const LOOKUP3resok *)result)->object;
		file.attrs = attrs_from_optional(&((const LOOKUP3resok *)result)->attrs);
	} else if (call->procedure == NFS_CREATE) {
		file = created_from_wire(result);
	}
	if (call->changes_data && file.handle.size > 0)
		proto_changed(call->server, &file.handle);
	proto_saw(call->server, &file.handle, &file.attrs, call->started_at);
}
