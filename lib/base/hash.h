#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Pass one result as the next seed to hash several parts. Not cryptographic. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
/* A number that no other process or call will have. */
uint64_t hash_random(void);

#endif
