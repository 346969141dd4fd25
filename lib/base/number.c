#include "base/number.h"

#include "base/clock.h"

#include <string.h>
#include <strings.h>

struct decimal {
	uint64_t whole;
	double fraction;
	bool has_point;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

bool number_read(const char **text, uint64_t most, uint64_t *number)
{
	const char *start = *text;

	for (*number = 0; is_digit(**text); ++*text) {
		uint64_t digit = (uint64_t)(**text - '0');

		if (digit > most || *number > (most - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	}
	return *text > start;
}

/* Also skips the blanks between a number and its unit. */
static bool read_decimal(const char **text, struct decimal *number)
{
	double place = 1;

	*number = (struct decimal){0};
	*text += strspn(*text, " \t");
	if (**text != '.' && !number_read(text, INT64_MAX, &number->whole))
		return false;
	number->has_point = **text == '.';
	if (number->has_point && !is_digit(*++*text))
		return false;
	for (; is_digit(**text); ++*text) {
		place /= 10;
		number->fraction += (**text - '0') * place;
	}
	*text += strspn(*text, " \t");
	return true;
}

static bool scale(const struct decimal *number, uint64_t unit, uint64_t *result)
{
	if (number->whole > (uint64_t)INT64_MAX / unit)
		return false;
	*result = number->whole * unit + (uint64_t)(number->fraction * (double)unit);
	return *result <= INT64_MAX;
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, " \t\r\n")];
}

/* Moves past one of `letters`, in either case, and returns its place counted from 1; or 0. */
static unsigned read_letter(const char **text, const char *letters)
{
	for (unsigned i = 0; letters[i]; i++) {
		if (strncasecmp(*text, &letters[i], 1) == 0) {
			++*text;
			return i + 1;
		}
	}
	return 0;
}

bool number_parse_duration(const char *text, int64_t *nanoseconds)
{
	static const uint64_t seconds_in[] = {1, 1, 60, 3600};
	struct decimal number;
	uint64_t result;

	if (!read_decimal(&text, &number) ||
	    !scale(&number, seconds_in[read_letter(&text, "smh")] * SECOND, &result))
		return false;
	*nanoseconds = (int64_t)result;
	return is_blank(text);
}

bool number_parse_size(const char *text, uint64_t *size)
{
	struct decimal number;
	unsigned power;

	if (!read_decimal(&text, &number))
		return false;
	power = read_letter(&text, "kmgtp");
	if (power > 0)
		read_letter(&text, "i");
	read_letter(&text, "b");
	return is_blank(text) && (power > 0 || !number.has_point) &&
	       scale(&number, (uint64_t)1 << (10 * power), size);
}
