/* Globs as in .gitignore. "?" and "[...]" match one UTF-8 character, or one invalid byte. */
#ifndef WALK_WILDCARD_H
#define WALK_WILDCARD_H

#include "base/path.h"

/* "*" stops at a slash and "**" does not. Takes time in proportion to the two lengths' product. */
bool wildcard_matches(const char *glob, struct component text);
/* As a shell matches a name: only a dot matches a dot at its start. */
bool wildcard_matches_name(const char *glob, const char *name);

#endif
