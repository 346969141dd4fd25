/* Making directories, symlinks and special files. */
#include "base/error.h"
#include "names/operation.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"

#include <stdlib.h>
#include <string.h>

/* Whoever makes a parent must be able to make the next level in it. */
enum { PARENT_MODE_AT_LEAST = 0300 };

struct wish {
	uint32_t type;
	sattr3 attrs;
	specdata3 device;
	const char *target;
};

static int send_wish(struct operation *operation, nfsc_error *error)
{
	const struct wish *wish = operation->input;
	diropargs3 where = place_to_wire(&operation->place);
	union {
		MKDIR3args directory;
		SYMLINK3args link;
		MKNOD3args special;
	} arguments = {.directory = {where, wish->attrs}};
	enum nfs_procedure procedure = NFS_MKDIR;

	if (wish->target) {
		procedure = NFS_SYMLINK;
		arguments.link = (SYMLINK3args){where, wish->attrs, xdr_text_of(wish->target)};
	} else if (wish->type != NFSC_TYPE_DIRECTORY) {
		procedure = NFS_MKNOD;
		arguments.special.where = where;
		device_to_wire(wish->type, wish->device, &wish->attrs, &arguments.special.what,
		               error);
	}
	return node_run(operation->client, operation->place.directory, procedure, &arguments, NULL,
	                &operation->replayed, error);
}

/* False only if what is under the name is surely another's. */
static bool may_be_ours(struct operation *operation)
{
	const struct wish *wish = operation->input;
	nfsc_node *node = NULL;
	nfsc_error ignored;
	char *target = NULL;
	bool may_be = true;

	if (node_lookup(operation->client, operation->place.directory,
	                place_name(&operation->place), &node, &ignored) == 0)
		may_be = node->attrs.type == wish->type;
	if (may_be && node && wish->target &&
	    node_readlink(operation->client, node->mount, &node->handle, &target, &ignored) == 0)
		may_be = strcmp(target, wish->target) == 0;
	free(target);
	nfsc_node_unref(node);
	return may_be;
}

static int act_make(struct operation *operation, nfsc_error *error)
{
	const struct wish *wish = operation->input;
	int result;

	if (!operation->place.directory || operation->place.node)
		return fail_errno(error, EEXIST);
	if (operation->place.must_be_directory && wish->type != NFSC_TYPE_DIRECTORY)
		return fail_errno(error, ENOENT);
	result = send_wish(operation, error);
	if (result != -EEXIST || !operation->replayed || !may_be_ours(operation))
		return result;
	/* Scripts use these as locks, so a guess would be worse than a doubt. */
	error->outcome_unknown = true;
	return FAIL_WHILE(error, "outcome unknown, since the first reply was lost");
}

static int make(nfsc *client, struct origin origin, const char *what, const struct wish *wish,
                nfsc_error *error)
{
	struct operation operation = {client, origin, what, act_make, .input = wish};

	operation.origin.how = (origin.how & PATH_FLAGS) | RESOLVE_NAME | RESOLVE_TO_MAKE;
	return operation_run(&operation, error);
}

static int wish_mode(struct wish *wish, uint32_t mode, nfsc_error *error)
{
	return change_to_wire(&(nfsc_change){NFSC_SET_MODE, .mode = mode}, &wish->attrs, NULL,
	                      error);
}

static int make_directory(nfsc *client, struct origin origin, uint32_t mode, nfsc_error *error)
{
	struct wish wish = {.type = NFSC_TYPE_DIRECTORY};
	int result = wish_mode(&wish, mode, error);

	return result < 0 ? result : make(client, origin, "cannot make the folder", &wish, error);
}

/* A server may refuse to make what exists, in a read-only export say, before it says EXIST. */
static int ensure_directory(nfsc *client, struct origin origin, uint32_t mode, nfsc_error *error)
{
	int result = make_directory(client, origin, mode, error);
	nfsc_attrs attrs;

	if (result == 0)
		return 0;
	if (result == -ETIMEDOUT)
		error->kind = NFSC_KIND_UNREACHABLE; /* running this again is safe */
	if (result != -EEXIST && error->kind != NFSC_KIND_DENIED &&
	    error->kind != NFSC_KIND_NO_SPACE)
		return result;
	if (nfsc_stat(client, origin.at, origin.path, origin.how & NFSC_BENEATH, &attrs, NULL) ==
	            0 &&
	    attrs.type == NFSC_TYPE_DIRECTORY)
		return 0;
	return result;
}

/* The length of the part of `path` before the last name in its first `length` bytes. */
static size_t parent_length(const char *path, size_t length)
{
	while (length > 0 && path[length - 1] == '/')
		length--;
	while (length > 0 && path[length - 1] != '/')
		length--;
	return length;
}

/* Climbs to the deepest parent that can be made, and makes the rest on the way down. */
static int make_with_parents(nfsc *client, struct origin origin, uint32_t mode, nfsc_error *error)
{
	const char *whole = origin.path;
	size_t total = strlen(whole), length = total;
	char *part = strdup(whole);
	int result;

	if (!(origin.path = part))
		return fail_memory(error);
	result = ensure_directory(client, origin, mode, error);
	while (result == -ENOENT && (length = parent_length(whole, length)) > 0) {
		part[length] = '\0';
		result = ensure_directory(client, origin, mode | PARENT_MODE_AT_LEAST, error);
	}
	while (result == 0 && length < total) {
		const char *rest = whole + length;

		path_next(&rest);
		length = path_is_spent(rest) ? total : (size_t)(rest - whole);
		memcpy(part, whole, length);
		part[length] = '\0';
		result = ensure_directory(
			client, origin, length < total ? mode | PARENT_MODE_AT_LEAST : mode, error);
	}
	free(part);
	return result;
}

int nfsc_mkdir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t mode,
               nfsc_error *error)
{
	struct origin origin = {at, path, flags};
	int result = operation_check(client, at, path, flags, PATH_FLAGS | NFSC_PARENTS, error);
	nfsc_error failure;

	if (result < 0)
		return result;
	if (!(flags & NFSC_PARENTS))
		return make_directory(client, origin, mode, error);
	if (!at && !client->base && !path[0] && !(flags & NFSC_BENEATH))
		origin.path = nfsc_location_path(client->server->location);
	return error_report(make_with_parents(client, origin, mode, &failure), &failure, error);
}

int nfsc_symlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const char *target,
                 nfsc_error *error)
{
	static const char what[] = "cannot make the symlink";
	struct wish wish = {NFSC_TYPE_SYMLINK, .target = target};
	int result = target ? operation_check(client, at, path, flags, PATH_FLAGS, error)
	                    : FAIL_MISUSE(error);

	if (result < 0 || (result = wish_mode(&wish, 0777, error)) < 0)
		return result;
	if (!target[0] || strlen(target) > XDR_PATH_MAX)
		return nfsc_error_set(error, target[0] ? ENAMETOOLONG : ENOENT, what);
	return make(client, (struct origin){at, path, flags}, what, &wish, error);
}

int nfsc_mknod(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
               const nfsc_attrs *model, nfsc_error *error)
{
	int result = model ? operation_check(client, at, path, flags, PATH_FLAGS, error)
	                   : FAIL_MISUSE(error);
	mknoddata3 checked;
	struct wish wish;

	if (result < 0)
		return result;
	wish = (struct wish){model->type, .device = {model->major, model->minor}};
	if ((result = wish_mode(&wish, model->mode, error)) < 0 ||
	    (result = device_to_wire(wish.type, wish.device, &wish.attrs, &checked, error)) < 0)
		return result;
	return make(client, (struct origin){at, path, flags}, "cannot make the special file", &wish,
	            error);
}
