#include "prune.h"

#include "../common/attrs.h"
#include "../common/failure.h"
#include "../common/partial_name.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/times.h"
#include "backlog.h"
#include "destination.h"
#include "entry.h"
#include "feed.h"
#include "halt.h"
#include "outcome.h"
#include "passes.h"
#include "settings.h"
#include "stage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An entry that is due to go, and is no folder. */
struct victim {
	struct job job;
	struct folder *folder;
	uint64_t fileid;
	char path[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct folder *pruned; /* each is held: it has victims, or is doomed itself */
static int refusal;           /* the status that has prevented the deletions */
static bool is_forgetting;

/* Something in it stays, so the doomed folders above do too. */
static void keep(struct folder *folder)
{
	for (; folder && folder->doomed && !folder->stays; folder = folder->task.folder)
		folder->stays = true;
}

static void enlist(struct folder *folder)
{
	folder_hold(folder);
	pthread_mutex_lock(&lock);
	folder->next_pruned = pruned;
	pruned = folder;
	pthread_mutex_unlock(&lock);
}

static int judge(const struct source *source, const char *path, const nfsc_attrs *attrs)
{
	if (is_partial_name(path_name(path)) && attrs->mtime.seconds > time_now().seconds - DAY)
		return 0;
	return choice_judge((void *)&source->spared, path, attrs);
}

/* The new folder has no source, so all that it lists is left over in turn. */
static bool doom(struct folder *parent, const char *path, const struct tree_item *old,
                 struct task *successor)
{
	struct folder *folder =
		folder_new(parent->task.source, parent, path, &(struct tree_item){0});

	if (!folder)
		return false;
	folder->doomed = folder->lists = folder->task.old_known = true;
	folder->task.old = *old;
	destination.tree->ref(old->node);
	folder->successor = successor;
	if (!(judge(parent->task.source, path, &old->attrs) & NFSC_REPORT))
		keep(folder);
	enlist(folder);
	folder_start_doomed(folder);
	return true;
}

void prune_make_way(struct task *task)
{
	if (doom(task->folder, task->path, &task->old, task))
		backlog_remove();
	else
		entry_end(task);
}

static void add_victim(struct folder *folder, const char *path, const struct listed *listed)
{
	size_t size = strlen(path) + 1;
	struct victim *victim = outcome_need(malloc(sizeof *victim + size));

	if (!victim)
		return;
	*victim = (struct victim){.folder = folder, .fileid = listed->attrs.fileid};
	memcpy(victim->path, path, size);
	queue_push(&folder->victims, &victim->job);
}

/* A name that the listing could not examine gets a second try. False if it is not to be had. */
static bool examine(struct folder *folder, const char *path, struct listed *listed)
{
	struct place place = {destination.tree, folder->node, listed->name};
	nfsc_error error;

	if (!listed->attrs.type &&
	    !(listed->node = place.tree->lookup(place, NFSC_NOFOLLOW, &listed->attrs, &error)) &&
	    error.code != ENOENT)
		outcome_fail(folder->task.source, path, AT_DEST, &error);
	return listed->attrs.type != 0;
}

static void consider(struct folder *folder, struct listed *listed)
{
	char *path = outcome_need(path_join(folder->task.path, listed->name));

	if (path && examine(folder, path, listed)) {
		struct tree_item old = {destination.tree, listed->node, listed->attrs};

		if (!judge(folder->task.source, path, &old.attrs))
			keep(folder);
		else if (old.attrs.type == NFSC_TYPE_DIRECTORY)
			doom(folder, path, &old, NULL);
		else
			add_victim(folder, path, listed);
	}
	free(path);
}

/*
 * Another export or file system is no part of the mirror, and its root could not be removed anyway.
 * A listing gives the directory that lies under such a root, and only a look-up crosses over.
 */
static bool is_boundary(const struct folder *folder)
{
	struct tree_item found = {.tree = destination.tree};
	nfsc_error error;

	found.attrs = folder->task.old.attrs;
	found.node = found.tree->lookup(place_of(found.tree, folder->node), 0, NULL, &error);

	bool spared = !found.node || identity_is_boundary(&folder->task.folder->task.old, &found);

	if (!found.node)
		outcome_fail_task(&folder->task, AT_DEST, &error);
	found.tree->unref(found.node);
	return spared;
}

void prune_collect(struct folder *folder)
{
	const struct task *task = &folder->task;
	struct listed *listed;

	if (folder->doomed && is_boundary(folder)) {
		keep(folder);
		return;
	}
	if (folder->doomed && !(judge(task->source, task->path, &task->old.attrs) & NFSC_ENTER)) {
		if (folder->listing.entries)
			keep(folder);
		return;
	}
	while (!folder->incomplete && (listed = listing_take(&folder->listing))) {
		consider(folder, listed);
		listed_free(listed);
	}
	if (folder->victims.first && !folder->doomed)
		enlist(folder);
}

/* The name may by now be another file's, or turn out to be an export that is one file. */
static int remove_file(const struct victim *victim, nfsc_error *error)
{
	struct tree_item found = {.tree = destination.tree};
	struct place place = {found.tree, victim->folder->node, path_name(victim->path)};
	int result = -ENOENT;

	found.node = found.tree->lookup(place, NFSC_NOFOLLOW, &found.attrs, error);
	if (!found.node)
		return -error->code;
	if (identity_is_boundary(&victim->folder->task.old, &found) ||
	    fileids_differ(&found.attrs, &(nfsc_attrs){.fileid = victim->fileid}))
		keep(victim->folder);
	else
		result = found.tree->unlink(place_of(found.tree, found.node), error);
	found.tree->unref(found.node);
	return result;
}

static void report(struct folder *folder, const char *path, int result, const nfsc_error *error)
{
	if (result == 0) {
		outcome_done(folder->task.source, path, ACTION_DELETE, 0);
	} else if (result != -ENOENT) {
		keep(folder);
		outcome_fail(folder->task.source, path, AT_DEST, error);
	}
}

static void remove_victim(struct job *job)
{
	struct victim *victim = (struct victim *)job;
	struct folder *folder = victim->folder;

	nfsc_error error;

	if (!halted() && folder_begin_change(folder))
		report(folder, victim->path, settings.dry_run ? 0 : remove_file(victim, &error),
		       &error);
	free(victim);
	folder_release(folder);
}

static void hand_over(struct task *successor, bool way_is_free)
{
	nfsc_error error;

	failure_set(&error, refusal ? refusal : NFSC_KIND_FAILED, ENOTEMPTY,
	            "cannot replace the folder: not all in it could be deleted");
	if (!way_is_free && !halted() && !is_forgetting)
		outcome_fail_task(successor, AT_DEST, &error);
	entry_publish(successor, way_is_free);
}

void prune_finish(struct folder *folder)
{
	struct task *task = &folder->task;
	nfsc_error error;

	if (halted() || folder->failed)
		keep(folder);
	if (!folder->stays && folder_begin_change(task->folder))
		report(folder, task->path,
		       settings.dry_run ? 0 : destination.tree->rmdir(task_place(task), &error),
		       &error);
	folder->exists = folder->stays;
	if (folder->successor)
		hand_over(folder->successor, !folder->stays);
}

static bool is_spared(const struct folder *folder)
{
	for (; folder; folder = folder->task.folder)
		if (folder->incomplete || folder->listing_misleads ||
		    (folder->successor && folder->successor->stage &&
		     !folder->successor->stage->is_whole))
			return true;
	return false;
}

/* What any pass has seen in SOURCE may only be on its way to another name. */
static void spare_what_was_seen(struct folder *folder)
{
	struct job_queue victims = folder->victims;
	struct job *job;

	if (folder->doomed && !folder->successor && passes_have_seen(folder->task.path))
		keep(folder);
	folder->victims = (struct job_queue){0};
	while ((job = queue_pop(&victims))) {
		if (passes_have_seen(((struct victim *)job)->path)) {
			keep(folder);
			free(job);
		} else {
			queue_push(&folder->victims, job);
		}
	}
}

static uint64_t count_due(void)
{
	uint64_t count = 0;

	for (struct folder *folder = pruned; folder; folder = folder->next_pruned)
		spare_what_was_seen(folder);
	for (const struct folder *folder = pruned; folder; folder = folder->next_pruned) {
		if (is_spared(folder))
			continue;
		count += folder->doomed && !folder->stays;
		for (const struct job *job = folder->victims.first; job; job = job->next)
			count++;
	}
	return count;
}

bool prune_is_due(void)
{
	return count_due() > 0;
}

bool prune_may_run(void)
{
	int status = report_exit_status();

	return !halted() && (status == 0 || status == NFSC_KIND_CHANGED);
}

/* Returns 0 if the deletions may run, or else the status that prevents them. */
static int refuse(const struct source *source, bool has_uncopied)
{
	uint64_t due = count_due();
	bool empty = !settings.allow_empty && !feed_met_entries();
	nfsc_error error;

	if (!prune_may_run() || has_uncopied) {
		if (due > 0 && !halted())
			report_note(destination.operand.text, "nothing was deleted: %s",
			            prune_may_run() ? "a new file kept changing, and may be an old "
			                              "one under another name"
			                            : "something failed");
		return report_exit_status() ? report_exit_status() : NFSC_KIND_FAILED;
	}
	if (empty)
		failure_set(&error, NFSC_KIND_FAILED, EPERM,
		            "nothing was deleted: the source is empty, and --allow-empty was not "
		            "given");
	else if (due > settings.max_delete)
		failure_set(&error, NFSC_KIND_FAILED, EPERM,
		            "nothing was deleted: %" PRIu64
		            " entries are due to go, and --max-delete is %" PRIu64,
		            due, settings.max_delete);
	else if (due == 0 || overlap_check_thoroughly(source, &error) == 0)
		return 0;
	outcome_fail(source, "", empty ? AT_NAME : AT_DEST, &error);
	return error.kind;
}

/* Copies the entries that will take the place of directories. Says whether there was any. */
static bool stage_successors(void)
{
	bool any = false;

	for (struct folder *folder = pruned; folder && !settings.dry_run;
	     folder = folder->next_pruned) {
		if (folder->successor && !folder->stays) {
			entry_stage(folder->successor);
			any = true;
		}
	}
	pool_drain();
	return any;
}

static void release_all(void)
{
	struct job *job;

	while (pruned) {
		struct folder *folder = pruned;
		bool spared = refusal || is_forgetting || is_spared(folder);

		pruned = folder->next_pruned;
		if (spared)
			keep(folder);
		while ((job = queue_pop(&folder->victims))) {
			if (spared) {
				free(job);
			} else {
				folder_hold(folder);
				pool_submit(job, remove_victim);
			}
		}
		folder_release(folder);
	}
	pool_drain();
}

void prune_forget(void)
{
	for (struct folder *folder = pruned; folder; folder = folder->next_pruned)
		(folder->doomed ? folder->task.folder : folder)->awaits_deletions = true;
	is_forgetting = true;
	release_all();
	is_forgetting = false;
}

void prune_close(const struct source *source, const atomic_bool *has_uncopied)
{
	refusal = source ? refuse(source, *has_uncopied) : NFSC_KIND_FAILED;
	if (!refusal && stage_successors() && (!prune_may_run() || *has_uncopied))
		refusal = refuse(source, *has_uncopied);
	release_all();
}
