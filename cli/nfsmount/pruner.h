/*
 * The kernel forgets files only when the machine is short of memory. This thread asks it to forget
 * the least recently found, once there are too many.
 */
#ifndef CLI_NFSMOUNT_PRUNER_H
#define CLI_NFSMOUNT_PRUNER_H

#include <stdbool.h>

int pruner_start(void);
/* The kernel's requests must still be answered meanwhile. It may be called twice. */
void pruner_stop(void);
/* With the table's lock, after files were entered. */
void pruner_check(void);
/*
 * With the table's lock. While a directory is being read, the kernel lets go of only one of its
 * files for each page, so a listing that went on entering files would outrun the pruner.
 */
bool pruner_is_behind(void);

#endif
