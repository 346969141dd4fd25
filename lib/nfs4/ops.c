/* The table, and those of its entries that only ask. */
#include "nfs4/ops.h"

#include "base/error.h"
#include "nfs4/exports.h"
#include "nfs4/state.h"

#include <stdio.h>
#include <string.h>

static int fetch(const struct proto_route *route, const nfsc_handle *handle, bitmap4 mask,
                 struct nfs4_attrs *attrs, nfsc_error *error)
{
	struct compound compound;

	compound_begin(&compound, handle);
	compound_getattr(&compound, mask, attrs);
	return nfs4_run(route, &compound, NULL, error);
}

static int get_attrs(const struct proto_route *route, const nfsc_handle *handle, nfsc_attrs *attrs,
                     nfsc_error *error)
{
	struct nfs4_attrs wire;
	int result = fetch(route, handle, ATTRS_OF_FILE, &wire, error);

	if (result == 0 && handle_equals(handle, &nfs4_root_handle))
		nfs4_export_note(session_of(route), nfs4_export_of(route), &wire);
	return result < 0 ? result : nfs4_attrs_require(&wire, attrs, error);
}

static int get_access(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
                      nfsc_error *error)
{
	return nfs4_access(route, handle, rights, NULL, error);
}

static int read_link(const struct proto_route *route, const nfsc_handle *handle, char **target,
                     nfsc_error *error)
{
	struct compound compound;
	struct nfs4_call call;
	path4 reply;
	int result;

	compound_begin(&compound, handle);
	compound_add(&compound, OP_READLINK, NULL, &reply);
	result = nfs4_call(&call, route, &compound, NULL, error);
	if (result == 0 && xdr_text_has(reply, '\0'))
		result = FAIL_MALFORMED(error, "a link's target holds a NUL");
	if (result == 0 && !(*target = strndup(reply.bytes, reply.size)))
		result = fail_memory(error);
	nfs4_release(&call);
	return result;
}

static int get_space(const struct proto_route *route, const nfsc_handle *handle, nfsc_space *space,
                     nfsc_error *error)
{
	struct nfs4_attrs attrs;
	int result = fetch(route, handle,
	                   ATTR(FILES_AVAIL) | ATTR(FILES_FREE) | ATTR(FILES_TOTAL) |
	                           ATTR(SPACE_AVAIL) | ATTR(SPACE_FREE) | ATTR(SPACE_TOTAL),
	                   &attrs, error);

	if (result == 0)
		*space = (nfsc_space){.total_bytes = attrs.space_total,
		                      .free_bytes = attrs.space_free,
		                      .available_bytes = attrs.space_avail,
		                      .total_files = attrs.files_total,
		                      .free_files = attrs.files_free,
		                      .available_files = attrs.files_avail};
	return result;
}

static int get_limits(const struct proto_route *route, const nfsc_handle *handle,
                      nfsc_limits *limits, nfsc_error *error)
{
	struct nfs4_attrs attrs;
	int result = fetch(route, handle,
	                   ATTR(LINK_SUPPORT) | ATTR(SYMLINK_SUPPORT) | ATTR(CANSETTIME) |
	                           ATTR(HOMOGENEOUS) | ATTR(MAXFILESIZE) | ATTR(MAXREAD) |
	                           ATTR(MAXWRITE) | ATTR(TIME_DELTA),
	                   &attrs, error);

	if (result == 0)
		*limits = nfs4_limits_of(session_of(route), &attrs);
	return result;
}

/* NFSv4 refuses a long name, unless the server says that it does not. */
static int get_pathconf(const struct proto_route *route, const nfsc_handle *handle,
                        nfsc_pathconf *pathconf, nfsc_error *error)
{
	struct nfs4_attrs attrs;
	int result = fetch(route, handle,
	                   ATTR(CASE_INSENSITIVE) | ATTR(CASE_PRESERVING) | ATTR(CHOWN_RESTRICTED) |
	                           ATTR(MAXLINK) | ATTR(MAXNAME) | ATTR(NO_TRUNC),
	                   &attrs, error);

	if (result == 0)
		*pathconf = (nfsc_pathconf){
			.link_max = attrs.maxlink,
			.name_max = attrs.maxname,
			.no_truncation = attrs.no_trunc || !(attrs.mask & ATTR(NO_TRUNC)),
			.chown_restricted = attrs.chown_restricted != 0,
			.case_insensitive = attrs.case_insensitive != 0,
			.case_preserving =
				attrs.case_preserving || !(attrs.mask & ATTR(CASE_PRESERVING))};
	return result;
}

static int get_version(const struct proto_route *route, nfsc_error *error)
{
	struct compound compound;
	int result = 0;

	if (session_of(route)->minor_version == 0) {
		compound_begin(&compound, NULL);
		result = nfs4_run(route, &compound, NULL, error);
	}
	return result < 0 ? result : 40 + (int)session_of(route)->minor_version;
}

static int ping(const struct proto_route *route, char detail[PROTO_DETAIL_SIZE], nfsc_error *error)
{
	int version = get_version(route, error);

	snprintf(detail, PROTO_DETAIL_SIZE, "answers in version 4.%d, %s", version % 10,
	         route->server->settings->tls.mode == XPRTSEC_NONE ? "without TLS" : "with TLS");
	return LESSER(version, 0);
}

static int try_session(const struct proto_route *route, char detail[PROTO_DETAIL_SIZE],
                       nfsc_error *error)
{
	struct session *session = session_of(route);
	int version = get_version(route, error);

	pthread_mutex_lock(&session->lock);
	snprintf(detail, PROTO_DETAIL_SIZE,
	         "NFSv4.%d on port %d, with %u slots and %u operations a call", version % 10,
	         route->server->nfs_port ? route->server->nfs_port : NFS_PORT, session->slots.count,
	         session->operations_max);
	pthread_mutex_unlock(&session->lock);
	return LESSER(version, 0);
}

static const struct proto_step first_steps[] = {{.name = "session", .try = try_session},
                                                {.name = NULL}};

const struct proto_ops nfs4_ops = {
	/* nfs-ganesha takes fresh pages for each larger reply, and is a tenth slower. */
	.best_read = 512 * KIB,
	.handle_max = NFSC_HANDLE_MAX,
	.connect = nfs4_connect,
	.take_leave = nfs4_take_leave,
	.disconnect = nfs4_disconnect,
	.classify = nfs4_classify,
	.version = get_version,
	.root = nfs4_root,
	.exports = nfs4_exports,
	.lookup = nfs4_lookup,
	.parent = nfs4_parent,
	.getattr = get_attrs,
	.access = get_access,
	.readlink = read_link,
	.space = get_space,
	.limits = get_limits,
	.pathconf = get_pathconf,
	.check_change = nfs4_check_change,
	.setattr = nfs4_setattr,
	.make = nfs4_make,
	.link = nfs4_link,
	.remove = nfs4_remove,
	.rename = nfs4_rename,
	.open = nfs4_open,
	.close = nfs4_close,
	.start_read = nfs4_start_read,
	.start_write = nfs4_start_write,
	.start_commit = nfs4_start_commit,
	.start_list = nfs4_start_list,
	.advance = nfs4_advance,
	.finish_io = nfs4_finish_io,
	.finish_list = nfs4_finish_list,
	.next_entry = nfs4_next_entry,
	.release = nfs4_release_transfer,
	.get_acl = nfs4_get_acl,
	.set_acl = nfs4_set_acl,
	.lock = nfs4_lock,
	.test_lock = nfs4_test_lock,
	.check_locks = nfs4_check_locks,
	.get_xattr = nfs4_get_xattr,
	.list_xattrs = nfs4_list_xattrs,
	.set_xattr = nfs4_set_xattr,
	.remove_xattr = nfs4_remove_xattr,
	.seek = nfs4_seek,
	.allocate = nfs4_allocate,
	.copy = nfs4_copy,
	.first_steps = first_steps,
	.ping = ping,
};
