/* Files and bytes under keys, of which only so many are kept. */
#ifndef CLI_NFSTOOL_TALLY_H
#define CLI_NFSTOOL_TALLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sum {
	uint64_t files, size, used;
};

struct row {
	const char *key;
	struct sum sum;
};

/* Starts zeroed, but for `capacity`. */
struct tally {
	size_t capacity; /* at twice as many rows, only so many of the largest stay */
	struct row **rows;
	size_t count;
	void *index;         /* a search tree of the rows */
	struct sum dropped;  /* of the rows that did not stay */
	uint64_t least_size; /* of those that did */
};

void sum_add(struct sum *sum, struct sum added);

/* Adds to the row of `key`, which is copied. */
void tally_add(struct tally *tally, const char *key, struct sum added);
/* For keys that come once each: whether a row of this size could still be among the largest. */
bool tally_wants(const struct tally *tally, uint64_t size);
/* Puts the largest rows first, and drops all but `count`. */
void tally_rank(struct tally *tally, size_t count);
void tally_free(struct tally *tally);

#endif
