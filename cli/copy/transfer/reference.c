#include "reference.h"

#include "../../tree/content.h"
#include "../metadata/metadata.h"
#include "file.h"
#include "links.h"

#include <stdlib.h>

static struct tree_item look(const struct task *task)
{
	const struct directory *dir = task->dir;
	struct tree_node *at =
		directory_is_top(dir) ? task->copier->reference.top.node : dir->reference;
	struct tree_item found = {.tree = task->copier->dest.tree};
	nfsc_error ignored;

	if (at)
		found.node = found.tree->lookup(place_at(found.tree, at, task->name), NFSC_NOFOLLOW,
		                                &found.attrs, &ignored);
	return found;
}

void reference_find(struct directory *dir)
{
	if (directory_is_top(dir) || !dir->task.from.attrs.type)
		return;

	struct tree_item found = look(&dir->task);

	if (found.node && found.attrs.type == NFSC_TYPE_DIRECTORY)
		dir->reference = found.node;
	else
		found.tree->unref(found.node);
}

static bool bytes_will_do(const struct task *trial)
{
	const struct copy_settings *settings = &trial->copier->settings;
	struct place places[] = {place_of(trial->from.tree, trial->from.node),
	                         place_of(trial->old.tree, trial->old.node)};
	nfsc_error ignored;
	int failed;

	return !(settings->content || settings->verify) ||
	       content_differs(NFSC_TYPE_FILE, places, &failed, &ignored) == 0;
}

/* It is judged as --sync would judge it in DEST. */
static bool is_unchanged(const struct task *task, const struct tree_item *like)
{
	struct task trial = {.copier = task->copier,
	                     .source = task->source,
	                     .dir = task->dir,
	                     .from = task->from,
	                     .old = *like};
	bool fits = metadata_fit_for_link(&trial) && bytes_will_do(&trial) &&
	            !links_old_is_taken(&trial);

	free(trial.from_acl);
	free(trial.old_acl);
	return fits;
}

bool reference_link(const struct task *task)
{
	struct copier *copier = task->copier;
	int result = PUT_NOTHING;
	nfsc_error error;

	if (!task->dir || task->from.attrs.type != NFSC_TYPE_FILE || task->source->stream)
		return false;

	struct tree_item like = look(task);

	if (like.node && is_unchanged(task, &like))
		result =
			copier->settings.dry_run ? PUT_DONE : special_try_link(task, &like, &error);
	like.tree->unref(like.node);
	if (result < 0 && !copier_is_stopped(copier) &&
	    !atomic_exchange(&copier->has_noted_linking, true))
		outcome_note(copier, "some files of --link-dest are copied instead: %s",
		             error.message);
	return result == PUT_DONE;
}
