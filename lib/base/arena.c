#include "base/arena.h"

#include "base/macros.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8 };

struct arena_block {
	struct arena_block *older;
	alignas(ALIGNMENT) char bytes[];
};

void *arena_allocate(struct arena *arena, size_t size)
{
	size += -size % ALIGNMENT;
	if (!arena->blocks || size > arena->capacity - arena->used) {
		size_t capacity = GREATER(size, LESSER(2 * arena->capacity + KIB, 64 * KIB));
		struct arena_block *block = malloc(sizeof *block + capacity);

		if (!block)
			return NULL;
		block->older = arena->blocks;
		*arena = (struct arena){.blocks = block, .capacity = capacity};
	}
	arena->used += size;
	return arena->blocks->bytes + arena->used - size;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = arena_allocate(arena, size + 1);

	if (copy) {
		memcpy(copy, bytes, size);
		copy[size] = '\0';
	}
	return copy;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->older;
		free(block);
	}
	*arena = (struct arena){0};
}
