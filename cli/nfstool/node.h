/* Questions about nodes, and a look-up, that the commands which change names share. */
#ifndef CLI_NFSTOOL_NODE_H
#define CLI_NFSTOOL_NODE_H

#include "../common/item.h"

/* Whether it is an export's root, or a folder above the exports. */
bool node_is_root(const nfsc_node *node);

/*
 * Looks up a name that is to be removed or moved. It follows no symlink in the last place, even
 * before a slash, and refuses ".", ".." and an export's root. `what` starts the message.
 */
int node_find_movable(struct found *found, const struct remote *remote, const char *what,
                      nfsc_error *error);
/* Fills `error` with "WHAT: WHY" and status 1. Returns -EINVAL. */
int node_refuse(nfsc_error *error, const char *what, const char *why);

#endif
