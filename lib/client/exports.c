#include "client/exports.h"

#include "base/error.h"
#include "base/path.h"
#include "nfs3/mount.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXPORTS_MAX = 65536 };

struct collector {
	struct exports *exports;
	struct vector clients; /* of the latest export */
};

const struct export_item *exports_get(const struct exports *exports, size_t index)
{
	return index < exports->items.count ? (struct export_item *)exports->items.items + index
	                                    : NULL;
}

static int finish_export(struct collector *collector, nfsc_error *error)
{
	struct exports *exports = collector->exports;
	size_t count = collector->clients.count;
	const char **clients;

	if (exports->items.count == 0)
		return 0;
	if (!(clients = arena_allocate(&exports->arena, (count + 1) * sizeof *clients)))
		return fail_memory(error);
	if (count > 0)
		memcpy(clients, collector->clients.items, count * sizeof *clients);
	clients[count] = NULL;
	((struct export_item *)exports->items.items)[exports->items.count - 1].public.clients =
		clients;
	collector->clients.count = 0;
	return 0;
}

static int add_export(struct collector *collector, const char *listed_as, nfsc_error *error)
{
	struct exports *exports = collector->exports;
	char *path = arena_allocate(&exports->arena, path_join_size("/", strlen(listed_as)));
	int result = finish_export(collector, error);
	struct export_item *item;

	if (result < 0)
		return result;
	if (exports->items.count == EXPORTS_MAX)
		return FAIL(error, EPROTO, "the server lists more than the limit of %d",
		            EXPORTS_MAX);
	if (!path || !(item = vector_add(&exports->items, sizeof *item)))
		return fail_memory(error);
	memcpy(path, "/", sizeof "/");
	if (!path_is_spent(path_extend(path, listed_as)))
		return FAIL_MALFORMED(error, "the path of the export %.200s holds '..'", listed_as);
	*item = (struct export_item){.public.path = path, .listed_as = listed_as};
	return 0;
}

static int collect(void *context, struct xdr_text text, bool is_path, nfsc_error *error)
{
	struct collector *collector = context;
	const char *copy = arena_copy(&collector->exports->arena, text.bytes, text.size), **client;

	if (copy && is_path)
		return add_export(collector, copy, error);
	if (!copy || !(client = vector_add(&collector->clients, sizeof *client)))
		return fail_memory(error);
	*client = copy;
	return 0;
}

static int compare_items(const void *a, const void *b)
{
	return strcmp(((const struct export_item *)a)->public.path,
	              ((const struct export_item *)b)->public.path);
}

/* A server that has MOUNT may lack EXPORT, and says so in several ways. */
static bool means_no_list(const nfsc_error *error)
{
	return error->protocol == NFSC_PROTOCOL_AUTH ||
	       (error->protocol == NFSC_PROTOCOL_RPC && error->status != PROG_UNAVAIL);
}

int exports_fetch(const struct proto_route *route, struct exports **exports, nfsc_error *error)
{
	struct collector collector = {.exports = calloc(1, sizeof **exports)};
	int result;

	if (!collector.exports)
		return fail_memory(error);
	result = mount_list_exports(route, collect, &collector, error);
	if (result == 0)
		result = finish_export(&collector, error);
	free(collector.clients.items);
	collector.exports->is_missing = result < 0 && means_no_list(error);
	if (result < 0 && !collector.exports->is_missing) {
		exports_free(collector.exports);
		if (result == -EPROTO)
			error_hint(error, "with the option export, the list is not needed");
		return FAIL_WHILE(error, "cannot get the export list");
	}
	vector_sort(&collector.exports->items, sizeof(struct export_item), compare_items);
	*exports = collector.exports;
	return 0;
}

void exports_free(struct exports *exports)
{
	if (!exports)
		return;
	free(exports->items.items);
	arena_free(&exports->arena);
	free(exports);
}

static int compare_key(const void *key, const void *item)
{
	const struct component *wanted = key;
	const char *path = ((const struct export_item *)item)->public.path;
	int order = strncmp(wanted->name, path, wanted->length);

	return order != 0 ? order : -(path[wanted->length] != '\0');
}

struct export_item *exports_find(const struct exports *exports, const char *path, size_t length)
{
	struct export_item *item;

	if (!exports || exports->items.count == 0)
		return NULL;
	item = bsearch(&(struct component){path, length}, exports->items.items,
	               exports->items.count, sizeof *item, compare_key);
	return item && !item->is_foreign ? item : NULL;
}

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

const struct export_item *exports_find_outer(const struct exports *exports,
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

bool exports_are_below(const struct exports *exports, const char *path)
{
	const struct export_item *item;

	for (size_t i = 0; (item = exports_get(exports, i)); i++)
		if (path_holds(path, item->public.path))
			return true;
	return false;
}

void exports_hint(const struct exports *exports, nfsc_error *error)
{
	char list[400] = "";
	size_t shown = 0, used = 0;
	const struct export_item *item;

	for (; (item = exports_get(exports, shown)); shown++) {
		if (used + strlen(item->public.path) + sizeof ", " > sizeof list)
			break;
		used += (size_t)sprintf(list + used, "%s%s", shown ? ", " : "", item->public.path);
	}
	if (item)
		error_hint(error, "the server exports %s and %zu more", list,
		           exports->items.count - shown);
	else
		error_hint(error, "the server exports %s", list);
}
