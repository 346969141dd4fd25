/* A walk's flags and rules. */
#ifndef WALK_RULES_H
#define WALK_RULES_H

#include "base/vector.h"

#include <nfsclient.h>
#include <stdbool.h>

struct nfsc_walk {
	uint32_t flags;
	struct vector globs;
	bool has_includes;
	uint32_t types; /* a bit for each; 0: all */
	uint32_t max_depth;
	bool has_newer, has_older;
	nfsc_time newer, older;
	nfsc_filter_fn *filter;
	void *context;
};

/* `walk` may be NULL. The copy lacks NFSC_WALK_NAMES_ONLY if anything needs attributes. */
nfsc_walk *rules_copy(const nfsc_walk *walk, nfsc_error *error);

#endif
