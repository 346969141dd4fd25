#include "client/mounts.h"

#include "base/error.h"
#include "client/boundary.h"
#include "config/location.h"
#include "names/node.h"
#include "nfs3/status.h"

#include <stdlib.h>
#include <string.h>

void mounts_init(struct mounts *mounts)
{
	*mounts = (struct mounts){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void mounts_destroy(struct mounts *mounts)
{
	for (struct mount *mount = mounts->latest, *next; mount; mount = next) {
		next = mount->next;
		free(mount);
	}
	exports_free(mounts->exports);
	pthread_mutex_destroy(&mounts->lock);
}

int mounts_list(nfsc *client, const struct exports **exports, nfsc_error *error)
{
	struct mounts *mounts = &client->server->mounts;
	struct proto_route route = client_route(client, NULL);
	struct exports *fetched = NULL, *none = NULL;
	int result = mounts->exports ? 0 : exports_fetch(&route, &fetched, error);

	if (fetched && !atomic_compare_exchange_strong(&mounts->exports, &none, fetched))
		exports_free(fetched);
	*exports = mounts->exports;
	return result;
}

int nfsc_get_export(nfsc *client, size_t index, const nfsc_export **item, nfsc_error *error)
{
	const struct export_item *found;
	const struct exports *exports;
	nfsc_error failure;
	int result;

	if (!client || !item)
		return FAIL_MISUSE(error);
	if ((result = client_check(client, &failure)) < 0 ||
	    (result = mounts_list(client, &exports, &failure)) < 0)
		return error_report(result, &failure, error);
	if (exports->is_missing)
		return FAIL(error, ENOTSUP, "the server gives no export list");
	if ((found = exports_get(exports, index)))
		*item = &found->public;
	return found != NULL;
}

bool mounts_start_at(const struct mounts *mounts, const char *path)
{
	return exports_find(mounts->exports, path, strlen(path)) != NULL;
}

static struct mount *find_mount(const struct mounts *mounts, struct component path)
{
	struct mount *mount = mounts->latest;

	while (mount && !component_is(path, mount->path))
		mount = mount->next;
	return mount;
}

/* The result is for publish() or free(). */
static int new_mount(nfsc *client, struct component path, const char *listed_as,
                     struct mount **made, nfsc_error *error)
{
	struct proto_route route = client_route(client, NULL);
	struct mount *mount = calloc(1, sizeof *mount + path.length + 1);
	int result;

	if (!mount)
		return fail_memory(error);
	mount->path = memcpy(mount + 1, path.name, path.length);
	mount->listed_as = listed_as ? listed_as : mount->path;
	mount->export.path = mount->path;
	if ((result = mount_path(&route, mount->listed_as, &mount->grant, error)) < 0) {
		error_prefix(error, "cannot mount %s", mount->path);
		free(mount);
		return result;
	}
	mount->export.flavors = mount->grant.flavors;
	*made = mount;
	return 0;
}

static struct component whole(const char *path)
{
	return (struct component){.name = path, .length = strlen(path)};
}

/* Takes over `mount`, and returns the server's one for its path. */
static struct mount *publish(struct mounts *mounts, struct mount *mount)
{
	struct mount *earlier;

	pthread_mutex_lock(&mounts->lock);
	if (!(earlier = find_mount(mounts, whole(mount->path)))) {
		mount->next = mounts->latest;
		mounts->latest = mount;
	}
	pthread_mutex_unlock(&mounts->lock);
	if (!earlier)
		return mount;
	free(mount);
	return earlier;
}

static int add_mount(nfsc *client, struct component path, const char *listed_as,
                     struct mount **added, nfsc_error *error)
{
	struct mount *mount = NULL;
	int result = new_mount(client, path, listed_as, &mount, error);

	if (mount)
		*added = publish(&client->server->mounts, mount);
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

static struct holder find_holder(const struct server *server, const char *path)
{
	const struct mounts *mounts = &server->mounts;
	const char *given = server->settings.export_path;
	char clean_given[XDR_MOUNT_PATH_MAX + 3] = "/";
	struct holder holder = {0};

	if (given)
		path_extend(clean_given, given);
	for (size_t length = 0;
	     (length = longer_prefix(path, length)) && length < sizeof clean_given;) {
		struct component prefix = {path, length};
		struct export_item *item = exports_find(mounts->exports, path, length);
		struct mount *mount = find_mount(mounts, prefix);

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

static bool is_refusal(const nfsc_error *error)
{
	return nfs_error_is_status(error) || error->protocol == NFSC_PROTOCOL_AUTH;
}

/* Shortest first, since some servers answer every MNT with their root. 1 if all were refused. */
static int try_prefixes(nfsc *client, const char *path, size_t after, struct mount **mount,
                        nfsc_error *error)
{
	for (size_t length = after; (length = longer_prefix(path, length));) {
		int result;

		if (length > XDR_MOUNT_PATH_MAX)
			break;
		result = add_mount(client, (struct component){path, length}, NULL, mount, error);
		if (result == 0 || !is_refusal(error))
			return result;
	}
	return 1;
}

static int mount_unlisted(nfsc *client, const struct exports *exports, const char *path,
                          struct mount **mount, nfsc_error *error)
{
	nfsc_error refusal = {0};
	int result = try_prefixes(client, path, 0, mount, &refusal);

	if (result <= 0)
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

static int mount_holder(nfsc *client, const struct holder *holder, const char *path,
                        struct mount **mount, nfsc_error *error)
{
	int result = add_mount(client, holder->path, holder->listed_as, mount, error);
	nfsc_error ignored;

	if (result == 0 || !is_refusal(error))
		return result;
	/* A listed "/" may stand for exports below it that are not listed. */
	if (holder->path.length == 1 && try_prefixes(client, path, 1, mount, &ignored) == 0)
		return 0;
	return result;
}

/* As boundary_is_plain_directory. The outer export may be foreign too, so it is not kept. */
static int is_directory_of(nfsc *client, const struct export_item *outer, const struct mount *inner,
                           nfsc_error *error)
{
	struct component path = whole(outer->public.path);
	struct mount *known = find_mount(&client->server->mounts, path), *made = NULL;
	int result = known ? 0 : new_mount(client, path, outer->listed_as, &made, error);

	if (result < 0)
		return is_refusal(error) ? 0 : result;
	result = boundary_is_plain_directory(client, known ? known : made, inner, error);
	free(made);
	return result;
}

/* Linux lists every host's exports. This either mounts one that is in doubt, or marks it foreign.
 */
static int settle_doubt(nfsc *client, struct export_item *item, const struct export_item *outer,
                        nfsc_error *error)
{
	struct mount *inner = NULL;
	int result = new_mount(client, whole(item->public.path), item->listed_as, &inner, error);

	if (inner && (result = is_directory_of(client, outer, inner, error)) == 0) {
		publish(&client->server->mounts, inner);
		return 0;
	}
	if (inner ? result > 0 : nfs_error_is_status(error)) {
		item->is_foreign = true;
		result = 0;
	}
	free(inner);
	return result;
}

/* Leaves `*mount` NULL for a path above the exports. */
static int discover(nfsc *client, const char *path, struct mount **mount, nfsc_error *error)
{
	struct server *server = client->server;
	struct holder holder = find_holder(server, path);
	const struct exports *exports = NULL;
	const struct export_item *outer;
	int result;

	rpc_service_warm(server->backend.nfs, &client->caller);
	if (holder.path.length == 0) {
		if ((result = mounts_list(client, &exports, error)) < 0)
			return result;
		holder = find_holder(server, path);
	}
	while (!holder.mount && holder.item &&
	       (outer = exports_find_outer(server->mounts.exports, holder.item))) {
		if ((result = settle_doubt(client, holder.item, outer, error)) < 0)
			return result;
		holder = find_holder(server, path);
	}
	if ((*mount = holder.mount))
		return 0;
	if (holder.path.length > 0)
		return mount_holder(client, &holder, path, mount, error);
	if (exports && !exports_are_below(exports, path))
		return mount_unlisted(client, exports, path, mount, error);
	return 0;
}

/* Those who waited for a thread that lost the server do not each wait for it again. */
static int discover_in_turn(nfsc *client, const char *path, struct mount **mount, nfsc_error *error)
{
	pthread_mutex_t *lock = &client->server->mounts.lock;
	struct mount_gate *gate = &client->gate;
	unsigned losses;
	int result;

	pthread_mutex_lock(lock);
	for (losses = gate->losses; gate->is_closed && gate->losses == losses;)
		pthread_cond_wait(&gate->opened, lock);
	result = gate->losses == losses ? 0 : fail_again(error, &gate->loss);
	gate->is_closed |= result == 0;
	pthread_mutex_unlock(lock);
	if (result < 0)
		return result;
	result = discover(client, path, mount, error);
	pthread_mutex_lock(lock);
	if (result < 0 && (error->kind == NFSC_KIND_UNREACHABLE || result == -ECANCELED)) {
		gate->loss = *error;
		gate->losses++;
	}
	gate->is_closed = false;
	pthread_cond_broadcast(&gate->opened);
	pthread_mutex_unlock(lock);
	return result;
}

int mounts_root(struct server *server, struct mount *mount, nfsc_node **root, nfsc_error *error)
{
	nfsc_handle handle;

	pthread_mutex_lock(&server->mounts.lock);
	handle = mount->grant.root;
	pthread_mutex_unlock(&server->mounts.lock);
	return node_new_top(server, mount, mount->path, &handle, root, error);
}

int mounts_enter(nfsc *client, const char *path, struct sizes_request *sizes, nfsc_node **top,
                 nfsc_error *error)
{
	struct mount *known = find_holder(client->server, path).mount, *mount = known;
	int result = known ? 0 : discover_in_turn(client, path, &mount, error);

	if (result < 0)
		return result;
	if (!mount)
		return node_new_top(client->server, NULL, path, NULL, top, error);
	if ((result = mounts_root(client->server, mount, top, error)) == 0 && !known && sizes &&
	    !sizes->mount)
		sizes_start(client, *top, sizes);
	return result;
}

int mounts_refresh(nfsc *client, struct mount *mount, nfsc_node **root, nfsc_error *error)
{
	struct proto_route route = client_route(client, NULL);
	struct mount_grant grant;
	nfsc_attrs attrs;
	int result = mounts_root(client->server, mount, root, error);

	if (result < 0 ||
	    (result = node_getattr(client, mount, &(*root)->handle, &attrs, error)) == 0)
		return result;
	node_replace(root, NULL);
	if (result != -ESTALE)
		return result;
	if (mount_path(&route, mount->listed_as, &grant, error) < 0)
		return FAIL_WHILE(error, "cannot mount %s again", mount->path);
	pthread_mutex_lock(&client->server->mounts.lock);
	mount->grant = grant;
	pthread_mutex_unlock(&client->server->mounts.lock);
	return mounts_root(client->server, mount, root, error);
}
