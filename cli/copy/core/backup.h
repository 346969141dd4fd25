/*
 * --backup-dir. An entry gets its second name there before it loses the first, so its name in DEST
 * is never free. Without that flag, these do nothing.
 */
#ifndef CORE_BACKUP_H
#define CORE_BACKUP_H

#include "task.h"

/* For what has `name` in `dir`, and `path` below the source, unless it is a directory. */
int backup_entry(const struct source *source, struct directory *dir, const char *name,
                 const char *path, nfsc_error *error);
/* The same for a task's old entry. */
int backup_old(const struct task *task, nfsc_error *error);
/* Makes a directory's like, and those above it. */
int backup_directory(struct directory *dir, nfsc_error *error);

#endif
