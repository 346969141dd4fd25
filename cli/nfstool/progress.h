/* How far a long walk has come, on a terminal. */
#ifndef CLI_NFSTOOL_PROGRESS_H
#define CLI_NFSTOOL_PROGRESS_H

#include <nfsclient.h>

/* `verb` says what happens to the entries, such as "removed". */
void progress_start(const char *verb);
/* Counts one entry, from any thread. */
void progress_count(uint64_t bytes);
/* It need not have been started. */
void progress_stop(void);

#endif
