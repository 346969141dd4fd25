/* Finds the names that may be removed or moved. */
#ifndef CLI_NFSTOOL_MOVABLE_H
#define CLI_NFSTOOL_MOVABLE_H

#include "../common/found.h"

/*
 * It follows no symlink in the last place, even before a slash, and refuses ".", ".." and an
 * export's root. `what` starts the message.
 */
int movable_find(struct found *found, const struct remote *remote, const char *what,
                 nfsc_error *error);

#endif
