/*
 * A directory in DEST. It is listed or made when its first entry comes, and tasks wait in it until
 * then. Its own mode and times are set once nothing holds it any more.
 */
#ifndef CLI_COPY_DIRECTORY_H
#define CLI_COPY_DIRECTORY_H

#include "core/task.h"

/* ---- directory.c: the flow of tasks ---- */

/* A directory that is not copied, but holds what is. Release it. NULL without memory. */
struct directory *directory_for_node(struct copier *copier, struct tree_node *node);
/* Close it once all its entries were added. NULL without memory. */
struct directory *directory_new(const struct source *source, struct directory *parent,
                                const char *path, const struct tree_item *from);
/* These three are for the one thread that made the directory. The last two start it if need be. */
void directory_start(struct directory *dir);
void directory_add(struct directory *dir, struct task *task);
void directory_close(struct directory *dir);
/* In place of those, for one that will get no entries. */
void directory_start_extra(struct directory *dir);
void directory_release(struct directory *dir);

/* ---- directory_change.c: the directory itself. These report their failures ---- */

/* Finds it, or makes it if it is wanted, and lists it. */
void directory_prepare(struct directory *dir);
/* Call this before any change to its names: it makes the directory exist and be writable. */
bool directory_begin_change(struct directory *dir);
/* Gives it its attributes. */
void directory_finish(struct directory *dir);

/* claim.c: Gives a task the entry of its directory in DEST that its name stands for. */

/*
 * What is claimed is not left over for --delete. Fails if DEST takes the name for another that
 * SOURCE has too. For the one thread that may use the directory's listing.
 */
int claim(struct directory *dir, struct task *task, nfsc_error *error);

#endif
