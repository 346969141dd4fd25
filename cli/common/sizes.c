#include "sizes.h"

#include <inttypes.h>
#include <stdio.h>

const char *human_size(char text[HUMAN_SIZE_MAX], uint64_t bytes)
{
	const char *suffix = "KMGTPE";
	uint64_t unit = 1024;

	if (bytes < unit) {
		snprintf(text, HUMAN_SIZE_MAX, "%" PRIu64, bytes);
		return text;
	}
	for (; (bytes - 1) / unit >= 1023; suffix++)
		unit *= 1024;

	uint64_t tenths = bytes / unit * 10 + (bytes % unit * 10 + unit - 1) / unit;

	if (tenths < 100)
		snprintf(text, HUMAN_SIZE_MAX, "%d.%d%c", (int)tenths / 10, (int)tenths % 10,
		         *suffix);
	else
		snprintf(text, HUMAN_SIZE_MAX, "%d%c", (int)(tenths + 9) / 10, *suffix);
	return text;
}

uint64_t kibibytes(uint64_t bytes)
{
	return bytes / 1024 + (bytes % 1024 > 0);
}
