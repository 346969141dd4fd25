#include "directory.h"

#include "../common/failure.h"
#include "../tree/experiment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int refuse(const struct task *task, const char *other, nfsc_error *error)
{
	FAIL_AS(error, NFSC_KIND_FAILED, EEXIST,
	        "cannot copy: DEST takes '%s' and '%s' for one name", task->name, other);
	failure_hint(error,
	             "it ignores letter case or Unicode forms; rename or exclude one of them");
	return -EEXIST;
}

/* Whether SOURCE has another file beside the task's, with this name. */
static bool source_has(const struct task *task, const char *name)
{
	const struct tree_item *dir = &task->dir->task.from;
	struct tree_item found = {.tree = dir->tree};
	nfsc_error ignored;

	if (!dir->node || !*task->path)
		return false;
	found.node = found.tree->lookup(place_at(found.tree, dir->node, name),
	                                task->copier->settings.follow ? 0 : NFSC_NOFOLLOW,
	                                &found.attrs, &ignored);

	bool has = found.node && identity_judge(&found, &task->from) == IDENTITY_DIFFERENT;

	found.tree->unref(found.node);
	return has;
}

/* The name is not listed, so if it can be looked up, it stands for the spelling that is. */
static int claim_other_spelling(struct spellings *spellings, struct task *task, nfsc_error *error)
{
	const char *listed_as = spellings->listed->name;
	int result = task_look(task, true, error);

	if (result == 0 && !task->old.attrs.type)
		return 0;
	if (result == 0 && source_has(task, listed_as))
		return refuse(task, listed_as, error);
	listed_free(spellings_take(spellings, listed_as));
	return result;
}

/* The other name may be on its way into DEST just now, so a look-up would not tell. */
static int check_apart(struct directory *dir, struct task *task, const char *other,
                       nfsc_error *error)
{
	struct copier *copier = task->copier;
	int folds = 0;

	if (copier->settings.dry_run && dir->node && (folds = task_look(task, true, error)) == 0)
		folds = dir->listed && task->old.attrs.type;
	else if (!copier->settings.dry_run && directory_begin_change(dir))
		folds = experiment_folds(place_of(copier->dest.tree, dir->node), task->name, other,
		                         error);
	return folds > 0 ? refuse(task, other, error) : folds;
}

int claim(struct directory *dir, struct task *task, nfsc_error *error)
{
	struct spellings *spellings = listing_spellings(&dir->listing, task->name);
	struct listed *listed = spellings ? spellings_take(spellings, task->name) : NULL;
	const char *other = spellings ? spellings->brought : NULL;
	int result = 0;

	if (!spellings)
		return nfsc_error_set(error, ENOMEM, "cannot copy");
	if (listed) {
		task->old_known = listed->attrs.type != 0;
		task->old.attrs = listed->attrs;
		task->old.node = listed->node;
		free(listed);
	} else if (other && task->from.attrs.type && !task->copier->prune.is_ahead &&
	           strcmp(other, task->name) != 0) {
		result = check_apart(dir, task, other, error);
	} else if (spellings->listed) {
		result = claim_other_spelling(spellings, task, error);
	}
	task->old_known |= !listed && dir->listed;
	if (result == 0 && !other && !(spellings->brought = strdup(task->name)))
		return nfsc_error_set(error, ENOMEM, "cannot copy");
	return result;
}
