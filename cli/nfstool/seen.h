/* A set of files, so that one with several names is counted once. */
#ifndef CLI_NFSTOOL_SEEN_H
#define CLI_NFSTOOL_SEEN_H

#include "../tree/identity.h"

#include <stdbool.h>

/* Starts zeroed. */
struct seen {
	struct file_set counted;
	struct file_set expected;
};

/* Adds a file without counting it, so that seen_before can tell when it is met twice. */
void seen_expect(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs);
/* Counts a file, and says whether it had been already. With `adds`, a new one joins the set. */
bool seen_before(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs, bool adds);
void seen_free(struct seen *seen);

#endif
