/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
	size_t used, capacity; /* of the newest block */
};

/* Aligned for integers and pointers. NULL without memory. */
void *arena_allocate(struct arena *arena, size_t size);
/* Copies bytes and adds a NUL. */
char *arena_copy(struct arena *arena, const void *bytes, size_t size);
void arena_free(struct arena *arena);

#endif
