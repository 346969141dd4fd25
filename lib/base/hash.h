#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/*
 * Pass one result as the next seed to hash several parts. Not cryptographic. The values must never
 * change: nfscp's shards on several machines, and the state behind its --resume, depend on them.
 */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t hash_text(const char *text);
/* A number that no other process or call will have. */
uint64_t hash_random(void);

#endif
