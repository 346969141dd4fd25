/* Opening and creating files. */
#include "base/error.h"
#include "base/hash.h"
#include "file/file.h"
#include "names/attrs.h"
#include "names/operation.h"

enum {
	OPEN_FLAGS = 2 * NFSC_UNCHECKED - 1,
	MUST_BE_NEW = NFSC_EXCLUSIVE | NFSC_UNIQUE,
	NEED_WRITE = NFSC_TRUNCATE | NFSC_APPEND
};

enum { BACK_END_FLAGS = NFSC_READ | NFSC_WRITE | NFSC_TRUNCATE | NFSC_EXCLUSIVE | NFSC_UNCHECKED };

struct opening {
	uint32_t flags;
	struct proto_open request;
	nfsc_file *file;
};

/* Leaves the new file's node in the operation's place, and its state in `*state`. */
static int create(struct operation *operation, void **state, nfsc_error *error)
{
	struct proto_open request = ((const struct opening *)operation->output)->request;
	struct place *place = &operation->place;
	struct proto_route route = client_route(operation->client, place->directory->mount);
	struct proto_file made;
	int result;

	if (place->must_be_directory)
		return fail_errno(error, EISDIR);
	request.where = place_name(place);
	if ((result = route.ops->open(&route, &request, &made, state, &operation->replayed,
	                              error)) == 0 &&
	    (result = node_new_child(place->directory, request.where.name, &made.handle,
	                             &made.attrs, &place->node, error)) < 0)
		proto_close(&route, *state);
	return result;
}

/*
 * Servers let a READ through for the owner, and for one who may only execute (RFC 1813, 4.4).
 * Under a mode that makes neither an exception, the first READ is as good as a check of access.
 */
static bool read_checks_access(const nfsc_file *file)
{
	uint32_t mode = file->opened.mode;

	return (file->flags & NFSC_UNCHECKED) ||
	       ((mode & 0400) && ((mode & 0111) << 2 & ~mode) == 0);
}

static bool reads_at_once(const nfsc_file *file)
{
	return (file->flags & (NFSC_SEQUENTIAL | NFSC_WRITE | NFSC_DIRECT)) == NFSC_SEQUENTIAL;
}

static int try_open(struct operation *operation, nfsc_file *file, bool leaves_check_to_read,
                    bool attrs_are_fresh, nfsc_error *error)
{
	struct proto_open request = ((const struct opening *)operation->output)->request;
	struct proto_route route = file_route(file, file->client);
	struct proto_file opened;
	int result;

	request.handle = &file->handle;
	request.first_read = leaves_check_to_read ? file->sizes.read : 0;
	if ((result = route.ops->open(&route, &request, &opened, &file->state, &operation->replayed,
	                              error)) < 0)
		return result;
	if (opened.attrs.type != 0) {
		file->opened = opened.attrs;
		attrs_are_fresh = true;
	}
	if (reads_at_once(file))
		return reader_begin(file, attrs_are_fresh, error);
	if (attrs_are_fresh)
		return 0;
	return node_getattr(file->client, file->node->mount, &file->handle, &file->opened, error);
}

static int open_existing(struct operation *operation, nfsc_file *file, nfsc_error *error)
{
	/* Truncating is a change, which an earlier write's failure must stop. */
	int flushed = file->flags & NFSC_TRUNCATE
	                      ? writers_flush(file->client, &file->handle, error)
	                      : writers_await(file->client, &file->handle,
	                                      operation->place.started_at, error);
	bool is_fresh = operation->place.is_fresh && !flushed && !(file->flags & NFSC_TRUNCATE);
	struct proto_route route = file_route(file, file->client);
	int result;

	if (flushed < 0)
		return flushed;
	if (reads_at_once(file) && read_checks_access(file)) {
		result = try_open(operation, file, true, is_fresh, error);
		if (result < 0 || read_checks_access(file))
			return result;
		/* The mode is no longer the one that the node had. */
		shared_lock(file->shared);
		reader_drop(file);
		shared_unlock(file->shared);
		proto_close(&route, file->state);
		file->state = NULL;
	}
	return try_open(operation, file, false, is_fresh, error);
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

/* Another client may get in between a look-up and a create. */
static int find_or_create(struct operation *operation, bool *is_new, void **state,
                          nfsc_error *error)
{
	const struct opening *opening = operation->output;
	struct origin origin = operation->origin;
	int result;

	if (operation->place.node)
		return opening->flags & MUST_BE_NEW ? fail_errno(error, EEXIST) : 0;
	result = create(operation, state, error);
	*is_new = result == 0;
	if (result != -EEXIST || (opening->flags & MUST_BE_NEW))
		return result;
	place_release(&operation->place);
	origin.how &= ~(uint32_t)RESOLVE_MAY_LACK;
	return resolve(operation->client, origin, &operation->place, error);
}

static int act_open(struct operation *operation, nfsc_error *error)
{
	struct opening *opening = operation->output;
	bool is_new = false;
	void *state = NULL;
	int result = find_or_create(operation, &is_new, &state, error);
	nfsc_node *node = operation->place.node;
	struct proto_route route;
	nfsc_file *file = NULL;

	if (result < 0)
		return result;
	route = client_route(operation->client, node->mount);
	if ((result = check_type(node, error)) < 0 ||
	    !(file = file_new(operation->client, node, opening->flags))) {
		proto_close(&route, state);
		return result < 0 ? result : fail_memory(error);
	}
	file->state = state;
	result = sizes_get(operation->client, node, &file->sizes, error);
	if (result == 0 && !is_new)
		result = open_existing(operation, file, error);
	file->read_at = clock_now();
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
	struct opening opening = {.flags = flags,
	                          .request = {.flags = flags & BACK_END_FLAGS, .mode = mode}};
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags & PATH_FLAGS},
	                              .what = "cannot open",
	                              .act = act_open,
	                              .output = &opening};

	if (operation_check(client, at, path, flags, OPEN_FLAGS, error) < 0 ||
	    check_flags(client, flags, mode, error) < 0)
		return NULL;
	if (flags & NFSC_EXCLUSIVE)
		opening.request.verifier = hash_random();
	if (flags & MUST_BE_NEW) {
		operation.what = "cannot create";
		operation.origin.how |= RESOLVE_NAME | RESOLVE_TO_MAKE;
	} else if (flags & NFSC_CREATE) {
		operation.origin.how |= RESOLVE_MAY_LACK | RESOLVE_TO_MAKE;
	}
	operation_run(&operation, error);
	return opening.file;
}
