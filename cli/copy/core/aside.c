#include "aside.h"

#include "../../common/failure.h"
#include "../../common/path.h"
#include "../../tree/parents.h"

#include <errno.h>
#include <stdlib.h>

/* DIR or, while that is missing, the nearest directory above it. */
struct opening {
	struct aside *aside;
	struct tree_item nearest;
	const char *missing; /* the rest of its path */
	nfsc_error error;
};

static int find(struct opening *opening, const struct operand *operand)
{
	int length = parents_find(operand->place, &opening->nearest, &opening->error);

	opening->missing = length < 0 ? "" : operand->place.name + length;
	return length < 0 ? length : 0;
}

static int refuse_if(int holds, struct opening *opening, const char *relation, const char *what)
{
	return holds <= 0 ? holds
	                  : FAIL(&opening->error, EINVAL, "cannot use it for %s: it %s %s",
	                         opening->aside->flag, relation, what);
}

static int check_not_above(struct opening *opening, const struct tree_item *dir, const char *what)
{
	return *opening->missing ? 0
	                         : refuse_if(overlap_holds(&opening->nearest, dir, &opening->error),
	                                     opening, "is, or holds,", what);
}

static int check_apart(struct opening *opening, const struct tree_item *dir, const char *what)
{
	if (check_not_above(opening, dir, what) < 0)
		return -opening->error.code;
	return refuse_if(overlap_holds(dir, &opening->nearest, &opening->error), opening, "lies in",
	                 what);
}

/* A backup must neither replace a source, nor become one. */
static int check_source(struct opening *opening, const struct source *source)
{
	if (source->root.attrs.type == NFSC_TYPE_DIRECTORY)
		return check_apart(opening, &source->root, "SOURCE");
	if (!source->root.attrs.type || source->stream)
		return 0;

	char *path = path_directory(source->operand.place.name);
	struct tree_item dir = {0};
	int result =
		path ? parents_find(place_at(source->root.tree, NULL, path), &dir, &opening->error)
		     : outcome_no_memory(&opening->error);

	if (result >= 0)
		result = check_not_above(opening, &dir, "the directory of SOURCE");
	source->root.tree->unref(dir.node);
	free(path);
	return result;
}

static int check_not_above_dest(struct copier *copier, struct opening *opening)
{
	struct tree_item holder = {.tree = copier->dest.tree, .node = destination_holder(copier)};

	return check_not_above(opening, &holder, "the directory that the copy goes into");
}

static void adopt(struct opening *opening)
{
	opening->aside->top = opening->nearest;
	opening->nearest.node = NULL;
}

/* As in rsync, a missing one is no failure: the first of a series has none before it. */
static int open_reference(struct copier *copier, struct opening *opening)
{
	const struct operand *operand = copier->settings.link_dest;

	if (find(opening, operand) < 0 || check_not_above_dest(copier, opening) < 0)
		return -opening->error.code;
	if (*opening->missing) {
		outcome_note(copier, "all is copied: --link-dest %s does not exist", operand->text);
		return 0;
	}
	adopt(opening);
	return copier->dest.found.node ? 0
	                               : precision_learn(&copier->dest.precision,
	                                                 &opening->aside->top, &opening->error);
}

/* It is made at once, so that it can be recognised in DEST, and no more open than DEST is. */
static int make_backup(struct copier *copier, struct opening *opening)
{
	struct tree_item *dest = &copier->dest.found;
	struct tree_item holder = {.tree = dest->tree};
	struct place place = place_of(dest->tree, destination_holder(copier));
	struct access access = {0};

	holder.node = dest->tree->lookup(place, 0, &holder.attrs, &opening->error);
	dest->tree->unref(holder.node);
	if (!holder.node || access_read_acl(place, &access.acl, &opening->error) < 0)
		return -opening->error.code;
	access.mode = holder.attrs.mode & 0777;
	access_drop_acl(&access);
	access_change_group(&access);
	if (parents_make(&opening->nearest, opening->missing, access.mode, &opening->error) < 0)
		return -opening->error.code;
	/* That may have changed the time of DEST. */
	dest->tree->unref(dest->tree->lookup(place_of(dest->tree, dest->node), 0, &dest->attrs,
	                                     &opening->error));
	return 0;
}

static int open_backup(struct copier *copier, struct opening *opening, const struct source *sources,
                       size_t count)
{
	int result = find(opening, copier->settings.backup_dir);

	if (result == 0)
		result = check_not_above_dest(copier, opening);
	for (size_t i = 0; result == 0 && i < count; i++)
		result = check_source(opening, &sources[i]);
	if (result == 0 && copier->reference.top.node)
		result = check_apart(opening, &copier->reference.top,
		                     "the directory of --link-dest");
	if (result < 0 ||
	    (*opening->missing && (copier->settings.dry_run || !copier->dest.found.node)))
		return result;
	if (*opening->missing && make_backup(copier, opening) < 0)
		return -opening->error.code;
	adopt(opening);
	return 0;
}

static int end(struct copier *copier, struct opening *opening, const struct operand *operand,
               int result)
{
	copier->dest.tree->unref(opening->nearest.node);
	if (result < 0)
		outcome_fail_operand(copier, operand, &opening->error);
	return result;
}

int aside_open(struct copier *copier, const struct source *sources, size_t count)
{
	const struct copy_settings *settings = &copier->settings;
	struct opening reference = {.aside = &copier->reference};
	struct opening backup = {.aside = &copier->backup};
	int result = 0;

	copier->reference.flag = "--link-dest";
	copier->backup.flag = "--backup-dir";
	if (settings->link_dest)
		result = end(copier, &reference, settings->link_dest,
		             open_reference(copier, &reference));
	if (settings->backup_dir && result == 0)
		result = end(copier, &backup, settings->backup_dir,
		             open_backup(copier, &backup, sources, count));
	return result;
}

void aside_close(struct copier *copier)
{
	copier->dest.tree->unref(copier->reference.top.node);
	copier->dest.tree->unref(copier->backup.top.node);
}

const struct aside *aside_find(struct copier *copier, const struct tree_item *old)
{
	return identity_is_likely_same(old, &copier->backup.top)      ? &copier->backup
	       : identity_is_likely_same(old, &copier->reference.top) ? &copier->reference
	                                                              : NULL;
}

int aside_check_old(const struct task *task, nfsc_error *error)
{
	const struct aside *aside = aside_find(task->copier, &task->old);

	if (!aside)
		return 0;
	FAIL(error, EINVAL, "cannot copy onto it: it is the directory of %s", aside->flag);
	failure_hint(error, "exclude that name, or choose another directory");
	return -EINVAL;
}
