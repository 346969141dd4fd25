/* Comparing times that two file systems store with different precisions, in nanoseconds. */
#ifndef CLI_TREE_PRECISION_H
#define CLI_TREE_PRECISION_H

#include "identity.h"

/* FAT's. */
#define PRECISION_COARSEST INT64_C(2000000000)

/* What is known of one side. */
struct precision {
	int64_t claimed;
	int64_t seen; /* the coarsest that the times so far allow */
};

int precision_learn(struct precision *precision, const struct tree_item *top, nfsc_error *error);
/* Learns from one more entry. */
void precision_note(struct precision *precision, const nfsc_attrs *attrs);
/* The precision of an entry on that side. Linux claims a second, and stores nanoseconds. */
int64_t precision_of(const struct precision *precision, const nfsc_attrs *attrs);
/* Whether `coarse` is what a file system with a precision of `step`, or finer, makes of `fine`. */
bool precision_rounds(nfsc_time coarse, nfsc_time fine, int64_t step);
/* Whether two times, each with the precision of its side, may be the same. */
bool precision_times_match(nfsc_time a, int64_t a_step, nfsc_time b, int64_t b_step);
/* The coarsest usual precision that can hold this time. */
int64_t precision_needed(nfsc_time time);

#endif
