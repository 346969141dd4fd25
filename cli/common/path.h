/* Paths as text: nothing here asks a server. */
#ifndef CLI_COMMON_PATH_H
#define CLI_COMMON_PATH_H

#include <stdbool.h>

/* An absolute path without doubled or trailing slashes or "." names, for free(). */
char *path_tidy(const char *path);
/* These take a tidy path. The name and the parent of "/" are "/". The parent is for free(). */
const char *path_name(const char *path);
char *path_parent(const char *path);

bool path_ends_with_slash(const char *path);
/* Whether the last name, before any slashes, is "." or "..". */
bool path_ends_with_dots(const char *path);
/* Whether one relative path lies inside another. Everything lies inside "". */
bool path_is_below(const char *path, const char *folder);

#endif
