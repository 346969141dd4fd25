/* Writes a tree in ncdu's export format, version 1.2, as a depth-first walk meets it. */
#ifndef CLI_NFSTOOL_NCDU_H
#define CLI_NFSTOOL_NCDU_H

#include <nfsclient.h>

#include <stdbool.h>

/* The first call is for the top, with its whole path. `attrs` is NULL if it is not counted. */
void ncdu_enter(const char *name, const nfsc_attrs *attrs);
void ncdu_leave(void);
/* With `is_link`, ncdu counts it once for all entries that have its fileid. */
void ncdu_file(const char *name, const nfsc_attrs *attrs, bool is_link);
/* Marks an entry as unreadable, or with NULL the directory that has just been entered. */
void ncdu_failure(const char *name);

#endif
