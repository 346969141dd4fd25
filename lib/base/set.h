/* A set of byte strings, each with a mark. A zeroed set is empty. */
#ifndef BASE_SET_H
#define BASE_SET_H

#include "base/arena.h"

#include <stdint.h>

struct set {
	struct set_member **buckets;
	size_t count, capacity;
	uint64_t seed;
	struct arena arena;
};

/* The mark of a key of under 64 KiB, which is added with mark 0 if new. NULL without memory. */
uint16_t *set_mark(struct set *set, const void *key, size_t size);
void set_free(struct set *set);

#endif
