#include "rules.h"

#include "anchor.h"
#include "base/snapshots.h"
#include "futile.h"
#include "memory.h"
#include "partial_name.h"
#include "path.h"
#include "report.h"
#include "values.h"
#include "when.h"

#include <stdlib.h>
#include <string.h>

static const char *const flag_names[RULE_KINDS] = {"--include",   "--exclude", "--type",
                                                   "--max-depth", "--newer",   "--older"};
static struct rule *rules;
static size_t rule_count;
static bool enters_snapshots;

static int apply(nfsc_walk *walk, const struct rule *rule, nfsc_error *error)
{
	switch (rule->kind) {
	case RULE_INCLUDE:
		return nfsc_walk_include(walk, rule->glob, error);
	case RULE_EXCLUDE:
		return nfsc_walk_exclude(walk, rule->glob, error);
	case RULE_TYPE:
		return nfsc_walk_type(walk, rule->number, error);
	case RULE_MAX_DEPTH:
		return nfsc_walk_max_depth(walk, rule->number, error);
	case RULE_NEWER:
		return nfsc_walk_newer(walk, rule->when, error);
	default:
		return nfsc_walk_older(walk, rule->when, error);
	}
}

static uint32_t parse_type(const char *text)
{
	static const char *const names[] = {"f", "d", "l", "file", "directory", "symlink", NULL};
	static const uint32_t types[] = {NFSC_TYPE_FILE, NFSC_TYPE_DIRECTORY, NFSC_TYPE_SYMLINK};

	return types[parse_choice(flag_names[RULE_TYPE], text, names) % 3];
}

void rules_add(enum rule_kind kind, const char *value)
{
	const char *flag = flag_names[kind];
	struct rule added = {.kind = kind, .glob = value};
	nfsc_error error;

	if (kind == RULE_TYPE)
		added.number = parse_type(value);
	else if (kind == RULE_MAX_DEPTH)
		added.number = (uint32_t)parse_count(flag, value, 0, UINT32_MAX);
	else if (kind == RULE_NEWER || kind == RULE_OLDER)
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

void rules_add_snapshots(void)
{
	enters_snapshots = true;
}

void rules_check(void)
{
	futile_refuse(rules, rule_count);
}

void rules_free(void)
{
	free(rules);
	rules = NULL;
	rule_count = 0;
}

bool rules_have(enum rule_kind kind)
{
	for (size_t i = 0; i < rule_count; i++)
		if (rules[i].kind == kind)
			return true;
	return false;
}

bool rules_given(void)
{
	return rule_count > 0;
}

/* The glob as it is written stays too: it may be meant for another of the operands. */
static int apply_below(nfsc_walk *walk, const struct rule *rule, const struct rules_top *tops,
                       size_t count, nfsc_error *error)
{
	bool is_glob = rule->kind == RULE_INCLUDE || rule->kind == RULE_EXCLUDE;
	int result = apply(walk, rule, error);

	for (size_t i = 0; result == 0 && is_glob && i < count; i++) {
		char *meant = anchor_below(rule->glob, &tops[i]);

		if (meant)
			result = apply(walk, &(struct rule){.kind = rule->kind, .glob = meant},
			               error);
		free(meant);
	}
	return result;
}

static nfsc_walk *walk_with(uint32_t flags, bool with_depth, const struct rules_top *tops,
                            size_t count)
{
	nfsc_error error;
	nfsc_walk *walk =
		nfsc_walk_new(flags | (enters_snapshots ? NFSC_WALK_SNAPSHOTS : 0), &error);
	int result = walk ? 0 : -1;

	for (size_t i = 0; result == 0 && i < rule_count; i++)
		if (with_depth || rules[i].kind != RULE_MAX_DEPTH)
			result = apply_below(walk, &rules[i], tops, count, &error);
	if (result < 0) {
		nfsc_walk_free(walk);
		report_fatal(NULL, &error);
	}
	return walk;
}

static int skip_partials(void *context, const char *path, const nfsc_attrs *attrs)
{
	(void)context, (void)attrs;
	return is_partial_name(path_name(path)) ? 0 : NFSC_REPORT | NFSC_ENTER;
}

nfsc_walk *rules_new_walk_below(uint32_t flags, enum partials partials,
                                const struct rules_top *tops, size_t count)
{
	nfsc_walk *walk = walk_with(flags, true, tops, count);

	if (partials == PARTIALS_SKIP)
		nfsc_walk_filter(walk, skip_partials, NULL, NULL);
	return walk;
}

bool rules_choose_operand(const char *path, const nfsc_attrs *attrs)
{
	if (!rules_given())
		return true;
	nfsc_walk *walk = walk_with(0, false, NULL, 0);
	char *tidy = must(path_tidy(path));
	bool chosen = nfsc_walk_judge(walk, path_name(tidy), attrs) & NFSC_REPORT;

	free(tidy);
	nfsc_walk_free(walk);
	return chosen;
}

bool rules_is_snapshot(const char *path, const nfsc_attrs *attrs)
{
	return !enters_snapshots && attrs->type == NFSC_TYPE_DIRECTORY &&
	       is_snapshot_name(path_name(path));
}
