#include "anchor.h"

#include "base/percent.h"
#include "memory.h"
#include "path.h"

#include <stdlib.h>
#include <string.h>

/* The ways to read one glob. The first that names something wins, or else the first of all. */
struct readings {
	const struct rules_top *top;
	const char *glob; /* tidy */
	const char *best; /* the end of `glob`, from a slash */
	bool exists;
};

/* Turns each %XX of a URL into that byte, which is never a wildcard. */
static void decode_percents(char *text)
{
	for (const char *next = text; *next;) {
		bool was_encoded;
		char byte = percent_next(&next, &was_encoded);

		if (was_encoded && strchr("*?[\\", byte))
			*text++ = '\\';
		*text++ = byte;
	}
	*text = '\0';
}

/* As a tidy path, without the host if it is a location. */
static char *path_of(const char *glob)
{
	if (!nfsc_is_location(glob))
		return must(path_tidy(glob));
	const char *slash = glob + strcspn(glob, "/");
	bool is_url = strncmp(slash, "//", 2) == 0;
	char *path = must(path_tidy(is_url ? slash + 2 + strcspn(slash + 2, "/") : slash));

	if (is_url)
		decode_percents(path);
	return path;
}

/* Whether the names before the first one with a wildcard exist. `glob` begins with a slash. */
static bool leading_names_exist(const char *glob, const struct rules_top *top)
{
	char *names = must(malloc(strlen(glob)));
	size_t length = 0, whole = 0;

	for (glob++; *glob && !strchr("*?[", *glob); glob++) {
		glob += *glob == '\\' && glob[1];
		if (*glob == '/')
			whole = length;
		names[length++] = *glob;
	}
	names[*glob ? whole : length] = '\0';

	bool exists = !*names || (top->has && top->has(top->context, names));

	free(names);
	return exists;
}

static void try_prefix(struct readings *readings, const char *prefix)
{
	const char *rest = readings->glob;

	for (; *prefix; prefix++, rest++) {
		rest += *rest == '\\' && *prefix != '\\';
		if (*rest != *prefix)
			return;
	}
	if (*rest != '/' || readings->exists)
		return;
	readings->exists = leading_names_exist(rest, readings->top);
	if (readings->exists || !readings->best)
		readings->best = rest;
}

static void try_prefixes(struct readings *readings, bool is_absolute)
{
	const struct rules_top *top = readings->top;
	char *path = must(path_tidy(top->path));
	bool is_local = top->typed && !nfsc_is_location(top->typed);
	char *typed = must(path_tidy(is_local ? top->typed : path));

	try_prefix(readings, is_absolute ? path : typed);
	try_prefix(readings, is_absolute ? typed : path);
	for (const char *tail = path; (tail = strchr(tail + 1, '/'));)
		try_prefix(readings, tail);
	free(typed);
	/* Below the root, a location differs from the path that it means only by its host. */
	if (strcmp(path, "/") == 0)
		try_prefix(readings, "");
	free(path);
}

char *anchor_below(const char *glob, const struct rules_top *top)
{
	bool is_negated = *glob == '!';
	const char *bare = glob + is_negated;
	const char *slash = strchr(bare, '/');

	if (!slash || !slash[strspn(slash, "/")])
		return NULL;
	bool is_location = nfsc_is_location(bare);
	char *tidy = path_of(bare), *meant = NULL;
	struct readings readings = {.top = top, .glob = tidy};

	try_prefixes(&readings, is_location || *bare == '/');
	if (readings.best && (is_location || !leading_names_exist(tidy, top))) {
		meant = must(malloc(strlen(readings.best) + sizeof "!/"));
		stpcpy(stpcpy(stpcpy(meant, is_negated ? "!" : ""), readings.best),
		       path_ends_with_slash(bare) ? "/" : "");
	}
	free(tidy);
	return meant;
}

bool anchor_is_whole(const char *glob, const struct rules_top *top)
{
	const char *bare = glob + (*glob == '!');
	char *path = must(path_tidy(top->path));
	bool is_whole = nfsc_is_location(bare) || path_is_below(bare, path);

	free(path);
	return is_whole;
}
