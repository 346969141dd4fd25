#include "task.h"

#include "backup.h"

#include <errno.h>

struct place partial_place(const struct task *task, const char *name)
{
	return place_at(task->copier->dest.tree, task->dir->node, name);
}

int partial_replace(const struct task *task, struct place partial, nfsc_error *error)
{
	if (task->old.attrs.type == NFSC_TYPE_DIRECTORY &&
	    task->copier->dest.tree->rmdir(task_place(task), error) < 0 && error->code != ENOENT)
		return -error->code;
	if (backup_old(task, error) < 0)
		return -error->code;
	return task->copier->dest.tree->rename(partial, task_place(task), error);
}

bool partial_may_have_moved(const nfsc_error *error)
{
	return error->code == ENOENT && error->outcome_unknown;
}

void partial_note_left(struct copier *copier, const char *name, const nfsc_error *error)
{
	if (!atomic_exchange(&copier->has_noted_partials, true))
		outcome_note(copier, "partial files such as %s may stay: %s", name, error->message);
}

void partial_discard(const struct task *task, const char *name, bool existed)
{
	nfsc_error error;
	int result = task->copier->dest.tree->discard(partial_place(task, name), &error);

	if (result < 0 && result != -ENOENT && existed)
		partial_note_left(task->copier, name, &error);
}
