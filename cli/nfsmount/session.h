/* The mount's life in the kernel. Failures are reported, and count in the exit status. */
#ifndef CLI_NFSMOUNT_SESSION_H
#define CLI_NFSMOUNT_SESSION_H

#include <stdbool.h>

bool session_mount(void);
/* Answers requests until the directory is unmounted or a signal comes, and then flushes. */
void session_serve(void);
void session_unmount(void);

#endif
