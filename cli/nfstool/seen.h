/* A set of files, so that one with several names is counted once. */
#ifndef CLI_NFSTOOL_SEEN_H
#define CLI_NFSTOOL_SEEN_H

#include <nfsclient.h>

#include <stdbool.h>

struct seen_file;

/* Starts zeroed. */
struct seen {
	void *tree;
	struct seen_file *files;
};

/* Adds a file without counting it, so that seen_before can tell when it is met twice. */
void seen_expect(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs);
/* Counts a file, and says whether it had been already. One that is not in the set joins it if
 * `add`. */
bool seen_before(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs, bool add);
void seen_free(struct seen *seen);

#endif
