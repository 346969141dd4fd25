#include "moves.h"

#include "../common/failure.h"
#include "../common/path.h"
#include "../common/times.h"
#include "../tree/content.h"
#include "../tree/experiment.h"
#include "../tree/reading.h"
#include "transfer/flush.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct move {
	const struct source *source;
	char *path;
	nfsc_attrs attrs; /* before it was read */
	bool is_staged;   /* below a directory that had a partial name */
};

/* A source and its copy, as they are now. */
struct pair {
	const struct move *move;
	struct place from_place, copy_place;
	struct tree_item from, copy;
	nfsc_error error;
};

void moves_add(const struct task *task)
{
	struct copier *copier = task->copier;

	if (!copier->settings.removes_sources || task->has_failure)
		return;

	struct move move = {.source = task->source,
	                    .path = outcome_need(copier, strdup(task->path)),
	                    .attrs = task->from.attrs};

	for (const struct directory *dir = task->dir; dir; dir = dir->task.dir)
		move.is_staged |= dir->task.stage != NULL;
	pthread_mutex_lock(&copier->moves.lock);

	struct move *added =
		move.path ? outcome_need(copier, vector_add(&copier->moves.due, sizeof move))
			  : NULL;

	if (added)
		*added = move;
	else
		free(move.path);
	pthread_mutex_unlock(&copier->moves.lock);
}

static int look(struct place place, struct tree_item *item, nfsc_error *error)
{
	item->tree = place.tree;
	item->node = place.tree->lookup(place, NFSC_NOFOLLOW, &item->attrs, error);
	return item->node ? 0 : -error->code;
}

static int refuse_as_changed(struct pair *pair, const char *why)
{
	return FAIL_AS(&pair->error, NFSC_KIND_CHANGED, ESTALE, "not removed: %s", why);
}

/* Removing one name of a file changes the ctime of its others. */
static int check_unchanged(struct pair *pair)
{
	const nfsc_attrs *before = &pair->move->attrs, *now = &pair->from.attrs;

	if (now->type == before->type && !fileids_differ(now, before) &&
	    now->size == before->size && time_compare(now->mtime, before->mtime) == 0 &&
	    (before->nlink > 1 || time_compare(now->ctime, before->ctime) == 0))
		return 0;
	return refuse_as_changed(pair, "it has changed since it was copied");
}

static int check_copy(struct copier *copier, struct pair *pair)
{
	const nfsc_attrs *from = &pair->from.attrs, *copy = &pair->copy.attrs;
	struct place places[] = {pair->from_place, pair->copy_place};
	bool is_file = from->type == NFSC_TYPE_FILE;
	/* A later name was linked to a copy that may have been made before it was seen. */
	bool is_doubtful =
		copier->moves.may_collide ||
		reading_times_can_hide_change(from, copier->moves.began) ||
		(pair->move->attrs.nlink > 1 && time_compare(from->mtime, copy->mtime) != 0);
	int differs = copy->type != from->type || (is_file && copy->size != from->size);
	int failed;

	if (!differs && (from->type == NFSC_TYPE_SYMLINK || (is_file && is_doubtful)))
		differs = content_differs(from->type, places, &failed, &pair->error);
	return differs > 0 ? refuse_as_changed(pair, "it is no longer the same as its copy")
	                   : differs;
}

/* Returns 1 or 0. */
static int share_directory(struct pair *pair)
{
	char *from = path_directory(pair->from_place.name);
	char *copy = path_directory(pair->copy_place.name);
	struct place view = place_at(pair->from.tree, pair->from_place.at, from);
	struct tree *tree = pair->copy.tree;
	struct tree_node *dir = NULL;
	int result = from && copy ? 0 : outcome_no_memory(&pair->error);

	if (result == 0) {
		dir = tree->lookup(place_at(tree, pair->copy_place.at, copy), 0, NULL,
		                   &pair->error);
		result = dir ? experiment_is_among(place_of(tree, dir), &view, 1, &pair->error)
		             : -pair->error.code;
	}
	tree->unref(dir);
	free(from);
	free(copy);
	return result;
}

static bool are_neighbours(const struct move *a, const struct move *b)
{
	size_t length = (size_t)(path_name(a->path) - a->path);

	return a->source == b->source && path_name(b->path) == b->path + length &&
	       strncmp(a->path, b->path, length) == 0;
}

/* One experiment at a time, since each puts back the time of its directory. */
static int check_two_files(struct copier *copier, struct pair *pair)
{
	enum identity identity = identity_judge(&pair->from, &pair->copy);
	int is_one = identity == IDENTITY_SAME;

	if (identity == IDENTITY_UNKNOWN) {
		pthread_mutex_lock(&copier->moves.lock);
		if (!copier->moves.apart || !are_neighbours(copier->moves.apart, pair->move))
			is_one = share_directory(pair);
		if (is_one == 0)
			copier->moves.apart = pair->move;
		pthread_mutex_unlock(&copier->moves.lock);
	}
	return is_one > 0 ? failure_refuse(&pair->error, "not removed",
	                                   "the source and the destination are the same file")
	                  : is_one;
}

/* The source is looked at last, so that little time passes until it goes. */
static int remove_source(struct copier *copier, struct pair *pair)
{
	struct tree *tree = pair->from_place.tree;

	if (look(pair->from_place, &pair->from, &pair->error) < 0 || check_unchanged(pair) < 0)
		return -pair->error.code;
	if (look(pair->copy_place, &pair->copy, &pair->error) < 0)
		return pair->error.code == ENOENT ? refuse_as_changed(pair, "its copy has gone")
		                                  : -pair->error.code;
	if (check_two_files(copier, pair) < 0 || check_copy(copier, pair) < 0)
		return -pair->error.code;
	tree->unref(pair->from.node);
	if (look(pair->from_place, &pair->from, &pair->error) < 0 || check_unchanged(pair) < 0)
		return -pair->error.code;
	return tree->unlink(place_of(tree, pair->from.node), &pair->error);
}

static void run(void *context, size_t index)
{
	struct copier *copier = context;
	const struct move *move = (const struct move *)copier->moves.due.items + index;
	const struct source *source = move->source;

	if (copier_is_stopped(copier) || source->root.tree->lost ||
	    (move->is_staged && copier->stages.has_discarded))
		return;

	const char *top = source->inside                     ? source->name
	                  : destination_is_directory(copier) ? ""
	                                                     : copier->dest.name;
	char *below = outcome_need(copier, path_join(top, move->path));
	struct pair pair = {
		.move = move,
		.from_place = *move->path
	                              ? place_at(source->root.tree, source->root.node, move->path)
	                              : source->operand.place,
		.copy_place = place_at(copier->dest.tree, destination_holder(copier), below)};

	if (!below)
		return;
	if (copier->settings.dry_run || remove_source(copier, &pair) == 0)
		outcome_done(source, move->path, ACTION_REMOVE_SOURCE, 0);
	else
		outcome_fail(copier, source, move->path, AT_SOURCE, &pair.error);
	source->root.tree->unref(pair.from.node);
	copier->dest.tree->unref(pair.copy.node);
	free(below);
}

/* A copy that was up to date may come from a run that did not flush it. */
static bool flush_dest(struct copier *copier)
{
	struct place holder = place_of(copier->dest.tree, destination_holder(copier));
	nfsc_error error;

	if (!copier->settings.dry_run && holder.tree->sync_directory(holder, &error) < 0) {
		outcome_fail(copier, NULL, "", AT_DEST, &error);
		return false;
	}
	flush_all(copier);
	return !flush_failure(copier);
}

void moves_finish(struct copier *copier)
{
	struct move *moves = copier->moves.due.items;

	if (copier->moves.due.count > 0 && flush_dest(copier))
		pool_for_each(&copier->pool, copier->moves.due.count, run, copier);
	for (size_t i = 0; i < copier->moves.due.count; i++)
		free(moves[i].path);
	free(moves);
}
