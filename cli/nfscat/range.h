/* Which part of a file to print. */
#ifndef CLI_NFSCAT_RANGE_H
#define CLI_NFSCAT_RANGE_H

#include "../tree/tree.h"

#include <stdbool.h>

#define RANGE_ALL UINT64_MAX

struct range {
	enum { RANGE_FROM_START, RANGE_FROM_END, RANGE_LAST_LINES } origin;
	uint64_t distance; /* in bytes or lines */
	uint64_t length;   /* or RANGE_ALL */
};

/* Returns the offset at which the range starts, by the size that the file had when opened. */
int64_t range_start(const struct range *range, nfsc_file *file, nfsc_error *error);
/* Prints the range. Fails with NFSC_KIND_CHANGED unless that was all of one version. */
int range_print(const struct range *range, struct tree_file *file, nfsc_error *error);

#endif
