/* UTF-8 (RFC 3629), whatever the locale. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A byte that starts no well-formed character stands for itself, as this plus its value. */
enum { UTF8_INVALID = 0x110000 };

struct character {
	uint32_t point;
	size_t length;
};

/* The character at `text`. It reads at most `size` bytes, at least one, and none past a NUL. */
struct character utf8_decode(const char *text, size_t size);
/* Whether it is safe on a terminal. All valid points past U+FFFF are. */
bool utf8_is_printable(uint32_t point);

#endif
