#include "entry.h"

#include "../common/failure.h"
#include "../tree/content.h"
#include "backlog.h"
#include "check.h"
#include "decide.h"
#include "destination.h"
#include "file.h"
#include "folder.h"
#include "halt.h"
#include "links.h"
#include "metadata.h"
#include "outcome.h"
#include "progress.h"
#include "prune.h"
#include "settings.h"
#include "special.h"

#include <errno.h>
#include <stdlib.h>

static uint64_t size_of(const struct task *task)
{
	return task->from.attrs.type == NFSC_TYPE_FILE ? task->from.attrs.size : 0;
}

void entry_add(const struct source *source, struct folder *folder, const char *path,
               const struct tree_item *from)
{
	struct task *task = outcome_need(malloc(sizeof *task));

	if (!task || !task_init(task, source, folder, path, from)) {
		free(task);
		return;
	}
	if (!*path && !source->inside) {
		task->old_known = true;
		task->old = destination.found;
		if (task->old.node)
			destination.tree->ref(task->old.node);
	}
	progress_expect(size_of(task));
	folder_add(folder, task);
}

void entry_end(struct task *task)
{
	progress_settle(size_of(task), task->moved);
	links_leave(task, NULL);
	task_clear(task);
	folder_release(task->folder);
	free(task);
	backlog_remove();
}

static void report(const struct task *task, enum action action, uint64_t bytes)
{
	outcome_done(task->source, task->path, action, bytes);
}

static enum action copy_action(const struct task *task)
{
	return task->old.attrs.type ? ACTION_UPDATE : ACTION_CREATE;
}

/* An old file that cannot be read, or that fails --expect, can still be replaced. */
static int compare(const struct task *task, enum decision *decision)
{
	struct place places[2] = {place_of(task->from.tree, task->from.node), task_place(task)};
	bool is_file = task->from.attrs.type == NFSC_TYPE_FILE;
	int failed = 1;
	int differs = 0;
	nfsc_error error;

	if (!is_file || settings.content)
		differs = content_differs(task->from.attrs.type, places, &failed, &error);
	if (is_file && settings.expected && differs == 0) {
		failed = 1;
		differs = check_old(task, &error);
	}
	if (differs < 0 && (failed == 0 || error.kind == NFSC_KIND_UNREACHABLE))
		return outcome_fail_task(task, failed == 0 ? AT_SOURCE : AT_DEST, &error);
	*decision = differs ? DECISION_COPY : decide_if_equal(task);
	return 0;
}

/* Success with --expect vouches for the file, also for one that -n has kept. */
static int report_kept(const struct task *task)
{
	nfsc_error error;

	if (settings.no_clobber && settings.expected && check_old(task, &error) < 0)
		return outcome_fail_task(task, AT_DEST, &error);
	report(task, ACTION_NONE, 0);
	return 0;
}

/* Returns 1 if the name now holds the entry, and 0 if -n has kept another. */
static int copy(struct task *task, bool may_overwrite)
{
	uint64_t bytes = size_of(task);
	int result = 1;

	if (task->folder && !folder_begin_change(task->folder))
		return -ENOENT;
	if (!settings.dry_run)
		result = task->from.attrs.type == NFSC_TYPE_FILE
		                 ? file_copy(task, may_overwrite, &bytes)
		                 : special_copy(task);
	if (result > 0)
		report(task, copy_action(task), bytes);
	return result == 0 ? report_kept(task) : result;
}

static int keep(struct task *task, enum decision decision)
{
	nfsc_error error;

	if (decision == DECISION_KEEP)
		return report_kept(task) < 0 ? -EIO : !settings.no_clobber;
	if (!settings.dry_run && metadata_apply(task, task_place(task), false, &error) < 0)
		return outcome_fail_task(task, AT_DEST, &error);
	report(task, ACTION_METADATA, 0);
	return 1;
}

static void offer_to_links(struct task *task, bool copied)
{
	struct tree_item made = {.tree = destination.tree};
	nfsc_error error;

	if (!task->group)
		return;
	if (!copied && task->old.node) {
		links_leave(task, &task->old);
		return;
	}
	if (!(copied && settings.dry_run)) {
		made.node = made.tree->lookup(task_place(task), NFSC_NOFOLLOW, &made.attrs, &error);
		if (!made.node) {
			outcome_fail_task(task, AT_DEST, &error);
			return;
		}
	}
	links_leave(task, &made);
	made.tree->unref(made.node);
}

static void act(struct task *task)
{
	bool taken = !settings.no_clobber && links_old_is_taken(task);
	enum decision decision = taken ? DECISION_COPY : decide(task);

	if (decision == DECISION_COMPARE && compare(task, &decision) < 0)
		return;
	if ((decision == DECISION_COPY ? copy(task, !taken) : keep(task, decision)) > 0)
		offer_to_links(task, decision == DECISION_COPY);
}

/* Where the link cannot be made, that is a failure, but the bytes still arrive. */
static void follow(struct task *task, const struct tree_item *made)
{
	int result = 1;

	if (tree_item_is_same(&task->old, made) || (task->old.attrs.type && settings.no_clobber))
		result = 0;
	else if (!folder_begin_change(task->folder))
		return;
	else if (!settings.dry_run)
		result = special_link(task, made);
	if (result >= 0)
		report(task, result ? copy_action(task) : ACTION_NONE, 0);
	else if (result == -ENOTSUP || result == -EXDEV || result == -EMLINK || result == -EPERM)
		act(task);
}

/* Returns 1 if the task was put off until the folder in its way has been emptied. */
static int check_folder_in_the_way(struct task *task, nfsc_error *error)
{
	int empty = listing_is_empty(place_of(destination.tree, task->old.node), error);

	if (empty != 0)
		return empty < 0 ? empty : 0;
	if (!settings.prune)
		return failure_set(error, NFSC_KIND_FAILED, ENOTEMPTY,
		                   "cannot replace a folder that is not empty: only --delete does");
	prune_make_way(task);
	return 1;
}

/* Returns 1 if the task was put off. */
static int examine_old(struct task *task, nfsc_error *error)
{
	if (!task->folder)
		return 0;
	if (task_look(task, false, error) < 0 ||
	    task_look(task, task->old.attrs.fileid == task->from.attrs.fileid, error) < 0)
		return -error->code;
	if (settings.no_clobber)
		return 0;
	if (tree_item_is_same(&task->from, &task->old) &&
	    (!settings.sync || decide(task) == DECISION_COPY))
		return failure_refuse(error, "cannot copy",
		                      "the source and the destination are the same file");
	return task->old.attrs.type == NFSC_TYPE_DIRECTORY ? check_folder_in_the_way(task, error)
	                                                   : 0;
}

static void run(struct job *job)
{
	struct task *task = (struct task *)job;
	struct tree_item made;
	nfsc_error error;

	if (halted() || task->source->operand.place.tree->lost) {
		entry_end(task);
		return;
	}
	int result = examine_old(task, &error);

	if (result > 0)
		return;
	if (result < 0) {
		outcome_fail_task(task, AT_DEST, &error);
	} else {
		enum link_role role = task->folder ? links_join(task, &made) : LINK_COPY;

		if (role == LINK_WAIT)
			return;
		if (role == LINK_FOLLOW)
			follow(task, &made);
		else
			act(task);
	}
	entry_end(task);
}

/* Most entries of a --sync need nothing, and so no thread. */
void entry_start(struct task *task)
{
	if (!task->from.attrs.type || (task->folder && task->folder->failed)) {
		entry_end(task);
	} else if (task->old_known && !links_concern(task) && decide(task) == DECISION_KEEP) {
		report_kept(task);
		entry_end(task);
	} else {
		pool_submit(&task->job, run);
	}
}
