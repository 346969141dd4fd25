#include "nfs3/status.h"

#include "base/error.h"

#include <string.h>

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

bool nfs_error_is_too_weak(const nfsc_error *error)
{
	return error->protocol == NFSC_PROTOCOL_AUTH && error->status == AUTH_TOOWEAK;
}

void nfs_hint_at_client(nfsc_error *error, const struct proto_server *server,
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

bool nfs_may_squash(const struct rpc_auth *auth, const struct proto_export *export)
{
	return auth->is_root && !(export && export->path && export->trusts_root);
}

bool nfs_mode_allows_all(const post_op_attr *attrs, uint32_t rights)
{
	const uint32_t sticky = 01000;
	uint32_t mode = attrs->present ? attrs->post_op_attr_u.attrs.mode : 0;

	return rights != 0 && (mode & rights) == rights &&
	       !((rights & MODE_WRITE) && (mode & sticky));
}

void nfs_hint_at_uid(nfsc_error *error)
{
	char earlier[sizeof error->hint];

	memcpy(earlier, error->hint, sizeof earlier);
	error_hint(error, "%s%swithout Kerberos, give uid= and gid= in place of the user's name",
	           earlier, earlier[0] ? "; " : "");
}

void nfs_hint_at_identity(nfsc_error *error, const struct proto_route *route, bool allows_all)
{
	static const char *const transports[] = {
		[XPRTSEC_NONE] = "; or the export may need TLS (xprtsec=tls)",
		[XPRTSEC_TLS] =
			"; or the export may need a client certificate (xprtsec=mtls), or no TLS",
		[XPRTSEC_MTLS] = "; or the export may not allow TLS"};
	const struct rpc_auth *auth = route->auth;
	const struct proto_server *server = route->server;
	/* Once the server has accepted a call, the transport is not in doubt. */
	const char *transport = server->has_accepted ? "" : transports[server->settings->tls.mode];
	const char *squash =
		nfs_may_squash(auth, route->export) ? ", which an export may squash to nobody" : "";

	if (allows_all)
		error_hint(error,
		           "the call was made as %s, but the mode allows it to everyone: an ACL, a "
		           "file flag such as immutable, or the export's rules may forbid it%s",
		           auth->description, transport);
	else if (auth->groups_left_out > 0)
		error_hint(error,
		           "the call was made as %s%s, with only the first %d of this process's %u "
		           "groups, as NFS allows; name those that count with groups=%s",
		           auth->description, squash, AUTH_GROUPS_MAX,
		           AUTH_GROUPS_MAX + auth->groups_left_out, transport);
	else
		error_hint(error, "the call was made as %s%s%s%s", auth->description, squash,
		           auth->credential.oa_flavor == AUTH_SYS
		                   ? "; the options uid, gid and groups change that"
		                   : "",
		           transport);
}
