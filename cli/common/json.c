#include "json.h"

#include "output.h"
#include "times.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static _Thread_local bool first_field;

void json_begin(void)
{
	output_lock();
	putchar('{');
	first_field = true;
}

bool json_end(void)
{
	fputs("}\n", stdout);
	output_unlock();
	return output_ok();
}

static void print_key(const char *key)
{
	fputs(first_field ? "\"" : ",\"", stdout);
	fputs(key, stdout);
	fputs("\":", stdout);
	first_field = false;
}

/* Returns the length of the character at `text`, or 0 if it is not well-formed UTF-8. */
static size_t decode(const unsigned char *text, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t length = 0;

	*character = *text;
	if (*text < 0x80)
		return 1;
	while (length < 5 && (*text & (0x80U >> length)))
		length++;
	if (length < 2 || length > 4)
		return 0;
	*character &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (text[i] & 0x3fU);
	}
	bool surrogate = *character >= 0xd800 && *character <= 0xdfff;

	return *character < smallest[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

/* What is not safe on a terminal; that includes the marks at which some readers split lines. */
static bool needs_escape(const unsigned char *character, size_t length)
{
	char alone[4] = "";

	/* No control lies past U+FFFF, where one \u would not do. */
	if ((*character >= ' ' && *character <= '~') || length >= sizeof alone)
		return false;
	memcpy(alone, character, length);
	return nfsc_escape(NULL, 0, alone) != length;
}

static void print_string(const char *text)
{
	const unsigned char *next = (const unsigned char *)text;

	putchar_unlocked('"');
	while (*next) {
		uint32_t character;
		size_t length = decode(next, &character);

		if (length == 0 || needs_escape(next, length)) {
			printf("\\u%04" PRIx32, length ? character : 0xfffd);
			next += length ? length : 1;
			continue;
		}
		if (character == '"' || character == '\\')
			putchar_unlocked('\\');
		while (length-- > 0)
			putchar_unlocked(*next++);
	}
	putchar_unlocked('"');
}

void json_string(const char *key, const char *text)
{
	print_key(key);
	print_string(text);
}

void json_strings(const char *key, const char *const *texts)
{
	print_key(key);
	putchar('[');
	for (size_t i = 0; texts[i]; i++) {
		if (i > 0)
			putchar(',');
		print_string(texts[i]);
	}
	putchar(']');
}

void json_number(const char *key, uint64_t number)
{
	print_key(key);
	printf("%" PRIu64, number);
}

void json_identifier(const char *key, uint64_t number)
{
	print_key(key);
	printf("\"%" PRIu64 "\"", number);
}

void json_seconds(const char *key, double seconds)
{
	print_key(key);
	printf("%.6f", seconds);
}

void json_boolean(const char *key, bool value)
{
	print_key(key);
	fputs(value ? "true" : "false", stdout);
}

void json_time(const char *key, nfsc_time time)
{
	char text[TIME_TEXT_SIZE];

	json_string(key, time_text(text, time));
}
