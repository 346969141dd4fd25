/* Which entries below an operand are copied or compared: the walk flags, and what no copy holds. */
#ifndef CLI_TREE_CHOICE_H
#define CLI_TREE_CHOICE_H

#include "../common/rules.h"
#include "identity.h"
#include "operand.h"

enum { CHOICE_TOPS_MAX = 2 };

struct choice {
	nfsc_walk *rules;
	bool (*is_snapshot)(const char *path, const nfsc_attrs *attrs);
	struct tree_item tops[CHOICE_TOPS_MAX]; /* lent */
	size_t top_count;
};

/* For one or two directories, found from these operands. A failure ends the program. */
void choice_init(struct choice *choice, enum partials partials, const struct operand *operands,
                 const struct tree_item *tops, size_t count);
/* Takes a zeroed one too. */
void choice_free(struct choice *choice);
/* An nfsc_filter_fn. Without `attrs`, only a glob can leave a name out. */
int choice_judge(void *choice, const char *path, const nfsc_attrs *attrs);
/* Whether an entry is left out only because a file system may show its snapshots there. */
bool choice_skips_snapshots(const struct choice *choice, const char *path, const nfsc_attrs *attrs);

#endif
