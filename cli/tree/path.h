/* More on paths as text. These give NULL without memory, so that a copy can clean up first. */
#ifndef CLI_TREE_PATH_H
#define CLI_TREE_PATH_H

#include "../common/path.h"

/* "FOLDER/NAME", or either alone if the other is empty. */
char *path_join(const char *folder, const char *name);
/* What precedes path_name, less the slash unless that is all; empty if there is none. */
char *path_folder(const char *path);
/* Without slashes at the end, but for "/" itself. */
char *path_trim(const char *path);
/* Whether a name is "." or "..". */
bool path_is_dots(const char *name);
/* The order of a sorted walk, in which a folder's contents come right after it. */
int path_compare(const char *a, const char *b);

#endif
