/* A file or folder to be shown. */
#ifndef CLI_COMMON_ITEM_H
#define CLI_COMMON_ITEM_H

#include "remote.h"

struct item {
	const struct remote *origin;
	const char *path;   /* as a plain listing prints it */
	const char *below;  /* the end of `path` that is relative to `origin`; "" for itself */
	const char *target; /* of a symlink, if it was read; else NULL */
	nfsc_attrs attrs;
	const char *acl; /* as text, if it was read and says more than the mode; else NULL */
};

/* A copy with its own texts, in one allocation, for free(). */
struct item *item_copy(const struct item *item);
/* One line of nfsls --json. Returns output_ok(). */
bool item_print_json(const struct item *item);

#endif
