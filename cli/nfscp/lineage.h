/* A folder and those above it, to tell whether two trees overlap. */
#ifndef CLI_NFSCP_LINEAGE_H
#define CLI_NFSCP_LINEAGE_H

#include "../tree/identity.h"

struct lineage {
	struct tree_item *folders;
	size_t count;
};

/* Climbs as far as it is allowed to. */
int lineage_trace(struct lineage *lineage, struct tree *tree, struct tree_node *folder,
                  nfsc_error *error);
bool lineage_holds(const struct lineage *lineage, const struct tree_item *folder);
void lineage_free(struct lineage *lineage);

#endif
