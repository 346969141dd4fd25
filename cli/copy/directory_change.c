#include "../common/failure.h"
#include "core/aside.h"
#include "core/backup.h"
#include "directory.h"
#include "metadata/metadata.h"
#include "stage.h"
#include "transfer/reference.h"

#include <errno.h>

enum { OWNER_ALL = 0700, OWNER_LIST = 0500 };

static struct place place_in(const struct directory *dir)
{
	return place_of(dir->task.copier->dest.tree, dir->node);
}

static bool fail(struct directory *dir, const nfsc_error *error)
{
	dir->failed = true;
	outcome_fail(dir->task.copier, dir->task.source, dir->task.source ? dir->task.path : "",
	             AT_DEST, error);
	directory_note_failure(dir);
	return false;
}

/*
 * A run that copies modes may find a directory that an earlier run made read-only, or one that is
 * more open than the entries that are about to arrive should be.
 */
static void set_working_mode(struct directory *dir, uint32_t needed)
{
	struct copier *copier = dir->task.copier;
	const struct task *task = &dir->task;
	uint32_t old = task->old.attrs.mode;
	bool narrows = needed == OWNER_ALL && !copier->settings.shards && !copier->prune.is_ahead &&
	               task->source && (dir->wanted || *task->path);
	uint32_t mode = narrows ? old & metadata_mode_limit(task) : old;
	nfsc_change change = {.set = NFSC_SET_MODE, .mode = mode | OWNER_ALL};

	if (dir->made || !task->old.attrs.type ||
	    ((dir->has_working_mode || (old & needed) == needed) && mode == old) ||
	    copier->settings.dry_run ||
	    !(copier->settings.preserve || settings_mirror(&copier->settings)))
		return;
	/* If this fails, so will the change that follows, with the better message. */
	dir->has_working_mode |= copier->dest.tree->setattr(place_in(dir), &change, NULL) == 0;
}

static void adopt(struct directory *dir)
{
	dir->node = dir->task.copier->dest.tree->ref(dir->task.old.node);
	dir->exists = true;
}

/* Somebody else has made it, or the file system takes two spellings for one name. */
static int accept_existing(struct directory *dir, nfsc_error *error)
{
	struct task *task = &dir->task;
	bool ours = error->outcome_unknown;

	task->old_known = false;
	if (task_look(task, true, error) < 0)
		return -error->code;
	if (task->old.attrs.type != NFSC_TYPE_DIRECTORY)
		return nfsc_error_set(error, EEXIST, "cannot make the directory");
	if (!ours)
		task->dir->listing_misleads = true;
	dir->made = ours && (!dir->task.copier->settings.shards || task->stage);
	adopt(dir);
	return 0;
}

static int make_on_disk(struct directory *dir, nfsc_error *error)
{
	struct task *task = &dir->task;
	struct tree *tree = dir->task.copier->dest.tree;
	nfsc_attrs attrs;

	if (task->old.attrs.type && stage_begin(task, error) < 0)
		return -error->code;
	dir->inheritance = task->dir->inheritance;

	int result = tree->mkdir(task_place(task), metadata_first_mode(task), error);

	if (result == -EEXIST) {
		result = accept_existing(dir, error);
	} else if (result == 0) {
		dir->node = tree->lookup(task_place(task), NFSC_NOFOLLOW, &attrs, error);
		dir->made = dir->node != NULL;
		result = dir->node ? metadata_guard_directory(task, place_in(dir), &attrs, error)
		                   : -error->code;
		if (result < 0)
			tree->rmdir(task_place(task), NULL);
	}
	if (task->stage && result < 0)
		stage_end(task, false, NULL);
	else if (task->stage)
		stage_keep_directory(dir);
	return result;
}

/* Its parent exists. */
static void make(struct directory *dir)
{
	struct copier *copier = dir->task.copier;
	struct task *task = &dir->task;
	enum action action = task->old.attrs.type ? ACTION_UPDATE : ACTION_CREATE;
	nfsc_error error;

	if (action == ACTION_UPDATE && copier->settings.no_clobber) {
		FAIL_AS(&error, NFSC_KIND_FAILED, ENOTDIR,
		        "cannot make the directory: -n keeps what has its name");
		fail(dir, &error);
		return;
	}
	dir->made = copier->settings.dry_run;
	if (copier->settings.dry_run)
		backup_old(task, &error);
	if (!copier->settings.dry_run && make_on_disk(dir, &error) < 0) {
		fail(dir, &error);
		return;
	}
	if (dir->made && !task->stage)
		outcome_done(task->source, task->path, action, 0);
	dir->exists = true;
}

static bool begin_change_of_existing(struct directory *dir)
{
	nfsc_error error;

	if (dir->changed)
		return !dir->failed;
	pthread_mutex_lock(&dir->change_lock);
	if (!dir->changed && !dir->made && !dir->is_extra && !dir->task.copier->settings.dry_run &&
	    access_read_inheritance(place_in(dir), &dir->inheritance, &error) < 0)
		fail(dir, &error);
	if (!dir->changed)
		set_working_mode(dir, OWNER_ALL);
	dir->changed = true;
	pthread_mutex_unlock(&dir->change_lock);
	return !dir->failed;
}

/* Makes the missing directories from the top down. */
static bool make_exist(struct directory *dir)
{
	while (!dir->exists && !dir->failed) {
		struct directory *top = dir;

		while (!top->task.dir->exists && !top->failed)
			top = top->task.dir;
		if (top->failed || !begin_change_of_existing(top->task.dir))
			return false;
		pthread_mutex_lock(&top->change_lock);
		if (!top->exists && !top->failed)
			make(top);
		pthread_mutex_unlock(&top->change_lock);
	}
	return !dir->failed;
}

bool directory_begin_change(struct directory *dir)
{
	return make_exist(dir) && begin_change_of_existing(dir);
}

/* A directory that takes files but hides its names will do, unless its extras are to go. */
static bool list(struct directory *dir)
{
	nfsc_error error;

	set_working_mode(dir, OWNER_LIST);
	dir->listed = listing_read(&dir->listing, place_in(dir), &error) == 0;
	return dir->listed || (error.code == EACCES && !dir->task.copier->settings.prune) ||
	       fail(dir, &error);
}

static bool find(struct directory *dir)
{
	struct task *task = &dir->task;
	nfsc_error error;

	if (task_look(task, task->old.attrs.type == NFSC_TYPE_DIRECTORY, &error) < 0)
		return fail(dir, &error);
	if (metadata_prepare(task) < 0) {
		dir->failed = true;
		return false;
	}
	if (task->old.attrs.type != NFSC_TYPE_DIRECTORY)
		return true;
	/* DEST itself has been checked. */
	if (task->dir &&
	    (aside_check_old(task, &error) < 0 ||
	     overlap_check_old_directory(task->source, &task->from, &task->old, &error) < 0))
		return fail(dir, &error);
	adopt(dir);
	return true;
}

void directory_prepare(struct directory *dir)
{
	const struct directory *parent = dir->task.dir;
	bool is_due = dir->wanted && !dir->task.copier->prune.is_ahead;

	reference_find(dir);
	if (copier_is_stopped(dir->task.copier) || dir->failed || (parent && parent->failed) ||
	    !find(dir) || (is_due && !make_exist(dir)))
		dir->failed = true;
	else if (dir->made || !dir->exists)
		dir->listed = true;
	else if (dir->lists)
		list(dir);
}

static int set_attributes(struct directory *dir, nfsc_error *error)
{
	struct copier *copier = dir->task.copier;
	struct task *task = &dir->task;
	nfsc_change restored = {.set = NFSC_SET_MODE, .mode = task->old.attrs.mode};
	/* DEST is no copy of SOURCE if only a list of items goes there. */
	bool copied = task->from.attrs.type && !copier->prune.is_ahead &&
	              (dir->wanted || dir->made || (dir->changed && *task->path));
	/* A time that differs because entries have changed is not reported as a change. */
	bool differs = copied && !dir->made &&
	               metadata_differs(task, !dir->changed && !dir->awaits_deletions);

	/* The old mode may be wider than what has arrived allows. */
	if (copied)
		restored.mode &= metadata_mode_limit(task);
	if (dir->has_working_mode &&
	    copier->dest.tree->setattr(place_in(dir), &restored, error) < 0)
		return -error->code;
	if (dir->has_working_mode && restored.mode != task->old.attrs.mode) {
		task->old.attrs.mode = restored.mode;
		access_set_mode(&(struct access){.acl = task->old_acl}, restored.mode);
	}
	if (copied && (dir->made || dir->changed || dir->has_working_mode || differs) &&
	    !copier->settings.dry_run && metadata_apply(task, place_in(dir), dir->made, error) < 0)
		return -error->code;
	if (copied && !dir->made && !task->is_repeat)
		outcome_done(task->source, task->path, differs ? ACTION_METADATA : ACTION_NONE, 0);
	return 0;
}

void directory_finish(struct directory *dir)
{
	struct copier *copier = dir->task.copier;
	nfsc_error error;

	if (!dir->exists || dir->failed)
		return;
	bool flushes = copier->settings.fsync && dir->changed && !copier->settings.dry_run;

	/* Other shards may still be writing into it. */
	if ((flushes && copier->dest.tree->sync_directory(place_in(dir), &error) < 0) ||
	    (!copier->settings.shards && set_attributes(dir, &error) < 0))
		fail(dir, &error);
}
