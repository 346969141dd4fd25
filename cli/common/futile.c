#include "futile.h"

#include "base/attrs.h"
#include "memory.h"
#include "path.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_plain(const struct rule *rule, enum rule_kind kind)
{
	return rule->kind == kind && *rule->glob != '!';
}

/* Whether it matches every name at the top of a tree, so that nothing below is reached either. */
static bool matches_everything(const char *glob)
{
	glob += strncmp(glob, "./", 2) == 0;
	glob += strspn(glob, "/");
	while (strncmp(glob, "**/", 3) == 0 && glob[3])
		glob += 3;
	return *glob && !glob[strspn(glob, "*")];
}

static bool is_anchored(const char *glob)
{
	const char *slash = strchr(glob, '/');

	return slash && slash[strspn(slash, "/")];
}

/* Whether an exclusion matches `path`, or a directory above it. */
static bool excludes_path(const char *exclusion, char *path, bool is_directory)
{
	nfsc_walk *walk = must(nfsc_walk_new(0, NULL));
	nfsc_attrs attrs = {.type = is_directory ? NFSC_TYPE_DIRECTORY : NFSC_TYPE_FILE};
	char *slash;
	bool excluded;

	nfsc_walk_exclude(walk, exclusion, NULL);
	while (!(excluded = !nfsc_walk_judge(walk, path, &attrs)) && (slash = strrchr(path, '/'))) {
		*slash = '\0';
		attrs.type = NFSC_TYPE_DIRECTORY;
	}
	nfsc_walk_free(walk);
	return excluded;
}

/*
 * Whether an exclusion certainly leaves nothing of an inclusion. If one that has only stars matches
 * the other's text, it matches all that this text can stand for.
 */
static bool covers(const char *exclusion, const char *inclusion)
{
	if (strcmp(exclusion, inclusion) == 0)
		return true;
	if (strpbrk(exclusion, "?[\\") || strpbrk(inclusion, "[\\") || strstr(inclusion, "**") ||
	    (is_anchored(exclusion) && !is_anchored(inclusion)))
		return false;
	/* The first names of an anchored inclusion may be the operand, which is not judged. */
	if (is_anchored(inclusion) && !is_anchored(exclusion)) {
		char *trimmed = must(path_trim(inclusion));

		inclusion += path_name(trimmed) - trimmed;
		free(trimmed);
	}
	char *path = must(path_tidy(inclusion));
	bool covered = excludes_path(exclusion, path + 1, path_ends_with_slash(inclusion));

	free(path);
	return covered;
}

/* The exclusion that removes all of `inclusion`, or of the tree if that is NULL; or NULL. */
static const char *find_cover(const struct rule *rules, size_t count, const char *inclusion)
{
	while (count-- > 0) {
		const char *glob = rules[count].glob;

		if (rules[count].kind != RULE_EXCLUDE)
			continue;
		if (*glob == '!')
			return NULL;
		if (inclusion ? covers(glob, inclusion) : matches_everything(glob))
			return glob;
	}
	return NULL;
}

static void check_exclusions(const struct rule *rules, size_t count)
{
	const char *all = find_cover(rules, count, NULL);
	char spelling[512] = "";
	size_t length = 0;

	if (!all)
		return;
	/* rsync needs the inclusion of every directory; here it would choose all below them. */
	for (size_t i = 0; i < count && length < sizeof spelling; i++)
		if (is_plain(&rules[i], RULE_INCLUDE) && strcmp(rules[i].glob, "*/") != 0)
			length += (size_t)snprintf(spelling + length, sizeof spelling - length,
			                           " --include '%s'", rules[i].glob);
	report_usage("--exclude '%s' leaves nothing to choose, since an exclusion wins over every "
	             "--include; to choose only some names, write just%s",
	             all, *spelling ? spelling : " --include GLOB");
}

static void check_inclusions(const struct rule *rules, size_t count)
{
	const char *inclusion = NULL, *cover = NULL, *negation = NULL;

	for (size_t i = 0; i < count; i++) {
		if (is_plain(&rules[i], RULE_INCLUDE)) {
			inclusion = rules[i].glob;
			if (!(cover = find_cover(rules, count, inclusion)))
				return;
		} else if (rules[i].kind == RULE_INCLUDE) {
			negation = rules[i].glob;
		}
	}
	if (inclusion)
		report_usage("--exclude '%s' leaves nothing of --include '%s', since an exclusion "
		             "wins; for an exception to it, write --exclude '%s' --exclude '!%s'",
		             cover, inclusion, cover, inclusion);
	if (negation)
		report_usage("--include '%s' only takes back an earlier --include, so nothing is "
		             "chosen; for all but that, write --exclude '%s'",
		             negation, negation + 1);
}

static void check_times(const struct rule *newer, const struct rule *older)
{
	if (newer && older && time_compare(newer->when, older->when) >= 0)
		report_usage("nothing can be both --newer '%s' and --older '%s': give --newer the "
		             "earlier time, as in --newer 30d --older 7d",
		             newer->glob, older->glob);
}

static void check_sizes(const struct rule *least, const struct rule *most)
{
	if (least && most && least->number > most->number)
		report_usage("nothing can have both --min-size %s and --max-size %s: give "
		             "--min-size the smaller one",
		             least->glob, most->glob);
}

void futile_refuse(const struct rule *rules, size_t count, const struct rule *const *last)
{
	check_exclusions(rules, count);
	check_inclusions(rules, count);
	check_times(last[RULE_NEWER], last[RULE_OLDER]);
	check_sizes(last[RULE_MIN_SIZE], last[RULE_MAX_SIZE]);
}
