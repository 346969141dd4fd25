#include "partial.h"

#include "../common/report.h"
#include "destination.h"
#include "folder.h"

#include <errno.h>

struct place partial_place(const struct task *task, const char *name)
{
	return (struct place){destination.tree, task->folder->node, name};
}

int partial_replace(const struct task *task, struct place partial, nfsc_error *error)
{
	if (task->old.attrs.type == NFSC_TYPE_DIRECTORY &&
	    destination.tree->rmdir(task_place(task), error) < 0 && error->code != ENOENT)
		return -error->code;
	return destination.tree->rename(partial, task_place(task), error);
}

bool partial_may_have_moved(const nfsc_error *error)
{
	return error->code == ENOENT && error->outcome_unknown;
}

void partial_note_left(const char *name, const nfsc_error *error)
{
	static atomic_bool noted;

	if (!atomic_exchange(&noted, true))
		report_note(destination.operand.text, "partial files such as %s may stay: %s", name,
		            error->message);
}

void partial_discard(const struct task *task, const char *name, bool existed)
{
	nfsc_error error;
	int result = destination.tree->discard(partial_place(task, name), &error);

	if (result < 0 && result != -ENOENT && existed)
		partial_note_left(name, &error);
}
