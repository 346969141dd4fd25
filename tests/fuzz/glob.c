/* A walk's globs. The input is a glob, a NUL and a path. */
#include "fuzz.h"

#include "walk/wildcard.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C library's matcher can take exponential time. */
enum { ORACLE_MAX = 24 };

static bool matches(const char *glob, const char *text)
{
	return wildcard_matches(glob, (struct component){text, strlen(text)});
}

static bool matches_below(const char *glob_start, const char *glob, const char *directories,
                          const char *text)
{
	char *whole_glob, *whole_text;
	bool result;

	REQUIRE(asprintf(&whole_glob, "%s%s", glob_start, glob) >= 0);
	REQUIRE(asprintf(&whole_text, "%s%s", directories, text) >= 0);
	result = matches(whole_glob, whole_text);
	free(whole_glob);
	free(whole_text);
	return result;
}

/* Leaves out "**", and what POSIX leaves open: odd backslashes, unclosed and nested brackets. */
static bool means_the_same_to_posix(const char *glob)
{
	const char *bracket = strchr(glob, '[');
	size_t length = strlen(glob);

	if (length == 0 || length > ORACLE_MAX || strstr(glob, "**") || strstr(glob, "\\/") ||
	    glob[length - 1] == '\\')
		return false;
	return !bracket ||
	       (!strpbrk(bracket + 1, "[\\") && strlen(bracket) > 3 && strchr(bracket + 3, ']'));
}

static void require_matches_itself(const char *text)
{
	char *quoted = calloc(2, strlen(text) + 1);

	REQUIRE(quoted);
	for (size_t i = 0; text[i]; i++) {
		quoted[2 * i] = '\\';
		quoted[2 * i + 1] = text[i];
	}
	REQUIRE(matches(quoted, text) && !matches_below("", quoted, "x", text));
	free(quoted);
}

static void try_wildcard(const char *glob, const char *text)
{
	bool result = matches(glob, text);

	if (means_the_same_to_posix(glob))
		REQUIRE(result == (fnmatch(glob, text, FNM_PATHNAME) == 0));
	REQUIRE(matches_below("a/", glob, "a/", text) == result);
	if (result)
		REQUIRE(matches_below("**/", glob, "", text) &&
		        matches_below("**/", glob, "a/b/", text));
	require_matches_itself(text);
}

/* The verdict with the glob as an include, an exclude, or both. */
static int judge(const char *glob, bool includes, bool excludes, const char *path, uint32_t type)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE | NFSC_WALK_SNAPSHOTS, NULL);
	nfsc_error error;
	int result = includes ? nfsc_walk_include(walk, glob, &error) : 0;

	if (result == 0 && excludes)
		result = nfsc_walk_exclude(walk, glob, &error);
	if (result < 0)
		require_error(-EINVAL, &error);
	else
		result = nfsc_walk_judge(walk, path, &(nfsc_attrs){.type = type});
	nfsc_walk_free(walk);
	return result;
}

static void try_rules(const char *glob, const char *path, uint32_t type)
{
	int entered = type == NFSC_TYPE_DIRECTORY ? NFSC_ENTER : 0;
	int included = judge(glob, true, false, path, type);
	int spared = judge(glob, false, true, path, type);

	REQUIRE((included < 0) == (spared < 0));
	if (included < 0)
		return;
	REQUIRE((included & ~NFSC_REPORT) == entered);
	REQUIRE(spared == 0 || spared == (NFSC_REPORT | entered));
	REQUIRE(judge(glob, true, true, path, type) == (included & spared));
	/* What it would exclude it includes, and beyond that only what is below a match. */
	REQUIRE(spared || (included & NFSC_REPORT));
	REQUIRE(!spared || !(included & NFSC_REPORT) || strchr(path, '/'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {data, size, false};
	char *glob = take_text(&input), *path = take_text(&input);

	if (strlen(path) < PATH_LIMIT / 2 && !path_is_spent(path)) {
		try_wildcard(glob, path);
		try_rules(glob, path, NFSC_TYPE_FILE);
		try_rules(glob, path, NFSC_TYPE_DIRECTORY);
	}
	free(glob);
	free(path);
	return 0;
}
