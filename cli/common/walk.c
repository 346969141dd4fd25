#include "walk.h"

#include "memory.h"
#include "path.h"
#include "report.h"
#include "values.h"
#include "when.h"

#include <stdlib.h>
#include <string.h>

struct rule {
	enum walk_rule kind;
	const char *glob;
	uint32_t number;
	nfsc_time when;
};

static const char *const flag_names[WALK_RULES] = {"--include",   "--exclude", "--type",
                                                   "--max-depth", "--newer",   "--older"};
static struct rule *rules;
static size_t rule_count;

static int apply(nfsc_walk *walk, const struct rule *rule, nfsc_error *error)
{
	switch (rule->kind) {
	case WALK_INCLUDE:
		return nfsc_walk_include(walk, rule->glob, error);
	case WALK_EXCLUDE:
		return nfsc_walk_exclude(walk, rule->glob, error);
	case WALK_TYPE:
		return nfsc_walk_type(walk, rule->number, error);
	case WALK_MAX_DEPTH:
		return nfsc_walk_max_depth(walk, rule->number, error);
	case WALK_NEWER:
		return nfsc_walk_newer(walk, rule->when, error);
	default:
		return nfsc_walk_older(walk, rule->when, error);
	}
}

static uint32_t parse_type(const char *text)
{
	static const char *const names[] = {"f", "d", "l", "file", "directory", "symlink", NULL};
	static const uint32_t types[] = {NFSC_TYPE_FILE, NFSC_TYPE_DIRECTORY, NFSC_TYPE_SYMLINK};

	return types[parse_choice(flag_names[WALK_TYPE], text, names) % 3];
}

void walk_add_rule(enum walk_rule rule, const char *value)
{
	const char *flag = flag_names[rule];
	struct rule added = {.kind = rule, .glob = value};
	nfsc_error error;

	if (rule == WALK_TYPE)
		added.number = parse_type(value);
	else if (rule == WALK_MAX_DEPTH)
		added.number = (uint32_t)parse_count(flag, value, 0, UINT32_MAX);
	else if (rule == WALK_NEWER || rule == WALK_OLDER)
		added.when = parse_when(flag, value);

	/* Try it now, while a refusal still means that nothing was done. */
	nfsc_walk *trial = must(nfsc_walk_new(0, NULL));
	int result = apply(trial, &added, &error);

	nfsc_walk_free(trial);
	if (result < 0)
		report_fatal(flag, &error);
	rules = must_grow(rules, rule_count, sizeof *rules);
	rules[rule_count++] = added;
}

void walk_free_rules(void)
{
	free(rules);
	rules = NULL;
	rule_count = 0;
}

bool walk_has_rule(enum walk_rule rule)
{
	for (size_t i = 0; i < rule_count; i++)
		if (rules[i].kind == rule)
			return true;
	return false;
}

bool walk_has_rules(void)
{
	return rule_count > 0;
}

static nfsc_walk *walk_with(uint32_t flags, enum partials partials, bool with_depth)
{
	nfsc_error error;
	nfsc_walk *walk = nfsc_walk_new(flags, &error);
	int result = walk ? 0 : -1;

	if (result == 0 && partials == PARTIALS_SKIP)
		result = nfsc_walk_exclude(walk, PARTIAL_PREFIX "*", &error);
	for (size_t i = 0; result == 0 && i < rule_count; i++)
		if (with_depth || rules[i].kind != WALK_MAX_DEPTH)
			result = apply(walk, &rules[i], &error);
	if (result < 0) {
		nfsc_walk_free(walk);
		report_fatal(NULL, &error);
	}
	return walk;
}

nfsc_walk *walk_new(uint32_t flags, enum partials partials)
{
	return walk_with(flags, partials, true);
}

bool walk_chooses_operand(const char *path, const nfsc_attrs *attrs)
{
	if (!walk_has_rules())
		return true;
	nfsc_walk *walk = walk_with(0, PARTIALS_KEEP, false);
	char *tidy = path_tidy(path);
	bool chosen = nfsc_walk_judge(walk, path_name(tidy), attrs) & NFSC_REPORT;

	free(tidy);
	nfsc_walk_free(walk);
	return chosen;
}

bool walk_is_partial(const char *name)
{
	return strncmp(name, PARTIAL_PREFIX, strlen(PARTIAL_PREFIX)) == 0;
}
