/* The table, and those of its entries that are one procedure each (RFC 1813, 3.3). */
#include "nfs3/ops.h"

#include "base/error.h"
#include "nfs3/acl.h"
#include "nfs3/call.h"
#include "nfs3/convert.h"
#include "nfs3/mount.h"
#include "nfs3/mounts.h"
#include "nfs3/open.h"
#include "nfs3/status.h"
#include "nfs3/transfer.h"

#include <stdio.h>
#include <string.h>

static int get_attrs(const struct proto_route *route, const nfsc_handle *handle, nfsc_attrs *attrs,
                     nfsc_error *error)
{
	fattr3 wire;
	int result = nfs_run(route, NFS_GETATTR, handle, &wire, NULL, error);

	if (result < 0)
		return result;
	*attrs = attrs_from_wire(&wire);
	if (attrs->type == 0)
		return FAIL_MALFORMED(error, "a file has the unknown type %u", wire.type);
	return 0;
}

static int look_up(const struct proto_route *route, const nfsc_handle *directory,
                   const struct component *names, size_t *count, struct proto_file *found,
                   nfsc_error *error)
{
	diropargs3 arguments =
		name_to_wire((struct proto_name){.directory = directory, .name = names[0]});
	LOOKUP3resok reply;
	int result = nfs_run(route, NFS_LOOKUP, &arguments, &reply, NULL, error);

	*count = 0;
	if (result < 0)
		return result;
	if (reply.object.size == 0)
		return FAIL_MALFORMED(error, "LOOKUP gave an empty handle");
	*found = (struct proto_file){.handle = reply.object,
	                             .attrs = attrs_from_optional(&reply.attrs)};
	if (found->attrs.type == 0)
		result = get_attrs(route, &found->handle, &found->attrs, error);
	*count = result == 0;
	return result;
}

static int find_parent(const struct proto_route *route, const nfsc_handle *directory,
                       struct proto_file *found, nfsc_error *error)
{
	struct component name = component_of("..");

	return look_up(route, directory, &name, &(size_t){1}, found, error);
}

static int get_access(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
                      nfsc_error *error)
{
	return nfs3_access(route, handle, rights, &(nfsc_attrs){0}, error);
}

static int read_link(const struct proto_route *route, const nfsc_handle *handle, char **target,
                     nfsc_error *error)
{
	char text[XDR_PATH_MAX + 1];
	READLINK3resok reply;
	struct nfs_call call;
	int result;

	nfs_start(&call, route,
	          &(struct nfs_request){.procedure = NFS_READLINK, .arguments = handle});
	if ((result = nfs_finish(&call, &reply, error)) == 0)
		result = target_from_wire(reply.target, text, error);
	nfs_release(&call);
	if (result == 0 && !(*target = strdup(text)))
		return fail_memory(error);
	return result;
}

static int get_space(const struct proto_route *route, const nfsc_handle *handle, nfsc_space *space,
                     nfsc_error *error)
{
	FSSTAT3resok reply;
	int result = nfs_run(route, NFS_FSSTAT, handle, &reply, NULL, error);

	if (result == 0)
		*space = space_from_wire(&reply);
	return result;
}

static int get_limits(const struct proto_route *route, const nfsc_handle *handle,
                      nfsc_limits *limits, nfsc_error *error)
{
	FSINFO3resok reply;
	int result = nfs_run(route, NFS_FSINFO, handle, &reply, NULL, error);

	if (result == 0)
		*limits = limits_from_wire(&reply);
	return result;
}

static int get_pathconf(const struct proto_route *route, const nfsc_handle *handle,
                        nfsc_pathconf *pathconf, nfsc_error *error)
{
	PATHCONF3resok reply;
	int result = nfs_run(route, NFS_PATHCONF, handle, &reply, NULL, error);

	if (result == 0)
		*pathconf = pathconf_from_wire(&reply);
	return result;
}

static int check_change(const nfsc_change *change, nfsc_error *error)
{
	SETATTR3args unused;

	return change_to_wire(change, &unused.attrs, &unused.guard, error);
}

static int set_attrs(const struct proto_route *route, const nfsc_handle *handle, void *state,
                     const nfsc_change *change, nfsc_attrs *after, bool *replayed,
                     nfsc_error *error)
{
	SETATTR3args arguments = {.object = *handle};
	int result = change_to_wire(change, &arguments.attrs, &arguments.guard, error);
	wcc_data reply;

	(void)state;
	if (result == 0 &&
	    (result = nfs_run(route, NFS_SETATTR, &arguments, &reply, replayed, error)) == 0)
		*after = attrs_from_optional(&reply.after);
	return result;
}

static int make_name(const struct proto_route *route, struct proto_name where,
                     const struct proto_model *model, struct proto_file *made, bool *replayed,
                     nfsc_error *error)
{
	sattr3 attrs = {.mode = {.set = TRUE, .set_uint32_u.value = model->mode}};
	diropargs3 name = name_to_wire(where);
	CREATE3resok reply;
	int result;

	if (model->type == NFSC_TYPE_DIRECTORY) {
		MKDIR3args arguments = {.where = name, .attrs = attrs};

		result = nfs_run(route, NFS_MKDIR, &arguments, &reply, replayed, error);
	} else if (model->type == NFSC_TYPE_SYMLINK) {
		SYMLINK3args arguments = {
			.where = name, .attrs = attrs, .target = xdr_text_of(model->target)};

		result = nfs_run(route, NFS_SYMLINK, &arguments, &reply, replayed, error);
	} else {
		MKNOD3args arguments = {
			.where = name,
			.what = device_to_wire(model->type, model->major, model->minor, &attrs)};

		result = nfs_run(route, NFS_MKNOD, &arguments, &reply, replayed, error);
	}
	*made = created_from_wire(&reply);
	return result;
}

static int link_name(const struct proto_route *route, const nfsc_handle *handle,
                     struct proto_name where, nfsc_attrs *after, bool *replayed, nfsc_error *error)
{
	LINK3args arguments = {.file = *handle, .link = name_to_wire(where)};
	LINK3res reply;
	int result = nfs_run(route, NFS_LINK, &arguments, &reply, replayed, error);

	*after = attrs_from_optional(&reply.attrs);
	return result;
}

/* Goes by the first page. */
static bool has_entries(const struct proto_route *route, const nfsc_handle *directory)
{
	struct proto_list list = {.handle = directory, .size = 256 * KIB, .names_only = true};
	struct proto_call *call = nfs3_start_list(route, &list);
	struct proto_entry entry;
	struct proto_page page;
	bool has_any = false;
	nfsc_error ignored;

	if (call && nfs3_finish_list(call, &page, &ignored) == 0)
		while (!has_any && nfs3_next_entry(call, &entry, &ignored) > 0)
			has_any = !component_is(entry.name, ".") && !component_is(entry.name, "..");
	nfs3_release(call);
	return has_any;
}

static int remove_name(const struct proto_route *route, struct proto_name where,
                       const struct proto_file *file, bool *replayed, nfsc_error *error)
{
	bool is_directory = file->attrs.type == NFSC_TYPE_DIRECTORY;
	diropargs3 arguments = name_to_wire(where);
	int result = nfs_run(route, is_directory ? NFS_RMDIR : NFS_REMOVE, &arguments, NULL,
	                     replayed, error);

	/* go-nfs says IO of a directory that is not empty. */
	if (result < 0 && is_directory && nfs_error_is(error, NFS3ERR_IO) &&
	    has_entries(route, &file->handle))
		return fail_errno(error, ENOTEMPTY);
	return result;
}

static int rename_name(const struct proto_route *route, struct proto_name from,
                       struct proto_name to, bool *replayed, nfsc_error *error)
{
	RENAME3args arguments = {.from = name_to_wire(from), .to = name_to_wire(to)};

	return nfs_run(route, NFS_RENAME, &arguments, NULL, replayed, error);
}

static int get_version(const struct proto_route *route, nfsc_error *error)
{
	(void)route;
	(void)error;
	return 3;
}

static int ping(const struct proto_route *route, char detail[PROTO_DETAIL_SIZE], nfsc_error *error)
{
	snprintf(detail, PROTO_DETAIL_SIZE, "answers in version 3, %s",
	         route->server->settings->tls.mode == XPRTSEC_NONE ? "without TLS" : "with TLS");
	return nfs_run(route, NFS_NULL, NULL, NULL, NULL, error);
}

const struct proto_ops nfs3_ops = {
	.handle_max = XDR_HANDLE3_MAX,
	.connect = nfs3_connect,
	.disconnect = nfs3_disconnect,
	.classify = nfs3_classify,
	.version = get_version,
	.root = nfs3_root,
	.end_root = nfs3_end_root,
	.is_root = nfs3_is_root,
	.exports = nfs3_exports,
	.lookup = look_up,
	.parent = find_parent,
	.getattr = get_attrs,
	.access = get_access,
	.readlink = read_link,
	.space = get_space,
	.limits = get_limits,
	.pathconf = get_pathconf,
	.check_change = check_change,
	.setattr = set_attrs,
	.make = make_name,
	.link = link_name,
	.remove = remove_name,
	.rename = rename_name,
	.open = nfs3_open,
	.start_read = nfs3_start_read,
	.start_write = nfs3_start_write,
	.start_commit = nfs3_start_commit,
	.start_list = nfs3_start_list,
	.advance = nfs3_advance,
	.finish_io = nfs3_finish_io,
	.finish_list = nfs3_finish_list,
	.next_entry = nfs3_next_entry,
	.release = nfs3_release,
	.get_acl = nfs3_get_acl,
	.set_acl = nfs3_set_acl,
	.first_steps = nfs3_first_steps,
	.ping = ping,
};
