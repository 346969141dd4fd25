/* The byte ranges that one owner has locked, which split and join as POSIX's do. No I/O. */
#ifndef NFS4_RANGES_H
#define NFS4_RANGES_H

#include "base/vector.h"
#include "proto/proto.h"

#include <stdint.h>

struct range {
	uint64_t first, last;
	enum proto_lock_kind kind;
};

/* Writes the ranges that result, in order, to `after`, whose items are for free(). 0 or -ENOMEM. */
int ranges_apply(const struct vector *before, struct range change, struct vector *after);

#endif
