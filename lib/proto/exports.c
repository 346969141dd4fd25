#include "proto/exports.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXPORTS_MAX = 65536 };
#define AGE_MAX (1 * SECOND)

const struct export_item *exports_get(const struct exports *exports, size_t index)
{
	return index < exports->items.count ? (struct export_item *)exports->items.items + index
	                                    : NULL;
}

int exports_add(struct exports *exports, const char *listed_as, const char *const *clients,
                nfsc_error *error)
{
	char *path = arena_allocate(&exports->arena, path_join_size("/", strlen(listed_as)));
	struct export_item *item;

	if (exports->items.count == EXPORTS_MAX)
		return FAIL(error, EPROTO, "the server lists more than the limit of %d",
		            EXPORTS_MAX);
	if (!path || !(item = vector_add(&exports->items, sizeof *item)))
		return fail_memory(error);
	memcpy(path, "/", sizeof "/");
	if (!path_is_spent(path_extend(path, listed_as)))
		return FAIL_MALFORMED(error, "the path of the export %.200s holds '..'", listed_as);
	*item = (struct export_item){.public = {.path = path, .clients = clients},
	                             .listed_as = listed_as};
	return 0;
}

static int compare_items(const void *a, const void *b)
{
	return strcmp(((const struct export_item *)a)->public.path,
	              ((const struct export_item *)b)->public.path);
}

static bool items_equal(const struct export_item *a, const struct export_item *b)
{
	const char *const *x = a->public.clients, *const *y = b->public.clients;

	for (; *x && *y && strcmp(*x, *y) == 0; x++)
		y++;
	return !*x && !*y && strcmp(a->listed_as, b->listed_as) == 0;
}

static bool lists_equal(const struct exports *a, const struct exports *b)
{
	if (a->is_missing != b->is_missing || a->items.count != b->items.count)
		return false;
	for (size_t i = 0; i < a->items.count; i++)
		if (!items_equal(exports_get(a, i), exports_get(b, i)))
			return false;
	return true;
}

/* Returns whether the list is no longer `held`, which may be NULL. */
static int fetch(const struct proto_route *route, struct exports *held, nfsc_error *error)
{
	struct exports *fetched = calloc(1, sizeof *fetched);

	if (!fetched)
		return fail_memory(error);
	if (route->ops->exports(route, fetched, error) < 0) {
		exports_free(fetched);
		return FAIL_WHILE(error, "cannot get the export list");
	}
	vector_sort(&fetched->items, sizeof(struct export_item), compare_items);
	if (held && (fetched->is_missing || lists_equal(held, fetched))) {
		held->checked_at = clock_now();
		exports_free(fetched);
		return 0;
	}
	fetched->checked_at = clock_now();
	fetched->older = held;
	if (!atomic_compare_exchange_strong(&route->server->exports, &held, fetched)) {
		fetched->older = NULL;
		exports_free(fetched);
	}
	return 1;
}

int exports_refresh(const struct proto_route *route, nfsc_error *error)
{
	struct exports *held = route->server->exports;

	return held && clock_now() - held->checked_at >= AGE_MAX ? fetch(route, held, error) : 0;
}

int exports_of(const struct proto_route *route, const struct exports **exports, nfsc_error *error)
{
	int result = route->server->exports ? 0 : fetch(route, NULL, error);

	*exports = route->server->exports;
	return LESSER(result, 0);
}

void exports_free(struct exports *exports)
{
	while (exports) {
		struct exports *older = exports->older;

		free(exports->items.items);
		arena_free(&exports->arena);
		free(exports);
		exports = older;
	}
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
	item = bsearch(&(struct component){.name = path, .length = length}, exports->items.items,
	               exports->items.count, sizeof *item, compare_key);
	return item && !item->is_foreign ? item : NULL;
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
