/* The flags that choose entries in a tree, local or remote. flags_next collects them. */
#ifndef CLI_COMMON_RULES_H
#define CLI_COMMON_RULES_H

#include "list.h"

#include <nfsclient.h>

#include <stdbool.h>

enum rule_kind {
	RULE_INCLUDE,
	RULE_EXCLUDE,
	RULE_INCLUDE_FROM, /* stands for the file; each of its lines is a rule too */
	RULE_EXCLUDE_FROM,
	RULE_TYPE,
	RULE_MAX_DEPTH,
	RULE_NEWER,
	RULE_OLDER,
	RULE_USER,
	RULE_GROUP,
	RULE_MIN_SIZE,
	RULE_MAX_SIZE,
	RULE_KINDS
};
enum partials { PARTIALS_SKIP, PARTIALS_KEEP };

struct rule {
	enum rule_kind kind;
	const char *glob; /* or another value, as it was typed */
	uint64_t number;
	nfsc_time when;
	bool is_from_file;
	struct list lines; /* of a file */
};

/* An operand that is walked. */
struct rules_top {
	const char *path; /* absolute */
	const char *typed;
	/* Whether a relative path exists below it, with no symlink followed in the last place. */
	bool (*has)(void *context, const char *below);
	void *context;
};

/* For flags_next. A bad value is a usage error. */
void rules_add(enum rule_kind kind, const char *value);
void rules_add_snapshots(void);
void rules_set_time(const char *name);
/* After the last flag: rules that can choose nothing are a usage error. */
void rules_check(bool shows_times);
/* For tool_finish. */
void rules_free(void);

bool rules_have(enum rule_kind kind);
/* Whether any rule narrows the choice, which --snapshots does not. */
bool rules_given(void);
/*
 * A flag that was given and that chooses by attributes, or NULL. Such a flag may judge a source
 * and its copy differently, and so hides part of the source from --delete.
 */
const char *rules_narrowing_flag(void);
/* The time that --time names. */
nfsc_time rules_time(const nfsc_attrs *attrs);
/* From now on the limits on size leave out only regular files, as rsync's do. */
void rules_limit_only_files(void);
/* The verdict of the rules on attributes. A filter that replaces a walk's own must include it. */
int rules_filter(const nfsc_attrs *attrs);
/*
 * A walk with NFSC_WALK_* `flags` and the rules, whose globs may begin with one of the operands:
 * see anchor.h. A failure ends the program.
 */
nfsc_walk *rules_new_walk_below(uint32_t flags, enum partials partials,
                                const struct rules_top *tops, size_t count);
/* Whether the rules choose an operand itself, by its last name and its attributes. */
bool rules_choose_operand(const char *path, const nfsc_attrs *attrs);

/* Whether this is a directory in which a file system shows its snapshots, without --snapshots. */
bool rules_is_snapshot(const char *path, const nfsc_attrs *attrs);

#endif
