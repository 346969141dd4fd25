/* What fills a tree, gathered in one walk that may give its entries in any order. */
#ifndef CLI_NFSTOOL_CENSUS_H
#define CLI_NFSTOOL_CENSUS_H

#include "../common/found.h"
#include "tally.h"

enum { CLASSES = 8 };

/* A range of sizes, or of ages in seconds. It ends where the next begins. */
struct class
{
	const char *key;
	int64_t start;
};

extern const struct class size_classes[CLASSES], age_classes[CLASSES];

struct census {
	struct sum total, sizes[CLASSES], ages[CLASSES];
	struct tally owners;             /* by uid, in decimal */
	struct tally extensions;         /* without the dot; "" for none */
	struct tally directories, files; /* the largest, by their paths below the top */
};

/*
 * Counts all that the walk flags choose, but for directories themselves, and keeps at least `limit`
 * of the largest. Reports what fails. False if the walk broke off, so that the sums mean nothing.
 */
bool census_take(struct census *census, const struct remote *remote, size_t limit);
void census_free(struct census *census);

#endif
