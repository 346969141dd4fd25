/*
 * The directories of --link-dest and --backup-dir. Where one lies in DEST, the copy
 * leaves it be.
 */
#ifndef CORE_ASIDE_H
#define CORE_ASIDE_H

#include "task.h"

/* Once DEST is found: finds both, and makes that for backups. It reports its failures. */
int aside_open(struct copier *copier, const struct source *sources, size_t count);
void aside_close(struct copier *copier);
/* The one that a directory in DEST is, or NULL. */
const struct aside *aside_find(struct copier *copier, const struct tree_item *old);
/* Fails if a task's old entry is one of them. */
int aside_check_old(const struct task *task, nfsc_error *error);

#endif
