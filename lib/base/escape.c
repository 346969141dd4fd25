/* Makes text safe for a terminal, whatever the locale. */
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
	       !(point >= 0xd800 && point <= 0xdfff) && point <= 0x10ffff;
}

/* The length of the printable UTF-8 character at `text`, or 0. */
static size_t printable_length(const unsigned char *text)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
	uint32_t point = text[0] & (0xffU >> (length + 1));

	if (text[0] < 0xc0 || text[0] >= 0xf8)
		return text[0] < 0x80 && is_printable(text[0]);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3fU);
	}
	return point >= least[length] && is_printable(point) ? length : 0;
}

size_t nfsc_escape(char *buffer, size_t size, const char *text)
{
	const unsigned char *next = (const unsigned char *)(text ? text : "");
	size_t needed = 0, written = 0;

	while (*next) {
		char code[sizeof "\\xff"];
		const void *piece = next;
		size_t length = printable_length(next);

		if (length > 0) {
			next += length;
		} else {
			length = (size_t)snprintf(code, sizeof code, "\\x%02x", *next++);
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
