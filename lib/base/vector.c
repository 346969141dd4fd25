#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

/* The capacity is the count rounded up to a power of two, so it need not be stored. */
void *array_grow(void *items, size_t count, size_t item_size)
{
	enum { CAPACITY_MIN = 8 };

	if (items && (count < CAPACITY_MIN || (count & (count - 1))))
		return items;
	return reallocarray(items, count ? 2 * count : CAPACITY_MIN, item_size);
}

void *vector_add(struct vector *vector, size_t item_size)
{
	char *items = array_grow(vector->items, vector->count, item_size);

	if (!items)
		return NULL;
	vector->items = items;
	return memset(items + vector->count++ * item_size, 0, item_size);
}

void vector_sort(struct vector *vector, size_t item_size,
                 int (*compare)(const void *, const void *))
{
	if (vector->count > 1)
		qsort(vector->items, vector->count, item_size, compare);
}
