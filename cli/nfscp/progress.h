/* The progress bar, on standard error. */
#ifndef CLI_NFSCP_PROGRESS_H
#define CLI_NFSCP_PROGRESS_H

#include "../copy/copier.h"

/* Starts showing it, if the flags and the terminal call for that. */
void progress_open(const struct copy_progress *progress, const struct operand *dest);
/* Wipes it, and returns whether it was called for. */
bool progress_close(void);

#endif
