/* Decides by cp's rules where each source goes, and starts it on its way. */
#ifndef CLI_NFSCP_START_H
#define CLI_NFSCP_START_H

#include "sources.h"

/* Finds DEST and starts all the copying; the pool may still be at it. False if nothing began. */
bool start_copying(struct sources *sources);

/* Starts a further pass over the one source of a mirror. */
void start_again(struct source *source);

#endif
