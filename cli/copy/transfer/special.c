#include "file.h"

#include "../../common/partial_name.h"
#include "../core/task.h"
#include "../metadata/metadata.h"

#include <errno.h>
#include <stdlib.h>

struct special {
	const struct task *task;
	const char *target;             /* for a symlink */
	const struct tree_item *linked; /* for a hard link */
};

static int make(const struct special *special, struct place place, nfsc_error *error)
{
	nfsc_attrs model = special->task->from.attrs;

	if (special->linked)
		return place.tree->link(place_of(place.tree, special->linked->node), place, error);
	if (special->target)
		return place.tree->symlink(place, special->target, error);
	model.mode = metadata_first_mode(special->task);
	return place.tree->mknod(place, &model, error);
}

static int describe(const struct special *special, struct place place, nfsc_error *error)
{
	return special->linked ? 0 : metadata_apply(special->task, place, true, error);
}

static int make_and_replace(const struct special *special, const char *name, nfsc_error *error)
{
	struct place partial = partial_place(special->task, name);
	int result = make(special, partial, error);

	/* With a name of our own, that was our first try. */
	if (result == -EEXIST && error->outcome_unknown)
		result = 0;
	if (result == 0)
		result = describe(special, partial, error);
	return result < 0 ? result : partial_replace(special->task, partial, error);
}

static int replace(const struct special *special, nfsc_error *error)
{
	char name[PARTIAL_NAME_MAX];

	if (partial_name_pick(name, error) < 0)
		return -error->code;
	if (!copier_defer_exit(special->task->copier))
		return nfsc_error_set(error, ECANCELED, "cannot copy");
	int result = make_and_replace(special, name, error);

	if (result < 0 && partial_may_have_moved(error))
		result = make_and_replace(special, name, error);
	/* Renaming one link of a file onto another leaves both. */
	if (result < 0 || special->linked)
		partial_discard(special->task, name, false);
	copier_allow_exit(special->task->copier);
	return result < 0 ? result : PUT_DONE;
}

static int try_put(const struct special *special, nfsc_error *error)
{
	const struct task *task = special->task;

	if (task->old.attrs.type)
		return replace(special, error);
	int result = make(special, task_place(task), error);

	if (result == -EEXIST && !special->task->copier->settings.no_clobber)
		return replace(special, error);
	if (result == -EEXIST)
		return PUT_NOTHING;
	if (result == 0)
		result = describe(special, task_place(task), error);
	return result < 0 ? result : PUT_DONE;
}

static int put(const struct special *special)
{
	nfsc_error error;
	int result = try_put(special, &error);

	return result < 0 ? outcome_fail_task(special->task, AT_DEST, &error) : result;
}

int special_copy(const struct task *task)
{
	struct tree *tree = task->from.tree;
	char *target = NULL;
	nfsc_error error;

	if (task->from.attrs.type == NFSC_TYPE_SYMLINK &&
	    !(target = tree->readlink(place_of(tree, task->from.node), &error)))
		return outcome_fail_task(task, AT_SOURCE, &error);
	int result = put(&(struct special){.task = task, .target = target});

	free(target);
	return result;
}

int special_link(const struct task *task, const struct tree_item *copy)
{
	return put(&(struct special){.task = task, .linked = copy});
}

int special_try_link(const struct task *task, const struct tree_item *copy, nfsc_error *error)
{
	return try_put(&(struct special){.task = task, .linked = copy}, error);
}
