/*
 * Paths as text: nothing here asks a server. A result that is not const is for free(), and is NULL
 * without memory.
 */
#ifndef CLI_COMMON_PATH_H
#define CLI_COMMON_PATH_H

#include <stdbool.h>
#include <stdint.h>

/* "DIRECTORY/NAME", with one slash between them; either alone if the other is empty. */
char *path_join(const char *directory, const char *name);
/* Without slashes at the end, but for "/" itself. */
char *path_trim(const char *path);
/* As an absolute path, without doubled or trailing slashes or "." names. */
char *path_tidy(const char *path);

/* These take a trimmed path. Both parts of "/" are "/", and a lone name has an empty directory. */
const char *path_name(const char *path);
char *path_directory(const char *path);

bool path_ends_with_slash(const char *path);
/* Whether a name is "." or "..". */
bool path_is_dots(const char *name);
/* Whether one relative path lies inside another. Everything lies inside "". */
bool path_is_below(const char *path, const char *directory);

/* The order of a sorted walk, in which a directory's contents come right after it. */
int path_compare(const char *a, const char *b);
/* A byte's place in that order: a slash comes after the end, and before every other byte. */
uint8_t path_rank(char byte);

#endif
