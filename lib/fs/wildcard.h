/* Globs as in .gitignore. */
#ifndef FS_WILDCARD_H
#define FS_WILDCARD_H

#include "fs/path.h"

/* "*" stops at a slash and "**" does not. Takes time in proportion to the two lengths' product. */
bool wildcard_matches(const char *glob, struct component text);

#endif
