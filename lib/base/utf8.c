#include "base/utf8.h"

struct character utf8_decode(const char *text, size_t size)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	const struct character invalid = {.point = UTF8_INVALID + bytes[0], .length = 1};
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t point = bytes[0] & (0xffU >> (length + 1));

	if (bytes[0] < 0x80)
		return (struct character){.point = bytes[0], .length = 1};
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > size)
		return invalid;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return invalid;
		point = point << 6 | (bytes[i] & 0x3fU);
	}
	if (point < least[length] || point >= UTF8_INVALID || (point >= 0xd800 && point <= 0xdfff))
		return invalid;
	return (struct character){.point = point, .length = length};
}

/* C1 controls, and the marks that reorder or break a line, can disguise what follows them. */
bool utf8_is_printable(uint32_t point)
{
	if (point < 0xa0)
		return point >= 0x20 && point < 0x7f;
	return !(point >= 0x2028 && point <= 0x202e) && !(point >= 0x2066 && point <= 0x2069) &&
	       point < UTF8_INVALID;
}
