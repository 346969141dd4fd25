/* A growing array of items of one size. A zeroed one is empty; free() its items. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <stddef.h>

struct vector {
	void *items;
	size_t count;
};

/* Makes room for one more in an array that only this has sized. NULL without memory. */
void *array_grow(void *items, size_t count, size_t item_size);
/* Adds a zeroed item at the end, which may move the others. NULL without memory. */
void *vector_add(struct vector *vector, size_t item_size);
void vector_sort(struct vector *vector, size_t item_size,
                 int (*compare)(const void *, const void *));

#endif
