#include "fs/attrs.h"

#include "base/error.h"
#include "fs/operation.h"
#include "nfs/convert.h"
#include "nfs/status.h"

enum {
	OWNER = NFSC_SET_UID | NFSC_SET_GID,
	TIMES = NFSC_SET_ATIME | NFSC_SET_MTIME | NFSC_SET_ATIME_NOW | NFSC_SET_MTIME_NOW,
	SET_ID_BITS = 06000
};

int place_attrs(nfsc *client, const struct place *place, nfsc_attrs *attrs, nfsc_error *error)
{
	const nfsc_node *node = place->node;
	int flushed = node->mount ? written_await(client, &node->handle, error) : 0;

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

static int set_once(const struct nfs_route *route, const nfsc_handle *handle, nfsc_change change,
                    uint32_t set, nfsc_attrs *after, nfsc_error *error)
{
	SETATTR3args arguments = {.object = *handle};
	bool replayed = false;
	wcc_data wcc;
	int result;

	change.set = set;
	if ((result = change_to_wire(&change, &arguments.attrs, &arguments.guard, error)) < 0)
		return result;
	result = nfs_run(route, NFS_SETATTR, &arguments, &wcc, &replayed, error);
	if (result == 0 && after)
		*after = attrs_from_optional(&wcc.after);
	if (result == 0 || !replayed || !nfs_error_is(error, NFS3ERR_NOT_SYNC))
		return result;
	error->outcome_unknown = true;
	return FAIL_WHILE(error, "outcome unknown, since the call was sent twice");
}

static int check_change(const nfsc_change *change, nfsc_error *error)
{
	SETATTR3args unused;

	return change_to_wire(change, &unused.attrs, &unused.guard, error);
}

int attrs_change(nfsc *client, const struct mount *mount, const nfsc_handle *handle,
                 const nfsc_change *change, nfsc_attrs *after, nfsc_error *error)
{
	struct nfs_route route = client_route(client, mount);
	uint32_t later = changes_for_later(change);
	int result = check_change(change, error);

	if (result == 0 && !mount)
		result = node_fail_above_exports(error);
	if (result < 0 || (result = written_flush(client, handle, error)) < 0 ||
	    (result = set_once(&route, handle, *change, change->set & ~later, after, error)) < 0)
		return result;
	return later ? set_once(&route, handle, *change, later, after, error) : 0;
}

static int act_setattr(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	const nfsc_change *change = operation->input;

	if ((change->set & NFSC_SET_SIZE) && node_is_folder(node))
		return fail_errno(error, EISDIR);
	return attrs_change(operation->client, node->mount, &node->handle, change, NULL, error);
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
