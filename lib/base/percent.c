#include "base/percent.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char percent_next(const char **text, bool *was_encoded)
{
	const char *at = *text;
	char digits[3] = "";

	if (at[0] == '%' && at[1])
		memcpy(digits, at + 1, 2);
	*was_encoded = strspn(digits, "0123456789abcdefABCDEF") == 2;
	*text += *was_encoded ? 3 : 1;
	if (*was_encoded)
		return (char)strtol(digits, NULL, 16);
	return at[0];
}

bool percent_decode(char *text)
{
	bool was_encoded;

	for (const char *next = text; *next; text++)
		if (!(*text = percent_next(&next, &was_encoded)))
			return false;
	*text = '\0';
	return true;
}

static bool is_alphanumeric(char c)
{
	return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

char *percent_encode(char *out, const char *text, const char *plain)
{
	for (; *text; text++) {
		if (is_alphanumeric(*text) || strchr(plain, *text))
			*out++ = *text;
		else
			out += sprintf(out, "%%%02X", (unsigned char)*text);
	}
	*out = '\0';
	return out;
}
