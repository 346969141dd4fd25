/* The one rule for what the removal of a tree spares. */
#ifndef CLI_TREE_BOUNDARIES_H
#define CLI_TREE_BOUNDARIES_H

#include "identity.h"

enum spared {
	SPARED_NOT,
	SPARED_EXPORT,      /* the export list says that another export starts there */
	SPARED_FILE_SYSTEM, /* another file system starts there */
	SPARED_BY_NODE,     /* its node shows that it is in another export, or is one */
	SPARED_OPEN_FILE,   /* a .nfsXXXX file, which a client has open */
};

/* Below one directory. For entries that have been looked up, `fsid` alone will do. */
struct boundaries {
	uint64_t fsid;
	const nfsc_node *top; /* lent */
	const char **exports; /* relative to the directory, sorted; the client lends each */
	size_t count;
};

/* A walk gives an export's root as an entry of the outer export, so this asks the export list. */
struct boundaries boundaries_find(const struct tree_item *top);
void boundaries_free(struct boundaries *boundaries);
/* For the entry at a relative path. Its node may be NULL, and its attributes zero. */
enum spared boundaries_judge(const struct boundaries *boundaries, const char *path,
                             const struct tree_item *entry);

#endif
