/*
 * How a copy flows:
 *
 *	start.c           decides where in DEST each SOURCE goes
 *	feed.c, picks.c   walk each SOURCE on the main thread, and make a task of each entry
 *	folder.c          holds a task until its folder in DEST has been listed or made
 *	decide.c          compares the entry with what is there
 *	entry.c           acts on that, on the pool: file.c for bytes, special.c for the rest
 *	stage.c           keeps an old entry of another type until the new one is whole
 *	passes.c          looks at SOURCE again before anything is removed
 *	prune.c           then removes what no task claimed
 *	outcome.c         counts and reports all of it
 */
#ifndef CLI_NFSCP_TASK_H
#define CLI_NFSCP_TASK_H

#include "../common/partial_name.h"
#include "../tree/access.h"
#include "../tree/choice.h"
#include "../tree/identity.h"
#include "../tree/operand.h"
#include "../tree/precision.h"
#include "overlap.h"
#include "pool.h"

/* A SOURCE operand. */
struct source {
	struct operand operand;
	struct tree_item root;
	char *name;  /* the last in its path; NULL if it stands for a folder's contents */
	bool inside; /* it goes into DEST under that name, rather than become DEST */
	bool stream;
	struct precision precision; /* with --sync */

	/* For a directory. */
	struct choice choice;
	struct choice spared;   /* with --delete: for DEST, where partial files count */
	struct lineage lineage; /* with --delete */
};

/* One entry of a source, on its way to DEST. */
struct task {
	struct job job;
	const struct source *source;
	char *path;            /* below the source; empty for the source itself */
	const char *name;      /* in `folder` */
	struct folder *folder; /* held; NULL for DEST itself, if that is a folder or a stream */
	struct tree_item from; /* of type 0 if there is nothing to copy */
	struct tree_item old;  /* of type 0 if the name is free. A file's node may be missing */
	bool old_known;
	bool is_repeat;     /* an earlier pass has dealt with it */
	nfsc_acl *from_acl; /* NULL if there is none, or if it does not matter */
	nfsc_acl *old_acl;
	struct stage *stage; /* while it has a partial name, beside an old entry of another type */
	struct link_group *group;       /* of hard links, if it leads one */
	char partial[PARTIAL_NAME_MAX]; /* of a whole copy that waits to be flushed; else empty */
	uint64_t moved;                 /* bytes, for the progress bar */
};

/* Copies `path`, and takes references to the rest. False, and reported, without memory. */
bool task_init(struct task *task, const struct source *source, struct folder *folder,
               const char *path, const struct tree_item *from);
/* Leaves the hold on its folder to the caller. */
void task_clear(struct task *task);
/* Its name in DEST. The folder must exist by now. */
struct place task_place(const struct task *task);
/* Finds out what has that name, unless that is known. With `need_node`, the node too. */
int task_look(struct task *task, bool need_node, nfsc_error *error);
void task_forget_old(struct task *task);

#endif
