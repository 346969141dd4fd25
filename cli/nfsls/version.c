#include "version.h"

#include "base/macros.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

/* What is left to compare of a name. */
struct text {
	const char *next, *end;
};

static bool is_letter(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static bool at_digit(struct text text)
{
	return text.next < text.end && is_digit(*text.next);
}

/* A tilde comes before the end, and then come digits, letters and all else. */
static int rank(struct text text)
{
	if (text.next == text.end)
		return -1;
	if (*text.next == '~')
		return -2;
	if (is_digit(*text.next))
		return 0;
	return (unsigned char)*text.next + (is_letter(*text.next) ? 0 : UCHAR_MAX + 1);
}

/* Steps over a number, which may have no digits, and returns it without its leading zeros. */
static struct text take_number(struct text *text)
{
	while (text->next < text->end && *text->next == '0')
		text->next++;
	const char *start = text->next;

	while (at_digit(*text))
		text->next++;
	return (struct text){.next = start, .end = text->next};
}

static int compare_bytes(struct text a, struct text b)
{
	size_t lengths[] = {(size_t)(a.end - a.next), (size_t)(b.end - b.next)};
	int order = memcmp(a.next, b.next, LESSER(lengths[0], lengths[1]));

	return order ? order : (lengths[0] > lengths[1]) - (lengths[0] < lengths[1]);
}

static int compare_parts(struct text a, struct text b)
{
	int order = 0;

	while (order == 0 && (a.next < a.end || b.next < b.end)) {
		for (; rank(a) == rank(b) && a.next < a.end && !at_digit(a); a.next++)
			b.next++;
		if ((a.next < a.end && !at_digit(a)) || (b.next < b.end && !at_digit(b)))
			return rank(a) - rank(b);
		struct text first = take_number(&a), second = take_number(&b);

		order = (int)((first.end - first.next) - (second.end - second.next));
		if (order == 0)
			order = compare_bytes(first, second);
	}
	return order;
}

/* Without extensions such as ".tar.gz": each is a dot, a letter or tilde, and those or digits. */
static struct text stem_of(struct text name)
{
	for (const char *at = name.end; at > name.next;) {
		at--;
		if (*at == '.' && at + 1 < name.end && !is_digit(at[1]))
			name.end = at;
		else if (!is_letter(*at) && !is_digit(*at) && *at != '~')
			break;
	}
	return name;
}

static int compare_names(struct text a, struct text b)
{
	int order = (*b.next == '.') - (*a.next == '.');

	if (order == 0)
		order = compare_parts(stem_of(a), stem_of(b));
	if (order == 0)
		order = compare_parts(a, b);
	return order ? order : compare_bytes(a, b);
}

int version_compare(const char *a, const char *b)
{
	for (;;) {
		struct text first = {.next = a, .end = a + strcspn(a, "/")};
		struct text second = {.next = b, .end = b + strcspn(b, "/")};
		int order = compare_names(first, second);

		if (order != 0 || !*first.end || !*second.end)
			return order ? order : *first.end - *second.end;
		a = first.end + 1;
		b = second.end + 1;
	}
}
