/* --follow: prints what is added to the file under one name, as tail -F does. */
#ifndef CLI_NFSCAT_FOLLOW_H
#define CLI_NFSCAT_FOLLOW_H

#include "../common/remote.h"
#include "range.h"

/* Starts with `range`. Returns only if it cannot start, or cannot print. */
void follow(const struct remote *remote, const struct range *range);

#endif
