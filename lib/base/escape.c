/* Makes text safe for a terminal, whatever the locale. */
#include "base/utf8.h"

#include <nfsclient.h>

#include <stdio.h>
#include <string.h>

size_t nfsc_escape(char *buffer, size_t size, const char *text)
{
	const char *next = text ? text : "";
	size_t needed = 0, written = 0;

	while (*next) {
		char code[sizeof "\\xff"];
		const void *piece = next;
		struct character character = utf8_decode(next, SIZE_MAX);
		size_t length = character.length;

		if (utf8_is_printable(character.point)) {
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
