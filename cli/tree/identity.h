/* Whether two names are one file. Where attributes cannot tell, experiment.h can. */
#ifndef CLI_TREE_IDENTITY_H
#define CLI_TREE_IDENTITY_H

#include "tree.h"

/* Something that was found, and what it was like then. */
struct tree_item {
	struct tree *tree;
	struct tree_node *node;
	nfsc_attrs attrs;
};

enum identity { IDENTITY_DIFFERENT, IDENTITY_UNKNOWN, IDENTITY_SAME };

/* Makes no call. What destroys needs "different", and what links needs "same". */
enum identity identity_judge(const struct tree_item *a, const struct tree_item *b);
/* Whether they are the same, or have one fileid and are seen through two mounts or exports. */
bool identity_is_likely_same(const struct tree_item *a, const struct tree_item *b);
/* Whether both are seen through one mount or export, so that their fileids can be compared. */
bool identity_is_one_view(const struct tree_item *a, const struct tree_item *b);
/* Whether their times could be one file's, seen by two ways that round differently. */
bool identity_times_agree(const nfsc_attrs *a, const nfsc_attrs *b);

/* The files that have been met, to recognise their other names. A zeroed one is empty. */
struct file_set {
	void *files;
};

/* Where a file was met. `host` tells servers apart and must last; `handle` is NULL if local. */
struct sighting {
	const char *host;
	const nfsc_handle *handle;
	const nfsc_attrs *attrs;
};

struct sighting sighting_of(const struct tree_item *item);
/*
 * Gives what was stored for a file, or NULL. One file can have several handles (RFC 1813, 2.6), so
 * a file with the same fileid and attributes is given too, as IDENTITY_UNKNOWN.
 */
void *file_set_find(struct file_set *set, struct sighting sighting, enum identity *identity);
/* False without memory. */
bool file_set_add(struct file_set *set, struct sighting sighting, void *value);

void file_set_free(struct file_set *set);

#endif
