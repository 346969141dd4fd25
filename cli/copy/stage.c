#include "stage.h"

#include "../common/failure.h"
#include "../common/path.h"
#include "core/backup.h"
#include "core/task.h"
#include "transfer/flush.h"
#include "transfer/links.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

int stage_begin(struct task *task, nfsc_error *error)
{
	struct stage *stage = calloc(1, sizeof *stage);
	int result = stage ? partial_name_pick(stage->name, error)
	                   : nfsc_error_set(error, ENOMEM, "cannot copy");

	if (result == 0 && !copier_defer_exit(task->copier))
		result = nfsc_error_set(error, ECANCELED, "cannot copy");
	if (result < 0 || !stage) {
		free(stage);
		return result;
	}
	stage->final_name = task->name;
	task->name = stage->name;
	task->stage = stage;
	task_forget_old(task);
	return 0;
}

static void leave(struct task *task)
{
	struct copier *copier = task->copier;

	assert(task->name == task->stage->name);
	task->name = task->stage->final_name;
	free(task->stage);
	task->stage = NULL;
	copier_allow_exit(copier);
}

static struct place final_place(const struct task *task)
{
	return partial_place(task, task->stage->final_name);
}

int stage_end(struct task *task, bool publishes, nfsc_error *error)
{
	int result = publishes ? task->copier->dest.tree->rename(task_place(task),
	                                                         final_place(task), error)
	                       : 0;

	if (!publishes || result < 0)
		partial_discard(task, task->name, task->stage->is_whole);
	leave(task);
	return result;
}

void stage_keep_directory(struct directory *dir)
{
	struct copier *copier = dir->task.copier;

	directory_hold(dir);
	pthread_mutex_lock(&copier->stages.lock);
	dir->task.stage->next = copier->stages.waiting;
	copier->stages.waiting = dir;
	pthread_mutex_unlock(&copier->stages.lock);
}

/* Moves one entry to the same path below the task's final name. */
static int merge_entry(const struct task *task, const struct tree_entry *entry, nfsc_error *error)
{
	struct tree *tree = task->copier->dest.tree;
	struct place from = place_of(tree, entry->node);

	if (entry->event == NFSC_ENTRY_ERROR) {
		*error = *entry->error;
		return -error->code;
	}
	if (entry->event == NFSC_ENTRY_LEFT)
		return tree->rmdir(from, error);

	char *target = path_join(task->stage->final_name, entry->path);
	int result;

	if (!target)
		return nfsc_error_set(error, ENOMEM, "cannot rename");
	if (entry->attrs->type != NFSC_TYPE_DIRECTORY)
		result = tree->rename(from, partial_place(task, target), error);
	else if ((result = tree->mkdir(partial_place(task, target), entry->attrs->mode, error)) ==
	         -EEXIST)
		result = 0;
	free(target);
	return result;
}

static struct tree_walk *walk_below(const struct directory *dir, nfsc_error *error)
{
	struct tree *tree = dir->task.copier->dest.tree;

	return tree->walk(place_of(tree, dir->node),
	                  NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED | NFSC_WALK_LEAVE, NULL, NULL,
	                  error);
}

/* Moves what it holds into the directory that has the final name. */
static int merge(struct directory *dir, nfsc_error *error)
{
	struct tree_walk *walk = walk_below(dir, error);
	struct tree_entry entry;
	int result;

	if (!walk)
		return -error->code;
	while ((result = walk->next(walk, &entry, error)) > 0 &&
	       (result = merge_entry(&dir->task, &entry, error)) == 0)
		continue;
	walk->end(walk);
	return result < 0 ? result
	                  : dir->task.copier->dest.tree->rmdir(task_place(&dir->task), error);
}

static void note_failure(struct removal *removal, int result, const nfsc_error *error)
{
	const struct task *task = removal->remover->context;

	if (result < 0 && result != -ENOENT) {
		removal_keep(removal);
		partial_note_left(task->copier, task->name, error);
	}
}

/* The copy may have made a directory read-only. If this fails, so will the removals in it. */
static bool admit(struct removal *parent, const struct tree_entry *entry)
{
	struct tree *tree = parent->place.tree;
	struct tree_item item = {.tree = tree, .node = entry->node, .attrs = *entry->attrs};
	nfsc_error error;

	if (boundaries_judge(&(struct boundaries){.fsid = item.attrs.fsid}, entry->path, &item) !=
	    SPARED_NOT) {
		note_failure(parent, nfsc_error_set(&error, ENOTEMPTY, "cannot remove"), &error);
		return false;
	}
	if (item.attrs.type == NFSC_TYPE_DIRECTORY)
		tree->setattr(place_of(tree, item.node),
		              &(nfsc_change){.set = NFSC_SET_MODE, .mode = 0700}, &error);
	return true;
}

static void note_walk_failure(struct removal *parent, const char *path, const nfsc_error *error)
{
	(void)path;
	note_failure(parent, -error->code, error);
}

static void discard(struct directory *dir)
{
	struct remover remover;
	nfsc_error error;

	remover_init(&remover, &dir->task.copier->pool, NULL, note_failure, &dir->task);

	struct removal *top =
		removal_new(&remover, NULL, "", &(nfsc_attrs){.type = NFSC_TYPE_DIRECTORY}, NULL);

	if (outcome_need(dir->task.copier, top)) {
		top->place = task_place(&dir->task);
		removal_walk(top, walk_below(dir, &error), &error, admit, note_walk_failure);
	}
}

/* Another shard may have put its own directory there first. */
static int publish(struct directory *dir, nfsc_error *error)
{
	struct tree *tree = dir->task.copier->dest.tree;
	struct place final = final_place(&dir->task);
	if (backup_entry(dir->task.source, dir->task.dir, final.name, dir->task.path, error) < 0)
		return -error->code;

	int result = tree->unlink(final, error);

	if (result < 0 && result != -ENOENT && result != -EISDIR)
		return result;
	result = tree->rename(task_place(&dir->task), final, error);
	if ((result == -ENOTEMPTY || result == -EEXIST) && dir->task.copier->settings.shards)
		result = merge(dir, error);

	struct tree_node *node =
		result < 0 ? NULL : tree->lookup(final, NFSC_NOFOLLOW, NULL, error);

	if (!node)
		return -error->code;
	tree->unref(dir->node);
	dir->node = node;
	return 0;
}

static void settle(struct directory *dir)
{
	struct copier *copier = dir->task.copier;
	nfsc_error error;

	if (copier_is_stopped(copier) || dir->has_failure)
		FAIL_AS(&error, NFSC_KIND_CHANGED, ECANCELED,
		        "the old entry stays: the directory that would replace it is not whole");
	if (copier_is_stopped(copier) || dir->has_failure || publish(dir, &error) < 0) {
		dir->failed = true;
		copier->stages.has_discarded = true;
		outcome_fail_task(&dir->task, AT_DEST, &error);
		discard(dir);
	} else {
		outcome_done(dir->task.source, dir->task.path, ACTION_UPDATE, 0);
	}
	leave(&dir->task);
	directory_release(dir);
}

bool stage_settle_directories(struct copier *copier)
{
	pool_drain(&copier->pool);
	links_catch_up(copier);

	bool any = copier->stages.waiting != NULL;

	if (any)
		flush_all(copier);

	while (copier->stages.waiting) {
		struct directory *dir = copier->stages.waiting;

		copier->stages.waiting = dir->task.stage->next;
		settle(dir);
	}
	pool_drain(&copier->pool);
	return any;
}
