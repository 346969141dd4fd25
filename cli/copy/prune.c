#include "prune.h"

#include "../common/failure.h"
#include "../common/partial_name.h"
#include "../common/path.h"
#include "../common/times.h"
#include "core/aside.h"
#include "core/backup.h"
#include "entry.h"
#include "stage.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool may_remove(struct removal *removal);
static removal_done_fn removed;

/* Something in it stays, so the extra directories above it do too. */
static void keep(struct directory *dir)
{
	removal_keep(dir->removal);
}

static bool stays(const struct directory *dir)
{
	return dir->removal->stays;
}

void prune_init(struct copier *copier)
{
	remover_init(&copier->prune.remover, &copier->pool, may_remove, removed, NULL);
	copier->prune.remover.pretends = copier->settings.dry_run;
}

/* Gives a directory a removal that holds it. Unless it is extra, that only awaits its files. */
static bool enlist(struct directory *dir)
{
	struct copier *copier = dir->task.copier;
	struct directory *parent = dir->task.dir;

	dir->removal = outcome_need(
		copier, removal_new(&copier->prune.remover,
	                            dir->is_extra && parent->is_extra ? parent->removal : NULL,
	                            dir->task.path, &dir->task.old.attrs, dir));
	if (!dir->removal)
		return false;
	dir->removal->stays = !dir->is_extra;
	directory_hold(dir);
	pthread_mutex_lock(&copier->prune.lock);
	dir->next_pruned = copier->prune.directories;
	copier->prune.directories = dir;
	pthread_mutex_unlock(&copier->prune.lock);
	return true;
}

static int judge(const struct source *source, const char *path, const nfsc_attrs *attrs)
{
	if (is_partial_name(path_name(path)) && attrs->mtime.seconds > time_now().seconds - DAY)
		return 0;
	return choice_judge((void *)&source->spared, path, attrs);
}

/* The new directory has no source, so all that it lists is left over in turn. */
static bool add_extra(struct directory *parent, const char *path, const struct tree_item *old,
                      struct task *replacement)
{
	struct directory *dir =
		directory_new(parent->task.source, parent, path, &(struct tree_item){0});

	if (!dir)
		return false;
	dir->is_extra = dir->lists = dir->task.old_known = true;
	dir->task.old = *old;
	old->tree->ref(old->node);
	dir->replacement = replacement;
	if (!enlist(dir)) {
		directory_release(dir);
		return false;
	}
	dir->removal->place = task_place(&dir->task);
	if (!(judge(parent->task.source, path, &old->attrs) & NFSC_REPORT))
		keep(dir);
	directory_start_extra(dir);
	return true;
}

void prune_make_way(struct task *task)
{
	struct copier *copier = task->copier;

	if (add_extra(task->dir, task->path, &task->old, task))
		backlog_remove(copier);
	else
		entry_end(task);
}

static void add_due_file(struct directory *dir, const char *path, const nfsc_attrs *attrs)
{
	struct copier *copier = dir->task.copier;

	if (!dir->removal && !enlist(dir))
		return;

	struct removal *removal = outcome_need(
		copier, removal_new(&copier->prune.remover, dir->removal, path, attrs, dir));

	if (!removal)
		return;
	removal->place = place_at(copier->dest.tree, dir->node, path_name(removal->path));
	TAILQ_INSERT_TAIL(&dir->due_files, &removal->job, link);
}

/* A name that the listing could not examine gets a second try. False if it is not to be had. */
static bool examine(struct directory *dir, const char *path, struct listed *listed)
{
	struct place place = place_at(dir->task.copier->dest.tree, dir->node, listed->name);
	nfsc_error error;

	if (!listed->attrs.type &&
	    !(listed->node = place.tree->lookup(place, NFSC_NOFOLLOW, &listed->attrs, &error)) &&
	    error.kind != NFSC_KIND_NOT_FOUND)
		outcome_fail(dir->task.copier, dir->task.source, path, AT_DEST, &error);
	return listed->attrs.type != 0;
}

/* At once, and whatever the guards say: it is nobody's data, and may be what fills DEST. */
static void clear_away(struct directory *dir, const char *path)
{
	struct copier *copier = dir->task.copier;
	struct place place = place_at(copier->dest.tree, dir->node, path_name(path));
	nfsc_error error;

	if (!directory_begin_change(dir))
		return;
	if (copier->settings.dry_run || place.tree->unlink(place, &error) == 0)
		outcome_done(dir->task.source, path, ACTION_DELETE, 0);
	else if (error.kind != NFSC_KIND_NOT_FOUND)
		partial_note_left(copier, place.name, &error);
}

static void consider(struct directory *dir, struct listed *listed)
{
	char *path = outcome_need(dir->task.copier, path_join(dir->task.path, listed->name));

	if (path && listed->attrs.type && listed->attrs.type != NFSC_TYPE_DIRECTORY &&
	    partial_name_is_abandoned(listed->name)) {
		clear_away(dir, path);
	} else if (path && dir->task.copier->settings.prune && examine(dir, path, listed)) {
		struct tree_item old = {.tree = dir->task.copier->dest.tree,
		                        .node = listed->node,
		                        .attrs = listed->attrs};

		if (!judge(dir->task.source, path, &old.attrs) ||
		    aside_find(dir->task.copier, &old))
			keep(dir);
		else if (old.attrs.type == NFSC_TYPE_DIRECTORY)
			add_extra(dir, path, &old, NULL);
		else
			add_due_file(dir, path, &old.attrs);
	}
	free(path);
}

/* A listing gives the directory that lies under an export's root. Only a look-up crosses over. */
static bool is_boundary(const struct directory *dir)
{
	const struct boundaries boundaries = {.fsid = dir->task.dir->task.old.attrs.fsid};
	struct tree_item found = dir->task.old;
	nfsc_error error;

	found.node = found.tree->lookup(place_of(found.tree, dir->node), 0, NULL, &error);

	bool spared =
		!found.node || boundaries_judge(&boundaries, dir->task.path, &found) != SPARED_NOT;

	if (!found.node)
		outcome_fail_task(&dir->task, AT_DEST, &error);
	found.tree->unref(found.node);
	return spared;
}

void prune_collect(struct directory *dir)
{
	const struct task *task = &dir->task;
	struct listed *listed;

	/* After --delete-before, only a directory that is in the way is still to go. */
	if (task->copier->prune.has_run_ahead && !dir->is_extra)
		return;
	if (dir->is_extra && is_boundary(dir)) {
		keep(dir);
		return;
	}
	if (dir->is_extra && !(judge(task->source, task->path, &task->old.attrs) & NFSC_ENTER)) {
		if (dir->listing.entries)
			keep(dir);
		return;
	}
	while (!dir->incomplete && (listed = listing_take(&dir->listing))) {
		consider(dir, listed);
		listed_free(listed);
	}
}

static void hand_over(struct task *replacement, bool way_is_free)
{
	struct copier *copier = replacement->copier;
	nfsc_error error;

	FAIL_AS(&error, copier->prune.refusal ? copier->prune.refusal : NFSC_KIND_FAILED, ENOTEMPTY,
	        "cannot replace the directory: not all in it could be deleted");
	if (!way_is_free && !copier_is_stopped(copier) && !copier->prune.is_forgetting)
		outcome_fail_task(replacement, AT_DEST, &error);
	entry_publish(replacement, way_is_free);
}

static int back_up(const struct removal *removal, nfsc_error *error)
{
	struct directory *dir = removal->context;

	if (!removal->is_directory)
		return backup_entry(dir->task.source, dir, path_name(removal->path), removal->path,
		                    error);
	return is_partial_name(dir->task.name) ? 0 : backup_directory(dir, error);
}

static bool may_remove(struct removal *removal)
{
	struct directory *dir = removal->context;
	nfsc_error error;

	if (copier_is_stopped(dir->task.copier) || dir->failed ||
	    !directory_begin_change(removal->is_directory ? dir->task.dir : dir))
		return false;
	if (back_up(removal, &error) == 0)
		return true;
	outcome_fail(dir->task.copier, dir->task.source, removal->path, AT_DEST, &error);
	return false;
}

static void removed(struct removal *removal, int result, const nfsc_error *error)
{
	struct directory *dir = removal->context;
	struct copier *copier = dir->task.copier;

	if (result == 0 && !removal->stays) {
		outcome_done(dir->task.source, removal->path, ACTION_DELETE, 0);
	} else if (result < 0 && error->kind != NFSC_KIND_NOT_FOUND) {
		removal_keep(removal);
		outcome_fail(copier, dir->task.source, removal->path, AT_DEST, error);
	}
	if (removal != dir->removal)
		return;
	if (dir->is_extra)
		dir->exists = stays(dir);
	if (dir->replacement)
		hand_over(dir->replacement, !stays(dir));
	directory_release(dir);
}

static bool is_spared(const struct directory *dir)
{
	for (; dir; dir = dir->task.dir)
		if (dir->incomplete || dir->listing_misleads ||
		    (dir->replacement && dir->replacement->stage &&
		     !dir->replacement->stage->is_whole))
			return true;
	return false;
}

/* What any pass has seen in SOURCE may only be on its way to another name. */
static void spare_what_was_seen(struct directory *dir)
{
	struct job *job, *next;

	if (dir->is_extra && !dir->replacement &&
	    passes_have_seen(dir->task.copier, dir->task.path))
		keep(dir);
	TAILQ_FOREACH_SAFE (job, &dir->due_files, link, next) {
		if (passes_have_seen(dir->task.copier, ((struct removal *)job)->path)) {
			TAILQ_REMOVE(&dir->due_files, job, link);
			removal_cancel((struct removal *)job);
		}
	}
}

static uint64_t count_due(struct copier *copier)
{
	uint64_t count = 0;

	for (struct directory *dir = copier->prune.directories; dir; dir = dir->next_pruned)
		spare_what_was_seen(dir);
	for (const struct directory *dir = copier->prune.directories; dir; dir = dir->next_pruned) {
		if (is_spared(dir))
			continue;
		count += dir->is_extra && !stays(dir);
		for (const struct job *job = TAILQ_FIRST(&dir->due_files); job;
		     job = TAILQ_NEXT(job, link))
			count++;
	}
	return count;
}

bool prune_is_due(struct copier *copier)
{
	return count_due(copier) > 0;
}

bool prune_may_run(struct copier *copier)
{
	int status = copier->failure_kind;

	return !copier_is_stopped(copier) && (status == 0 || status == NFSC_KIND_CHANGED);
}

/* Returns 0 if the deletions may run, or else the status that prevents them. */
static int refuse(const struct source *source)
{
	struct copier *copier = source->copier;
	uint64_t due = count_due(copier);
	bool empty = !copier->settings.allow_empty && !copier->source_has_entries;
	nfsc_error error;

	if (copier->prune.is_ahead)
		copier->prune.count_ahead = due;
	else if (copier->prune.has_run_ahead && (copier->prune.refusal || due == 0))
		return copier->prune.refusal;
	else
		due += copier->prune.count_ahead;
	if (!prune_may_run(copier) || copier->passes.has_uncopied) {
		if (due > 0 && !copier_is_stopped(copier))
			outcome_note(copier, "nothing was deleted: %s",
			             prune_may_run(copier)
			                     ? "a new file kept changing, and may be an old "
			                       "one under another name"
			                     : "something failed");
		return copier->failure_kind ? copier->failure_kind : NFSC_KIND_FAILED;
	}
	if (empty)
		FAIL_AS(&error, NFSC_KIND_FAILED, EPERM,
		        "nothing was deleted: the source is empty, and --allow-empty was not "
		        "given");
	else if (due > copier->settings.max_delete)
		FAIL_AS(&error, NFSC_KIND_FAILED, EPERM,
		        "nothing was deleted: %" PRIu64
		        " entries are due to go, and --max-delete is %" PRIu64,
		        due, copier->settings.max_delete);
	else if (due == 0 || overlap_check_thoroughly(source, &error) == 0)
		return 0;
	outcome_fail(copier, source, "", empty ? AT_NAME : AT_DEST, &error);
	return error.kind;
}

/* Copies the entries that will take the place of directories. Says whether there was any. */
static bool stage_replacements(struct copier *copier)
{
	bool any = false;

	for (struct directory *dir = copier->prune.directories; dir && !copier->settings.dry_run;
	     dir = dir->next_pruned) {
		if (dir->replacement && !stays(dir)) {
			entry_stage(dir->replacement);
			any = true;
		}
	}
	pool_drain(&copier->pool);
	return any;
}

static void release_all(struct copier *copier)
{
	struct job *job;

	while (copier->prune.directories) {
		struct directory *dir = copier->prune.directories;
		bool spared =
			copier->prune.refusal || copier->prune.is_forgetting || is_spared(dir);

		copier->prune.directories = dir->next_pruned;
		if (spared)
			keep(dir);
		while ((job = queue_pop(&dir->due_files)))
			(spared ? removal_cancel : removal_release)((struct removal *)job);
		removal_release(dir->removal);
	}
	pool_drain(&copier->pool);
}

void prune_forget(struct copier *copier)
{
	for (struct directory *dir = copier->prune.directories; dir; dir = dir->next_pruned)
		(dir->is_extra ? dir->task.dir : dir)->awaits_deletions = true;
	copier->prune.is_forgetting = true;
	release_all(copier);
	copier->prune.is_forgetting = false;
}

void prune_close(struct copier *copier, const struct source *source)
{
	copier->prune.refusal = source ? refuse(source) : NFSC_KIND_FAILED;
	if (!copier->prune.refusal && stage_replacements(copier) &&
	    (!prune_may_run(copier) || copier->passes.has_uncopied))
		copier->prune.refusal = refuse(source);
	release_all(copier);
}
