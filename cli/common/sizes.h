/* Sizes as people read them. */
#ifndef CLI_COMMON_SIZES_H
#define CLI_COMMON_SIZES_H

#include <stdint.h>

enum { HUMAN_SIZE_MAX = 24 };

/* As ls -h prints it: "999", "1.5K", "12M", rounded up. Returns `text`. */
const char *human_size(char text[HUMAN_SIZE_MAX], uint64_t bytes);
/* Rounded up, as du and df print them. */
uint64_t kibibytes(uint64_t bytes);

#endif
