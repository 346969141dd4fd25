#include "printer.h"

#include "../common/memory.h"
#include "../common/output.h"
#include "columns.h"
#include "long.h"
#include "name.h"
#include "order.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With --limit, the items that cannot make it are dropped whenever this many extra are kept. */
enum { SURPLUS = 4096 };
enum { FETCH_AHEAD = 8, CACHE_LINE = 64 };

static struct item **kept;
static size_t kept_count;
static uint64_t kept_used; /* bytes on disk */
static uint64_t printed;

bool printer_streams(void)
{
	if (settings->order == ORDER_NONE)
		return true;
	bool aligned = settings->format == FORMAT_COLUMNS ||
	               (settings->format == FORMAT_LONG && !settings->recursive);

	return settings->order == ORDER_NAME && !settings->reverse && !aligned;
}

void printer_count_line(void)
{
	printed++;
}

bool printer_is_done(void)
{
	return !output_ok() || printed >= settings->limit;
}

bool printer_is_unused(void)
{
	return printed == 0;
}

/* As each item comes: there is time while the server lists, and none afterwards. */
static void measure(size_t index)
{
	kept_used = (index > 0 ? kept_used : 0) + kept[index]->attrs.used;
	name_measure(kept[index], index == 0);
	if (settings->format == FORMAT_LONG)
		long_measure(kept[index], index == 0);
}

static void keep_only_first(uint64_t count)
{
	order_sort(kept, kept_count);
	while (kept_count > count)
		free(kept[--kept_count]);
	for (size_t i = 0; i < kept_count; i++)
		measure(i);
}

void printer_keep(const struct item *item)
{
	kept = must_grow(kept, kept_count, sizeof(struct item *));
	kept[kept_count] = item_copy(item);
	measure(kept_count++);
	if (kept_count > SURPLUS && (kept_count - SURPLUS) / 2 > settings->limit)
		keep_only_first(settings->limit);
}

static void print(const struct item *item)
{
	printed++;
	if (settings->format == FORMAT_JSON) {
		item_print_json(item);
		return;
	}
	output_lock();
	name_print_fileid(item);
	if (settings->format == FORMAT_LONG)
		long_print(item);
	else
		name_print(item);
	putchar(settings->line_end);
	output_unlock();
}

void printer_add(const struct item *item)
{
	if (printer_streams())
		print(item);
	else
		printer_keep(item);
}

/* Sorted items lie all over memory, and printing would wait for each. */
static void fetch_ahead(const struct item *item)
{
	for (size_t at = 0; at < sizeof *item + CACHE_LINE; at += CACHE_LINE)
		__builtin_prefetch((const char *)item + at);
}

static void print_all(struct item *const *items, size_t count)
{
	if (settings->format == FORMAT_COLUMNS) {
		columns_print(items, count);
		printed += count;
		return;
	}
	for (size_t i = 0; i < count && output_ok(); i++) {
		if (i + FETCH_AHEAD < count)
			fetch_ahead(items[i + FETCH_AHEAD]);
		print(items[i]);
	}
}

/* It sorts a copy: freeing is much quicker in the order of arrival. */
static void print_kept(void)
{
	struct item **sorted = must(calloc(kept_count, sizeof(struct item *)));

	memcpy(sorted, kept, kept_count * sizeof(struct item *));
	order_sort(sorted, kept_count);
	print_all(sorted, kept_count);
	free(sorted);
}

void printer_flush(bool total)
{
	if (kept_count > settings->limit - printed)
		keep_only_first(settings->limit - printed);
	if (settings->format == FORMAT_LONG && total && !printer_streams())
		long_print_total(kept_count > 0 ? kept_used : 0);
	if (kept_count > 0)
		print_kept();
	for (size_t i = 0; i < kept_count; i++)
		free(kept[i]);
	free(kept);
	kept = NULL;
	kept_count = 0;
}

void printer_heading(const char *title)
{
	if (printed++ > 0)
		putchar('\n');
	output_text(title);
	fputs(":\n", stdout);
}
