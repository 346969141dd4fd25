#include "sheet.h"

#include "../common/item.h"
#include "../common/memory.h"
#include "../common/output.h"
#include "../common/when.h"
#include "columns.h"
#include "long.h"
#include "name.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With --limit, the items that cannot make it are dropped whenever this many extra are kept. */
enum { SURPLUS = 4096 };
enum { FETCH_AHEAD = 8, CACHE_LINE = 64 };

static struct item **kept;
static size_t kept_count;
static uint64_t printed;

bool sheet_streams(void)
{
	if (settings->order == ORDER_NONE)
		return true;
	bool aligned = settings->format == FORMAT_COLUMNS ||
	               (settings->format == FORMAT_LONG && !settings->recursive);

	return settings->order == ORDER_NAME && !settings->reverse && !aligned;
}

void sheet_count_line(void)
{
	printed++;
}

bool sheet_full(void)
{
	return !output_ok() || printed >= settings->limit;
}

bool sheet_blank(void)
{
	return printed == 0;
}

/* A slash comes before every other byte, and after the end. */
static uint8_t byte_rank(char byte)
{
	uint8_t value = (uint8_t)byte;

	if (value == '/')
		return 1;
	return value > 0 && value < '/' ? (uint8_t)(value + 1) : value;
}

/* Name by name, so that a folder comes just before its contents; under -R in reverse too. */
static int compare_paths(const char *a, const char *b)
{
	while (*a && *a == *b) {
		a++;
		b++;
	}
	bool holds = (!*a && *b == '/') || (*a == '/' && !*b);
	int first = byte_rank(*a);
	int second = byte_rank(*b);

	return settings->reverse && !(holds && settings->recursive) ? second - first
	                                                            : first - second;
}

int sheet_compare(const struct item *a, const struct item *b)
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

/* Most comparisons are settled by a number at hand, without a visit to two scattered items. */
struct ranked {
	uint64_t rank;
	struct item *item;
};

/* Of two items, the one with the lower rank comes first; equal ranks say nothing. */
static uint64_t rank_of(const struct item *item, size_t common)
{
	uint64_t rank = 0;
	const char *path = item->path + common;

	if (settings->order != ORDER_NAME) {
		rank = settings->order == ORDER_SIZE ? item->attrs.size
		                                     : (uint64_t)item->attrs.mtime.seconds;
		return settings->reverse ? rank : ~rank;
	}
	for (size_t i = 0; i < sizeof rank && !settings->reverse; i++, path += *path != '\0')
		rank = rank << 8 | byte_rank(*path);
	return rank;
}

static int compare_ranked(const void *a, const void *b)
{
	const struct ranked *first = a;
	const struct ranked *second = b;

	if (first->rank != second->rank)
		return first->rank < second->rank ? -1 : 1;
	return sheet_compare(first->item, second->item);
}

/* How many bytes all the paths start with. */
static size_t common_start(void)
{
	size_t common = strlen(kept[0]->path);

	for (size_t i = 1; i < kept_count; i++)
		while (strncmp(kept[0]->path, kept[i]->path, common) != 0)
			common--;
	return common;
}

static void sort(void)
{
	struct ranked *ranked = must(calloc(kept_count, sizeof *ranked));
	size_t common = common_start();

	for (size_t i = 0; i < kept_count; i++)
		ranked[i] = (struct ranked){rank_of(kept[i], common), kept[i]};
	qsort(ranked, kept_count, sizeof *ranked, compare_ranked);
	for (size_t i = 0; i < kept_count; i++)
		kept[i] = ranked[i].item;
	free(ranked);
}

static void sort_and_keep(uint64_t count)
{
	if (kept_count > 1 && settings->order != ORDER_NONE)
		sort();
	while (kept_count > count)
		free(kept[--kept_count]);
}

void sheet_keep(const struct item *item)
{
	size_t path_size = strlen(item->path) + 1;
	size_t target_size = item->target ? strlen(item->target) + 1 : 0;
	struct item *copy = must(malloc(sizeof *copy + path_size + target_size));
	char *texts = (char *)(copy + 1);

	*copy = *item;
	copy->path = memcpy(texts, item->path, path_size);
	copy->below = texts + path_size - 1 - strlen(item->below);
	if (item->target)
		copy->target = memcpy(texts + path_size, item->target, target_size);
	kept = must_grow(kept, kept_count, sizeof(struct item *));
	kept[kept_count++] = copy;
	if (kept_count > SURPLUS && (kept_count - SURPLUS) / 2 > settings->limit)
		sort_and_keep(settings->limit);
}

static void print(const struct item *item)
{
	printed++;
	if (settings->format == FORMAT_JSON) {
		item_print_json(item);
		return;
	}
	flockfile(stdout);
	if (settings->format == FORMAT_LONG)
		long_print(item);
	else
		name_print(item);
	putchar(settings->line_end);
	funlockfile(stdout);
}

void sheet_add(const struct item *item)
{
	if (sheet_streams())
		print(item);
	else
		sheet_keep(item);
}

/* Sorted items lie all over memory, and printing would wait for each. */
static void fetch_ahead(const struct item *item)
{
	for (size_t at = 0; at < sizeof *item + CACHE_LINE; at += CACHE_LINE)
		__builtin_prefetch((const char *)item + at);
}

void sheet_flush(bool total)
{
	bool drops_some = kept_count > settings->limit - printed;

	/* Where it can, the sort comes after the measuring, which is quicker in the order of
	 * arrival. */
	if (drops_some)
		sort_and_keep(settings->limit - printed);
	if (settings->format == FORMAT_LONG && total && !sheet_streams())
		long_print_total(kept, kept_count);
	if (settings->format == FORMAT_LONG && kept_count > 0)
		long_fit(kept, kept_count);
	if (!drops_some)
		sort_and_keep(kept_count);
	if (settings->format == FORMAT_COLUMNS) {
		columns_print(kept, kept_count);
		printed += kept_count;
	} else {
		for (size_t i = 0; i < kept_count && output_ok(); i++) {
			if (i + FETCH_AHEAD < kept_count)
				fetch_ahead(kept[i + FETCH_AHEAD]);
			print(kept[i]);
		}
	}
	while (kept_count > 0)
		free(kept[--kept_count]);
	free(kept);
	kept = NULL;
}

void sheet_heading(const char *title)
{
	if (printed++ > 0)
		putchar('\n');
	output_text(title);
	fputs(":\n", stdout);
}
