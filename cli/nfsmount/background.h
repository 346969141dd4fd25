/* Going to the background. A client does not outlive a fork, so the child does all the work. */
#ifndef CLI_NFSMOUNT_BACKGROUND_H
#define CLI_NFSMOUNT_BACKGROUND_H

#include <stdbool.h>

/* Returns only in the child. The parent exits with the child's status, or when it has detached. */
void background_fork(void);
/* Leaves the terminal, and lets the parent exit with 0. False if that fails or it is gone. */
bool background_detach(void);

#endif
