/* --expect and --verify. Where there is a pump, a failure is left in it. */
#ifndef CLI_NFSCP_CHECK_H
#define CLI_NFSCP_CHECK_H

#include "pump.h"

/* Whether the file that has the task's name meets --expect. */
int check_old(const struct task *task, nfsc_error *error);
/* For --inplace: holds a source that can be read twice to --expect, before the old bytes go. */
int check_in_advance(struct pump *pump);
/* Gives the pump its digest, if one is needed, with the bytes before `offset` in it. */
int check_begin(struct pump *pump, const char *name);
/* After the last byte. `name` is what the copy is called so far. */
int check_end(struct pump *pump, const char *name);

#endif
