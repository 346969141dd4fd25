/* Changes of attributes and of names (RFC 5661, 18.4, 18.9, 18.25, 18.26 and 18.30). */
#include "proto/change.h"
#include "base/error.h"
#include "nfs4/exports.h"
#include "nfs4/ops.h"
#include "nfs4/state.h"
#include "proto/hints.h"

#include <string.h>

int nfs4_check_change(const nfsc_change *change, nfsc_error *error)
{
	return change_check(change, true, error);
}

/* Compares one attribute, and ends the compound with SAME or NOT_SAME (18.15 and 18.31). */
static void add_check(struct compound *compound, nfs_opnum4 op, const struct nfs4_attrs *attrs)
{
	struct nfs4_values room;
	fattr4 wire = nfs4_attrs_encode(attrs, &room);

	compound_add(compound, op, &wire, NULL);
}

struct setting {
	const nfsc_handle *handle;
	struct nfs4_state *state;
	const nfsc_change *change;
	bool by_name; /* asks for owners as names, and then says whether any went as one */
};

static int send_setattr(const struct proto_route *route, struct setting *setting, nfsc_attrs *after,
                        bool *replayed, nfsc_error *error)
{
	const nfsc_change *change = setting->change;
	struct nfs4_attrs wanted = nfs4_attrs_from_change(change), attrs;
	struct owners *owners = &session_of(route)->owners;
	char owner[NFS4_OWNER_SIZE] = "", group[NFS4_OWNER_SIZE] = "";
	struct compound compound;
	struct nfs4_values room;
	fattr4 wire;
	int result;

	if (change->set & NFSC_SET_UID) {
		wanted.mask |= ATTR(OWNER);
		wanted.owner =
			owners_from_id(owners, OWNER_USER, change->uid, setting->by_name, owner);
	}
	if (change->set & NFSC_SET_GID) {
		wanted.mask |= ATTR(OWNER_GROUP);
		wanted.owner_group =
			owners_from_id(owners, OWNER_GROUP, change->gid, setting->by_name, group);
	}
	setting->by_name = strchr(owner, '@') || strchr(group, '@');
	wire = nfs4_attrs_encode(&wanted, &room);
	compound_begin(&compound, setting->handle);
	if (change->set & NFSC_SET_IF_CTIME)
		add_check(
			&compound, OP_VERIFY,
			&(struct nfs4_attrs){.mask = ATTR(TIME_METADATA),
		                             .time_metadata = nfs4_time_to_wire(change->if_ctime)});
	if (change->set & NFSC_SET_SIZE)
		compound_use(&compound, setting->state);
	compound_add(&compound, OP_SETATTR,
	             &(SETATTR4args){.mask = wire.mask, .values_size = wire.values.size}, NULL);
	compound_append(&compound, wire.values);
	compound_getattr(&compound, ATTRS_OF_FILE, &attrs);
	compound.plan.changes_data = change->set & NFSC_SET_SIZE;
	result = nfs4_run(route, &compound, replayed, error);
	*after = nfs4_attrs_to_public(&attrs);
	return result;
}

static bool has_other_owner(const nfsc_change *change, const nfsc_attrs *after)
{
	return after->type != 0 && (((change->set & NFSC_SET_UID) && after->uid != change->uid) ||
	                            ((change->set & NFSC_SET_GID) && after->gid != change->gid));
}

/* A server that lacks an account refuses its name, or takes it for nobody. It may take a number. */
int nfs4_setattr(const struct proto_route *route, const nfsc_handle *handle, void *state,
                 const nfsc_change *change, nfsc_attrs *after, bool *replayed, nfsc_error *error)
{
	struct setting setting = {
		.handle = handle, .state = state, .change = change, .by_name = true};
	nfsc_change again = *change;
	int result = nfs4_check_change(change, error);

	if (result < 0)
		return result;
	if (!state && (change->set & NFSC_SET_SIZE) &&
	    !(setting.state = state_new(route, handle, NFSC_WRITE)))
		return fail_memory(error);
	result = send_setattr(route, &setting, after, replayed, error);
	if (setting.by_name && (result == 0 ? has_other_owner(change, after)
	                                    : nfs4_is(result, error, NFS4ERR_BADOWNER))) {
		if (result == 0)
			again.set &= NFSC_SET_UID | NFSC_SET_GID;
		setting.change = &again;
		setting.by_name = false;
		result = send_setattr(route, &setting, after, replayed, error);
	}
	if (setting.state != state)
		nfs4_close(route, setting.state);
	return result;
}

/* Paths can differ between the versions, and this one may have been meant for NFSv3. */
static int check_first_directory(const struct proto_route *route, struct proto_name where,
                                 nfsc_error *error)
{
	if (!route->server->is_fallback || !handle_equals(where.directory, &nfs4_root_handle))
		return 0;
	error_format(error, ENOENT, "NFSv4 has no /%.*s, and NFSv3 could not be used",
	             (int)where.name.length, where.name.name);
	error_hint(error, "paths can differ between the versions; version=4 makes this one");
	return -ENOENT;
}

int nfs4_make(const struct proto_route *route, struct proto_name where,
              const struct proto_model *model, struct proto_file *made, bool *replayed,
              nfsc_error *error)
{
	struct nfs4_attrs attrs = {.mask = ATTR(MODE), .mode = model->mode};
	struct nfs4_values room;
	CREATE4args arguments = {.what.type = (nfs_ftype4)model->type,
	                         .name = name_to_wire(where.name),
	                         .attrs = nfs4_attrs_encode(&attrs, &room)};
	struct compound compound;
	int result;

	*made = (struct proto_file){0};
	if (model->type == NFSC_TYPE_DIRECTORY &&
	    (result = check_first_directory(route, where, error)) < 0)
		return result;
	if (model->type == NFSC_TYPE_SYMLINK)
		arguments.what.createtype4_u.target = xdr_text_of(model->target);
	else
		arguments.what.createtype4_u.device =
			(specdata4){.major = model->major, .minor = model->minor};
	compound_begin(&compound, where.directory);
	compound_add(&compound, OP_CREATE, &arguments, NULL);
	compound_add(&compound, OP_GETFH, NULL, &made->handle);
	compound_getattr(&compound, ATTRS_OF_FILE, &attrs);
	result = nfs4_run(route, &compound, replayed, error);
	made->attrs = nfs4_attrs_to_public(&attrs);
	proto_note_root(route, &made->attrs, false);
	return result;
}

int nfs4_link(const struct proto_route *route, const nfsc_handle *handle, struct proto_name where,
              nfsc_attrs *after, bool *replayed, nfsc_error *error)
{
	const name4 name = name_to_wire(where.name);
	struct compound compound;
	struct nfs4_attrs attrs;
	int result;

	compound_begin(&compound, handle);
	compound_add(&compound, OP_SAVEFH, NULL, NULL);
	compound_put(&compound, where.directory);
	compound_add(&compound, OP_LINK, &name, NULL);
	compound_add(&compound, OP_RESTOREFH, NULL, NULL);
	compound_getattr(&compound, ATTRS_OF_FILE, &attrs);
	result = nfs4_run(route, &compound, replayed, error);
	*after = nfs4_attrs_to_public(&attrs);
	return result;
}

/* REMOVE takes files and directories alike, so the type is checked just before it. */
int nfs4_remove(const struct proto_route *route, struct proto_name where,
                const struct proto_file *file, bool *replayed, nfsc_error *error)
{
	bool is_directory = file->attrs.type == NFSC_TYPE_DIRECTORY;
	const name4 name = name_to_wire(where.name);
	struct compound compound;
	int result;

	compound_begin(&compound, where.directory);
	compound_add(&compound, OP_LOOKUP, &name, NULL);
	add_check(&compound, is_directory ? OP_VERIFY : OP_NVERIFY,
	          &(struct nfs4_attrs){.mask = ATTR(TYPE), .type = NF4DIR});
	compound_put(&compound, where.directory);
	compound_add(&compound, OP_REMOVE, &name, NULL);
	result = nfs4_run(route, &compound, replayed, error);
	if (nfs4_is(result, error, NFS4ERR_ROFS) &&
	    nfs4_export_ends_at(nfs4_export_of(route), file->attrs.fsid))
		return FAIL(error, EBUSY, "it is an export's root");
	if (nfs4_is(result, error, NFS4ERR_NOT_SAME))
		return nfs4_fail_status(error, NFS4ERR_NOTDIR);
	if (nfs4_is(result, error, NFS4ERR_SAME))
		return nfs4_fail_status(error, NFS4ERR_ISDIR);
	if (nfs4_is(result, error, NFS4ERR_EXIST))
		return nfs4_fail_status(error, NFS4ERR_NOTEMPTY);
	return result;
}

/* NFSv4 says EXIST of any target that cannot be replaced. */
static int explain_target(const struct proto_route *route, struct proto_name from,
                          struct proto_name to, nfsc_error *error)
{
	struct proto_file source, target;
	nfsc_error ignored;

	if (proto_lookup(route, from, &source, &ignored) < 0 ||
	    proto_lookup(route, to, &target, &ignored) < 0)
		return -EEXIST;
	if (target.attrs.type == NFSC_TYPE_DIRECTORY)
		return nfs4_fail_status(error, source.attrs.type == NFSC_TYPE_DIRECTORY
		                                       ? NFS4ERR_NOTEMPTY
		                                       : NFS4ERR_ISDIR);
	return source.attrs.type == NFSC_TYPE_DIRECTORY ? nfs4_fail_status(error, NFS4ERR_NOTDIR)
	                                                : -EEXIST;
}

int nfs4_rename(const struct proto_route *route, struct proto_name from, struct proto_name to,
                bool *replayed, nfsc_error *error)
{
	const RENAME4args arguments = {.from = name_to_wire(from.name),
	                               .to = name_to_wire(to.name)};
	struct compound compound;
	int result;

	compound_begin(&compound, from.directory);
	compound_add(&compound, OP_SAVEFH, NULL, NULL);
	compound_put(&compound, to.directory);
	compound_add(&compound, OP_RENAME, &arguments, NULL);
	result = nfs4_run(route, &compound, replayed, error);
	return result == -EEXIST ? explain_target(route, from, to, error) : result;
}
