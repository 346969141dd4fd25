#include "proto/hints.h"

#include "base/error.h"

#include <string.h>

bool proto_error_is_too_weak(const nfsc_error *error)
{
	return error->protocol == NFSC_PROTOCOL_AUTH && error->status == AUTH_TOOWEAK;
}

void proto_hint_at_client(nfsc_error *error, const struct proto_server *server,
                          const struct rpc_call *call, bool is_mount)
{
	const char *otherwise = is_mount ? "the export's rules may leave out this host"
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

/* A squashed root's new files are nobody's, and it cannot read what only root may. */
void proto_note_root(const struct proto_route *route, const nfsc_attrs *attrs, bool was_read)
{
	const uint32_t for_group_and_others = 077;

	if (route->export && route->auth->is_root && attrs->type != 0 && attrs->uid == 0 &&
	    !(was_read && (attrs->mode & for_group_and_others)))
		route->export->trusts_root = true;
}

bool proto_may_squash(const struct proto_route *route)
{
	const struct proto_export *export = route->export;

	/* Saved handles may be of any export, so one of them proves nothing about the next. */
	return route->auth->is_root && !(export && export->path && export->trusts_root);
}

bool proto_mode_allows_all(uint32_t mode, uint32_t rights)
{
	const uint32_t sticky = 01000;

	return rights != 0 && (mode & rights) == rights &&
	       !((rights & MODE_WRITE) && (mode & sticky));
}

void proto_hint_at_uid(nfsc_error *error)
{
	char earlier[sizeof error->hint];

	memcpy(earlier, error->hint, sizeof earlier);
	error_hint(error, "%s%swithout Kerberos, give uid= and gid= in place of the user's name",
	           earlier, earlier[0] ? "; " : "");
}

void proto_hint_at_identity(nfsc_error *error, const struct proto_route *route, bool allows_all)
{
	static const char *const transports[] = {
		[XPRTSEC_NONE] = "; or the export may need TLS (xprtsec=tls)",
		[XPRTSEC_TLS] =
			"; or the export may need a client certificate (xprtsec=mtls), or no TLS",
		[XPRTSEC_MTLS] = "; or the export may not allow TLS",
		[XPRTSEC_TUNNEL] = ""};
	const struct rpc_auth *auth = route->auth;
	const struct proto_server *server = route->server;
	/* Once the server has accepted a call, the transport is not in doubt. */
	const char *transport = server->has_accepted ? "" : transports[server->settings->tls.mode];
	const char *squash =
		proto_may_squash(route) ? ", which an export may squash to nobody" : "";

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
