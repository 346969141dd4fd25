#include "order.h"

#include "../common/memory.h"
#include "../common/path.h"
#include "../common/rules.h"
#include "base/attrs.h"
#include "settings.h"
#include "version.h"

#include <stdlib.h>
#include <string.h>

/* Most of the order is settled by a number at hand, without visits to the scattered items. */
struct keyed {
	uint64_t key;
	struct item *item;
};

static bool are_nested(const char *a, const char *b)
{
	return path_is_below(a, b) || path_is_below(b, a);
}

/* By their bytes; but under -R a directory comes just before its contents, in reverse too. */
static int compare_paths(const char *a, const char *b)
{
	if (!settings->recursive)
		return settings->reverse ? strcmp(b, a) : strcmp(a, b);
	bool reversed = settings->reverse && !are_nested(a, b);

	return reversed ? path_compare(b, a) : path_compare(a, b);
}

int order_compare(const struct item *a, const struct item *b)
{
	int order = 0;

	if (settings->order == ORDER_TIME)
		order = time_compare(rules_time(&b->attrs), rules_time(&a->attrs));
	else if (settings->order == ORDER_SIZE)
		order = (b->attrs.size > a->attrs.size) - (b->attrs.size < a->attrs.size);
	else if (settings->order == ORDER_VERSION &&
	         !(settings->recursive && are_nested(a->path, b->path)))
		order = version_compare(a->path, b->path);
	if (order == 0)
		return compare_paths(a->path, b->path);
	return settings->reverse ? -order : order;
}

/* Its first bytes, as a number. */
static uint64_t key_of_path(const char *path)
{
	uint64_t key = 0;

	for (size_t i = 0; i < sizeof key; i++, path += *path != '\0')
		key = key << 8 | (settings->recursive ? path_rank(*path) : (uint8_t)*path);
	return key;
}

/* Of two items, the one with the lower key comes first; equal keys say nothing. */
static uint64_t key_of(const struct item *item, size_t common)
{
	uint64_t key = 0;

	if (settings->order == ORDER_SIZE)
		key = ~item->attrs.size;
	else if (settings->order == ORDER_TIME)
		key = ~(uint64_t)rules_time(&item->attrs).seconds;
	else if (settings->order == ORDER_NAME && !(settings->recursive && settings->reverse))
		key = key_of_path(item->path + common);
	return settings->reverse ? ~key : key;
}

static int compare_items(const void *a, const void *b)
{
	return order_compare(*(struct item *const *)a, *(struct item *const *)b);
}

/* Copies them in the order of one byte of their keys. False, with no copy, if all are equal. */
static bool sort_by_byte(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
	size_t starts[UINT8_MAX + 2] = {0};

	for (size_t i = 0; i < count; i++)
		starts[(uint8_t)(from[i].key >> shift) + 1]++;
	if (starts[(uint8_t)(from[0].key >> shift) + 1] == count)
		return false;
	for (size_t byte = 1; byte <= UINT8_MAX; byte++)
		starts[byte] += starts[byte - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[(uint8_t)(from[i].key >> shift)]++] = from[i];
	return true;
}

/* A radix sort: nothing is printed until it is done. Frees or returns `keyed`. */
static struct keyed *sort_by_key(struct keyed *keyed, size_t count)
{
	struct keyed *spare = must(calloc(count, sizeof *spare));

	for (unsigned shift = 0; shift < 64; shift += 8) {
		struct keyed *before = keyed;

		if (sort_by_byte(keyed, spare, count, shift)) {
			keyed = spare;
			spare = before;
		}
	}
	free(spare);
	return keyed;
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
		keyed[i] = (struct keyed){.key = key_of(items[i], common), .item = items[i]};
	keyed = sort_by_key(keyed, count);
	for (size_t start = 0, end = 0; start < count; start = end) {
		for (; end < count && keyed[end].key == keyed[start].key; end++)
			items[end] = keyed[end].item;
		if (end - start > 1)
			qsort(items + start, end - start, sizeof(struct item *), compare_items);
	}
	free(keyed);
}
