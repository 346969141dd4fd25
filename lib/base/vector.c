#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

void *vector_add(struct vector *vector, size_t item_size)
{
	if (vector->count == vector->capacity) {
		size_t capacity = vector->capacity + vector->capacity / 2 + 8;
		void *items = reallocarray(vector->items, capacity, item_size);

		if (!items)
			return NULL;
		vector->items = items;
		vector->capacity = capacity;
	}
	return memset((char *)vector->items + vector->count++ * item_size, 0, item_size);
}

void vector_sort(struct vector *vector, size_t item_size,
                 int (*compare)(const void *, const void *))
{
	if (vector->count > 1)
		qsort(vector->items, vector->count, item_size, compare);
}
