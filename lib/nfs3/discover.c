/* Export discovery: which export holds a path. */
#include "base/error.h"
#include "nfs3/call.h"
#include "nfs3/convert.h"
#include "nfs3/mounts.h"

#include <stdlib.h>

static int add_mount(const struct proto_route *route, struct component path, const char *listed_as,
                     struct mount **added, nfsc_error *error)
{
	struct mount *mount = NULL;
	int result = mount_new(route, path, listed_as, &mount, error);

	if (mount)
		*added = mounts_publish(nfs_server_of(route), mount);
	return result;
}

/* Of a clean path's prefixes, the next longer one; length 0 starts and ends the series. */
static size_t longer_prefix(const char *path, size_t length)
{
	if (length == 0)
		return 1;
	return path[length] ? length + 1 + strcspn(path + length + 1, "/") : 0;
}

/* What is known to hold a path, without asking the server. */
struct holder {
	struct component path; /* of length 0 if nothing is */
	const char *listed_as;
	struct mount *mount;
	struct export_item *item; /* NULL if it is not listed, or the option export names it */
};

static struct holder find_holder(const struct proto_route *route, const char *path)
{
	const char *given = route->server->export_path;
	char clean_given[XDR_MOUNT_PATH_MAX + 3] = "/";
	struct holder holder = {0};

	if (given)
		path_extend(clean_given, given);
	for (size_t length = 0;
	     (length = longer_prefix(path, length)) && length < sizeof clean_given;) {
		struct component prefix = {.name = path, .length = length};
		struct export_item *item = exports_find(route->server->exports, path, length);
		struct mount *mount = mounts_find(nfs_server_of(route), prefix);

		if (given && component_is(prefix, clean_given))
			holder =
				(struct holder){.path = prefix, .listed_as = given, .mount = mount};
		else if (item || mount)
			holder = (struct holder){.path = prefix,
			                         .listed_as = item ? item->listed_as : NULL,
			                         .mount = mount,
			                         .item = item};
	}
	return holder;
}

/* Shortest first, since some servers answer every MNT with their root. A refusal is no failure. */
static int try_prefixes(const struct proto_route *route, const char *path, size_t after,
                        struct mount **mount, nfsc_error *error)
{
	for (size_t length = after;
	     (length = longer_prefix(path, length)) && length <= XDR_MOUNT_PATH_MAX;) {
		struct component prefix = {.name = path, .length = length};
		int result = add_mount(route, prefix, NULL, mount, error);

		if (result == 0 || !mount_was_refused(error))
			return result;
	}
	return 0;
}

static int mount_unlisted(const struct proto_route *route, const struct exports *exports,
                          const char *path, struct mount **mount, nfsc_error *error)
{
	nfsc_error refusal = {0};
	int result = try_prefixes(route, path, 0, mount, &refusal);

	if (result < 0 || *mount)
		return error_report(result, &refusal, error);
	error_format(error, ENOENT, "no export holds this path");
	error->protocol = refusal.protocol;
	error->status = refusal.status;
	if (exports->items.count > 0)
		exports_hint(exports, error);
	else
		error_hint(error, "the server lists no exports, and mounts no part of the path%s%s",
		           refusal.hint[0] ? "; if it is right, " : "", refusal.hint);
	return -ENOENT;
}

static int mount_holder(const struct proto_route *route, const struct holder *holder,
                        const char *path, struct mount **mount, nfsc_error *error)
{
	int result = add_mount(route, holder->path, holder->listed_as, mount, error);
	nfsc_error ignored;

	if (result == 0 || !mount_was_refused(error))
		return result;
	/* A listed "/" may stand for exports below it that are not listed. */
	if (holder->path.length == 1 && try_prefixes(route, path, 1, mount, &ignored) == 0 &&
	    *mount)
		return 0;
	return result;
}

/* Leaves `*mount` NULL for a path above the exports. */
static int discover(const struct proto_route *route, const char *path, struct mount **mount,
                    nfsc_error *error)
{
	struct holder holder = find_holder(route, path);
	const struct exports *exports = NULL;
	int result;

	rpc_service_preconnect(route->server->nfs, route->caller);
	if (holder.path.length == 0) {
		if ((result = exports_of(route, &exports, error)) < 0)
			return result;
		holder = find_holder(route, path);
	}
	for (bool has_learned = true; has_learned && !holder.mount && holder.item;) {
		if ((result = boundary_settle(route, holder.item, &has_learned, error)) < 0)
			return result;
		if (has_learned)
			holder = find_holder(route, path);
	}
	if ((*mount = holder.mount))
		return 0;
	if (holder.path.length > 0)
		return mount_holder(route, &holder, path, mount, error);
	if (exports && !exports_are_below(exports, path))
		return mount_unlisted(route, exports, path, mount, error);
	return 0;
}

/* A new mount's FSINFO, in flight beside the look-ups that follow the mount. */
struct prefetch {
	struct proto_call head;
	struct nfs_call call;
};

/* Without memory, or an answer, whoever needs the limits asks for them later. */
static void start_prefetch(const struct proto_route *route, struct proto_root *root)
{
	struct proto_route inside = proto_route_to(route, root->export);
	struct prefetch *prefetch = malloc(sizeof *prefetch);

	if (!prefetch)
		return;
	prefetch->head.ops = route->ops;
	nfs_start(&prefetch->call, &inside,
	          &(struct nfs_request){.procedure = NFS_FSINFO, .arguments = &root->handle});
	root->pending = &prefetch->head;
}

void nfs3_end_root(struct proto_call *pending, bool is_wanted)
{
	struct prefetch *prefetch = CONTAINER_OF(pending, struct prefetch, head);
	FSINFO3resok reply;
	nfsc_error error;

	if ((is_wanted || nfs_advance(&prefetch->call)) &&
	    (nfs_finish(&prefetch->call, &reply, &error) == 0 || error.code == ENOTSUP)) {
		nfsc_limits limits = limits_from_wire(&reply);

		proto_note_limits(prefetch->call.export, &limits);
	}
	nfs_release(&prefetch->call);
	free(prefetch);
}

int nfs3_root(const struct proto_route *route, const char *path, enum proto_search search,
              struct proto_root *root, nfsc_error *error)
{
	struct mount *mount = NULL;
	int result = 0;

	*root = (struct proto_root){.export = route->export};
	if (search == PROTO_ROOT_RENEW)
		return mount_renew(route, &root->handle, error);
	if (search == PROTO_ROOT_KNOWN)
		mount = find_holder(route, path).mount;
	else
		result = discover(route, path, &mount, error);
	if (!mount)
		return result;
	root->export = &mount->export;
	root->handle = mount_root(nfs_server_of(route), mount);
	if (search == PROTO_ROOT_PREPARE)
		start_prefetch(route, root);
	return 0;
}

bool nfs3_is_root(const struct proto_server *server, const char *path)
{
	return exports_find(server->exports, path, strlen(path)) != NULL;
}
