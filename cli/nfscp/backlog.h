/* Counts the entries that were found but are not yet done, to bound a copy's memory. */
#ifndef CLI_NFSCP_BACKLOG_H
#define CLI_NFSCP_BACKLOG_H

void backlog_add(void);
void backlog_remove(void);
/* For the one thread that walks: waits while they are too many. */
void backlog_wait(void);

#endif
