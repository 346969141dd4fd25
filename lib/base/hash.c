#include "base/hash.h"

#include "base/clock.h"

#include <string.h>
#include <unistd.h>

/* FNV-1a, with the high bits folded in because callers keep only the low ones. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
	const uint8_t *byte = bytes;
	uint64_t hash = seed ^ UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ byte[i]) * UINT64_C(0x100000001b3);
	return hash ^ hash >> 32;
}

uint64_t hash_text(const char *text)
{
	return hash_bytes(0, text, strlen(text));
}

uint64_t hash_random(void)
{
	int64_t now = clock_now();
	uint64_t entropy;

	/* An old sandbox may refuse the call; the process and the time still tell runs apart. */
	if (getentropy(&entropy, sizeof entropy) != 0)
		entropy = (uint64_t)getpid() << 32;
	return hash_bytes(entropy, &now, sizeof now);
}
