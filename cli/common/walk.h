/* The flags that choose entries in a tree, which flags_next collects. */
#ifndef CLI_COMMON_WALK_H
#define CLI_COMMON_WALK_H

#include <nfsclient.h>

#include <stdbool.h>

/* Starts the name of a file that nfscp has not finished. */
#define PARTIAL_PREFIX ".nfscp-"

enum walk_rule {
	WALK_INCLUDE,
	WALK_EXCLUDE,
	WALK_TYPE,
	WALK_MAX_DEPTH,
	WALK_NEWER,
	WALK_OLDER,
	WALK_RULES
};

enum partials { PARTIALS_SKIP, PARTIALS_KEEP };

/* For flags_next. A bad value is a usage error. */
void walk_add_rule(enum walk_rule rule, const char *value);
/* For tool_finish. */
void walk_free_rules(void);

bool walk_has_rule(enum walk_rule rule);
bool walk_has_rules(void);
/* A walk with NFSC_WALK_* `flags` and the user's rules. A failure ends the program. */
nfsc_walk *walk_new(uint32_t flags, enum partials partials);
/* Whether the rules choose an operand itself, by its last name and its attributes. */
bool walk_chooses_operand(const char *path, const nfsc_attrs *attrs);
bool walk_is_partial(const char *name);

#endif
