/* Whether a listed export that lies inside another is one for this host. */
#include "base/attrs.h"
#include "nfs3/mounts.h"
#include "nfs3/status.h"

#include <stdlib.h>
#include <string.h>

static bool is_for_everyone(const char *const *clients)
{
	for (const char *const *client = clients; *client; client++)
		if (strcmp(*client, "*") == 0 || strcmp(*client, "(everyone)") == 0)
			return true;
	return !clients[0];
}

static bool are_same_clients(const char *const *a, const char *const *b)
{
	while (*a && *b && strcmp(*a, *b) == 0) {
		a++;
		b++;
	}
	return !*a && !*b;
}

/* The export that holds `item`, if their lists of clients suggest that `item` may be foreign. */
static const struct export_item *find_outer(const struct exports *exports,
                                            const struct export_item *item)
{
	const char *path = item->public.path;
	const struct export_item *outer = NULL;

	if (is_for_everyone(item->public.clients))
		return NULL;
	for (size_t length = strlen(path) - 1; length > 0 && !outer; length--)
		if (path[length] == '/')
			outer = exports_find(exports, path, length);
	if (!outer && path[1])
		outer = exports_find(exports, path, 1);
	return outer && !are_same_clients(outer->public.clients, item->public.clients) ? outer
	                                                                               : NULL;
}

/* Whether look-ups from `outer` lead to the very handle that MNT gave for `inner`. */
static int compare_handles(const struct proto_route *route, struct mount *outer,
                           const struct mount *inner, bool *is_same, nfsc_error *error)
{
	struct proto_route inside = proto_route_to(route, &outer->export);
	struct proto_file file = {.handle = mount_root(nfs_server_of(route), outer)};
	const char *rest = inner->export.path + strlen(outer->export.path);
	int result = 0;

	while (result == 0 && !path_is_spent(rest)) {
		nfsc_handle directory = file.handle;
		struct proto_name where = {.directory = &directory, .name = path_next(&rest)};

		result = proto_lookup(&inside, where, &file, error);
	}
	*is_same = result == 0 && handle_equals(&file.handle, &inner->root);
	if (result < 0 && (nfs_error_is_status(error) || error->kind == NFSC_KIND_DENIED))
		return 0;
	return result;
}

/* The outer export may be foreign too, so a new mount of it is not kept. */
static int test_inside(const struct proto_route *route, const struct export_item *outer,
                       const struct mount *inner, bool *is_plain_directory, nfsc_error *error)
{
	struct component path = component_of(outer->public.path);
	struct mount *known = mounts_find(nfs_server_of(route), path), *made = NULL;
	int result = known ? 0 : mount_new(route, path, outer->listed_as, &made, error);

	if (result < 0)
		return mount_was_refused(error) ? 0 : result;
	result = compare_handles(route, known ? known : made, inner, is_plain_directory, error);
	free(made);
	return result;
}

int boundary_settle(const struct proto_route *route, struct export_item *item, bool *has_learned,
                    nfsc_error *error)
{
	const struct export_item *outer = find_outer(route->server->exports, item);
	struct mount *inner = NULL;
	bool is_foreign = false;
	int result;

	if (!(*has_learned = outer != NULL))
		return 0;
	result = mount_new(route, component_of(item->public.path), item->listed_as, &inner, error);
	if (result == 0)
		result = test_inside(route, outer, inner, &is_foreign, error);
	else
		is_foreign = nfs_error_is_status(error);
	if (is_foreign)
		item->is_foreign = true;
	if (result == 0 && !is_foreign)
		mounts_publish(nfs_server_of(route), inner);
	else
		free(inner);
	return is_foreign ? 0 : result;
}
