/* What `rm` removes, and what it says about the rest. */
#ifndef CLI_NFSTOOL_REMOVAL_H
#define CLI_NFSTOOL_REMOVAL_H

#include "../common/found.h"
#include "../tree/removal.h"

struct removing {
	struct pool pool;
	struct remover names;
	bool force; /* an operand that is gone already is no failure */
};

void removing_start(struct removing *removing, bool force);
void removing_finish(struct removing *removing);
/* Starts to remove one name. */
void remove_name(struct removing *removing, const struct remote *remote, const struct found *found);
/*
 * Removes a directory with all below it. Under the walk flags it removes only what they choose, and
 * of the directories only those that this leaves empty, but never the top one.
 */
void remove_tree(struct removing *removing, const struct remote *remote, const struct found *found);

#endif
