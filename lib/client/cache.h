/*
 * Recent look-ups of directories, so that paths which share a start do not repeat it. An entry
 * serves only the identity that made it, and only for a moment.
 */
#ifndef CLIENT_CACHE_H
#define CLIENT_CACHE_H

#include "base/path.h"
#include "config/options.h"
#include "proto/proto.h"

#include <pthread.h>

enum { CACHE_SLOTS = 1024 };

struct cache {
	pthread_mutex_t lock;
	struct cache_entry *slots[CACHE_SLOTS];
	atomic_uint_fast64_t generation; /* rises whenever a name is forgotten */
};

struct cache_key {
	const struct view_settings *view;
	const nfsc_handle *directory;
	struct component name;
};

void cache_init(struct cache *cache);
void cache_destroy(struct cache *cache);
bool cache_find(struct cache *cache, struct cache_key key, struct proto_file *file);
/* `generation` is the cache's from before the look-up, which a change may have overtaken. */
void cache_store(struct cache *cache, struct cache_key key, uint64_t generation,
                 const struct proto_file *file);
/* For every identity. */
void cache_forget(struct cache *cache, const nfsc_handle *directory, struct component name);

#endif
