#include "fs/wildcard.h"

#include "base/macros.h"

#include <fnmatch.h>
#include <string.h>

enum { BRACKET_MAX = 256 };

/* reached[i]: the glob so far can match the first i bytes of the text. */
struct matcher {
	struct component text;
	bool reached[PATH_LIMIT + 1];
};

/* The length of the "[...]" at `glob`, or 0 if it is never closed. */
static size_t bracket_length(const char *glob)
{
	size_t i = glob[1] == '!' || glob[1] == '^' ? 2 : 1;

	for (i += glob[i] == ']'; glob[i] && glob[i] != ']'; i++) {
		const char *class_end =
			strncmp(glob + i, "[:", 2) == 0 ? strstr(glob + i, ":]") : NULL;

		if (class_end)
			i = (size_t)(class_end - glob) + 1;
		else if (glob[i] == '\\' && glob[i + 1])
			i++;
	}
	return glob[i] && i + 1 < BRACKET_MAX ? i + 1 : 0;
}

static bool byte_matches(struct component token, char byte)
{
	char pattern[BRACKET_MAX];

	if (token.name[0] == '?')
		return byte != '/';
	if (token.name[0] != '[' || token.length == 1)
		return byte == token.name[token.length - 1];
	path_join(pattern, "", token);
	return fnmatch(pattern, (char[]){byte, '\0'}, FNM_PATHNAME) == 0;
}

/* Returns how much of the glob it used, or 0 if nothing can match any more. */
static size_t take_one(struct matcher *matcher, const char *glob)
{
	struct component token = {glob, glob[0] == '[' ? bracket_length(glob) : 0};
	bool any = false;

	if (token.length == 0)
		token.length = glob[0] == '\\' && glob[1] ? 2 : 1;
	for (size_t i = matcher->text.length; i > 0; i--) {
		matcher->reached[i] =
			matcher->reached[i - 1] && byte_matches(token, matcher->text.name[i - 1]);
		any |= matcher->reached[i];
	}
	matcher->reached[0] = false;
	return any ? token.length : 0;
}

/* Two stars that make a whole component stand for any number of folders, none included. */
static size_t take_stars(struct matcher *matcher, const char *glob, bool starts_component)
{
	size_t stars = strspn(glob, "*");
	bool is_folders = stars > 1 && starts_component && glob[stars] == '/', running = false;

	for (size_t i = 0; i <= matcher->text.length; i++) {
		bool follows_slash = i > 0 && matcher->text.name[i - 1] == '/';

		running = (running && (stars > 1 || !follows_slash)) || matcher->reached[i];
		matcher->reached[i] |= running && (!is_folders || follows_slash);
	}
	return stars + is_folders;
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
