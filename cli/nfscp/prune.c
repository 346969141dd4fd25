#include "prune.h"

#include "../common/failure.h"
#include "../common/found.h"
#include "../common/partial_name.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "../common/times.h"
#include "backlog.h"
#include "destination.h"
#include "entry.h"
#include "feed.h"
#include "halt.h"
#include "outcome.h"
#include "settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An entry that is due to go, and is no folder. */
struct victim {
	struct job job;
	struct folder *folder;
	uint64_t fileid;
	char name[];
};

static nfsc_walk *rules;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct folder *pruned; /* each is held: it has victims, or is doomed itself */
static int refusal;           /* the status that has prevented the deletions */

void prune_open(void)
{
	rules = rules_new_walk(NFSC_WALK_RECURSIVE, PARTIALS_KEEP);
}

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

static int judge(const char *path, const nfsc_attrs *attrs)
{
	if (is_partial_name(path_name(path)) && attrs->mtime.seconds > time_now().seconds - DAY)
		return 0;
	return rules_judge(rules, path, attrs);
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
	if (!(judge(path, &old->attrs) & NFSC_REPORT))
		keep(folder);
	enlist(folder);
	folder_close(folder);
	return true;
}

void prune_make_way(struct task *task)
{
	if (doom(task->folder, task->path, &task->old, task))
		backlog_remove();
	else
		entry_end(task);
}

static void add_victim(struct folder *folder, const struct listed *listed)
{
	size_t size = strlen(listed->name) + 1;
	struct victim *victim = outcome_need(malloc(sizeof *victim + size));

	if (!victim)
		return;
	*victim = (struct victim){.folder = folder, .fileid = listed->attrs.fileid};
	memcpy(victim->name, listed->name, size);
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

		if (!judge(path, &old.attrs))
			keep(folder);
		else if (old.attrs.type == NFSC_TYPE_DIRECTORY)
			doom(folder, path, &old, NULL);
		else
			add_victim(folder, listed);
	}
	free(path);
}

/*
 * Another export is no part of the mirror, and its root could not be removed anyway. A listing
 * gives the folder that lies under such a root, and only a look-up crosses over.
 */
static bool starts_export(const struct folder *folder)
{
	struct tree *tree = destination.tree;
	nfsc_error error;

	if (!tree->client)
		return false;
	struct tree_node *node = tree->lookup(place_of(tree, folder->node), 0, NULL, &error);
	bool spared = !node || is_export_root((const nfsc_node *)node);

	if (!node)
		outcome_fail_task(&folder->task, AT_DEST, &error);
	tree->unref(node);
	return spared;
}

void prune_collect(struct folder *folder)
{
	const struct task *task = &folder->task;
	struct listed *listed;

	if (folder->doomed && starts_export(folder)) {
		keep(folder);
		return;
	}
	if (folder->doomed && !(judge(task->path, &task->old.attrs) & NFSC_ENTER)) {
		if (folder->listing.entries)
			keep(folder);
		return;
	}
	while (!folder->incomplete && (listed = listing_take(&folder->listing, NULL))) {
		consider(folder, listed);
		listed_free(listed);
	}
	if (folder->victims.first && !folder->doomed)
		enlist(folder);
}

/* Where names ignore case, a name that is due to go may by now be that of a new copy. */
static int remove_file(const struct victim *victim, nfsc_error *error)
{
	struct place place = {destination.tree, victim->folder->node, victim->name};
	nfsc_attrs attrs;

	if (!victim->folder->doomed) {
		struct tree_node *node = place.tree->lookup(place, NFSC_NOFOLLOW, &attrs, error);

		if (!node)
			return -error->code;
		place.tree->unref(node);
		if (attrs.fileid != victim->fileid)
			return -ENOENT;
	}
	return place.tree->unlink(place, error);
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
	char *path = outcome_need(path_join(folder->task.path, victim->name));
	nfsc_error error;

	if (path && !halted() && folder_begin_change(folder))
		report(folder, path, settings.dry_run ? 0 : remove_file(victim, &error), &error);
	free(path);
	free(victim);
	folder_release(folder);
}

static void hand_over(struct task *successor, bool way_is_free)
{
	nfsc_error error;

	backlog_add();
	if (way_is_free) {
		task_forget_old(successor);
		entry_start(successor);
		return;
	}
	failure_set(&error, refusal ? refusal : NFSC_KIND_FAILED, ENOTEMPTY,
	            "cannot replace the folder: not all in it could be deleted");
	if (!halted())
		outcome_fail_task(successor, AT_DEST, &error);
	entry_end(successor);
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
		if (folder->incomplete || folder->listing_misleads)
			return true;
	return false;
}

static uint64_t count_due(void)
{
	uint64_t count = 0;

	for (const struct folder *folder = pruned; folder; folder = folder->next_pruned) {
		if (is_spared(folder))
			continue;
		count += folder->doomed && !folder->stays;
		for (const struct job *job = folder->victims.first; job; job = job->next)
			count++;
	}
	return count;
}

/* Returns 0 if the deletions may run, or else the status that prevents them. */
static int refuse(const struct source *source)
{
	uint64_t due = count_due();
	int status = report_exit_status();
	nfsc_error error;

	if (halted() || (status != 0 && status != NFSC_KIND_CHANGED)) {
		if (due > 0 && !halted())
			report_note(destination.operand.text,
			            "nothing was deleted: something failed");
		return status ? status : NFSC_KIND_FAILED;
	}
	bool empty = !settings.allow_empty && !feed_met_entries();

	if (empty)
		failure_set(&error, NFSC_KIND_FAILED, EPERM,
		            "nothing was deleted: the source is empty, and --allow-empty was not "
		            "given");
	else if (due > settings.max_delete)
		failure_set(&error, NFSC_KIND_FAILED, EPERM,
		            "nothing was deleted: %" PRIu64
		            " entries are due to go, and --max-delete is %" PRIu64,
		            due, settings.max_delete);
	else
		return 0;
	outcome_fail(source, "", empty ? AT_NAME : AT_DEST, &error);
	return error.kind;
}

void prune_close(const struct source *source)
{
	struct job *job;

	refusal = source ? refuse(source) : NFSC_KIND_FAILED;
	while (pruned) {
		struct folder *folder = pruned;
		bool spared = refusal || is_spared(folder);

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
	nfsc_walk_free(rules);
}
