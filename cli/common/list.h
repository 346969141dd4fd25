/* The items of a --files-from list. */
#ifndef CLI_COMMON_LIST_H
#define CLI_COMMON_LIST_H

#include <stdbool.h>
#include <stddef.h>

enum { LIST_ITEM_MAX = 16384 };

struct list {
	char **items;
	size_t count;
};

/*
 * Reads all of `file` ("-" is standard input): an item a line, or with `nul` one for each NUL.
 * A list that cannot be read ends the program, so call this before doing anything.
 */
struct list list_read(const char *file, bool nul);
/*
 * The same for a file in the form of .gitignore: no comments, and no spaces at the
 * ends of lines.
 */
struct list list_read_globs(const char *file);
void list_free(struct list *list);
/* Skips the spaces before a location: none begins with one, although a local path may. */
const char *list_unindent(const char *item);

#endif
