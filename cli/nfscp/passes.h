/*
 * A walk can miss an entry that is moved meanwhile, and --delete would then remove its only copy.
 * So where deletions are due, SOURCE is walked again until it has held still, and what is new is
 * copied. Only a name that no pass has seen may go. All but the last function are for the main
 * thread.
 */
#ifndef CLI_NFSCP_PASSES_H
#define CLI_NFSCP_PASSES_H

#include "task.h"

/* Notes an entry of SOURCE, and says whether an earlier pass has met it. */
bool passes_note(const char *path, const nfsc_attrs *attrs);
bool passes_have_seen(const char *path);
/* After the first pass: makes the others, and then the deletions. `source` may be NULL. */
void passes_finish(struct source *source);

/* A file that DEST lacks has changed under the copy. It may be an old one under a new name. */
void passes_note_uncopied(void);

#endif
