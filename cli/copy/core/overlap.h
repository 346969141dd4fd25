/* Whether SOURCE and DEST lie in one another, by whatever ways they are reached. */
#ifndef CLI_COPY_CORE_OVERLAP_H
#define CLI_COPY_CORE_OVERLAP_H

#include "../../tree/identity.h"

struct copier;
struct source;

/* A directory and those above it. */
struct ancestry {
	struct tree_item *directories;
	size_t count;
};

/* Climbs as far as it is allowed to. */
int ancestry_trace(struct ancestry *ancestry, struct tree *tree, struct tree_node *dir,
                   nfsc_error *error);
void ancestry_free(struct ancestry *ancestry);

/* These fail if there is an overlap, and may write to DEST to find out. */

/* For a source that is a directory, before it is copied. */
int overlap_check(struct source *source, nfsc_error *error);
/* Before anything is deleted, when attributes that differ are no longer enough. */
int overlap_check_thoroughly(const struct source *source, nfsc_error *error);
/* For a directory that is met in SOURCE. */
int overlap_check_source_directory(struct copier *copier, const struct tree_item *from,
                                   nfsc_error *error);
/* For one in DEST that `from` will be copied onto, or that will be removed. */
int overlap_check_old_directory(const struct source *source, const struct tree_item *from,
                                const struct tree_item *old, nfsc_error *error);
/* For a source that is no directory, and `old`, which has `name` in the directory `holder`. */
bool overlap_is_same_file(const struct source *source, const struct tree_item *old,
                          struct place holder, const char *name);

/* Whether the directory `outer` is `inner`, or lies above it: 1 or 0. It writes to neither. */
int overlap_holds(const struct tree_item *outer, const struct tree_item *inner, nfsc_error *error);

#endif
