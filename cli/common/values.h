/* The values of flags. A bad one is a usage error that names `flag`. */
#ifndef CLI_COMMON_VALUES_H
#define CLI_COMMON_VALUES_H

#include <stdint.h>

/* A whole decimal number from `least` to `most`. */
uint64_t parse_count(const char *flag, const char *text, uint64_t least, uint64_t most);
/* Such as "4096" or "1.5G". */
uint64_t parse_size(const char *flag, const char *text);
/* The index of `text`, in any letter case, among `choices`, which end with NULL. */
int parse_choice(const char *flag, const char *text, const char *const *choices);

#endif
