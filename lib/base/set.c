#include "base/set.h"

#include "base/clock.h"
#include "base/hash.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct set_member {
	uint32_t hash;
	uint16_t mark, size;
	char key[];
};

static struct set_member **find_slot(const struct set *set, uint32_t hash, const void *key,
                                     size_t size)
{
	for (size_t i = hash;; i++) {
		struct set_member **slot = &set->slots[i & (set->capacity - 1)];

		if (!*slot || ((*slot)->hash == hash && (*slot)->size == size &&
		               memcmp((*slot)->key, key, size) == 0))
			return slot;
	}
}

static bool grow(struct set *set)
{
	struct set old = *set;

	set->capacity = old.capacity ? 4 * old.capacity : 64;
	set->slots = calloc(set->capacity, sizeof(struct set_member *));
	if (!set->slots) {
		*set = old;
		return false;
	}
	/* A server must not be able to pick names that collide. */
	if (old.capacity == 0)
		set->seed = (uint64_t)clock_now() ^ (uintptr_t)set->slots;
	for (size_t i = 0; i < old.capacity; i++) {
		struct set_member *member = old.slots[i];

		if (member)
			*find_slot(set, member->hash, member->key, member->size) = member;
	}
	free(old.slots);
	return true;
}

uint16_t *set_mark(struct set *set, const void *key, size_t size)
{
	struct set_member **slot;
	uint32_t hash;

	if (set->count >= set->capacity / 4 * 3 && !grow(set))
		return NULL;
	hash = (uint32_t)hash_bytes(set->seed, key, size);
	slot = find_slot(set, hash, key, size);
	if (!*slot) {
		*slot = arena_allocate(&set->arena, sizeof **slot + size);
		if (!*slot)
			return NULL;
		**slot = (struct set_member){.hash = hash, .size = (uint16_t)size};
		memcpy((*slot)->key, key, size);
		set->count++;
	}
	return &(*slot)->mark;
}

void set_free(struct set *set)
{
	free(set->slots);
	arena_free(&set->arena);
	*set = (struct set){0};
}
