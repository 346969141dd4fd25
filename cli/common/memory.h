/* Allocation for work that leaves nothing to clean up: a failure ends the program with status 1. */
#ifndef CLI_COMMON_MEMORY_H
#define CLI_COMMON_MEMORY_H

#include <stddef.h>

/* Returns `allocation`, unless it is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));
/* Makes room for one more in an array that holds `count` items, and returns where it now is. */
void *must_grow(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

#endif
