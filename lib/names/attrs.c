#include "names/attrs.h"

#include "base/error.h"
#include "names/operation.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"

enum {
	OWNER = NFSC_SET_UID | NFSC_SET_GID,
	TIMES = NFSC_SET_ATIME | NFSC_SET_MTIME | NFSC_SET_ATIME_NOW | NFSC_SET_MTIME_NOW,
	SET_ID_BITS = 06000,
	NOBODY = 65534
};

int place_attrs(nfsc *client, const struct place *place, nfsc_attrs *attrs, nfsc_error *error)
{
	const nfsc_node *node = place->node;
	int flushed = node->mount ? writers_await(client, &node->handle, error) : 0;

	if (flushed < 0)
		return flushed;
	if (node->mount && (flushed || !place->is_fresh))
		return node_getattr(client, node->mount, &node->handle, attrs, error);
	*attrs = node->attrs;
	return 0;
}

/* A new owner or size clears the set-ID bits, and a new size the times: those must come after. */
static uint32_t changes_for_later(const nfsc_change *change)
{
	bool clears_mode = (change->set & (OWNER | NFSC_SET_SIZE)) &&
	                   (change->set & NFSC_SET_MODE) && (change->mode & SET_ID_BITS);

	if (clears_mode)
		return change->set & (NFSC_SET_MODE | TIMES);
	return change->set & NFSC_SET_SIZE ? change->set & TIMES : 0;
}

static int send_change(const struct proto_route *route, const nfsc_handle *handle,
                       const nfsc_change *change, nfsc_attrs *after, nfsc_error *error)
{
	SETATTR3args arguments = {.object = *handle};
	bool replayed = false;
	wcc_data wcc;
	int result;

	if ((result = change_to_wire(change, &arguments.attrs, &arguments.guard, error)) < 0)
		return result;
	result = nfs_run(route, NFS_SETATTR, &arguments, &wcc, &replayed, error);
	if (result == 0)
		*after = attrs_from_optional(&wcc.after);
	if (result == 0 || !replayed || !nfs_error_is(error, NFS3ERR_NOT_SYNC))
		return result;
	error->outcome_unknown = true;
	return FAIL_WHILE(error, "outcome unknown, since the call was sent twice");
}

/* Servers number nobody as -2, in 16 or 32 bits. */
static bool is_nobody(uint32_t id)
{
	return id == NOBODY || id == UINT32_MAX - 1;
}

static int fail_owner(const struct proto_route *route, const char *which, uint32_t wanted,
                      uint32_t now, nfsc_error *error)
{
	error_format(error, EPERM, "the server accepted the %s %u, but it is now %u", which, wanted,
	             now);
	if (is_nobody(now) && (wanted == 0 || nfs_may_squash(route->auth, route->export)))
		error_hint(error, "the export seems to squash root to nobody; to keep owners, it "
		                  "needs no_root_squash");
	else
		error_hint(error, "the server, or its file system, may not keep owners and groups");
	return -EPERM;
}

static int check_outcome(const struct proto_route *route, const nfsc_change *change,
                         const nfsc_attrs *now, nfsc_error *error)
{
	if ((change->set & NFSC_SET_UID) && now->uid != change->uid)
		return fail_owner(route, "owner", change->uid, now->uid, error);
	if ((change->set & NFSC_SET_GID) && now->gid != change->gid)
		return fail_owner(route, "group", change->gid, now->gid, error);
	if (!(change->set & NFSC_SET_MODE) || now->mode == change->mode ||
	    now->type == NFSC_TYPE_SYMLINK)
		return 0;
	error_format(error, EPERM, "the server accepted the mode %04o, but it is now %04o",
	             change->mode, now->mode);
	error_hint(error, (now->mode | 02000) == change->mode
	                          ? "only a member of the file's group may set its set-group-ID bit"
	                          : "the server, or its file system, may not keep modes");
	return -EPERM;
}

/* Servers report success for what they ignore or alter, so the attributes have the last word. */
static int set_once(nfsc *client, const struct mount *mount, const nfsc_handle *handle,
                    nfsc_change change, uint32_t set, nfsc_attrs *after, nfsc_error *error)
{
	struct proto_route route = client_route(client, mount);
	int result;

	change.set = set;
	if ((result = send_change(&route, handle, &change, after, error)) < 0 ||
	    !(set & (OWNER | NFSC_SET_MODE)))
		return result;
	if (after->type == 0 && (result = node_getattr(client, mount, handle, after, error)) < 0)
		return result;
	return check_outcome(&route, &change, after, error);
}

static int check_change(const nfsc_change *change, nfsc_error *error)
{
	SETATTR3args unused;

	return change_to_wire(change, &unused.attrs, &unused.guard, error);
}

int attrs_change(nfsc *client, const struct mount *mount, const nfsc_handle *handle,
                 const nfsc_change *change, nfsc_attrs *after, nfsc_error *error)
{
	uint32_t later = changes_for_later(change);
	int result = check_change(change, error);

	after->type = 0;
	if (result == 0 && !mount)
		result = node_fail_above_exports(error);
	if (result < 0 || (result = writers_flush(client, handle, error)) < 0 ||
	    (result = set_once(client, mount, handle, *change, change->set & ~later, after,
	                       error)) < 0)
		return result;
	return later ? set_once(client, mount, handle, *change, later, after, error) : 0;
}

static int act_setattr(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	const nfsc_change *change = operation->input;
	nfsc_attrs after;

	if ((change->set & NFSC_SET_SIZE) && node_is_directory(node))
		return fail_errno(error, EISDIR);
	return attrs_change(operation->client, node->mount, &node->handle, change, &after, error);
}

int nfsc_setattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                 const nfsc_change *change, nfsc_error *error)
{
	struct operation operation = {
		client, {at, path, flags}, "cannot set attributes", act_setattr, .input = change};
	int result = change ? operation_check(client, at, path, flags, PATH_FLAGS, error)
	                    : FAIL_MISUSE(error);

	return result < 0 ? result : operation_run(&operation, error);
}
