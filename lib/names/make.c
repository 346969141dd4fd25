/* Making directories, symlinks and special files. */
#include "names/make.h"

#include "base/attrs.h"
#include "base/error.h"
#include "names/operation.h"
#include "proto/change.h"
#include "proto/replay.h"

#include <stdlib.h>
#include <string.h>

/* Whoever makes a parent must be able to make the next level in it. */
enum { PARENT_MODE_AT_LEAST = 0300 };

void make_take_node(const struct place *place, const struct proto_file *file, nfsc_node **made)
{
	nfsc_error ignored;

	if (made && file->handle.size > 0 && file->attrs.type != 0)
		node_new_child(place->directory, component_of(place->name), &file->handle,
		               &file->attrs, made, &ignored);
}

static int act_make(struct operation *operation, nfsc_error *error)
{
	const struct proto_model *model = operation->input;
	const struct place *place = &operation->place;
	struct proto_route route;
	struct proto_file made;
	int result;

	if (!place->directory || place->node)
		return fail_errno(error, EEXIST);
	if (place->must_be_directory && model->type != NFSC_TYPE_DIRECTORY)
		return fail_errno(error, ENOENT);
	route = client_route(operation->client, place->directory->mount);
	result = route.ops->make(&route, place_name(place), model, &made, &operation->replayed,
	                         error);
	if (result == 0)
		make_take_node(place, &made, operation->output);
	if (result < 0 && operation->replayed)
		return replay_judge_make(&route, place_name(place), model, error);
	return result;
}

static int make(nfsc *client, struct origin origin, const char *what,
                const struct proto_model *model, nfsc_node **made, nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = origin,
	                              .what = what,
	                              .act = act_make,
	                              .input = model,
	                              .output = made};
	int result = change_check(&(nfsc_change){.set = NFSC_SET_MODE, .mode = model->mode}, false,
	                          error);

	operation.origin.how = (origin.how & PATH_FLAGS) | RESOLVE_NAME | RESOLVE_TO_MAKE;
	return result < 0 ? result : operation_run(&operation, error);
}

static int make_directory(nfsc *client, struct origin origin, uint32_t mode, nfsc_node **made,
                          nfsc_error *error)
{
	struct proto_model model = {.type = NFSC_TYPE_DIRECTORY, .mode = mode};

	return make(client, origin, "cannot make the directory", &model, made, error);
}

/* A server may refuse to make what exists, in a read-only export say, before it says EXIST. */
static int ensure_directory(nfsc *client, struct origin origin, uint32_t mode, nfsc_error *error)
{
	int result = make_directory(client, origin, mode, NULL, error);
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
	struct origin origin = {.at = at, .path = path, .how = flags};
	int result = operation_check(client, at, path, flags, PATH_FLAGS | NFSC_PARENTS, error);
	nfsc_error failure;

	if (result < 0)
		return result;
	if (!(flags & NFSC_PARENTS))
		return make_directory(client, origin, mode, NULL, error);
	if (!at && !client->base && !path[0] && !(flags & NFSC_BENEATH))
		origin.path = nfsc_location_path(client->server->location);
	return error_report(make_with_parents(client, origin, mode, &failure), &failure, error);
}

static int make_symlink(nfsc *client, struct origin origin, const char *target, nfsc_node **made,
                        nfsc_error *error)
{
	static const char what[] = "cannot make the symlink";
	struct proto_model model = {.type = NFSC_TYPE_SYMLINK, .mode = 0777, .target = target};

	if (!target)
		return FAIL_MISUSE(error);
	if (!target[0] || strlen(target) > PROTO_TARGET_MAX)
		return nfsc_error_set(error, target[0] ? ENAMETOOLONG : ENOENT, what);
	return make(client, origin, what, &model, made, error);
}

int nfsc_symlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const char *target,
                 nfsc_error *error)
{
	struct origin origin = {.at = at, .path = path, .how = flags};
	int result = operation_check(client, at, path, flags, PATH_FLAGS, error);

	return result < 0 ? result : make_symlink(client, origin, target, NULL, error);
}

static int make_special(nfsc *client, struct origin origin, const nfsc_model *model,
                        nfsc_node **made, nfsc_error *error)
{
	struct proto_model special = {.type = model->type,
	                              .mode = model->mode,
	                              .major = model->major,
	                              .minor = model->minor};
	int result = special_type_check(model->type, error);

	return result < 0 ? result
	                  : make(client, origin, "cannot make the special file", &special, made,
	                         error);
}

int nfsc_mknod(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
               const nfsc_attrs *model, nfsc_error *error)
{
	int result = model ? operation_check(client, at, path, flags, PATH_FLAGS, error)
	                   : FAIL_MISUSE(error);

	if (result < 0)
		return result;
	return make_special(client, (struct origin){.at = at, .path = path, .how = flags},
	                    &(nfsc_model){.type = model->type,
	                                  .mode = model->mode,
	                                  .major = model->major,
	                                  .minor = model->minor},
	                    NULL, error);
}

static int make_any(nfsc *client, struct origin origin, const nfsc_model *model, nfsc_node **made,
                    nfsc_error *error)
{
	struct origin source = {.at = model->source, .path = "", .how = origin.how};

	if (model->source)
		return model->type == 0 ? make_link(client, source, origin, made, error)
		                        : FAIL_MISUSE(error);
	if (model->type == NFSC_TYPE_DIRECTORY)
		return make_directory(client, origin, model->mode, made, error);
	if (model->type == NFSC_TYPE_SYMLINK)
		return make_symlink(client, origin, model->target, made, error);
	return make_special(client, origin, model, made, error);
}

/* For a server that did not say what it made. Another file may have the name by now. */
static nfsc_node *find_made(nfsc *client, struct origin origin, const nfsc_model *model,
                            nfsc_error *error)
{
	nfsc_node *node = nfsc_lookup(client, origin.at, origin.path, origin.how | NFSC_NOFOLLOW,
	                              NULL, error);

	if (node && (model->source ? fileids_differ(&node->attrs, &model->source->attrs)
	                           : node->attrs.type != model->type)) {
		node_replace(&node, NULL);
		error_format(error, ESTALE, "another file has its name now");
	}
	if (!node) {
		error->outcome_unknown = true;
		error_prefix(error, "it was made, but not found afterwards");
	}
	return node;
}

nfsc_node *nfsc_make(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                     const nfsc_model *model, nfsc_attrs *attrs, nfsc_error *error)
{
	struct origin origin = {.at = at, .path = path, .how = flags};
	nfsc_node *made = NULL;
	nfsc_error failure;

	if (!model)
		return NULL_AFTER(FAIL_MISUSE(error));
	if (operation_check(client, at, path, flags, PATH_FLAGS, error) < 0 ||
	    make_any(client, origin, model, &made, error) < 0)
		return NULL;
	if (!made && !(made = find_made(client, origin, model, &failure)))
		return NULL_AFTER(fail_again(error, &failure));
	if (attrs)
		*attrs = made->attrs;
	return made;
}
