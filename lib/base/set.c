#include "base/set.h"

#include "base/clock.h"
#include "base/hash.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct set_member {
	uint32_t hash;
	uint16_t mark, size;
	char key[];
};

static struct set_member **find_bucket(const struct set *set, uint32_t hash, const void *key,
                                       size_t size)
{
	for (size_t i = hash;; i++) {
		struct set_member **bucket = &set->buckets[i & (set->capacity - 1)];

		if (!*bucket || ((*bucket)->hash == hash && (*bucket)->size == size &&
		                 memcmp((*bucket)->key, key, size) == 0))
			return bucket;
	}
}

static bool grow(struct set *set)
{
	struct set old = *set;

	set->capacity = old.capacity ? 4 * old.capacity : 64;
	set->buckets = calloc(set->capacity, sizeof(struct set_member *));
	if (!set->buckets) {
		*set = old;
		return false;
	}
	/* A server must not be able to pick names that collide. */
	if (old.capacity == 0)
		set->seed = (uint64_t)clock_now() ^ (uintptr_t)set->buckets;
	for (size_t i = 0; i < old.capacity; i++) {
		struct set_member *member = old.buckets[i];

		if (member)
			*find_bucket(set, member->hash, member->key, member->size) = member;
	}
	free(old.buckets);
	return true;
}

uint16_t *set_mark(struct set *set, const void *key, size_t size)
{
	struct set_member **bucket;
	uint32_t hash;

	assert(size <= UINT16_MAX);
	if (set->count >= set->capacity / 4 * 3 && !grow(set))
		return NULL;
	hash = (uint32_t)hash_bytes(set->seed, key, size);
	bucket = find_bucket(set, hash, key, size);
	if (!*bucket) {
		*bucket = arena_allocate(&set->arena, sizeof **bucket + size);
		if (!*bucket)
			return NULL;
		**bucket = (struct set_member){.hash = hash, .size = (uint16_t)size};
		memcpy((*bucket)->key, key, size);
		set->count++;
	}
	return &(*bucket)->mark;
}

void set_free(struct set *set)
{
	free(set->buckets);
	arena_free(&set->arena);
	*set = (struct set){0};
}
