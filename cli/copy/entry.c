#include "entry.h"

#include "../common/attrs.h"
#include "../common/failure.h"
#include "../common/times.h"
#include "../tree/content.h"
#include "core/aside.h"
#include "core/backup.h"
#include "directory.h"
#include "metadata/metadata.h"
#include "moves.h"
#include "prune.h"
#include "stage.h"
#include "transfer/file.h"
#include "transfer/flush.h"
#include "transfer/links.h"
#include "transfer/reference.h"
#include "transfer/transfer.h"

#include <errno.h>
#include <stdlib.h>

static uint64_t size_of(const struct task *task)
{
	return task->from.attrs.type == NFSC_TYPE_FILE && !task->is_repeat ? task->from.attrs.size
	                                                                   : 0;
}

void entry_add(const struct source *source, struct directory *dir, const char *path,
               const struct tree_item *from)
{
	struct copier *copier = source->copier;
	struct task *task = outcome_need(copier, malloc(sizeof *task));

	if (!task || !task_init(task, source, dir, path, from)) {
		free(task);
		return;
	}
	if (!*path && !source->inside) {
		task->old_known = true;
		task->old = copier->dest.found;
		if (task->old.node)
			copier->dest.tree->ref(task->old.node);
	}
	task->is_repeat = passes_note(copier, path, &from->attrs) || copier->prune.is_ahead;
	if (!task->is_repeat) {
		copier->progress.bytes_due += size_of(task);
		copier->progress.files_due++;
	}
	directory_add(dir, task);
}

void entry_end(struct task *task)
{
	struct copier *copier = task->copier;

	if (!task->is_repeat) {
		copier->progress.bytes_due += task->moved - size_of(task);
		copier->progress.files_done++;
	}
	links_leave(task, NULL);
	task_clear(task);
	directory_release(task->dir);
	free(task);
	backlog_remove(copier);
}

static void report(const struct task *task, enum action action, uint64_t bytes)
{
	if (!task->stage) {
		outcome_done(task->source, task->path, action, bytes);
		/* What -n or -u has kept is no copy. */
		if (action != ACTION_NONE ||
		    !(task->copier->settings.no_clobber || decide_is_newer(task)))
			moves_add(task);
		return;
	}
	task->stage->is_whole = true;
	task->stage->bytes = bytes;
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

	if (!is_file || task->copier->settings.content)
		differs = content_differs(task->from.attrs.type, places, &failed, &error);
	if (is_file && task->copier->settings.expected && differs == 0) {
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

	if (task->copier->settings.no_clobber && task->copier->settings.expected &&
	    check_old(task, &error) < 0)
		return outcome_fail_task(task, AT_DEST, &error);
	report(task, ACTION_NONE, 0);
	return 0;
}

static int report_copy(const struct task *task, int result, uint64_t bytes)
{
	if (result == PUT_DONE)
		report(task, copy_action(task), bytes);
	return result == PUT_NOTHING ? report_kept(task) : result;
}

/* A real run makes it just before the rename. */
static void foretell_backup(const struct task *task)
{
	nfsc_error ignored;

	if (task->copier->settings.dry_run)
		backup_old(task, &ignored);
}

/* Returns an enum put, which is PUT_NOTHING too while the copy waits for a flush. */
static int copy(struct task *task, bool overwrites)
{
	struct copier *copier = task->copier;
	uint64_t bytes = size_of(task);
	int result = PUT_DONE;

	if (task->dir && !directory_begin_change(task->dir))
		return -ENOENT;
	foretell_backup(task);
	if (reference_link(task)) {
		report(task, ACTION_LINK, 0);
		return PUT_DONE;
	}
	if (copier->settings.dry_run && overwrites)
		result = file_try_overwriting(task);
	else if (!copier->settings.dry_run)
		result = task->from.attrs.type == NFSC_TYPE_FILE
		                 ? file_copy(task, overwrites, &bytes)
		                 : special_copy(task);
	if (result == -ESTALE && task->old.attrs.type != NFSC_TYPE_FILE)
		copier->passes.has_uncopied = true;
	return task->partial[0] ? PUT_NOTHING : report_copy(task, result, bytes);
}

static int keep(struct task *task, enum decision decision)
{
	nfsc_error error;

	if (decision == DECISION_KEEP)
		return report_kept(task) < 0               ? -EIO
		       : task->copier->settings.no_clobber ? PUT_NOTHING
		                                           : PUT_DONE;
	if (!task->copier->settings.dry_run &&
	    metadata_apply(task, task_place(task), false, &error) < 0)
		return outcome_fail_task(task, AT_DEST, &error);
	report(task, ACTION_METADATA, 0);
	return PUT_DONE;
}

/* With `is_new`, the name no longer has the old file. */
static void offer_to_links(struct task *task, bool is_new)
{
	struct tree_item made = {.tree = task->copier->dest.tree};
	nfsc_error error;

	if (!task->group)
		return;
	if (!is_new && task->old.node) {
		links_leave(task, &task->old);
		return;
	}
	if (!(is_new && task->copier->settings.dry_run)) {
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
	if (metadata_prepare(task) < 0)
		return;

	enum decision decision = decide(task);
	/* A name that only leaves the old file must not take it from those that keep it. */
	bool uses_old = decision != DECISION_COPY || file_may_overwrite(task);

	if (uses_old && !task->copier->settings.no_clobber && links_old_is_taken(task))
		decision = DECISION_REPLACE;
	if (decision == DECISION_COMPARE && compare(task, &decision) < 0)
		return;

	bool copies = decision == DECISION_COPY || decision == DECISION_REPLACE;
	bool overwrites = decision == DECISION_COPY && file_may_overwrite(task);

	if ((copies ? copy(task, overwrites) : keep(task, decision)) == PUT_DONE)
		offer_to_links(task, copies && !overwrites);
}

/* Two names of one file can have two handles. What --sync would keep in any case will do. */
static bool is_linked_already(const struct task *task, const struct tree_item *made)
{
	enum identity identity = identity_judge(&task->old, made);

	return identity == IDENTITY_SAME ||
	       (identity == IDENTITY_UNKNOWN && task->copier->settings.sync &&
	        !task->copier->settings.content && task->old.attrs.nlink > 1 &&
	        fileids_equal(&task->old.attrs, &made->attrs) &&
	        task->old.attrs.size == made->attrs.size &&
	        time_compare(task->old.attrs.mtime, made->attrs.mtime) == 0);
}

/* Where the link cannot be made, that is a failure, but the bytes still arrive. */
static void follow(struct task *task, const struct tree_item *made)
{
	struct copier *copier = task->copier;
	int result = PUT_DONE;

	if (is_linked_already(task, made) || (task->old.attrs.type && copier->settings.no_clobber))
		result = PUT_NOTHING;
	else if (!directory_begin_change(task->dir))
		return;
	else if (copier->settings.dry_run)
		foretell_backup(task);
	else
		result = special_link(task, made);
	if (result >= 0)
		report(task, result == PUT_DONE ? copy_action(task) : ACTION_NONE, 0);
	else if (!copier_is_stopped(copier) && result != -ETIMEDOUT)
		act(task);
}

enum way {
	WAY_CLEAR,
	WAY_BLOCKED /* prune.c has the task, until the directory in its way is gone */
};

/* Returns an enum way, as does examine_old. */
static int check_directory_in_the_way(struct task *task, nfsc_error *error)
{
	if (aside_check_old(task, error) < 0)
		return -error->code;

	int empty = listing_is_empty(place_of(task->copier->dest.tree, task->old.node), error);

	if (empty != 0)
		return empty < 0 ? empty : WAY_CLEAR;
	if (!task->copier->settings.prune)
		return FAIL_AS(error, NFSC_KIND_FAILED, ENOTEMPTY,
		               "cannot replace a directory that is not empty: only --delete does");
	prune_make_way(task);
	return WAY_BLOCKED;
}

static bool is_onto_itself(const struct task *task)
{
	return identity_judge(&task->from, &task->old) == IDENTITY_SAME ||
	       (!*task->path &&
	        overlap_is_same_file(task->source, &task->old,
	                             place_of(task->copier->dest.tree, task->dir->node),
	                             task->name));
}

static int examine_old(struct task *task, nfsc_error *error)
{
	if (!task->dir)
		return WAY_CLEAR;
	if (task_look(task, false, error) < 0 ||
	    task_look(task,
	              task->old.attrs.fileid == task->from.attrs.fileid ||
	                      task->old.attrs.type == NFSC_TYPE_DIRECTORY,
	              error) < 0)
		return -error->code;
	if (task->copier->settings.no_clobber)
		return WAY_CLEAR;
	if ((!task->copier->settings.sync || decide(task) == DECISION_COPY) && is_onto_itself(task))
		return failure_refuse(error, "cannot copy",
		                      "the source and the destination are the same file");
	return task->old.attrs.type == NFSC_TYPE_DIRECTORY ? check_directory_in_the_way(task, error)
	                                                   : WAY_CLEAR;
}

static void run_after_flush(struct job *job)
{
	struct task *task = (struct task *)job;

	if (report_copy(task, file_publish(task), task->moved) == PUT_DONE)
		offer_to_links(task, true);
	entry_end(task);
}

static void run(struct job *job)
{
	struct task *task = (struct task *)job;
	struct copier *copier = task->copier;
	struct tree_item made;
	nfsc_error error;

	bool may_go_on = !copier_is_stopped(copier) && !task->source->operand.place.tree->lost;
	int result = may_go_on ? examine_old(task, &error) : WAY_CLEAR;

	if (result == WAY_BLOCKED)
		return;
	if (result < 0) {
		outcome_fail_task(task, AT_DEST, &error);
	} else if (may_go_on && decide_is_newer(task)) {
		report_kept(task);
	} else if (may_go_on) {
		enum link_role role = task->dir ? links_join(task, &made) : LINK_COPY;

		if (role == LINK_WAIT)
			return;
		if (role == LINK_FOLLOW)
			follow(task, &made);
		else
			act(task);
	}
	if (task->partial[0])
		flush_defer(task, run_after_flush);
	else if (task->stage)
		links_leave(task, NULL);
	else
		entry_end(task);
}

/* Most entries of a --sync need nothing, and so no thread. */
void entry_start(struct task *task)
{
	struct copier *copier = task->copier;
	bool has_arrived = task->is_repeat && task->old.attrs.type &&
	                   task->old.attrs.type != NFSC_TYPE_DIRECTORY;

	if (!task->from.attrs.type || has_arrived || copier->prune.is_ahead ||
	    (task->dir && task->dir->failed)) {
		entry_end(task);
	} else if (task->old_known && !links_concern(task) && metadata_is_known(task) &&
	           decide(task) == DECISION_KEEP) {
		report_kept(task);
		entry_end(task);
	} else {
		copier_submit(copier, &task->job, run);
	}
}

void entry_stage(struct task *task)
{
	nfsc_error error;

	if (stage_begin(task, &error) < 0)
		outcome_fail_task(task, AT_DEST, &error);
	else
		copier_submit(task->copier, &task->job, run);
}

void entry_publish(struct task *task, bool way_is_free)
{
	struct copier *copier = task->copier;
	uint64_t bytes = task->stage ? task->stage->bytes : size_of(task);
	nfsc_error error;

	if (task->stage && stage_end(task, way_is_free, &error) < 0)
		outcome_fail_task(task, AT_DEST, &error);
	else if (way_is_free)
		report(task, ACTION_UPDATE, bytes);
	backlog_add(copier);
	entry_end(task);
}
