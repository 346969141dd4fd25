/* When two names are one file. */
#ifndef CLI_TREE_IDENTITY_H
#define CLI_TREE_IDENTITY_H

#include "tree.h"

/* Something that was found, and what it was like then. */
struct tree_item {
	struct tree *tree;
	struct tree_node *node;
	nfsc_attrs attrs;
};

/* Equal for the hard links to one file of one tree. */
struct identity {
	const struct tree *tree;
	uint64_t fsid;
	uint64_t fileid;
	/* A fileid can be used again at once, or be the same for many files. */
	uint64_t size;
	nfsc_time mtime;
	nfsc_handle handle;
};

void identity_of(const struct tree_item *found, struct identity *identity);
/* For tsearch, over structures that begin with an identity. */
int identity_compare(const void *a, const void *b);

/* Whether the two are one file or folder, even if they were reached through different trees. */
bool tree_item_is_same(const struct tree_item *a, const struct tree_item *b);

#endif
