#include "json.h"

#include "base/utf8.h"
#include "output.h"
#include "times.h"

#include <inttypes.h>
#include <stdio.h>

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

static void print_string(const char *text)
{
	putchar_unlocked('"');
	while (*text) {
		struct character next = utf8_decode(text, SIZE_MAX);

		if (!utf8_is_printable(next.point)) {
			printf("\\u%04" PRIx32, next.point < UTF8_INVALID ? next.point : 0xfffd);
			text += next.length;
			continue;
		}
		if (*text == '"' || *text == '\\')
			putchar_unlocked('\\');
		while (next.length-- > 0)
			putchar_unlocked(*text++);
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
