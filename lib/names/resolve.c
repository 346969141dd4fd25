#include "names/resolve.h"

#include "base/attrs.h"
#include "base/clock.h"
#include "base/error.h"
#include "client/roots.h"
#include "config/location.h"
#include "names/stale.h"

#include <stdlib.h>
#include <string.h>

enum { SYMLINKS_MAX = 40 };
/* Names up to these lengths are used, and made, without asking whether the server cuts them. */
enum { SAFE_NAME_MAX = 64, SAFE_NEW_NAME_MAX = 30 };

/* What one look-up found of the names that come next. */
struct batch {
	size_t next, count;
	uint64_t generation; /* the cache's, from before the look-up */
	int result;          /* for the name after those that were found */
	nfsc_error error;
	struct proto_file found[PROTO_LOOKUP_MAX];
};

struct resolver {
	nfsc *client;
	uint32_t how;
	nfsc_node *node;
	/* The deepest node on the way that is from an earlier call, and so may have been moved. */
	const nfsc_node *held;
	size_t held_length; /* of the path that it came with, which the limit leaves out */
	const char *rest;   /* what is left of the path */
	char *spliced;      /* holds `rest` once something has been put before it */
	size_t floor;       /* with NFSC_BENEATH: the length of the path that must not be left */
	unsigned symlinks;
	bool is_fresh, has_ended;
	bool has_name; /* the last step was neither "." nor ".." */
	struct place *place;
	struct batch *batch;
	struct proto_call *pending; /* from the first export that was entered */
	nfsc_error *error;
};

static struct proto_route route_of(const struct resolver *resolver)
{
	return client_route(resolver->client, resolver->node->mount);
}

static void drop_batch(struct batch *batch)
{
	batch->next = batch->count = 0;
	batch->result = 0;
}

static void move_to(struct resolver *resolver, nfsc_node *node, bool is_fresh)
{
	node_replace(&resolver->node, node);
	resolver->is_fresh = is_fresh;
}

/* Goes on with `start`, and then with what was left. */
static int splice_in(struct resolver *resolver, const char *start, size_t length)
{
	size_t rest_length = strlen(resolver->rest);
	bool needs_slash = rest_length > 0 && resolver->rest[0] != '/';
	char *spliced;

	if (!(spliced = malloc(length + rest_length + 2)))
		return fail_memory(resolver->error);
	memcpy(spliced, start, length);
	spliced[length] = '/';
	memcpy(spliced + length + needs_slash, resolver->rest, rest_length + 1);
	free(resolver->spliced);
	resolver->rest = resolver->spliced = spliced;
	return 0;
}

static int fail_escape(const struct resolver *resolver)
{
	error_format(resolver->error, EXDEV,
	             "the path leads out of the directory that it must stay in");
	return -EXDEV;
}

/* To a node with no parent. Without an export it only holds the path, for the next step. */
static int move_to_top(struct resolver *resolver, struct proto_export *export, const char *path,
                       const nfsc_handle *handle, const nfsc_attrs *fresh)
{
	nfsc_node *node;
	int result = node_new_top(resolver->client->server, export, path, handle, &node,
	                          resolver->error);

	if (result < 0)
		return result;
	if (fresh)
		node->attrs = *fresh;
	drop_batch(resolver->batch);
	resolver->held = NULL;
	move_to(resolver, node, fresh != NULL);
	return 0;
}

static int jump_to(struct resolver *resolver, const char *path)
{
	return move_to_top(resolver, NULL, path, NULL, NULL);
}

static int jump_to_root(struct resolver *resolver)
{
	return resolver->floor > 0 ? fail_escape(resolver) : jump_to(resolver, "/");
}

/* Looks ahead, so that the longest export is mounted without any that it lies in. */
static int enter_export(struct resolver *resolver)
{
	char *path = malloc(path_join_size(resolver->node->path, strlen(resolver->rest)));
	struct proto_root root;
	const char *below;
	int result;

	if (!path)
		return fail_memory(resolver->error);
	memcpy(path, resolver->node->path, strlen(resolver->node->path) + 1);
	below = resolver->rest;
	resolver->rest = path_extend(path, below);
	/* A last "." was dropped, but still says that the path has no last name. */
	if (!*resolver->rest && resolver->rest - below >= 2 &&
	    strcmp(resolver->rest - 2, "/.") == 0)
		resolver->rest -= 2;
	result = client_find_root(resolver->client, path,
	                          resolver->pending ? PROTO_ROOT_DISCOVER : PROTO_ROOT_PREPARE,
	                          &root, resolver->error);
	if (root.pending)
		resolver->pending = root.pending;
	if (result == -ENOENT && resolver->symlinks > 0)
		error_prefix(resolver->error, "a symlink leads to %s", path);
	if (result == 0 && root.export && (resolver->how & RESOLVE_AFRESH))
		result = client_renew_root(resolver->client, &root, resolver->error);
	if (result == 0)
		result = move_to_top(resolver, root.export, root.export ? root.export->path : path,
		                     &root.handle, NULL);
	if (result == 0) {
		below = path + strlen(resolver->node->path);
		result = splice_in(resolver, below, strlen(below));
	}
	free(path);
	return result;
}

static void move_to_held(struct resolver *resolver, nfsc_node *node)
{
	resolver->held = node = node_latest(node);
	move_to(resolver, nfsc_node_ref(node), false);
}

/* A relative target starts from the directory that the symlink is in now. */
static int leave_symlink(struct resolver *resolver)
{
	nfsc_node *link = resolver->node;
	int result = 0;

	if (link != resolver->held)
		move_to(resolver, nfsc_node_ref(link->parent), false);
	else if ((result = node_check_name(resolver->client, link, resolver->error)) == 0)
		move_to_held(resolver, link->parent);
	return result;
}

static int follow(struct resolver *resolver)
{
	struct proto_route route = route_of(resolver);
	nfsc_node *link = resolver->node;
	char *target;
	int result;

	if (++resolver->symlinks > SYMLINKS_MAX)
		return fail_errno(resolver->error, ELOOP);
	if (strlen(link->path) <= resolver->floor)
		return fail_escape(resolver);
	if ((result = route.ops->readlink(&route, &link->handle, &target, resolver->error)) < 0)
		return result;
	if (!target[0] || (target[0] != '/' && !link->parent))
		result = FAIL(resolver->error, ENOENT, "the symlink %s leads nowhere", link->path);
	else if (strlen(target) + strlen(resolver->rest) > PATH_LIMIT)
		result = path_fail_too_long(resolver->error);
	else if ((result = splice_in(resolver, target, strlen(target))) == 0)
		result = target[0] == '/' ? jump_to_root(resolver) : leave_symlink(resolver);
	free(target);
	return result;
}

static nfsc_node *node_above(const nfsc_node *node)
{
	return node_latest(node->parent ? node->parent : node->former);
}

/*
 * Only the server knows what is above a node now. A directory that is new to us has no
 * known path.
 */
static int ask_for_parent(struct resolver *resolver)
{
	struct proto_route route = route_of(resolver);
	nfsc_node *node = resolver->node, *former = node_above(node);
	struct proto_file found = {.export = NULL};
	int result = route.ops->parent(&route, &node->handle, &found, resolver->error);

	if (result < 0)
		return result;
	for (nfsc_node *known = former; known; known = node_above(known))
		if (handle_equals(&known->handle, &found.handle)) {
			move_to_held(resolver, known);
			return 0;
		}
	nfsc_node_ref(former);
	result = move_to_top(resolver, found.export ? found.export : node->mount, ".",
	                     &found.handle, &found.attrs);
	if (result == 0)
		resolver->node->former = former;
	else
		nfsc_node_unref(former);
	return result;
}

static int go_up(struct resolver *resolver)
{
	nfsc_node *node = resolver->node;
	int result;

	if (strlen(node->path) <= resolver->floor)
		return fail_escape(resolver);
	if (node->parent && node != resolver->held) {
		move_to(resolver, nfsc_node_ref(node->parent), false);
		return 0;
	}
	if (node->parent || node->path[0] != '/')
		return ask_for_parent(resolver);
	result = splice_in(resolver, node->path, (size_t)(strrchr(node->path, '/') - node->path));
	return result < 0 ? result : jump_to(resolver, "/");
}

/* Offers the back end `first` and the plain names after it; it takes as many as suit it. */
static void fill_batch(struct resolver *resolver, struct component first)
{
	struct proto_route route = route_of(resolver);
	struct component names[PROTO_LOOKUP_MAX] = {first};
	struct batch *batch = resolver->batch;
	const char *rest = resolver->rest;

	route.directory_path = resolver->node->path;
	batch->next = 0;
	for (batch->count = 1; batch->count < PROTO_LOOKUP_MAX && !path_is_spent(rest);
	     batch->count++) {
		struct component name = names[batch->count] = path_next(&rest);

		if (component_is(name, ".") || component_is(name, "..") ||
		    name.length > PROTO_NAME_MAX ||
		    (path_is_spent(rest) && (resolver->how & RESOLVE_NAME)))
			break;
	}
	batch->generation = resolver->client->server->cache.generation;
	batch->result = route.ops->lookup(&route, &resolver->node->handle, names, &batch->count,
	                                  batch->found, &batch->error);
}

/* Only directories on the way come from the cache: the last name is always asked afresh. */
static int find_child(struct resolver *resolver, struct component name, bool is_on_the_way)
{
	struct cache *cache = &resolver->client->server->cache;
	struct cache_key key = {.view = &resolver->client->settings,
	                        .directory = &resolver->node->handle,
	                        .name = name};
	struct batch *batch = resolver->batch;
	bool is_spent = batch->next == batch->count && batch->result == 0;
	struct proto_file file = {.export = NULL};
	bool is_cached = is_spent && is_on_the_way && !(resolver->how & RESOLVE_AFRESH) &&
	                 cache_find(cache, key, &file);
	nfsc_node *child;
	int result = 0;

	if (is_spent && !is_cached)
		fill_batch(resolver, name);
	if (batch->next < batch->count)
		file = batch->found[batch->next++];
	else if (!is_cached)
		result = fail_again(resolver->error, &batch->error);
	if (!resolver->node->mount->is_directory && (result == 0 || result == -ENOENT))
		resolver->node->mount->is_directory = true;
	if (result < 0 ||
	    (result = node_new_found(resolver->node, name, &file, &child, resolver->error)) < 0)
		return result;
	if (!is_cached && node_is_directory(child))
		cache_store(cache, key, batch->generation, &file);
	move_to(resolver, child, !is_cached);
	return 0;
}

static bool leads_into_export(const struct resolver *resolver, struct component name, char *path)
{
	if (path_join_size(resolver->node->path, name.length) > PROTO_EXPORT_PATH_MAX + 2)
		return false;
	path_append(path, resolver->node->path, name);
	return server_is_root(resolver->client->server, path);
}

static int end_at_name(struct resolver *resolver, struct component name)
{
	resolver->place->directory = nfsc_node_ref(resolver->node);
	path_append(resolver->place->name, "", name);
	resolver->has_ended = true;
	return 0;
}

/* A server may cut a long name short, and so act on another file. Short names cost no call. */
static int check_length(const struct resolver *resolver, struct component name, bool is_last)
{
	bool is_new = is_last && (resolver->how & RESOLVE_TO_MAKE);
	const nfsc_node *node = resolver->node;
	atomic_uint *name_max = &node->mount->name_max;
	nfsc_pathconf rules;
	int result;

	if (name.length > PROTO_NAME_MAX)
		return fail_errno(resolver->error, ENAMETOOLONG);
	if (*name_max == 0 && name.length > (is_new ? SAFE_NEW_NAME_MAX : SAFE_NAME_MAX)) {
		struct proto_route route = route_of(resolver);

		result = route.ops->pathconf(&route, &node->handle, &rules, resolver->error);
		if (result == 0 && !rules.no_truncation && rules.name_max > 0)
			*name_max = rules.name_max;
		else if (result == 0 || result == -ENOTSUP)
			*name_max = PROTO_NAME_MAX;
		else if (!proto_is_refusal(route.ops->classify(resolver->error)))
			return result;
	}
	if (*name_max == 0 || name.length <= *name_max)
		return 0;
	result = fail_errno(resolver->error, ENAMETOOLONG);
	error_hint(resolver->error, "the server would cut it to %u bytes", *name_max);
	return result;
}

static int go_down(struct resolver *resolver, struct component name)
{
	bool is_last = path_is_spent(resolver->rest) && !(resolver->how & RESOLVE_AS_DIRECTORY);
	char path[PROTO_EXPORT_PATH_MAX + 2];
	int result;

	if (path_join_size(resolver->node->path, name.length) - 1 >
	    resolver->held_length + PATH_LIMIT)
		return path_fail_too_long(resolver->error);
	if (leads_into_export(resolver, name, path))
		return jump_to(resolver, path);
	if ((result = check_length(resolver, name, is_last)) < 0)
		return result;
	if (is_last && (resolver->how & RESOLVE_NAME))
		return end_at_name(resolver, name);
	result = find_child(resolver, name, !is_last);
	if (result == -ENOENT && is_last && (resolver->how & RESOLVE_MAY_LACK))
		return end_at_name(resolver, name);
	/* Say which part it was, where the location that the user gave does not. */
	if (result < 0 && nfsc_error_is_answer(resolver->error) &&
	    (!is_last || resolver->symlinks > 0))
		error_prefix(resolver->error, "%s%s%.*s", resolver->node->path,
		             resolver->node->path[1] || resolver->node->path[0] != '/' ? "/" : "",
		             (int)name.length, name.name);
	return result;
}

static bool must_follow(const struct resolver *resolver)
{
	if (resolver->node->attrs.type != NFSC_TYPE_SYMLINK)
		return false;
	return *resolver->rest || (resolver->how & RESOLVE_AS_DIRECTORY) ||
	       !(resolver->how & (NFSC_NOFOLLOW | RESOLVE_NAME));
}

/* For a node that has no parent. The first use of a saved handle may choose the version. */
static int fetch_type(struct resolver *resolver)
{
	struct proto_route route = route_of(resolver);
	const nfsc_node *node = resolver->node;
	nfsc_attrs attrs;
	int result = version_getattr(&node->server->version, &route, &node->handle, &attrs,
	                             resolver->error);

	if (result < 0)
		return result;
	return move_to_top(resolver,
	                   node->mount->path ? node->mount : &server_backend(node->server)->unknown,
	                   node->path, &node->handle, &attrs);
}

/* A saved handle says nothing of its type, and a listed directory may be another export's root. */
static int settle(struct resolver *resolver)
{
	const nfsc_node *node = resolver->node;

	if (node->parent && node_is_directory(node) && server_is_root(node->server, node->path))
		return jump_to(resolver, node->path);
	return node->attrs.type != 0 ? 0 : fetch_type(resolver);
}

static int step(struct resolver *resolver, struct component name)
{
	if (!node_is_directory(resolver->node))
		return FAIL(resolver->error, ENOTDIR, "%s: %s", resolver->node->path,
		            strerror(ENOTDIR));
	resolver->has_name = !component_is(name, ".") && !component_is(name, "..");
	if (resolver->has_name)
		return go_down(resolver, name);
	return name.length == 2 ? go_up(resolver) : 0;
}

static int walk_path(struct resolver *resolver, const char *path, uint32_t how)
{
	int result = path[0] == '/' || !resolver->node ? jump_to_root(resolver) : settle(resolver);

	resolver->rest = path;
	resolver->how = how;
	resolver->has_name = true;
	while (result == 0 && !resolver->has_ended) {
		if (!resolver->node->mount && (result = enter_export(resolver)) < 0)
			break;
		if (must_follow(resolver))
			result = follow(resolver);
		else if (path_is_spent(resolver->rest))
			break;
		else
			result = step(resolver, path_next(&resolver->rest));
	}
	return result;
}

static int walk_to_node(struct resolver *resolver, nfsc_node *node, uint32_t how)
{
	bool may_be_stale = (how & RESOLVE_AFRESH) && node->attrs.type != 0;
	int result = may_be_stale ? node_renew(resolver->client, node, resolver->error) : 0;

	move_to_held(resolver, node);
	resolver->held_length = strlen(resolver->node->path) + 1;
	return result;
}

static int walk_all(struct resolver *resolver, struct origin origin)
{
	const char *location = resolver->client->server->location->path;
	nfsc_node *at = origin.at ? origin.at : resolver->client->base;
	int result;

	if (strnlen(origin.path, PATH_LIMIT + 1) > PATH_LIMIT || strlen(location) > PATH_LIMIT)
		return path_fail_too_long(resolver->error);
	if (origin.path[0] == '/')
		return origin.how & NFSC_BENEATH ? fail_escape(resolver)
		                                 : walk_path(resolver, origin.path, origin.how);
	if (at)
		result = walk_to_node(resolver, at, origin.how);
	else if (!origin.path[0])
		return walk_path(resolver, location, origin.how);
	else
		result = walk_path(resolver, location,
		                   RESOLVE_AS_DIRECTORY | (origin.how & RESOLVE_AFRESH));
	if (result < 0)
		return result;
	if (origin.how & NFSC_BENEATH)
		resolver->floor = strlen(resolver->node->path);
	return walk_path(resolver, origin.path, origin.how);
}

/* An export's root is taken for a directory until a path ends there.  */
static int check_root_type(struct resolver *resolver)
{
	const nfsc_node *node = resolver->node;
	struct proto_export *mount = node->mount;
	int result;

	if (resolver->has_ended || node->parent || !node_is_export_root(node) ||
	    mount->is_directory || !node_is_directory(node))
		return 0;
	if ((result = fetch_type(resolver)) == 0 && node_is_directory(resolver->node))
		mount->is_directory = true;
	return result;
}

static int fill_place(struct resolver *resolver)
{
	struct place *place = resolver->place;
	nfsc_node *node = resolver->node;

	place->must_be_directory = *resolver->rest == '/';
	if (resolver->has_ended)
		return 0;
	if (place->must_be_directory && !node_is_directory(node))
		return fail_errno(resolver->error, ENOTDIR);
	place->node = nfsc_node_ref(node);
	place->is_fresh = resolver->is_fresh;
	place->is_held = node == resolver->held;
	if (resolver->has_name && node->parent) {
		place->directory = nfsc_node_ref(node_latest(node->parent));
		path_append(place->name, "", node_name(node));
	}
	return 0;
}

int resolve(nfsc *client, struct origin origin, struct place *place, nfsc_error *error)
{
	struct batch batch;
	struct resolver resolver = {
		.client = client, .rest = "", .batch = &batch, .place = place, .error = error};
	int result;

	drop_batch(&batch);
	place->node = place->directory = NULL;
	place->is_fresh = place->is_held = false;
	place->started_at = clock_now();
	if ((result = walk_all(&resolver, origin)) == 0 &&
	    (result = check_root_type(&resolver)) == 0)
		result = fill_place(&resolver);
	if (resolver.pending)
		resolver.pending->ops->end_root(resolver.pending, result == 0);
	nfsc_node_unref(resolver.node);
	free(resolver.spliced);
	return result;
}

void place_release(struct place *place)
{
	node_replace(&place->node, NULL);
	node_replace(&place->directory, NULL);
}

struct proto_name place_name(const struct place *place)
{
	return (struct proto_name){.directory = &place->directory->handle,
	                           .name = component_of(place->name)};
}
