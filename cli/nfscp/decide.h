/* What to do with an entry that is no folder, as far as attributes tell. Does no I/O. */
#ifndef CLI_NFSCP_DECIDE_H
#define CLI_NFSCP_DECIDE_H

#include "task.h"

enum decision {
	DECISION_COPY,
	DECISION_REPLACE, /* copy, and not into the old file even with --inplace */
	DECISION_COMPARE, /* the bytes or the link's target decide */
	DECISION_MEND,    /* only attributes differ */
	DECISION_KEEP,
};

/* The old entry must be known. */
enum decision decide(const struct task *task);
/* For an old entry that turns out to hold the same. */
enum decision decide_if_equal(const struct task *task);
/* Whether the entry at `path` belongs to this run's --shard. */
bool decide_is_ours(const char *path, const nfsc_attrs *attrs);

#endif
