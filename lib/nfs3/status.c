#include "nfs3/status.h"

#include "base/error.h"

static const struct meaning {
	uint32_t status;
	int code;
	const char *text; /* where the errno value's would mislead */
} meanings[] = {
	{NFS3ERR_PERM, EPERM, NULL},
	{NFS3ERR_NOENT, ENOENT, NULL},
	{NFS3ERR_IO, EIO, "the server had an I/O error"},
	{NFS3ERR_NXIO, ENXIO, NULL},
	{NFS3ERR_ACCES, EACCES, NULL},
	{NFS3ERR_EXIST, EEXIST, NULL},
	{NFS3ERR_XDEV, EXDEV, NULL},
	{NFS3ERR_NODEV, ENODEV, NULL},
	{NFS3ERR_NOTDIR, ENOTDIR, NULL},
	{NFS3ERR_ISDIR, EISDIR, NULL},
	{NFS3ERR_INVAL, EINVAL, NULL},
	{NFS3ERR_FBIG, EFBIG, NULL},
	{NFS3ERR_NOSPC, ENOSPC, NULL},
	{NFS3ERR_ROFS, EROFS, NULL},
	{NFS3ERR_MLINK, EMLINK, NULL},
	{NFS3ERR_NAMETOOLONG, ENAMETOOLONG, NULL},
	{NFS3ERR_NOTEMPTY, ENOTEMPTY, NULL},
	{NFS3ERR_DQUOT, EDQUOT, NULL},
	{NFS3ERR_STALE, ESTALE, NULL},
	{NFS3ERR_REMOTE, EXDEV, "it is on another server"},
	{NFS3ERR_BADHANDLE, ESTALE, "the server does not recognise the file handle"},
	{NFS3ERR_NOT_SYNC, EAGAIN, "its ctime is not the one expected"},
	{NFS3ERR_BAD_COOKIE, EAGAIN, "the directory changed during the listing"},
	{NFS3ERR_NOTSUPP, ENOTSUP, "the server does not support this"},
	{NFS3ERR_TOOSMALL, ERANGE, "the reply would not fit the size asked for"},
	{NFS3ERR_SERVERFAULT, EIO, "the server had an internal error"},
	{NFS3ERR_BADTYPE, ENOTSUP, "the server does not support this type of file"},
	{NFS3ERR_JUKEBOX, EAGAIN, "the server is busy"},
};

int nfs_fail_status(nfsc_error *error, int protocol, uint32_t status)
{
	const struct meaning *meaning = meanings;

	while (meaning < meanings + COUNT_OF(meanings) && meaning->status != status)
		meaning++;
	if (meaning == meanings + COUNT_OF(meanings))
		error_format(error, EIO, "the server gave the unknown status %u", status);
	else if (meaning->text)
		error_format(error, meaning->code, "%s", meaning->text);
	else
		error_describe(error, meaning->code);
	if (status == NFS3ERR_JUKEBOX)
		error->kind = NFSC_KIND_UNREACHABLE;
	if (status == NFS3ERR_ROFS)
		error_hint(error, "the export is read-only for this client");
	error->protocol = protocol;
	error->status = status;
	return error_result(error->code);
}

enum proto_failure nfs3_classify(const nfsc_error *error)
{
	if (error->protocol != NFSC_PROTOCOL_NFS3 && error->protocol != NFSC_PROTOCOL_MOUNT3)
		return PROTO_NO_ANSWER;
	switch (error->status) {
	case NFS3ERR_JUKEBOX:
		return PROTO_BUSY;
	case NFS3ERR_STALE:
	case NFS3ERR_BADHANDLE:
		return PROTO_STALE;
	case NFS3ERR_BAD_COOKIE:
		return PROTO_BAD_COOKIE;
	case NFS3ERR_NOT_SYNC:
		return PROTO_GUARD_FAILED;
	default:
		return PROTO_OTHER_REFUSAL;
	}
}

bool nfs_error_is_status(const nfsc_error *error)
{
	return proto_is_refusal(nfs3_classify(error));
}

bool nfs_error_is(const nfsc_error *error, uint32_t status)
{
	return nfs_error_is_status(error) && error->status == status;
}
