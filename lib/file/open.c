/* Opening and creating files. */
#include "base/error.h"
#include "base/hash.h"
#include "file/file.h"
#include "names/attrs.h"
#include "names/operation.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"

enum {
	OPEN_FLAGS = 2 * NFSC_SEQUENTIAL - 1,
	MUST_BE_NEW = NFSC_EXCLUSIVE | NFSC_UNIQUE,
	NEED_WRITE = NFSC_TRUNCATE | NFSC_APPEND
};

struct opening {
	uint32_t flags;
	nfsc_change initial;
	uint64_t verifier; /* the same for each try, so that a server knows its own file */
	nfsc_file *file;
};

static int send_create(struct operation *operation, createmode3 mode, CREATE3resok *reply,
                       nfsc_error *error)
{
	const struct opening *opening = operation->output;
	CREATE3args arguments = {place_to_wire(&operation->place), {.mode = mode}};

	if (mode == EXCLUSIVE)
		arguments.how.createhow3_u.verifier = opening->verifier;
	else
		change_to_wire(&opening->initial, &arguments.how.createhow3_u.attrs, NULL, error);
	return node_run(operation->client, operation->place.directory, NFS_CREATE, &arguments,
	                reply, &operation->replayed, error);
}

static int adopt_created(struct operation *operation, const CREATE3resok *reply, nfsc_error *error)
{
	struct place *place = &operation->place;
	const nfsc_handle *handle = &reply->object.post_op_fh3_u.handle;
	nfsc_attrs attrs = attrs_from_optional(&reply->attrs);

	if (!reply->object.present || handle->size == 0 || attrs.type == 0)
		return node_lookup(operation->client, place->directory, place_name(place),
		                   &place->node, error);
	return node_new_child(place->directory, place_name(place), handle, &attrs, &place->node,
	                      error);
}

static bool is_unsupported(int result)
{
	return result == -EINVAL || result == -ENOTSUP;
}

static bool is_refused(int result)
{
	return is_unsupported(result) || result == -EPERM || result == -EACCES;
}

/* A server may refuse modes or times, and then refuses a call that holds both. */
static int set_initial(nfsc *client, const nfsc_node *node, nfsc_change change, nfsc_attrs *after,
                       nfsc_error *error)
{
	const uint32_t times = NFSC_SET_ATIME_NOW | NFSC_SET_MTIME_NOW;
	int result;

	change.set = NFSC_SET_MODE | times;
	result = attrs_change(client, node->mount, &node->handle, &change, after, error);
	if (!is_refused(result))
		return result;
	if (after->type != 0) /* it took the call, and ignored the mode */
		return 0;
	change.set = NFSC_SET_MODE;
	result = attrs_change(client, node->mount, &node->handle, &change, after, error);
	if (result < 0 && !is_refused(result))
		return result;
	change.set = times;
	result = attrs_change(client, node->mount, &node->handle, &change, after, error);
	return is_unsupported(result) ? 0 : result;
}

/* The server kept the verifier in the times, and has set no mode. */
static int create_exclusive(struct operation *operation, nfsc_error *error)
{
	nfsc_change change = ((const struct opening *)operation->output)->initial;
	nfsc_node *node;
	CREATE3resok reply;
	nfsc_attrs after;
	int result;

	if ((result = send_create(operation, EXCLUSIVE, &reply, error)) < 0 ||
	    (result = adopt_created(operation, &reply, error)) < 0)
		return result;
	node = operation->place.node;
	result = set_initial(operation->client, node, change, &after, error);
	if (result == 0 && after.type == 0)
		result = node_getattr(operation->client, node->mount, &node->handle, &after, error);
	if (result == 0)
		node->attrs = after; /* nobody else has this node yet */
	return result;
}

static int create_guarded(struct operation *operation, nfsc_error *error)
{
	uint32_t flags = ((const struct opening *)operation->output)->flags;
	CREATE3resok reply;
	int result = send_create(operation, GUARDED, &reply, error);

	if (result == -ETIMEDOUT && !(flags & NFSC_EXCLUSIVE))
		error->kind = NFSC_KIND_UNREACHABLE; /* running this again is safe */
	/* If a handle goes stale from here on, the second attempt finds this one's file. */
	operation->replayed |= result == 0;
	if (result != -EEXIST || !operation->replayed)
		return result < 0 ? result : adopt_created(operation, &reply, error);
	if (flags & NFSC_EXCLUSIVE) {
		error->outcome_unknown = true;
		return FAIL_WHILE(error, "outcome unknown, since the first reply was lost");
	}
	result = adopt_created(operation, &(CREATE3resok){0}, error);
	/* What our first try made is empty; anything else is opened as a file that was there. */
	if (result == 0 && (operation->place.node->attrs.type != NFSC_TYPE_FILE ||
	                    operation->place.node->attrs.size > 0))
		return fail_errno(error, EEXIST);
	return result;
}

static int create(struct operation *operation, nfsc_error *error)
{
	const struct opening *opening = operation->output;
	struct mount *mount = operation->place.directory->mount;
	int result;

	if (operation->place.must_be_directory)
		return fail_errno(error, EISDIR);
	if (!(opening->flags & NFSC_EXCLUSIVE) || mount->lacks_exclusive_create)
		return create_guarded(operation, error);
	result = create_exclusive(operation, error);
	if (result != -ENOTSUP || operation->place.node)
		return result;
	mount->lacks_exclusive_create = true;
	return create_guarded(operation, error);
}

/* ACCESS does not say why. This SETATTR does, and sets nothing, under a guard that fails. */
static bool is_export_readonly(nfsc_file *file)
{
	SETATTR3args nothing = {.object = file->handle, .guard.check = TRUE};
	nfsc_error error;

	return node_run(file->client, file->node, NFS_SETATTR, &nothing, NULL, NULL, &error) ==
	       -EROFS;
}

static int fail_access(nfsc_file *file, const ACCESS3resok *reply, nfsc_error *error)
{
	struct proto_route route = file_route(file, file->client);
	bool lacks_read = (file->flags & NFSC_READ) && !(reply->access & NFSC_MAY_READ);

	error_describe(error, EACCES);
	if (!lacks_read && is_export_readonly(file))
		error_hint(error, "the export is read-only for this client");
	else
		nfs_hint_at_identity(
			error, &route,
			nfs_mode_allows_all(&reply->attrs, lacks_read ? MODE_READ : MODE_WRITE));
	return -EACCES;
}

/* Servers let an owner write to a read-only file, and leave it to the client to refuse. */
static int check_access(nfsc_file *file, nfsc_error *error)
{
	ACCESS3args arguments = {file->handle, NFSC_MAY_READ | NFSC_MAY_EXECUTE};
	ACCESS3resok reply;
	int result;

	if (file->flags & NFSC_WRITE)
		arguments.access |= NFSC_MAY_MODIFY | NFSC_MAY_EXTEND;
	if ((result = node_run(file->client, file->node, NFS_ACCESS, &arguments, &reply, NULL,
	                       error)) < 0)
		return result;
	if (((file->flags & NFSC_READ) && !(reply.access & NFSC_MAY_READ)) ||
	    ((file->flags & NFSC_WRITE) && !(reply.access & NFSC_MAY_MODIFY)))
		return fail_access(file, &reply, error);
	file->opened = attrs_from_optional(&reply.attrs);
	if (file->opened.type != 0)
		return 0;
	return node_getattr(file->client, file->node->mount, &file->handle, &file->opened, error);
}

static int empty(nfsc_file *file, nfsc_error *error)
{
	const nfsc_change change = {.set = NFSC_SET_SIZE};
	const struct mount *mount = file->node->mount;
	int result =
		attrs_change(file->client, mount, &file->handle, &change, &file->opened, error);

	if (result < 0 || file->opened.type != 0)
		return result;
	return node_getattr(file->client, mount, &file->handle, &file->opened, error);
}

static int open_existing(nfsc_file *file, bool is_fresh, nfsc_error *error)
{
	int flushed = writers_await(file->client, &file->handle, error), result;

	if (flushed < 0)
		return flushed;
	if ((file->flags & (NFSC_SEQUENTIAL | NFSC_WRITE | NFSC_DIRECT)) == NFSC_SEQUENTIAL)
		return reader_begin(file, is_fresh && !flushed, error);
	if ((result = check_access(file, error)) == 0 && (file->flags & NFSC_TRUNCATE))
		result = empty(file, error);
	file->size = file->opened.size;
	return result;
}

static int check_type(const nfsc_node *node, nfsc_error *error)
{
	switch (node->attrs.type) {
	case NFSC_TYPE_FILE:
		return 0;
	case NFSC_TYPE_DIRECTORY:
		return fail_errno(error, EISDIR);
	case NFSC_TYPE_SYMLINK:
		return FAIL(error, ELOOP, "it is a symlink");
	default:
		return FAIL(error, ENXIO, "it is a device, socket or FIFO, which NFS cannot open");
	}
}

/* Returns 1 if it made the file. Another client may get in between a look-up and a create. */
static int find_or_create(struct operation *operation, nfsc_error *error)
{
	const struct opening *opening = operation->output;
	struct origin origin = operation->origin;
	int result;

	if (operation->place.node)
		return opening->flags & MUST_BE_NEW ? fail_errno(error, EEXIST) : 0;
	result = create(operation, error);
	if (result != -EEXIST || (opening->flags & MUST_BE_NEW))
		return result < 0 ? result : 1;
	place_release(&operation->place);
	origin.how &= ~(uint32_t)RESOLVE_MAY_LACK;
	return resolve(operation->client, origin, &operation->place, error);
}

static int act_open(struct operation *operation, nfsc_error *error)
{
	struct opening *opening = operation->output;
	int created = find_or_create(operation, error), result;
	nfsc_node *node = operation->place.node;
	nfsc_file *file;

	if (created < 0)
		return created;
	if ((result = check_type(node, error)) < 0)
		return result;
	if (!(file = file_new(operation->client, node, opening->flags)))
		return fail_memory(error);
	result = sizes_get(operation->client, node, &file->sizes, error);
	if (result == 0 && !created)
		result = open_existing(file, operation->place.is_fresh, error);
	if (result == 0)
		opening->file = file;
	else
		nfsc_abandon(file);
	return result;
}

static int check_flags(const nfsc *client, uint32_t flags, uint32_t mode, nfsc_error *error)
{
	if (!(flags & (NFSC_READ | NFSC_WRITE)) ||
	    ((flags & NEED_WRITE) && !(flags & NFSC_WRITE)) ||
	    ((flags & MUST_BE_NEW) && !(flags & NFSC_CREATE)) ||
	    ((flags & NFSC_CREATE) && mode > 07777))
		return FAIL_USAGE(error, "cannot open: the flags, or the mode, make no sense");
	if ((flags & NFSC_WRITE) && client->settings.readonly) {
		int result = proto_fail_readonly(error);

		return error ? FAIL_WHILE(error, "cannot open for writing") : result;
	}
	return 0;
}

nfsc_file *nfsc_open(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t mode,
                     nfsc_error *error)
{
	struct opening opening = {flags, .initial = {NFSC_SET_MODE, .mode = mode}};
	struct operation operation = {client,
	                              {at, path, flags & PATH_FLAGS},
	                              "cannot open",
	                              act_open,
	                              .output = &opening};

	if (operation_check(client, at, path, flags, OPEN_FLAGS, error) < 0 ||
	    check_flags(client, flags, mode, error) < 0)
		return NULL;
	/* Servers keep it in two times, and some hold only 31 bits of each. */
	if (flags & NFSC_EXCLUSIVE)
		opening.verifier = hash_random() & UINT64_C(0x7f7f7f7f7f7f7f7f);
	if (flags & MUST_BE_NEW) {
		operation.what = "cannot create";
		operation.origin.how |= RESOLVE_NAME | RESOLVE_TO_MAKE;
	} else if (flags & NFSC_CREATE) {
		operation.origin.how |= RESOLVE_MAY_LACK | RESOLVE_TO_MAKE;
	}
	operation_run(&operation, error);
	return opening.file;
}
