/* Hard links, for -a. The first name of a file is copied, and the others wait and link to it. */
#ifndef CLI_COPY_TRANSFER_LINKS_H
#define CLI_COPY_TRANSFER_LINKS_H

#include "../core/task.h"

enum link_role {
	LINK_COPY,   /* copy it as any file, and call links_leave */
	LINK_FOLLOW, /* link it to the copy, which has no node in a dry run that would make it */
	LINK_WAIT,   /* its job will run again */
};

/* Whether hard links play a part in a task, in the source or in DEST. */
bool links_concern(const struct task *task);
enum link_role links_join(struct task *task, struct tree_item *copy);
/* `copy` holds the task's file, or is NULL if nothing does. */
void links_leave(struct task *task, const struct tree_item *copy);
/* Whether the old file is already the copy of another file, and so must not stand for this one. */
bool links_old_is_taken(const struct task *task);
/* When the pool is idle: runs the tasks that have waited for another name in vain. */
void links_catch_up(struct copier *copier);
void links_free(struct copier *copier);

#endif
