/* What the process holds, and whether that grows. */
#ifndef TESTS_SOAK_USAGE_H
#define TESTS_SOAK_USAGE_H

#include <stddef.h>

enum resource { HEAP_KIB, RESIDENT_KIB, THREADS, DESCRIPTORS, RESOURCES };

struct usage {
	size_t of[RESOURCES];
};

struct usage usage_now(void);
const char *usage_name(enum resource resource);
/*
 * Gives the first resource of which even the lowest sample in the last quarter is well above the
 * highest in the first half, or else RESOURCES. There are at least four samples.
 */
enum resource usage_growth(const struct usage *samples, size_t count);

#endif
