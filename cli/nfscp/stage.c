#include "stage.h"

#include "../common/failure.h"
#include "../common/path.h"
#include "destination.h"
#include "flush.h"
#include "halt.h"
#include "outcome.h"
#include "partial.h"
#include "settings.h"

#include <errno.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct folder *waiting;

int stage_begin(struct task *task, nfsc_error *error)
{
	struct stage *stage = calloc(1, sizeof *stage);
	int result = stage ? partial_name_pick(stage->name, error)
	                   : nfsc_error_set(error, ENOMEM, "cannot copy");

	if (result == 0 && !halt_defer())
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
	task->name = task->stage->final_name;
	free(task->stage);
	task->stage = NULL;
	halt_allow();
}

static struct place final_place(const struct task *task)
{
	return partial_place(task, task->stage->final_name);
}

int stage_end(struct task *task, bool publishes, nfsc_error *error)
{
	int result = publishes
	                     ? destination.tree->rename(task_place(task), final_place(task), error)
	                     : 0;

	if (!publishes || result < 0)
		partial_discard(task, task->name, task->stage->is_whole);
	leave(task);
	return result;
}

void stage_keep_directory(struct folder *folder)
{
	folder_hold(folder);
	pthread_mutex_lock(&lock);
	folder->task.stage->next = waiting;
	waiting = folder;
	pthread_mutex_unlock(&lock);
}

/* Moves one entry to the same path below the task's final name, or with no `target` removes it. */
static int clear_entry(const struct task *task, const struct tree_entry *entry, const char *target,
                       nfsc_error *error)
{
	struct tree *tree = destination.tree;
	struct place from = place_of(tree, entry->node);
	struct place to = partial_place(task, target);

	if (entry->event == NFSC_ENTRY_ERROR) {
		*error = *entry->error;
		return -error->code;
	}
	if (entry->event == NFSC_ENTRY_LEFT)
		return tree->rmdir(from, error);
	if (entry->attrs->type != NFSC_TYPE_DIRECTORY)
		return target ? tree->rename(from, to, error) : tree->unlink(from, error);
	if (target)
		return tree->mkdir(to, entry->attrs->mode, error) < 0 && error->code != EEXIST
		               ? -error->code
		               : 0;
	/* If this fails, so will the removals that need it. */
	tree->setattr(from, &(nfsc_change){.set = NFSC_SET_MODE, .mode = 0700}, error);
	return 0;
}

/* With `merges`, what it holds goes into the directory that has the final name. */
static int clear(struct folder *folder, bool merges, nfsc_error *error)
{
	const struct task *task = &folder->task;
	struct tree *tree = destination.tree;
	struct tree_walk *walk = tree->walk(
		place_of(tree, folder->node),
		NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED | NFSC_WALK_LEAVE, NULL, NULL, error);
	struct tree_entry entry;
	int result = walk ? 0 : -error->code;

	while (walk && result == 0 && (result = walk->next(walk, &entry, error)) > 0) {
		char *target = merges ? path_join(task->stage->final_name, entry.path) : NULL;

		result = merges && !target ? nfsc_error_set(error, ENOMEM, "cannot rename")
		                           : clear_entry(task, &entry, target, error);
		free(target);
		if (result < 0)
			break;
	}
	if (walk)
		walk->end(walk);
	return result < 0 ? result : tree->rmdir(task_place(task), error);
}

/* Another shard may have put its own directory there first. */
static int publish(struct folder *folder, nfsc_error *error)
{
	struct tree *tree = destination.tree;
	struct place final = final_place(&folder->task);
	int result = tree->unlink(final, error);

	if (result < 0 && result != -ENOENT && result != -EISDIR)
		return result;
	result = tree->rename(task_place(&folder->task), final, error);
	if ((result == -ENOTEMPTY || result == -EEXIST) && settings.shards)
		result = clear(folder, true, error);

	struct tree_node *node =
		result < 0 ? NULL : tree->lookup(final, NFSC_NOFOLLOW, NULL, error);

	if (!node)
		return -error->code;
	tree->unref(folder->node);
	folder->node = node;
	return 0;
}

static void settle(struct folder *folder)
{
	nfsc_error error;

	if (halted() || folder->lacks_entries)
		failure_set(
			&error, NFSC_KIND_CHANGED, ECANCELED,
			"the old entry stays: the directory that would replace it is not whole");
	if (halted() || folder->lacks_entries || publish(folder, &error) < 0) {
		folder->failed = true;
		outcome_fail_task(&folder->task, AT_DEST, &error);
		if (clear(folder, false, &error) < 0)
			partial_note_left(folder->task.name, &error);
	} else {
		outcome_done(folder->task.source, folder->task.path, ACTION_UPDATE, 0);
	}
	leave(&folder->task);
	folder_release(folder);
}

bool stage_settle_directories(void)
{
	pool_drain();

	bool any = waiting != NULL;

	if (any)
		flush_all();

	while (waiting) {
		struct folder *folder = waiting;

		waiting = folder->task.stage->next;
		settle(folder);
	}
	pool_drain();
	return any;
}
