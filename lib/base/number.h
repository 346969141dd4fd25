/* Numbers as people type them, read the same way in every locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Reads decimal digits up to `most`, and moves `*text` past them. */
bool number_read(const char **text, uint64_t most, uint64_t *number);
/* Reads all of `text` as seconds, such as "2", "0.5", "30s" or "5m". */
bool number_parse_duration(const char *text, int64_t *nanoseconds);
/* Reads all of `text` as bytes, such as "4096", "64K" or "1.5GiB". */
bool number_parse_size(const char *text, uint64_t *size);

#endif
