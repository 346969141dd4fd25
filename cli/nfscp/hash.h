#ifndef CLI_NFSCP_HASH_H
#define CLI_NFSCP_HASH_H

#include <stdint.h>

/*
 * 64-bit FNV-1a, with its upper half folded into the lower, weaker one. It must never change:
 * shards on several machines, and the state behind --resume, depend on it.
 */
static inline uint64_t hash_text(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	return hash ^ (hash >> 32);
}

#endif
