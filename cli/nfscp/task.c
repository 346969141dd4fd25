#include "task.h"

#include "../common/path.h"
#include "destination.h"
#include "folder.h"
#include "outcome.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool task_init(struct task *task, const struct source *source, struct folder *folder,
               const char *path, const struct tree_item *from)
{
	*task = (struct task){.source = source,
	                      .path = outcome_need(strdup(path)),
	                      .folder = folder,
	                      .from = *from,
	                      .old.tree = destination.tree};
	if (!task->path)
		return false;
	if (*path)
		task->name = path_name(task->path);
	else
		task->name = source->inside ? source->name : destination.name;
	if (from->node)
		from->tree->ref(from->node);
	if (folder)
		folder_hold(folder);
	return true;
}

void task_forget_old(struct task *task)
{
	destination.tree->unref(task->old.node);
	task->old = (struct tree_item){.tree = destination.tree};
	free(task->old_acl);
	task->old_acl = NULL;
}

void task_clear(struct task *task)
{
	if (task->from.node)
		task->from.tree->unref(task->from.node);
	task_forget_old(task);
	free(task->from_acl);
	free(task->path);
}

struct place task_place(const struct task *task)
{
	return (struct place){destination.tree, task->folder->node, task->name};
}

int task_look(struct task *task, bool need_node, nfsc_error *error)
{
	if (task->old_known && (task->old.node || !need_node || !task->old.attrs.type))
		return 0;
	task_forget_old(task);
	task->old.node =
		destination.tree->lookup(task_place(task), NFSC_NOFOLLOW, &task->old.attrs, error);
	task->old_known = task->old.node || error->code == ENOENT;
	if (!task->old.node)
		task_forget_old(task);
	return task->old_known ? 0 : -error->code;
}
