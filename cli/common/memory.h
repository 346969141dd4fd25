/* Allocation for work that leaves nothing to clean up: a failure ends the program with status 1. */
#ifndef CLI_COMMON_MEMORY_H
#define CLI_COMMON_MEMORY_H

#include <stddef.h>

/* Returns `allocation`, unless it is NULL. */
void *must(void *allocation) __attribute__((returns_nonnull));
/* Returns an array that holds `count` items, moved if need be so that there is room for one more.
 */
void *must_grow(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));
/* "FOLDER/NAME", with one slash between them; either alone if the other is empty. */
char *must_join(const char *folder, const char *name) __attribute__((returns_nonnull));

#endif
