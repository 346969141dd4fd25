/* Globs that people begin with the operand, although they are matched against paths below it. */
#ifndef CLI_COMMON_ANCHOR_H
#define CLI_COMMON_ANCHOR_H

#include "rules.h"

/*
 * What `glob` means below `top`, for free(): "/secret" for "src/secret" below /home/src. NULL if it
 * does not begin with the operand, or if it names something below the operand as it is written.
 */
char *anchor_below(const char *glob, const struct rules_top *top);

/*
 * Whether `glob` is a location, or begins with the operand's whole path. Only such a line of a file
 * is read in that way: in a .gitignore, "src/secret" never means "/secret".
 */
bool anchor_is_whole(const char *glob, const struct rules_top *top);

#endif
