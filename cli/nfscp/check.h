/* --expect and --verify. A failure is left in the pump. */
#ifndef CLI_NFSCP_CHECK_H
#define CLI_NFSCP_CHECK_H

#include "pump.h"

/* Gives the pump its digest, if one is needed, with the bytes before `offset` in it. */
int check_begin(struct pump *pump, const char *name);
/* After the last byte. `name` is what the copy is called so far. */
int check_end(struct pump *pump, const char *name);

#endif
