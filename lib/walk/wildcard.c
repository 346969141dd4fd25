/* fnmatch goes by the program's locale, and a name on a server has none. */
#include "walk/wildcard.h"

#include "base/utf8.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { BRACKET_MAX = 256 };

/* reached[i]: the glob so far can match the first i bytes of the text, which end a character. */
struct matcher {
	struct component text;
	bool reached[PATH_LIMIT + 1];
};

static struct character character_at(const struct matcher *matcher, size_t index)
{
	return utf8_decode(matcher->text.name + index, matcher->text.length - index);
}

/* Moves `*glob` past one character, and the backslash before it. */
static uint32_t next_literal(const char **glob)
{
	struct character literal;

	*glob += (*glob)[0] == '\\' && (*glob)[1];
	literal = utf8_decode(*glob, SIZE_MAX);
	*glob += literal.length;
	return literal.point;
}

/* The same inside brackets, where "[.x.]" and "[=x=]" stand for x. */
static uint32_t next_member(const char **glob)
{
	const char *at = *glob;

	if (at[0] == '[' && (at[1] == '.' || at[1] == '=') && at[2]) {
		struct character named = utf8_decode(at + 2, SIZE_MAX);
		const char *end = at + 2 + named.length;

		if (end[0] == at[1] && end[1] == ']') {
			*glob = end + 2;
			return named.point;
		}
	}
	return next_literal(glob);
}

/* The length of the "[:name:]" at `glob`, or 0. */
static size_t class_length(const char *glob)
{
	size_t length;

	if (strncmp(glob, "[:", 2) != 0)
		return 0;
	length = 2 + strspn(glob + 2, "abcdefghijklmnopqrstuvwxyz");
	return strncmp(glob + length, ":]", 2) == 0 ? length + 2 : 0;
}

/* Classes hold ASCII only, on which all locales agree. */
static bool is_in_class(struct component class, uint32_t point)
{
	char pattern[sizeof "[[:xdigit:]]"];

	return point < 0x80 &&
	       snprintf(pattern, sizeof pattern, "[%.*s]", (int)class.length, class.name) <
	               (int)sizeof pattern &&
	       fnmatch(pattern, (char[]){(char)point, '\0'}, 0) == 0;
}

/* Returns the length of the "[...]" at `glob`, or 0 if it is never closed. */
static size_t read_bracket(const char *glob, uint32_t point, bool *matches)
{
	bool is_negated = glob[1] == '!' || glob[1] == '^', is_member = false;
	const char *first = glob + 1 + is_negated, *at = first;

	while (*at && (*at != ']' || at == first) && at - glob < BRACKET_MAX) {
		struct component class = {.name = at, .length = class_length(at)};
		uint32_t low, high;

		if (class.length > 0) {
			is_member |= is_in_class(class, point);
			at += class.length;
			continue;
		}
		low = high = next_member(&at);
		if (at[0] == '-' && at[1] && at[1] != ']') {
			at++;
			high = next_member(&at);
		}
		is_member |= low <= point && point <= high;
	}
	*matches = is_member != is_negated && point != '/';
	return *at == ']' ? (size_t)(at - glob) + 1 : 0;
}

/* Compares a character with the start of `glob`, and returns how long that start is. */
static size_t read_token(const char *glob, uint32_t point, bool *matches)
{
	const char *end = glob;
	size_t length;

	if (*glob == '?') {
		*matches = point != '/';
		return 1;
	}
	if (*glob == '[' && (length = read_bracket(glob, point, matches)) > 0)
		return length;
	*matches = next_literal(&end) == point;
	return (size_t)(end - glob);
}

/* Returns how much of the glob it used, or 0 if nothing can match any more. */
static size_t take_one(struct matcher *matcher, const char *glob)
{
	bool was_reached = matcher->reached[0], any = false;
	size_t used = 0;

	matcher->reached[0] = false;
	for (size_t i = 0; i < matcher->text.length;) {
		struct character character = character_at(matcher, i);
		bool matches = false;

		if (was_reached)
			used = read_token(glob, character.point, &matches);
		i += character.length;
		was_reached = matcher->reached[i];
		matcher->reached[i] = matches;
		any |= matches;
	}
	return any ? used : 0;
}

/* Two stars that make a whole component stand for any number of directories, none included. */
static size_t take_stars(struct matcher *matcher, const char *glob, bool starts_component)
{
	size_t stars = strspn(glob, "*");
	bool is_directories = stars > 1 && starts_component && glob[stars] == '/';
	bool running = matcher->reached[0];

	for (size_t i = 0; i < matcher->text.length;) {
		bool follows_slash = matcher->text.name[i] == '/';

		i += character_at(matcher, i).length;
		running = (running && (stars > 1 || !follows_slash)) || matcher->reached[i];
		matcher->reached[i] |= running && (!is_directories || follows_slash);
	}
	return stars + is_directories;
}

bool wildcard_matches(const char *glob, struct component text)
{
	struct matcher matcher;
	size_t used;

	if (text.length > PATH_LIMIT)
		return false;
	matcher.text = text;
	memset(matcher.reached, 0, text.length + 1);
	matcher.reached[0] = true;
	for (const char *at = glob; *at; at += used) {
		used = *at == '*' ? take_stars(&matcher, at, at == glob || at[-1] == '/')
		                  : take_one(&matcher, at);
		if (used == 0)
			return false;
	}
	return matcher.reached[text.length];
}

bool wildcard_matches_name(const char *glob, const char *name)
{
	return (*name != '.' || glob[*glob == '\\'] == '.') &&
	       wildcard_matches(glob, (struct component){.name = name, .length = strlen(name)});
}
