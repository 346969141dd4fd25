#include "../common/failure.h"
#include "destination.h"
#include "folder.h"
#include "halt.h"
#include "metadata.h"
#include "outcome.h"
#include "settings.h"
#include "stage.h"

#include <errno.h>

enum { OWNER_ALL = 0700, OWNER_LIST = 0500 };

static struct place place_in(const struct folder *folder)
{
	return place_of(destination.tree, folder->node);
}

static bool fail(struct folder *folder, const nfsc_error *error)
{
	folder->failed = true;
	outcome_fail(folder->task.source, folder->task.source ? folder->task.path : "", AT_DEST,
	             error);
	folder_note_lack(folder);
	return false;
}

/*
 * A run that copies modes may find a directory that an earlier run made read-only, or one that is
 * more open than the entries that are about to arrive should be.
 */
static void unlock(struct folder *folder, uint32_t needed)
{
	const struct task *task = &folder->task;
	uint32_t old = task->old.attrs.mode;
	bool narrows = needed == OWNER_ALL && settings.preserve && !settings.shards &&
	               task->from.attrs.type && (folder->wanted || *task->path);
	uint32_t mode = narrows ? old & (task->from.attrs.mode | ~077U) : old;
	nfsc_change change = {.set = NFSC_SET_MODE, .mode = mode | OWNER_ALL};

	if (folder->made || !task->old.attrs.type ||
	    ((folder->unlocked || (old & needed) == needed) && mode == old) || settings.dry_run ||
	    !(settings.preserve || settings_mirror()))
		return;
	/* If this fails, so will the change that follows, with the better message. */
	folder->unlocked |= destination.tree->setattr(place_in(folder), &change, NULL) == 0;
}

static void adopt(struct folder *folder)
{
	folder->node = destination.tree->ref(folder->task.old.node);
	folder->exists = true;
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
	folder->made = ours && (!settings.shards || task->stage);
	adopt(folder);
	return 0;
}

static int make_on_disk(struct folder *folder, nfsc_error *error)
{
	struct task *task = &folder->task;
	struct tree *tree = destination.tree;
	nfsc_attrs attrs;

	if (task->old.attrs.type && stage_begin(task, error) < 0)
		return -error->code;
	folder->inheritance = task->folder->inheritance;

	int result = tree->mkdir(task_place(task), metadata_first_mode(task), error);

	if (result == -EEXIST) {
		result = accept_existing(folder, error);
	} else if (result == 0) {
		folder->node = tree->lookup(task_place(task), NFSC_NOFOLLOW, &attrs, error);
		folder->made = folder->node != NULL;
		result = folder->node
		                 ? metadata_guard_directory(task, place_in(folder), &attrs, error)
		                 : -error->code;
		if (result < 0)
			tree->rmdir(task_place(task), NULL);
	}
	if (task->stage && result < 0)
		stage_end(task, false, NULL);
	else if (task->stage)
		stage_keep_directory(folder);
	return result;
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
	if (folder->made && !task->stage)
		outcome_done(task->source, task->path, action, 0);
	folder->exists = true;
}

static bool begin_change_of_existing(struct folder *folder)
{
	nfsc_error error;

	if (folder->changed)
		return !folder->failed;
	pthread_mutex_lock(&folder->change_lock);
	if (!folder->changed && !folder->made && !folder->doomed && !settings.dry_run &&
	    access_read_inheritance(place_in(folder), &folder->inheritance, &error) < 0)
		fail(folder, &error);
	if (!folder->changed)
		unlock(folder, OWNER_ALL);
	folder->changed = true;
	pthread_mutex_unlock(&folder->change_lock);
	return !folder->failed;
}

/* Makes the missing folders from the top down. */
static bool make_exist(struct folder *folder)
{
	while (!folder->exists && !folder->failed) {
		struct folder *top = folder;

		while (!top->task.folder->exists && !top->failed)
			top = top->task.folder;
		if (top->failed || !begin_change_of_existing(top->task.folder))
			return false;
		pthread_mutex_lock(&top->change_lock);
		if (!top->exists && !top->failed)
			make(top);
		pthread_mutex_unlock(&top->change_lock);
	}
	return !folder->failed;
}

bool folder_begin_change(struct folder *folder)
{
	return make_exist(folder) && begin_change_of_existing(folder);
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
	if (metadata_prepare(task) < 0) {
		folder->failed = true;
		return false;
	}
	if (task->old.attrs.type != NFSC_TYPE_DIRECTORY)
		return true;
	/* DEST itself has been checked. */
	if (task->folder &&
	    overlap_check_old_directory(task->source, &task->from, &task->old, &error) < 0)
		return fail(folder, &error);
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
	struct task *task = &folder->task;
	nfsc_change relock = {.set = NFSC_SET_MODE, .mode = task->old.attrs.mode};
	/* DEST is no copy of SOURCE if only a list of items goes there. */
	bool copied = task->from.attrs.type &&
	              (folder->wanted || folder->made || (folder->changed && *task->path));
	/* A new time is no news when the folder's entries were. */
	bool differs = copied && !folder->made &&
	               metadata_differs(task, !folder->changed && !folder->awaits_deletions);

	/* The old mode may be wider than what has arrived allows. */
	if (copied && settings.preserve)
		relock.mode &= task->from.attrs.mode | ~077U;
	if (folder->unlocked && destination.tree->setattr(place_in(folder), &relock, error) < 0)
		return -error->code;
	if (folder->unlocked && relock.mode != task->old.attrs.mode) {
		task->old.attrs.mode = relock.mode;
		access_set_mode(&(struct access){.acl = task->old_acl}, relock.mode);
	}
	if (copied && (folder->made || folder->changed || folder->unlocked || differs) &&
	    !settings.dry_run && metadata_apply(task, place_in(folder), folder->made, error) < 0)
		return -error->code;
	if (copied && !folder->made && !task->is_repeat)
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
		fail(folder, &error);
}
