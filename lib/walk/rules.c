#include "walk/rules.h"

#include "base/attrs.h"
#include "base/error.h"
#include "base/snapshots.h"
#include "walk/wildcard.h"

#include <stdlib.h>
#include <string.h>

enum { WALK_FLAGS = 2 * NFSC_WALK_SNAPSHOTS - 1, GLOB_MAX = 4096 };

struct glob_rule {
	char *glob;
	bool includes, is_negated, is_anchored, only_directories;
};

nfsc_walk *nfsc_walk_new(uint32_t flags, nfsc_error *error)
{
	nfsc_walk *walk;

	if (flags > WALK_FLAGS)
		return NULL_AFTER(FAIL_MISUSE(error));
	if (!(walk = malloc(sizeof *walk)))
		return NULL_AFTER(fail_memory(error));
	*walk = (nfsc_walk){.flags = flags, .max_depth = UINT32_MAX};
	return walk;
}

static struct glob_rule *rule_at(const nfsc_walk *walk, size_t index)
{
	return index < walk->globs.count ? (struct glob_rule *)walk->globs.items + index : NULL;
}

void nfsc_walk_free(nfsc_walk *walk)
{
	if (!walk)
		return;
	for (size_t i = 0; i < walk->globs.count; i++)
		free(rule_at(walk, i)->glob);
	free(walk->globs.items);
	free(walk);
}

static int add_rule(nfsc_walk *walk, struct glob_rule rule, struct component glob,
                    nfsc_error *error)
{
	struct glob_rule *slot = NULL;

	if (!(rule.glob = strndup(glob.name, glob.length)) ||
	    !(slot = vector_add(&walk->globs, sizeof rule))) {
		free(rule.glob);
		return fail_memory(error);
	}
	*slot = rule;
	walk->has_includes |= rule.includes;
	return 0;
}

static int add_glob(nfsc_walk *walk, const char *text, bool includes, nfsc_error *error)
{
	struct glob_rule rule = {.includes = includes};
	struct component glob = {.name = text, .length = text ? strnlen(text, GLOB_MAX + 1) : 0};

	if (!walk || !text)
		return FAIL_MISUSE(error);
	if (glob.length > GLOB_MAX)
		return FAIL_USAGE(error, "a glob is over the limit of %d bytes", GLOB_MAX);
	rule.is_negated = *text == '!';
	glob.name += rule.is_negated;
	glob.length -= rule.is_negated;
	for (; glob.length > 0 && glob.name[glob.length - 1] == '/'; glob.length--)
		rule.only_directories = true;
	rule.is_anchored = memchr(glob.name, '/', glob.length) != NULL;
	/* People write "./build" for what .gitignore calls "/build". */
	while (glob.length > 0 &&
	       (glob.name[0] == '/' || (glob.length > 1 && strncmp(glob.name, "./", 2) == 0)))
		glob = (struct component){.name = glob.name + 1, .length = glob.length - 1};
	if (glob.length == 0)
		return FAIL_USAGE(error, "the glob '%s' can match nothing", text);
	return add_rule(walk, rule, glob, error);
}

int nfsc_walk_include(nfsc_walk *walk, const char *glob, nfsc_error *error)
{
	return add_glob(walk, glob, true, error);
}

int nfsc_walk_exclude(nfsc_walk *walk, const char *glob, nfsc_error *error)
{
	return add_glob(walk, glob, false, error);
}

int nfsc_walk_type(nfsc_walk *walk, uint32_t type, nfsc_error *error)
{
	if (!walk || type < NFSC_TYPE_FILE || type > NFSC_TYPE_FIFO)
		return FAIL_MISUSE(error);
	walk->types |= 1U << type;
	return 0;
}

int nfsc_walk_max_depth(nfsc_walk *walk, uint32_t depth, nfsc_error *error)
{
	if (!walk)
		return FAIL_MISUSE(error);
	walk->max_depth = depth;
	return 0;
}

int nfsc_walk_newer(nfsc_walk *walk, nfsc_time when, nfsc_error *error)
{
	if (!walk)
		return FAIL_MISUSE(error);
	walk->has_newer = true;
	walk->newer = when;
	return 0;
}

int nfsc_walk_older(nfsc_walk *walk, nfsc_time when, nfsc_error *error)
{
	if (!walk)
		return FAIL_MISUSE(error);
	walk->has_older = true;
	walk->older = when;
	return 0;
}

int nfsc_walk_filter(nfsc_walk *walk, nfsc_filter_fn *filter, void *context, nfsc_error *error)
{
	if (!walk)
		return FAIL_MISUSE(error);
	walk->filter = filter;
	walk->context = context;
	return 0;
}

nfsc_walk *rules_copy(const nfsc_walk *walk, nfsc_error *error)
{
	nfsc_walk *copy = nfsc_walk_new(0, error);
	const struct glob_rule *rule;
	bool needs_attrs;

	if (!copy || !walk)
		return copy;
	*copy = *walk;
	copy->globs = (struct vector){0};
	needs_attrs = walk->types || walk->has_newer || walk->has_older ||
	              (walk->flags & (NFSC_WALK_RECURSIVE | NFSC_WALK_FOLLOW | NFSC_WALK_TARGETS));
	for (size_t i = 0; (rule = rule_at(walk, i)); i++) {
		needs_attrs |= rule->only_directories;
		if (add_rule(copy, *rule,
		             (struct component){.name = rule->glob, .length = strlen(rule->glob)},
		             error) < 0) {
			nfsc_walk_free(copy);
			return NULL;
		}
	}
	if (needs_attrs)
		copy->flags &= ~(uint32_t)NFSC_WALK_NAMES_ONLY;
	return copy;
}

/*
 * Whether the last glob that matches is a plain one, not a negation; `otherwise` if none matches.
 * `name` is the last component of a path that starts at `path`.
 */
static bool last_match(const nfsc_walk *walk, bool includes, const char *path,
                       struct component name, bool is_directory, bool otherwise)
{
	struct component whole = {.name = path, .length = (size_t)(name.name - path) + name.length};

	for (size_t i = walk->globs.count; i > 0; i--) {
		const struct glob_rule *rule = rule_at(walk, i - 1);

		if (rule->includes == includes && (is_directory || !rule->only_directories) &&
		    wildcard_matches(rule->glob, rule->is_anchored ? whole : name))
			return !rule->is_negated;
	}
	return otherwise;
}

static bool attrs_qualify(const nfsc_walk *walk, const nfsc_attrs *attrs)
{
	return !attrs || ((!walk->types ||
	                   (attrs->type <= NFSC_TYPE_FIFO && (walk->types & 1U << attrs->type))) &&
	                  (!walk->has_newer || time_compare(attrs->mtime, walk->newer) > 0) &&
	                  (!walk->has_older || time_compare(attrs->mtime, walk->older) < 0));
}

int nfsc_walk_judge(const nfsc_walk *walk, const char *path, const nfsc_attrs *attrs)
{
	bool is_directory = attrs && attrs->type == NFSC_TYPE_DIRECTORY, is_included;
	struct component name = {.name = path};
	uint32_t depth = 0;
	int verdict = 0;

	if (!walk || !path)
		return 0;
	is_included = !walk->has_includes;
	for (const char *rest = path; !path_is_spent(rest); depth++) {
		name = path_next(&rest);
		is_included = last_match(walk, true, path, name,
		                         is_directory || !path_is_spent(rest), is_included);
	}
	if (depth > walk->max_depth || last_match(walk, false, path, name, is_directory, false))
		return 0;
	if (is_included && attrs_qualify(walk, attrs))
		verdict |= NFSC_REPORT;
	if (is_directory && (walk->flags & NFSC_WALK_RECURSIVE) && depth < walk->max_depth &&
	    ((walk->flags & NFSC_WALK_SNAPSHOTS) || !is_snapshot_name(name.name)))
		verdict |= NFSC_ENTER;
	return verdict && walk->filter ? verdict & walk->filter(walk->context, path, attrs)
	                               : verdict;
}
