#include "nfs4/status.h"

#include "base/error.h"

#define MEANS(name, errno_value, words)                                                            \
	{                                                                                          \
		.status = NFS4ERR_##name, .code = (errno_value), .text = (words)                   \
	}

static const char unsupported[] = "the server does not support this";
static const char keeps_losing[] = "the server keeps losing this client's session";
static const char too_large[] = "it is too large for the session that the server grants";
static const char bad_name[] = "the server does not allow this name";
static const char bad_state[] = "the server does not accept the state of the open file";

static const struct meaning {
	uint32_t status;
	int code;
	const char *text; /* where the errno value's would mislead */
} meanings[] = {
	MEANS(PERM, EPERM, NULL),
	MEANS(NOENT, ENOENT, NULL),
	MEANS(IO, EIO, "the server had an I/O error"),
	MEANS(NXIO, ENXIO, NULL),
	MEANS(ACCESS, EACCES, NULL),
	MEANS(EXIST, EEXIST, NULL),
	MEANS(XDEV, EXDEV, NULL),
	MEANS(NOTDIR, ENOTDIR, NULL),
	MEANS(ISDIR, EISDIR, NULL),
	MEANS(INVAL, EINVAL, NULL),
	MEANS(FBIG, EFBIG, NULL),
	MEANS(NOSPC, ENOSPC, NULL),
	MEANS(ROFS, EROFS, NULL),
	MEANS(MLINK, EMLINK, NULL),
	MEANS(NAMETOOLONG, ENAMETOOLONG, NULL),
	MEANS(NOTEMPTY, ENOTEMPTY, NULL),
	MEANS(DQUOT, EDQUOT, NULL),
	MEANS(STALE, ESTALE, NULL),
	MEANS(BADHANDLE, ESTALE, "the server does not recognise the file handle"),
	MEANS(FHEXPIRED, ESTALE, "the file handle has expired"),
	MEANS(BAD_COOKIE, EAGAIN, "the directory changed during the listing"),
	MEANS(NOT_SAME, EAGAIN, "its ctime is not the one expected"),
	MEANS(NOTSUPP, ENOTSUP, unsupported),
	MEANS(OP_ILLEGAL, ENOTSUP, unsupported),
	MEANS(UNION_NOTSUPP, ENOTSUP, unsupported),
	MEANS(OFFLOAD_DENIED, ENOTSUP, unsupported),
	MEANS(OFFLOAD_NO_REQS, ENOTSUP, unsupported),
	MEANS(ATTRNOTSUPP, ENOTSUP, "the server does not support this attribute"),
	MEANS(BADTYPE, ENOTSUP, "the server does not support this type of file"),
	MEANS(TOOSMALL, ERANGE, "the reply would not fit the size asked for"),
	MEANS(SERVERFAULT, EIO, "the server had an internal error"),
	MEANS(RESOURCE, EIO, "the server ran out of resources"),
	MEANS(BADXDR, EINVAL, "the server could not decode the call"),
	MEANS(DELAY, EAGAIN, "the server is busy"),
	MEANS(GRACE, EAGAIN, "the server is in its grace period after a restart"),
	MEANS(DENIED, EAGAIN, "another holds a lock on it"),
	MEANS(DEADLOCK, EDEADLK, NULL),
	MEANS(LOCKED, EACCES, "another has locked it against reading or writing"),
	MEANS(SHARE_DENIED, EACCES, "another has it open, and does not share it"),
	MEANS(FILE_OPEN, EBUSY, "another has it open"),
	MEANS(LOCK_RANGE, ENOTSUP, "the server cannot split or join locks"),
	MEANS(LOCK_NOTSUPP, ENOTSUP, "the server cannot change the kind of a lock"),
	MEANS(BAD_RANGE, EINVAL, "the server cannot lock this range"),
	MEANS(OPENMODE, EBADF, "the file is not open for this"),
	MEANS(EXPIRED, EIO, "its lock was lost"),
	MEANS(ADMIN_REVOKED, EIO, bad_state),
	MEANS(BAD_STATEID, EIO, bad_state),
	MEANS(STALE_STATEID, EIO, bad_state),
	MEANS(OLD_STATEID, EIO, bad_state),
	MEANS(WRONGSEC, EACCES, "the export does not allow this security flavour"),
	MEANS(MOVED, EXDEV, "it is on another server"),
	MEANS(SYMLINK, ENOTDIR, NULL),
	MEANS(WRONG_TYPE, EINVAL, "it is the wrong type of file for this"),
	MEANS(BADOWNER, EINVAL, "the server does not know that user or group"),
	MEANS(BADCHAR, EINVAL, bad_name),
	MEANS(BADNAME, EINVAL, bad_name),
	MEANS(MINOR_VERS_MISMATCH, EPROTONOSUPPORT, "the server lacks this minor version of NFSv4"),
	MEANS(STALE_CLIENTID, EIO, keeps_losing),
	MEANS(BADSESSION, EIO, keeps_losing),
	MEANS(DEADSESSION, EIO, keeps_losing),
	MEANS(BADSLOT, EIO, keeps_losing),
	MEANS(SEQ_MISORDERED, EIO, keeps_losing),
	MEANS(REQ_TOO_BIG, E2BIG, too_large),
	MEANS(REP_TOO_BIG, E2BIG, too_large),
	MEANS(REP_TOO_BIG_TO_CACHE, E2BIG, too_large),
	MEANS(TOO_MANY_OPS, E2BIG, too_large),
	MEANS(NOXATTR, ENODATA, "it has no such extended attribute"),
	MEANS(XATTR2BIG, E2BIG, "the extended attribute is too large for the server"),
};

static void advise(nfsc_error *error, uint32_t status)
{
	switch (status) {
	case NFS4ERR_DELAY:
	case NFS4ERR_GRACE:
	case NFS4ERR_MINOR_VERS_MISMATCH:
		error->kind = NFSC_KIND_UNREACHABLE;
		break;
	case NFS4ERR_ROFS:
		error_hint(error, "the export is read-only for this client");
		break;
	case NFS4ERR_WRONGSEC:
		error_hint(error, "the export may need another sec (sys, krb5, krb5i or krb5p), or "
		                  "xprtsec=tls");
		break;
	case NFS4ERR_BADCHAR:
	case NFS4ERR_BADNAME:
		error_hint(error, "some NFSv4 servers take only names in UTF-8");
		break;
	case NFS4ERR_BADSESSION:
	case NFS4ERR_STALE_CLIENTID:
		error_hint(error, "a load balancer may lead each connection to another machine; "
		                  "try nconnect=1");
		break;
	default:
		break;
	}
}

int nfs4_fail_status(nfsc_error *error, uint32_t status)
{
	const struct meaning *meaning = meanings;

	while (meaning < meanings + COUNT_OF(meanings) && meaning->status != status)
		meaning++;
	if (meaning == meanings + COUNT_OF(meanings))
		error_format(error, EIO, "the server gave the NFSv4 status %u", status);
	else if (meaning->text)
		error_format(error, meaning->code, "%s", meaning->text);
	else
		error_describe(error, meaning->code);
	advise(error, status);
	error->protocol = NFSC_PROTOCOL_NFS4;
	error->status = status;
	return error_result(error->code);
}

int nfs4_fail_lost(nfsc_error *error)
{
	int result = nfs4_fail_status(error, NFS4ERR_EXPIRED);

	error_hint(error, "the server was out of reach for longer than its lease, or revoked the "
	                  "lock; another may have changed the file, so open it again");
	return result;
}

enum proto_failure nfs4_classify(const nfsc_error *error)
{
	if (error->protocol != NFSC_PROTOCOL_NFS4)
		return PROTO_NO_ANSWER;
	switch (error->status) {
	case NFS4ERR_DELAY:
	case NFS4ERR_GRACE:
		return PROTO_BUSY;
	case NFS4ERR_STALE:
	case NFS4ERR_BADHANDLE:
	case NFS4ERR_FHEXPIRED:
		return PROTO_STALE;
	case NFS4ERR_BAD_COOKIE:
		return PROTO_BAD_COOKIE;
	case NFS4ERR_NOT_SAME:
		return PROTO_GUARD_FAILED;
	case NFS4ERR_EXPIRED:
		return PROTO_STATE_LOST;
	default:
		return PROTO_OTHER_REFUSAL;
	}
}
