#include "rules.h"

#include "anchor.h"
#include "base/attrs.h"
#include "base/snapshots.h"
#include "futile.h"
#include "ids.h"
#include "memory.h"
#include "partial_name.h"
#include "path.h"
#include "report.h"
#include "values.h"
#include "when.h"

#include <stdlib.h>
#include <string.h>

enum time_kind { TIME_MODIFIED, TIME_ACCESSED, TIME_CHANGED };

static const char *const flag_names[RULE_KINDS] = {
	[RULE_INCLUDE] = "--include",
	[RULE_EXCLUDE] = "--exclude",
	[RULE_INCLUDE_FROM] = "--include-from",
	[RULE_EXCLUDE_FROM] = "--exclude-from",
	[RULE_TYPE] = "--type",
	[RULE_MAX_DEPTH] = "--max-depth",
	[RULE_NEWER] = "--newer",
	[RULE_OLDER] = "--older",
	[RULE_USER] = "--user",
	[RULE_GROUP] = "--group",
	[RULE_MIN_SIZE] = "--min-size",
	[RULE_MAX_SIZE] = "--max-size",
};
static struct rule *rules;
static size_t rule_count;
/* The last rule of each kind, or NULL; set once the flags have been read. */
static const struct rule *last[RULE_KINDS];
static enum time_kind time_kind;
static bool enters_snapshots, has_time, limits_only_files;

static int apply(nfsc_walk *walk, const struct rule *rule, nfsc_error *error)
{
	switch (rule->kind) {
	case RULE_INCLUDE:
		return nfsc_walk_include(walk, rule->glob, error);
	case RULE_EXCLUDE:
		return nfsc_walk_exclude(walk, rule->glob, error);
	case RULE_TYPE:
		return nfsc_walk_type(walk, (uint32_t)rule->number, error);
	case RULE_MAX_DEPTH:
		return nfsc_walk_max_depth(walk, (uint32_t)rule->number, error);
	default:
		return 0; /* left to rules_filter */
	}
}

static uint32_t parse_type(const char *text)
{
	static const char *const names[] = {"f", "d", "l", "file", "directory", "symlink", NULL};
	static const uint32_t types[] = {NFSC_TYPE_FILE, NFSC_TYPE_DIRECTORY, NFSC_TYPE_SYMLINK};

	return types[parse_choice(flag_names[RULE_TYPE], text, names) % 3];
}

/* Tries it at once, while a refusal still means that nothing was done. */
static void append(const char *origin, const struct rule *rule)
{
	nfsc_walk *trial = must(nfsc_walk_new(0, NULL));
	nfsc_error error;
	int result = apply(trial, rule, &error);

	nfsc_walk_free(trial);
	if (result < 0)
		report_fatal(origin, &error);
	rules = must_grow(rules, rule_count, sizeof *rules);
	rules[rule_count++] = *rule;
}

static void append_lines(const struct rule *file)
{
	enum rule_kind kind = file->kind == RULE_INCLUDE_FROM ? RULE_INCLUDE : RULE_EXCLUDE;

	/* With no inclusion at all, everything would be chosen. */
	if (kind == RULE_INCLUDE && file->lines.count == 0)
		report_usage("--include-from: %s holds no glob, so it chooses nothing", file->glob);
	for (size_t i = 0; i < file->lines.count; i++)
		append(file->glob, &(struct rule){.kind = kind,
		                                  .glob = file->lines.items[i],
		                                  .is_from_file = true});
}

void rules_add(enum rule_kind kind, const char *value)
{
	const char *flag = flag_names[kind];
	struct rule added = {.kind = kind, .glob = value};

	if (kind == RULE_TYPE)
		added.number = parse_type(value);
	else if (kind == RULE_MAX_DEPTH)
		added.number = parse_count(flag, value, 0, UINT32_MAX);
	else if (kind == RULE_NEWER || kind == RULE_OLDER)
		added.when = parse_when(flag, value);
	else if (kind == RULE_USER)
		added.number = ids_parse_user(value);
	else if (kind == RULE_GROUP)
		added.number = ids_parse_group(value);
	else if (kind == RULE_MIN_SIZE || kind == RULE_MAX_SIZE)
		added.number = parse_size(flag, value);
	else if (kind == RULE_INCLUDE_FROM || kind == RULE_EXCLUDE_FROM)
		added.lines = list_read_globs(value);
	append(flag, &added);
	if (kind == RULE_INCLUDE_FROM || kind == RULE_EXCLUDE_FROM)
		append_lines(&added);
}

void rules_add_snapshots(void)
{
	enters_snapshots = true;
}

void rules_set_time(const char *name)
{
	static const char *const names[] = {"mtime", "atime", "ctime", NULL};

	time_kind = (enum time_kind)parse_choice("--time", name, names);
	has_time = true;
}

void rules_limit_only_files(void)
{
	limits_only_files = true;
}

void rules_check(bool shows_times)
{
	for (size_t i = 0; i < rule_count; i++)
		last[rules[i].kind] = &rules[i];
	if (has_time && !shows_times && !last[RULE_NEWER] && !last[RULE_OLDER])
		report_usage("--time only names the time that --newer and --older compare: add one "
		             "of them");
	futile_refuse(rules, rule_count, last);
}

void rules_free(void)
{
	for (size_t i = 0; i < rule_count; i++)
		list_free(&rules[i].lines);
	free(rules);
	rules = NULL;
	rule_count = 0;
	memset(last, 0, sizeof last);
}

bool rules_have(enum rule_kind kind)
{
	return last[kind] != NULL;
}

bool rules_given(void)
{
	return rule_count > 0;
}

const char *rules_narrowing_flag(void)
{
	for (enum rule_kind kind = RULE_TYPE; kind < RULE_KINDS; kind++)
		if (last[kind] && kind != RULE_MAX_DEPTH)
			return flag_names[kind];
	return NULL;
}

nfsc_time rules_time(const nfsc_attrs *attrs)
{
	if (time_kind == TIME_MODIFIED)
		return attrs->mtime;
	return time_kind == TIME_ACCESSED ? attrs->atime : attrs->ctime;
}

/* Any of several users or groups will do. */
static bool has_id(enum rule_kind kind, uint32_t id)
{
	for (size_t i = 0; last[kind] && i < rule_count; i++)
		if (rules[i].kind == kind && rules[i].number == id)
			return true;
	return !last[kind];
}

static bool has_size(const nfsc_attrs *attrs)
{
	const struct rule *least = last[RULE_MIN_SIZE], *most = last[RULE_MAX_SIZE];

	if (limits_only_files && attrs->type != NFSC_TYPE_FILE)
		return true;
	return (!least || attrs->size >= least->number) && (!most || attrs->size <= most->number);
}

static bool is_in_period(nfsc_time time)
{
	const struct rule *newer = last[RULE_NEWER], *older = last[RULE_OLDER];

	return (!newer || time_compare(time, newer->when) > 0) &&
	       (!older || time_compare(time, older->when) < 0);
}

int rules_filter(const nfsc_attrs *attrs)
{
	/* A walk offers what it could not examine as a directory with no numbers: tell of that. */
	bool is_unknown = !attrs || (attrs->type == NFSC_TYPE_DIRECTORY && !attrs->nlink &&
	                             !attrs->fileid && !attrs->mode);
	bool chosen =
		is_unknown || (has_id(RULE_USER, attrs->uid) && has_id(RULE_GROUP, attrs->gid) &&
	                       has_size(attrs) && is_in_period(rules_time(attrs)));

	return NFSC_ENTER | (chosen ? NFSC_REPORT : 0);
}

static int keep_partials(void *context, const char *path, const nfsc_attrs *attrs)
{
	(void)context, (void)path;
	return rules_filter(attrs);
}

static int skip_partials(void *context, const char *path, const nfsc_attrs *attrs)
{
	(void)context;
	return is_partial_name(path_name(path)) ? 0 : rules_filter(attrs);
}

/* The glob as it is written stays too: it may be meant for another of the operands. */
static int apply_below(nfsc_walk *walk, const struct rule *rule, const struct rules_top *tops,
                       size_t count, nfsc_error *error)
{
	bool is_glob = rule->kind == RULE_INCLUDE || rule->kind == RULE_EXCLUDE;
	int result = apply(walk, rule, error);

	for (size_t i = 0; result == 0 && is_glob && i < count; i++) {
		bool as_written = rule->is_from_file && !anchor_is_whole(rule->glob, &tops[i]);
		char *meant = as_written ? NULL : anchor_below(rule->glob, &tops[i]);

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

	if (rules_narrowing_flag())
		flags &= ~(uint32_t)NFSC_WALK_NAMES_ONLY;
	nfsc_walk *walk =
		nfsc_walk_new(flags | (enters_snapshots ? NFSC_WALK_SNAPSHOTS : 0), &error);
	int result = walk ? nfsc_walk_filter(walk, keep_partials, NULL, &error) : -1;

	for (size_t i = 0; result == 0 && i < rule_count; i++)
		if (with_depth || rules[i].kind != RULE_MAX_DEPTH)
			result = apply_below(walk, &rules[i], tops, count, &error);
	if (result < 0) {
		nfsc_walk_free(walk);
		report_fatal(NULL, &error);
	}
	return walk;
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
