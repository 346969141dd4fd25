#include "backup.h"

#include "../../common/failure.h"
#include "../../common/path.h"
#include "../../tree/duplicate.h"
#include "../../tree/parents.h"

#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Gives `found` the type 0 if the name is free. */
static int look(struct place place, struct tree_item *found, nfsc_error *error)
{
	*found = (struct tree_item){.tree = place.tree};
	found->node = place.tree->lookup(place, NFSC_NOFOLLOW, &found->attrs, error);
	if (!found->node)
		found->attrs.type = 0;
	return found->node || error->code == ENOENT ? 0 : -error->code;
}

/* For an older backup that a rename cannot replace. It gets a number, as from cp --backup. */
static int move_aside(struct place place, nfsc_error *error)
{
	char name[PATH_MAX];
	struct place aside = place_at(place.tree, place.at, name);
	struct tree_item found;

	for (int number = 1; number < 1000; number++) {
		snprintf(name, sizeof name, "%s.~%d~", place.name, number);
		if (look(aside, &found, error) < 0)
			return -error->code;
		place.tree->unref(found.node);
		if (!found.attrs.type)
			return place.tree->rename(place, aside, error);
	}
	return nfsc_error_set(error, EEXIST, "cannot move an older backup aside");
}

static struct tree_node *backup_of(const struct directory *dir)
{
	return directory_is_top(dir) ? dir->task.copier->backup.top.node : dir->backup;
}

/* One from an earlier run may be more open than the directory has since become. */
static int narrow(const struct tree_item *like, const struct tree_item *model, nfsc_error *error)
{
	return like->attrs.mode & ~model->attrs.mode & 077
	               ? duplicate_access(model, place_of(like->tree, like->node), 0700, error)
	               : 0;
}

/* Its parent has one. */
static int make_like(struct directory *dir, nfsc_error *error)
{
	struct tree *tree = dir->task.copier->dest.tree;
	struct place place = place_at(tree, backup_of(dir->task.dir), dir->task.name);
	struct tree_item model = {.tree = tree, .node = dir->node, .attrs = dir->task.old.attrs};
	struct tree_item like;
	int result = look(place, &like, error);

	if (result == 0 && like.attrs.type == NFSC_TYPE_DIRECTORY) {
		result = dir->made ? 0 : narrow(&like, &model, error);
	} else if (result == 0 && (!like.attrs.type || (result = move_aside(place, error)) == 0)) {
		tree->unref(like.node);
		like.node = parents_make_one(place, 0700, &like.attrs, error);
		result = !like.node  ? -error->code
		         : dir->made ? 0
		                     : duplicate_access(&model, place, 0700, error);
	}
	if (result == 0)
		dir->backup = like.node;
	else
		tree->unref(like.node);
	return result;
}

static int explain(nfsc_error *error)
{
	failure_hint(error, "that was in making its backup, so the old entry stays");
	return -error->code;
}

int backup_directory(struct directory *dir, nfsc_error *error)
{
	struct copier *copier = dir->task.copier;
	int result = 0;

	while (copier->backup.top.node && !copier->settings.dry_run && result == 0 &&
	       !backup_of(dir)) {
		struct directory *next = dir;

		while (!backup_of(next->task.dir))
			next = next->task.dir;
		pthread_mutex_lock(&next->change_lock);
		result = next->backup ? 0 : make_like(next, error);
		pthread_mutex_unlock(&next->change_lock);
	}
	return result < 0 ? explain(error) : 0;
}

static int replace_older(struct place partial, struct place place, nfsc_error *error)
{
	struct tree_item older;

	if (look(place, &older, error) < 0)
		return -error->code;
	place.tree->unref(older.node);
	if (older.attrs.type == NFSC_TYPE_DIRECTORY && move_aside(place, error) < 0)
		return -error->code;
	return place.tree->rename(partial, place, error);
}

/* By a link or, on another file system or where there are none, by a copy. */
static int put(struct copier *copier, const struct tree_item *old, struct place place,
               nfsc_error *error)
{
	struct tree *tree = place.tree;
	struct place from = place_of(tree, old->node);
	char name[PARTIAL_NAME_MAX];
	struct place partial = place_at(tree, place.at, name);
	nfsc_error ignored;

	if (tree->link(from, place, error) == 0)
		return 0;
	if (error->kind == NFSC_KIND_UNREACHABLE || partial_name_pick(name, error) < 0)
		return -error->code;
	if (!copier_defer_exit(copier))
		return nfsc_error_set(error, ECANCELED, "cannot copy");

	int result = tree->link(from, partial, error);

	if (result < 0 && error->kind != NFSC_KIND_UNREACHABLE)
		result = duplicate_entry(old, partial, error);
	if (result == 0)
		result = replace_older(partial, place, error);
	/* Renaming one link of a file onto another leaves both. */
	tree->discard(partial, &ignored);
	copier_allow_exit(copier);
	return result;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* A path that is replaced twice in a run keeps what it held before the run. */
static bool is_done(struct copier *copier, const char *path)
{
	pthread_mutex_lock(&copier->backups.lock);

	bool is_there = tfind(path, &copier->backups.paths, by_text) != NULL;

	pthread_mutex_unlock(&copier->backups.lock);
	return is_there;
}

/* Takes over `path`. */
static void note_done(struct copier *copier, char *path)
{
	pthread_mutex_lock(&copier->backups.lock);

	char **kept = outcome_need(copier, tsearch(path, &copier->backups.paths, by_text));

	if (!kept || *kept != path)
		free(path);
	pthread_mutex_unlock(&copier->backups.lock);
}

/* Returns 1, or 0 if there is nothing to back up. */
static int save(struct directory *dir, const char *name, nfsc_error *error)
{
	struct copier *copier = dir->task.copier;
	struct tree *tree = copier->dest.tree;
	struct tree_item old;
	int result = look(place_at(tree, dir->node, name), &old, error);
	bool is_due = result == 0 && old.attrs.type && old.attrs.type != NFSC_TYPE_DIRECTORY;

	if (is_due && (result = backup_directory(dir, error)) == 0 &&
	    (put(copier, &old, place_at(tree, backup_of(dir), name), error) < 0 ||
	     (copier->settings.fsync &&
	      tree->sync_directory(place_of(tree, backup_of(dir)), error) < 0)))
		result = explain(error);
	tree->unref(old.node);
	return result < 0 ? result : is_due;
}

int backup_entry(const struct source *source, struct directory *dir, const char *name,
                 const char *path, nfsc_error *error)
{
	struct copier *copier = source->copier;

	if (!copier->settings.backup_dir ||
	    !(copier->backup.top.node || copier->settings.dry_run) || is_partial_name(name))
		return 0;

	char *below = path_join(source->inside ? source->name : "", path);

	if (!below)
		return outcome_no_memory(error);

	int result = is_done(copier, below)     ? 0
	             : copier->settings.dry_run ? 1
	                                        : save(dir, name, error);

	if (result <= 0) {
		free(below);
		return result;
	}
	note_done(copier, below);
	outcome_done(source, path, ACTION_BACKUP, 0);
	return 0;
}

int backup_old(const struct task *task, nfsc_error *error)
{
	return task->old.attrs.type && task->old.attrs.type != NFSC_TYPE_DIRECTORY
	               ? backup_entry(task->source, task->dir, task->name, task->path, error)
	               : 0;
}
