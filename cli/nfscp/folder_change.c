#include "../common/failure.h"
#include "destination.h"
#include "folder.h"
#include "halt.h"
#include "metadata.h"
#include "outcome.h"
#include "settings.h"

#include <errno.h>

enum { OWNER_ALL = 0700, OWNER_LIST = 0500 };

static struct place place_in(const struct folder *folder)
{
	return place_of(destination.tree, folder->node);
}

static bool fail(struct folder *folder, const nfsc_error *error)
{
	folder->failed = true;
	outcome_fail_task(&folder->task, AT_DEST, error);
	return false;
}

/* A run that copies modes may find a folder that an earlier run made read-only. */
static void unlock(struct folder *folder, uint32_t needed)
{
	uint32_t mode = folder->task.old.attrs.mode;
	nfsc_change change = {.set = NFSC_SET_MODE, .mode = mode | OWNER_ALL};

	if (folder->made || folder->unlocked || (mode & needed) == needed || settings.dry_run ||
	    !(settings.preserve || settings_mirror()))
		return;
	/* If this fails, so will the change that follows, with the better message. */
	folder->unlocked = destination.tree->setattr(place_in(folder), &change, NULL) == 0;
}

static void adopt(struct folder *folder)
{
	folder->node = destination.tree->ref(folder->task.old.node);
	folder->exists = true;
}

/* Another shard may have removed it first, and even put the folder in its place. */
static int remove_old(struct folder *folder, nfsc_error *error)
{
	struct task *task = &folder->task;
	nfsc_error ignored;

	if (destination.tree->unlink(task_place(task), error) == 0 || error->code == ENOENT)
		return 0;
	task->old_known = false;
	if (task_look(task, true, &ignored) == 0 && task->old.attrs.type == NFSC_TYPE_DIRECTORY)
		return 0;
	return -error->code;
}

/* Somebody else has made it, or the file system takes two spellings for one name. */
static int accept_existing(struct folder *folder, nfsc_error *error)
{
	struct task *task = &folder->task;
	bool ours = error->outcome_unknown;

	task->old_known = false;
	if (task_look(task, true, error) < 0)
		return -error->code;
	if (task->old.attrs.type != NFSC_TYPE_DIRECTORY)
		return nfsc_error_set(error, EEXIST, "cannot make the folder");
	if (!ours)
		task->folder->listing_misleads = true;
	folder->made = ours && !settings.shards;
	adopt(folder);
	return 0;
}

static int make_on_disk(struct folder *folder, nfsc_error *error)
{
	struct task *task = &folder->task;
	struct tree *tree = destination.tree;

	if (task->old.attrs.type && remove_old(folder, error) < 0)
		return -error->code;
	if (tree->mkdir(task_place(task), metadata_first_mode(task), error) < 0)
		return error->code == EEXIST ? accept_existing(folder, error) : -error->code;
	folder->node = tree->lookup(task_place(task), NFSC_NOFOLLOW, NULL, error);
	folder->made = folder->node != NULL;
	return folder->node ? 0 : -error->code;
}

/* Its parent exists. */
static void make(struct folder *folder)
{
	struct task *task = &folder->task;
	enum action action = task->old.attrs.type ? ACTION_UPDATE : ACTION_CREATE;
	nfsc_error error;

	if (action == ACTION_UPDATE && settings.no_clobber) {
		failure_set(&error, NFSC_KIND_FAILED, ENOTDIR,
		            "cannot make the folder: -n keeps what has its name");
		fail(folder, &error);
		return;
	}
	folder->made = settings.dry_run;
	if (!settings.dry_run && make_on_disk(folder, &error) < 0) {
		fail(folder, &error);
		return;
	}
	if (folder->made)
		outcome_done(task->source, task->path, action, 0);
	folder->exists = true;
}

static void begin_change_of_existing(struct folder *folder)
{
	if (folder->changed)
		return;
	pthread_mutex_lock(&folder->change_lock);
	if (!folder->changed)
		unlock(folder, OWNER_ALL);
	folder->changed = true;
	pthread_mutex_unlock(&folder->change_lock);
}

/* Makes the missing folders from the top down. */
static bool make_exist(struct folder *folder)
{
	while (!folder->exists && !folder->failed) {
		struct folder *top = folder;

		while (!top->task.folder->exists && !top->failed)
			top = top->task.folder;
		if (top->failed)
			return false;
		begin_change_of_existing(top->task.folder);
		pthread_mutex_lock(&top->change_lock);
		if (!top->exists && !top->failed)
			make(top);
		pthread_mutex_unlock(&top->change_lock);
	}
	return !folder->failed;
}

bool folder_begin_change(struct folder *folder)
{
	if (!make_exist(folder))
		return false;
	begin_change_of_existing(folder);
	return true;
}

/* A folder that takes files but hides its names will do, unless its extras are to go. */
static bool list(struct folder *folder)
{
	nfsc_error error;

	unlock(folder, OWNER_LIST);
	folder->listed = listing_read(&folder->listing, place_in(folder), &error) == 0;
	return folder->listed || (error.code == EACCES && !settings.prune) || fail(folder, &error);
}

static bool find(struct folder *folder)
{
	struct task *task = &folder->task;
	nfsc_error error;

	if (task_look(task, task->old.attrs.type == NFSC_TYPE_DIRECTORY, &error) < 0)
		return fail(folder, &error);
	if (task->old.attrs.type != NFSC_TYPE_DIRECTORY)
		return true;
	if (tree_item_is_same(&task->old, &task->from) ||
	    lineage_holds(&task->source->lineage, &task->old)) {
		failure_refuse(&error, "cannot copy", "this folder is, or holds, the source");
		return fail(folder, &error);
	}
	adopt(folder);
	return true;
}

void folder_prepare(struct folder *folder)
{
	const struct folder *parent = folder->task.folder;

	if (halted() || folder->failed || (parent && parent->failed) || !find(folder) ||
	    (folder->wanted && !make_exist(folder)))
		folder->failed = true;
	else if (folder->made || !folder->exists)
		folder->listed = true;
	else if (folder->lists)
		list(folder);
}

static int set_attributes(struct folder *folder, nfsc_error *error)
{
	const struct task *task = &folder->task;
	nfsc_change relock = {.set = NFSC_SET_MODE, .mode = task->old.attrs.mode};
	/* DEST is no copy of SOURCE if only a list of items goes there. */
	bool copied = task->from.attrs.type &&
	              (folder->wanted || folder->made || (folder->changed && *task->path));
	/* A new time is no news when the folder's entries were. */
	bool differs = copied && !folder->made && metadata_differs(task, !folder->changed);

	if (folder->unlocked && destination.tree->setattr(place_in(folder), &relock, error) < 0)
		return -error->code;
	if (copied && (folder->made || folder->changed || differs) && !settings.dry_run &&
	    metadata_apply(task, place_in(folder), folder->made, error) < 0)
		return -error->code;
	if (copied && !folder->made)
		outcome_done(task->source, task->path, differs ? ACTION_METADATA : ACTION_NONE, 0);
	return 0;
}

void folder_finish(struct folder *folder)
{
	nfsc_error error;

	if (!folder->exists || folder->failed)
		return;
	bool flushes = settings.fsync && folder->changed && !settings.dry_run;

	/* Other shards may still be writing into it. */
	if ((flushes && destination.tree->sync_folder(place_in(folder), &error) < 0) ||
	    (!settings.shards && set_attributes(folder, &error) < 0))
		outcome_fail(folder->task.source, folder->task.source ? folder->task.path : "",
		             AT_DEST, &error);
}
