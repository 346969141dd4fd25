#include "special.h"

#include "../common/partial_name.h"
#include "destination.h"
#include "halt.h"
#include "metadata.h"
#include "outcome.h"
#include "partial.h"
#include "settings.h"

#include <errno.h>
#include <stdlib.h>

struct recipe {
	const struct task *task;
	const char *target;             /* for a symlink */
	const struct tree_item *linked; /* for a hard link */
};

static int make(const struct recipe *recipe, struct place place, nfsc_error *error)
{
	nfsc_attrs model = recipe->task->from.attrs;

	if (recipe->linked)
		return place.tree->link(place_of(place.tree, recipe->linked->node), place, error);
	if (recipe->target)
		return place.tree->symlink(place, recipe->target, error);
	model.mode = metadata_first_mode(recipe->task);
	return place.tree->mknod(place, &model, error);
}

static int describe(const struct recipe *recipe, struct place place, nfsc_error *error)
{
	return recipe->linked ? 0 : metadata_apply(recipe->task, place, true, error);
}

static int make_and_replace(const struct recipe *recipe, const char *name, nfsc_error *error)
{
	struct place partial = partial_place(recipe->task, name);
	int result = make(recipe, partial, error);

	/* With a name of our own, that was our first try. */
	if (result == -EEXIST && error->outcome_unknown)
		result = 0;
	if (result == 0)
		result = describe(recipe, partial, error);
	return result < 0 ? result : partial_replace(recipe->task, partial, error);
}

static int replace(const struct recipe *recipe)
{
	char name[PARTIAL_NAME_MAX];
	nfsc_error error;

	if (partial_name_pick(name, &error) < 0)
		return outcome_fail_task(recipe->task, AT_DEST, &error);
	if (!halt_defer())
		return -ECANCELED;
	int result = make_and_replace(recipe, name, &error);

	if (result < 0 && partial_may_have_moved(&error))
		result = make_and_replace(recipe, name, &error);

	if (result < 0)
		outcome_fail_task(recipe->task, AT_DEST, &error);
	/* Renaming one link of a file onto another leaves both. */
	if (result < 0 || recipe->linked)
		partial_discard(recipe->task, name, false);
	halt_allow();
	return result < 0 ? result : 1;
}

static int put(const struct recipe *recipe)
{
	const struct task *task = recipe->task;
	nfsc_error error;

	if (task->old.attrs.type)
		return replace(recipe);
	int result = make(recipe, task_place(task), &error);

	if (result == -EEXIST && !settings.no_clobber)
		return replace(recipe);
	if (result == -EEXIST)
		return 0;
	if (result == 0)
		result = describe(recipe, task_place(task), &error);
	return result < 0 ? outcome_fail_task(task, AT_DEST, &error) : 1;
}

int special_copy(const struct task *task)
{
	struct tree *tree = task->from.tree;
	char *target = NULL;
	nfsc_error error;

	if (task->from.attrs.type == NFSC_TYPE_SYMLINK &&
	    !(target = tree->readlink(place_of(tree, task->from.node), &error)))
		return outcome_fail_task(task, AT_SOURCE, &error);
	int result = put(&(struct recipe){.task = task, .target = target});

	free(target);
	return result;
}

int special_link(const struct task *task, const struct tree_item *copy)
{
	return put(&(struct recipe){.task = task, .linked = copy});
}
