/* All of an entry's extended attributes of the user class, to compare and to copy. */
#ifndef CLI_TREE_XATTRS_H
#define CLI_TREE_XATTRS_H

#include "tree.h"

struct xattr {
	const char *name;
	void *value;
	size_t size;
};

struct xattrs {
	bool are_known;
	size_t count;
	struct xattr *items; /* sorted by name */
	char *names;
};

/* Only files and directories have any. */
bool xattrs_apply_to(uint32_t type);
/* False for NFSv3. */
bool xattrs_exist_in(struct tree *tree);
/* Free them in any case. */
int xattrs_fetch(struct place place, struct xattrs *xattrs, nfsc_error *error);
/* The same, but where there are none or we may not read them, they are just not known. */
int xattrs_read(struct place place, struct xattrs *xattrs, nfsc_error *error);
void xattrs_free(struct xattrs *xattrs);
bool xattrs_equal(const struct xattrs *a, const struct xattrs *b);
/* Makes `present` into `wanted`. It goes on after a refusal, and returns the last. */
int xattrs_write(struct place place, const struct xattrs *wanted, const struct xattrs *present,
                 nfsc_error *error);
/* Whether a failure means that an attribute does not fit or is not allowed. */
bool xattrs_were_refused(int result);

#endif
