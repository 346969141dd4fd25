#include "tally.h"

#include "../common/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

void sum_add(struct sum *sum, struct sum added)
{
	sum->files += added.files;
	sum->size += added.size;
	sum->used += added.used;
}

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct row *)a)->key, ((const struct row *)b)->key);
}

static int compare_ranks(const void *a, const void *b)
{
	const struct row *first = *(struct row *const *)a, *second = *(struct row *const *)b;

	if (first->sum.size != second->sum.size)
		return first->sum.size < second->sum.size ? 1 : -1;
	if (first->sum.files != second->sum.files)
		return first->sum.files < second->sum.files ? 1 : -1;
	return compare_keys(first, second);
}

void tally_rank(struct tally *tally, size_t count)
{
	if (tally->count > 1)
		qsort(tally->rows, tally->count, sizeof(struct row *), compare_ranks);
	if (count > 0 && tally->count >= count)
		tally->least_size = tally->rows[count - 1]->sum.size;
	while (tally->count > count) {
		struct row *row = tally->rows[--tally->count];

		sum_add(&tally->dropped, row->sum);
		tdelete(row, &tally->index, compare_keys);
		free(row);
	}
}

bool tally_wants(const struct tally *tally, uint64_t size)
{
	return size > 0 && size >= tally->least_size;
}

void tally_add(struct tally *tally, const char *key, struct sum added)
{
	struct row **known = tfind(&(struct row){.key = key}, &tally->index, compare_keys);

	if (known) {
		sum_add(&(*known)->sum, added);
		return;
	}
	if (tally->count >= 2 * tally->capacity)
		tally_rank(tally, tally->capacity);

	size_t key_size = strlen(key) + 1;
	struct row *row = must(malloc(sizeof *row + key_size));

	*row = (struct row){.key = memcpy(row + 1, key, key_size), .sum = added};
	must(tsearch(row, &tally->index, compare_keys));
	tally->rows = must_grow(tally->rows, tally->count, sizeof(struct row *));
	tally->rows[tally->count++] = row;
}

void tally_free(struct tally *tally)
{
	tally_rank(tally, 0);
	free(tally->rows);
}
