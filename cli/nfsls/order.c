#include "order.h"

#include "../common/memory.h"
#include "../common/path.h"
#include "../common/when.h"
#include "settings.h"

#include <stdlib.h>
#include <string.h>

/* Most comparisons are settled by a number at hand, without a visit to two scattered items. */
struct keyed {
	uint64_t key;
	struct item *item;
};

/* Under -R a folder comes just before its contents, in reverse too. */
static int compare_paths(const char *a, const char *b)
{
	int order = path_compare(a, b);

	if (!settings->reverse ||
	    (settings->recursive && (path_is_below(a, b) || path_is_below(b, a))))
		return order;
	return -order;
}

int order_compare(const struct item *a, const struct item *b)
{
	int order = 0;

	if (settings->order == ORDER_TIME)
		order = time_compare(b->attrs.mtime, a->attrs.mtime);
	else if (settings->order == ORDER_SIZE)
		order = (b->attrs.size > a->attrs.size) - (b->attrs.size < a->attrs.size);
	if (order == 0)
		return compare_paths(a->path, b->path);
	return settings->reverse ? -order : order;
}

/* Of two items, the one with the lower key comes first; equal keys say nothing. */
static uint64_t key_of(const struct item *item, size_t common)
{
	if (settings->order == ORDER_NAME && settings->reverse)
		return settings->recursive ? 0 : ~path_sort_key(item->path + common);
	if (settings->order == ORDER_NAME)
		return path_sort_key(item->path + common);
	uint64_t key = settings->order == ORDER_SIZE ? item->attrs.size
	                                             : (uint64_t)item->attrs.mtime.seconds;

	return settings->reverse ? key : ~key;
}

static int compare_keyed(const void *a, const void *b)
{
	const struct keyed *first = a;
	const struct keyed *second = b;

	if (first->key != second->key)
		return first->key < second->key ? -1 : 1;
	return order_compare(first->item, second->item);
}

/* How many bytes all the paths start with. */
static size_t common_start(struct item *const *items, size_t count)
{
	size_t common = strlen(items[0]->path);

	for (size_t i = 1; i < count; i++)
		while (strncmp(items[0]->path, items[i]->path, common) != 0)
			common--;
	return common;
}

void order_sort(struct item **items, size_t count)
{
	if (count < 2 || settings->order == ORDER_NONE)
		return;
	struct keyed *keyed = must(calloc(count, sizeof *keyed));
	size_t common = common_start(items, count);

	for (size_t i = 0; i < count; i++)
		keyed[i] = (struct keyed){key_of(items[i], common), items[i]};
	qsort(keyed, count, sizeof *keyed, compare_keyed);
	for (size_t i = 0; i < count; i++)
		items[i] = keyed[i].item;
	free(keyed);
}
