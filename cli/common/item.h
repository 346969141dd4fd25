/* A file or directory to be shown. */
#ifndef CLI_COMMON_ITEM_H
#define CLI_COMMON_ITEM_H

#include "found.h"

struct item {
	const struct remote *origin;
	const char *path;   /* as a plain listing prints it */
	const char *below;  /* the end of `path` that is relative to `origin`; "" for itself */
	const char *target; /* of a symlink, if it was read; else NULL */
	nfsc_attrs attrs;
	const char *acl; /* as text, if it was read and says more than the mode; else NULL */
};

/* An operand itself. It borrows from both. */
struct item item_of_operand(const struct remote *remote, const struct found *found);
/* A copy with its own texts, in one allocation, for free(). */
struct item *item_copy(const struct item *item);
/* One line of nfsls --json. Returns output_ok(). */
bool item_print_json(const struct item *item);

#endif
