#include "task.h"

#include "../../common/path.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool task_init(struct task *task, const struct source *source, struct directory *dir,
               const char *path, const struct tree_item *from)
{
	*task = (struct task){.copier = source->copier,
	                      .source = source,
	                      .path = outcome_need(source->copier, strdup(path)),
	                      .dir = dir,
	                      .from = *from,
	                      .old.tree = source->copier->dest.tree};
	if (!task->path)
		return false;
	if (*path)
		task->name = path_name(task->path);
	else
		task->name = source->inside ? source->name : source->copier->dest.name;
	if (from->node)
		from->tree->ref(from->node);
	if (dir)
		directory_hold(dir);
	return true;
}

void task_forget_old(struct task *task)
{
	struct copier *copier = task->copier;

	copier->dest.tree->unref(task->old.node);
	task->old = (struct tree_item){.tree = copier->dest.tree};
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
	return place_at(task->copier->dest.tree, task->dir->node, task->name);
}

int task_look(struct task *task, bool need_node, nfsc_error *error)
{
	if (task->old_known && (task->old.node || !need_node || !task->old.attrs.type))
		return 0;
	task_forget_old(task);
	task->old.node = task->copier->dest.tree->lookup(task_place(task), NFSC_NOFOLLOW,
	                                                 &task->old.attrs, error);
	task->old_known = task->old.node || error->code == ENOENT;
	if (!task->old.node)
		task_forget_old(task);
	return task->old_known ? 0 : -error->code;
}

bool directory_is_top(const struct directory *dir)
{
	return !dir->task.source || (!*dir->task.path && !dir->task.source->inside);
}

void directory_hold(struct directory *dir)
{
	assert(dir->holds > 0);
	dir->holds++;
}

void directory_note_failure(struct directory *dir)
{
	while (dir && !atomic_exchange(&dir->has_failure, true))
		dir = dir->task.dir;
}
