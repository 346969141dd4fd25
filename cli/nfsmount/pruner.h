/*
 * The kernel forgets files only when the machine is short of memory. This thread asks it to forget
 * the least recently found, once there are too many.
 */
#ifndef CLI_NFSMOUNT_PRUNER_H
#define CLI_NFSMOUNT_PRUNER_H

int pruner_start(void);
/* The kernel's requests must still be answered meanwhile. It may be called twice. */
void pruner_stop(void);
/* With the table's lock, after files were entered. */
void pruner_check(void);

#endif
