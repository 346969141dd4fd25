#include "nfs/status.h"

#include "base/error.h"
#include "xdr/nfs3_x.h"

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
	{NFS3ERR_BAD_COOKIE, EAGAIN, "the folder changed during the listing"},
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

bool nfs_error_is_status(const nfsc_error *error)
{
	return (error->protocol == NFSC_PROTOCOL_NFS3 || error->protocol == NFSC_PROTOCOL_MOUNT3) &&
	       error->status != NFS3ERR_JUKEBOX;
}

bool nfs_error_is(const nfsc_error *error, uint32_t status)
{
	return nfs_error_is_status(error) && error->status == status;
}

bool nfs_error_is_too_weak(const nfsc_error *error)
{
	return error->protocol == NFSC_PROTOCOL_AUTH && error->status == AUTH_TOOWEAK;
}

void nfs_hint_at_client(nfsc_error *error, const struct nfs_server *server,
                        const struct rpc_call *call)
{
	const char *otherwise = call->request.program == &mount_program
	                                ? "the export's rules may leave out this host"
	                                : "the export may need another sec (sys, krb5, krb5i or "
	                                  "krb5p), or xprtsec=tls";

	if (call->outcome.from_reserved_port)
		error_hint(error, "%s", otherwise);
	else
		error_hint(error,
		           "the export may require a source port below 1024: %s, or give the "
		           "export the 'insecure' option (ONTAP: turn off mount-rootonly); failing "
		           "that, %s",
		           server->settings->resvport == RESVPORT_NO
		                   ? "drop resvport=no and run as root or with CAP_NET_BIND_SERVICE"
		                   : "run as root or with CAP_NET_BIND_SERVICE",
		           otherwise);
}

void nfs_hint_at_identity(nfsc_error *error, const struct nfs_server *server,
                          const struct rpc_call *call)
{
	static const char *const transport[] = {
		[XPRTSEC_NONE] = "; or the export may need TLS (xprtsec=tls)",
		[XPRTSEC_TLS] =
			"; or the export may need a client certificate (xprtsec=mtls), or no TLS",
		[XPRTSEC_MTLS] = "; or the export may not allow TLS"};

	/* Once the server has accepted a call, the transport is not in doubt. */
	error_hint(error, "the call was made as %s%s", call->request.auth->description,
	           server->has_accepted ? "" : transport[server->settings->tls.mode]);
}
