/* Makes text safe for a terminal, whatever the locale. */
#include "base/utf8.h"

#include <nfsclient.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* C1 controls, and the marks that reorder or break a line, can disguise what follows them. */
static bool is_printable(uint32_t point)
{
	if (point < 0xa0)
		return point >= 0x20 && point < 0x7f;
	return !(point >= 0x2028 && point <= 0x202e) && !(point >= 0x2066 && point <= 0x2069) &&
	       point < UTF8_INVALID;
}

/* The length of the printable UTF-8 character at `text`, or 0. */
static size_t printable_length(const char *text)
{
	struct character character = utf8_decode(text, SIZE_MAX);

	return is_printable(character.point) ? character.length : 0;
}

size_t nfsc_escape(char *buffer, size_t size, const char *text)
{
	const char *next = text ? text : "";
	size_t needed = 0, written = 0;

	while (*next) {
		char code[sizeof "\\xff"];
		const void *piece = next;
		size_t length = printable_length(next);

		if (length > 0) {
			next += length;
		} else {
			length = (size_t)snprintf(code, sizeof code, "\\x%02x",
			                          (unsigned char)*next++);
			piece = code;
		}
		if (buffer && needed + length < size) {
			memcpy(buffer + needed, piece, length);
			written = needed + length;
		}
		needed += length;
	}
	if (buffer && size > 0)
		buffer[written] = '\0';
	return needed;
}
