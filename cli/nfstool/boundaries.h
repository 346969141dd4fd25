/* The places below a directory at which another export or file system starts. */
#ifndef CLI_NFSTOOL_BOUNDARIES_H
#define CLI_NFSTOOL_BOUNDARIES_H

#include "../common/found.h"

struct boundaries {
	uint64_t fsid;
	const char **exports; /* relative to the directory, sorted; the client lends each */
	size_t count;
};

/* A walk gives an export's root as an entry of the outer export, so this asks the export list. */
struct boundaries boundaries_find(nfsc *client, const struct found *top);
void boundaries_free(struct boundaries *boundaries);
/* Why the entry at a relative path is a boundary, or NULL if it is none. */
const char *boundaries_explain(const struct boundaries *boundaries, const char *path,
                               const nfsc_attrs *attrs);

#endif
