/* --files-from: the items of a list in the place of a walk. */
#ifndef CLI_NFSCP_PICKS_H
#define CLI_NFSCP_PICKS_H

#include "folder.h"

/* Reads the list. A bad one ends the program. */
void picks_open(void);
void picks_close(void);
/* Feeds the items, and the folders above them, to the source's folder. */
void picks_feed(struct folder *top);

#endif
