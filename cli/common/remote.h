/* Operands that name something on a server. Parse them all, after the flags, before acting. */
#ifndef CLI_COMMON_REMOTE_H
#define CLI_COMMON_REMOTE_H

#include "rules.h"

#include <nfsclient.h>

#include <stdbool.h>

/* Lasts until tool_finish. */
struct remote {
	const char *text; /* for messages: as it was typed, or a match's URL */
	const nfsc_location *location;
	nfsc *client;
	const char *path;        /* absolute; "/" for nfs://HOST */
	const char *tidy;        /* `path`, as path_tidy has it */
	const char *pattern;     /* if it is a glob; else NULL */
	const nfsc_entry *match; /* of a wildcard, with no symlink followed; else NULL */
};

/* free() the items. */
struct remotes {
	const struct remote **items;
	size_t count;
};

enum wildcards { WILDCARDS_LITERAL, WILDCARDS_EXPAND };

/* A bad location ends the program with status 2. Does no I/O. */
const struct remote *remote_parse(const char *text, enum wildcards wildcards);
/*
 * Parses the operands that follow the flags, then the items of --files-from, which are literal.
 * It is a usage error to give neither.
 */
struct remotes remote_parse_operands(int argc, char **argv, enum wildcards wildcards);

/* Another absolute path on the same server, with the same options. It is literal. */
const struct remote *remote_beside(const struct remote *remote, const char *path);
/* The directory that holds it, by its path as text. */
const struct remote *remote_parent(const struct remote *remote);
/* Whether it is nfs://HOST, with no path at all. */
bool remote_is_host(const struct remote *remote);
void remotes_append(struct remotes *remotes, const struct remote *remote);

/* Appends a glob's matches, or any other operand itself. Reports what fails. */
void remote_expand(const struct remote *remote, struct remotes *into);
/* Puts each glob's matches in its place. */
void remote_expand_all(struct remotes *remotes);
/*
 * The same for --glob, which also expands HOST:/PATH and the items of a list. Without `must_match`,
 * a glob that matches nothing is no failure.
 */
void remote_glob_all(struct remotes *remotes, bool must_match);
/* Whether a literal operand does not exist, although --glob would find something for it. */
bool remote_needs_glob(const struct remote *remote);

/* The URL of `below` (a path relative to the operand, or ""), for free(). NULL without memory. */
char *remote_url(const struct remote *remote, const char *below);
/* servers_report, for the operand or a path below it. */
void remote_report(const struct remote *remote, const char *below, const nfsc_error *error);

/* Why a path, local or remote, that looks right may not have been found; or NULL. */
const char *path_spelling_hint(const char *path);
/* The operand, for rules_new_walk_below. */
struct rules_top remote_top(const struct remote *remote);

/* For tool_finish. */
void remote_free_all(void);

#endif
