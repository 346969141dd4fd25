#include "client/cache.h"

#include "base/attrs.h"
#include "base/clock.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

#define AGE_MAX (1 * SECOND)

struct cache_entry {
	struct auth_identity identity;
	uint32_t flavor;
	nfsc_handle directory;
	struct proto_file file;
	int64_t stored_at;
	char name[];
};

void cache_init(struct cache *cache)
{
	*cache = (struct cache){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void cache_destroy(struct cache *cache)
{
	for (size_t i = 0; i < CACHE_SLOTS; i++)
		free(cache->slots[i]);
	pthread_mutex_destroy(&cache->lock);
}

static struct cache_entry **slot_of(struct cache *cache, const nfsc_handle *directory,
                                    struct component name)
{
	uint64_t hash = hash_bytes(hash_bytes(0, directory->bytes, directory->size), name.name,
	                           name.length);

	return &cache->slots[hash % CACHE_SLOTS];
}

static bool serves(const struct cache_entry *entry, struct cache_key key)
{
	return entry && clock_now() - entry->stored_at < AGE_MAX &&
	       entry->flavor == key.view->flavor &&
	       memcmp(&entry->identity, &key.view->identity, sizeof entry->identity) == 0 &&
	       handle_equals(&entry->directory, key.directory) &&
	       component_is(key.name, entry->name);
}

bool cache_find(struct cache *cache, struct cache_key key, struct proto_file *file)
{
	struct cache_entry **slot = slot_of(cache, key.directory, key.name);
	bool found;

	pthread_mutex_lock(&cache->lock);
	if ((found = serves(*slot, key)))
		*file = (*slot)->file;
	pthread_mutex_unlock(&cache->lock);
	return found;
}

void cache_store(struct cache *cache, struct cache_key key, uint64_t generation,
                 const struct proto_file *file)
{
	struct cache_entry **slot = slot_of(cache, key.directory, key.name);
	/* Without memory the slot is just emptied. */
	struct cache_entry *entry = malloc(sizeof *entry + key.name.length + 1), *unwanted = entry;

	if (entry) {
		*entry = (struct cache_entry){.identity = key.view->identity,
		                              .flavor = key.view->flavor,
		                              .directory = *key.directory,
		                              .file = *file,
		                              .stored_at = clock_now()};
		path_append(entry->name, "", key.name);
	}
	pthread_mutex_lock(&cache->lock);
	if (generation == cache->generation) {
		unwanted = *slot;
		*slot = entry;
	}
	pthread_mutex_unlock(&cache->lock);
	free(unwanted);
}

void cache_forget(struct cache *cache, const nfsc_handle *directory, struct component name)
{
	struct cache_entry **slot = slot_of(cache, directory, name);

	pthread_mutex_lock(&cache->lock);
	cache->generation++;
	free(*slot);
	*slot = NULL;
	pthread_mutex_unlock(&cache->lock);
}
