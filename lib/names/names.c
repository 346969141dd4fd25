/* Removing, renaming and linking. */
#include "base/error.h"
#include "names/make.h"
#include "names/operation.h"
#include "names/stale.h"
#include "proto/replay.h"

static int fail_unnamed(const struct place *place, nfsc_error *error)
{
	if (place->node && !place->node->parent)
		return FAIL(error, EBUSY, "it is an export's root, or has no known name");
	return FAIL(error, EINVAL, "the path ends in '.' or '..'");
}

static void forget(nfsc *client, const struct place *place)
{
	cache_forget(&client->server->cache, &place->directory->handle, component_of(place->name));
}

static int check_name(const struct operation *operation, const struct place *place,
                      nfsc_error *error)
{
	if (!place->is_held || !place->directory || (operation->origin.how & NFSC_UNCHECKED))
		return 0;
	return node_check_name(operation->client, place->node, error);
}

static int look_up_last(nfsc *client, struct place *place, nfsc_error *error)
{
	if (!place->node) {
		struct proto_route route = client_route(client, place->directory->mount);
		struct proto_name where = place_name(place);
		struct proto_file found;
		int result;

		route.directory_path = place->directory->path;
		if ((result = proto_lookup(&route, where, &found, error)) < 0 ||
		    (result = node_new_child(place->directory, where.name, &found.handle,
		                             &found.attrs, &place->node, error)) < 0)
			return result;
	}
	return place->must_be_directory && !node_is_directory(place->node)
	               ? fail_errno(error, ENOTDIR)
	               : 0;
}

/* Some servers remove a file or a directory alike, so the type is checked here. */
static int send_removal(struct operation *operation, nfsc_error *error)
{
	bool wants_directory = *(const bool *)operation->input;
	const struct place *place = &operation->place;
	struct proto_route route = client_route(operation->client, place->node->mount);
	struct proto_file file = node_file(place->node);
	int result;

	if (node_is_directory(place->node) != wants_directory)
		return fail_errno(error, wants_directory ? ENOTDIR : EISDIR);
	if (!place->directory)
		return fail_unnamed(place, error);
	if ((result = check_name(operation, place, error)) < 0)
		return result;
	result = route.ops->remove(&route, place_name(place), &file, &operation->replayed, error);
	forget(operation->client, place);
	/* POSIX lets a server say EXIST of a directory that is not empty. */
	return result == -EEXIST ? fail_errno(error, ENOTEMPTY) : result;
}

static int act_remove(struct operation *operation, nfsc_error *error)
{
	int result = look_up_last(operation->client, &operation->place, error);

	if (result == 0)
		result = send_removal(operation, error);
	return result < 0 && operation->replayed ? replay_judge_removal(error) : result;
}

static int remove_name(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       bool is_directory, nfsc_error *error)
{
	struct operation operation = {
		.client = client,
		.origin = {.at = at, .path = path, .how = flags | RESOLVE_NAME},
		.what = is_directory ? "cannot remove the directory" : "cannot remove",
		.act = act_remove,
		.input = &is_directory};
	int result = operation_check(client, at, path, flags, PATH_FLAGS | NFSC_UNCHECKED, error);

	return result < 0 ? result : operation_run(&operation, error);
}

int nfsc_unlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error)
{
	return remove_name(client, at, path, flags, false, error);
}

int nfsc_rmdir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error)
{
	return remove_name(client, at, path, flags, true, error);
}

/* A change from the operation's own place to a second one. */
struct move {
	struct origin to;
	int (*send)(struct operation *operation, struct place *to, nfsc_error *error);
	nfsc_node **made; /* for a link's node, if it is wanted and the server has said enough */
};

static int send_rename(struct operation *operation, struct place *to, nfsc_error *error)
{
	struct place *from = &operation->place;
	struct proto_route route = client_route(operation->client, from->node->mount);
	int result;

	if (!from->directory || !to->directory)
		return fail_unnamed(from->directory ? to : from, error);
	if (to->must_be_directory && !node_is_directory(from->node))
		return fail_errno(error, ENOTDIR);
	if ((result = check_name(operation, from, error)) < 0 ||
	    (result = check_name(operation, to, error)) < 0)
		return result;
	result = route.ops->rename(&route, place_name(from), place_name(to), &operation->replayed,
	                           error);
	forget(operation->client, from);
	forget(operation->client, to);
	return result;
}

static int send_link(struct operation *operation, struct place *to, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	struct proto_route route = client_route(operation->client, node->mount);
	const struct move *move = operation->input;
	struct proto_file made = {.handle = node->handle};
	int result;

	if (!to->directory || to->node)
		return fail_errno(error, EEXIST);
	if (to->must_be_directory)
		return fail_errno(error, ENOENT);
	if (node_is_directory(node))
		return FAIL_AS(error, NFSC_KIND_FAILED, EPERM,
		               "a directory cannot have a hard link");
	result = route.ops->link(&route, &node->handle, place_name(to), &made.attrs,
	                         &operation->replayed, error);
	if (result == 0)
		make_take_node(to, &made, move->made);
	return result;
}

/* NFSv4 may know one export as several, by what it has learnt of the flavours, or by no path. */
static bool exports_differ(const nfsc_node *one, const nfsc_node *other)
{
	const char *a = nfsc_node_export(one), *b = nfsc_node_export(other);

	return a && b && a[0] == '/' && b[0] == '/' && strcmp(a, b) != 0;
}

/* The source is looked up first: its handle tells later whether a lost call was carried out. */
static int act_move(struct operation *operation, nfsc_error *error)
{
	const struct move *move = operation->input;
	struct origin origin = {.at = move->to.at,
	                        .path = move->to.path,
	                        .how = operation->origin.how | RESOLVE_TO_MAKE};
	nfsc *client = operation->client;
	struct place to;
	int result = look_up_last(client, &operation->place, error);

	if (result < 0 ||
	    (result = writers_flush(client, &operation->place.node->handle, error)) < 0)
		return result;
	node_replace(operation->output, nfsc_node_ref(operation->place.node));
	if ((result = resolve(client, origin, &to, error)) == 0) {
		if (to.directory && exports_differ(to.directory, operation->place.node))
			result = FAIL(error, EXDEV, "the two paths are in different exports");
		else
			result = move->send(operation, &to, error);
	}
	place_release(&to);
	return result;
}

/* `error` holds what a later try was told, which may be about the first. */
static int settle_replay(const struct operation *operation, nfsc_error *error)
{
	const struct move *move = operation->input;
	nfsc_node *found =
		nfsc_lookup(operation->client, move->to.at, move->to.path,
	                    (operation->origin.how & NFSC_BENEATH) | NFSC_NOFOLLOW, NULL, NULL);
	struct proto_file source = node_file(*(nfsc_node **)operation->output), there;

	if (!found)
		return replay_judge_move(&source, NULL, false, error);
	there = node_file(found);
	nfsc_node_unref(found);
	return replay_judge_move(&source, &there, operation->origin.how & RESOLVE_AFRESH, error);
}

static int on_two_names(nfsc *client, struct origin from, const struct move *move, const char *what,
                        nfsc_error *error)
{
	nfsc_node *source = NULL;
	struct operation operation = {.client = client,
	                              .origin = from,
	                              .what = what,
	                              .act = act_move,
	                              .input = move,
	                              .output = &source};
	uint32_t allowed = PATH_FLAGS | (move->send == send_rename ? NFSC_UNCHECKED : 0);
	nfsc_error failure;
	int result;

	if ((result = operation_check(client, from.at, from.path, from.how, allowed, error)) < 0 ||
	    (result = operation_check(client, move->to.at, move->to.path, 0, 0, error)) < 0)
		return result;
	operation.origin.how |= RESOLVE_NAME;
	result = operation_run(&operation, &failure);
	if ((result == -ENOENT || result == -EEXIST) && operation.replayed && source)
		result = settle_replay(&operation, &failure);
	nfsc_node_unref(source);
	return error_report(result, &failure, error);
}

int nfsc_rename(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
                const char *new_path, uint32_t flags, nfsc_error *error)
{
	return on_two_names(
		client, (struct origin){.at = at, .path = path, .how = flags},
		&(struct move){.to = {.at = new_at, .path = new_path}, .send = send_rename},
		"cannot rename", error);
}

int make_link(nfsc *client, struct origin from, struct origin to, nfsc_node **made,
              nfsc_error *error)
{
	return on_two_names(client, from, &(struct move){.to = to, .send = send_link, .made = made},
	                    "cannot link", error);
}

int nfsc_link(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
              const char *new_path, uint32_t flags, nfsc_error *error)
{
	return make_link(client, (struct origin){.at = at, .path = path, .how = flags},
	                 (struct origin){.at = new_at, .path = new_path}, NULL, error);
}
