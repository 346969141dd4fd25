/* Finds out whether an old entry's attributes will do. apply.c changes them. */
#include "metadata.h"

#include "../../common/times.h"
#include "extended.h"
#include "wanted.h"

#include <stdlib.h>

static bool is_comparable(const struct task *task)
{
	return task->old.attrs.type == task->from.attrs.type && !task->copier->settings.no_clobber;
}

static bool times_match_at(const struct task *task, int64_t old_step)
{
	return precision_times_match(task->from.attrs.mtime,
	                             precision_of(&task->source->precision, &task->from.attrs),
	                             task->old.attrs.mtime, old_step);
}

bool metadata_times_match(const struct task *task)
{
	struct copier *copier = task->copier;
	int64_t step = copier->dest.time_step;

	if (!settings_compare_times(&copier->settings))
		return time_compare(task->from.attrs.mtime, task->old.attrs.mtime) == 0;
	return times_match_at(task, step ? step
	                                 : precision_of(&copier->dest.precision, &task->old.attrs));
}

/* Whether the old time is a rounding of the new, and no ctime shows that DEST does round. */
static bool needs_time_step(const struct task *task)
{
	const nfsc_attrs *old = &task->old.attrs;

	return settings_compare_times(&task->copier->settings) && is_comparable(task) &&
	       old->type != NFSC_TYPE_SYMLINK && !task->copier->dest.time_step &&
	       !times_match_at(task, 1) && times_match_at(task, PRECISION_COARSEST) &&
	       (!metadata_times_match(task) || !times_match_at(task, NANOSECONDS) ||
	        time_compare(old->mtime, old->ctime) == 0);
}

bool metadata_is_known(const struct task *task)
{
	return task->copier->settings.no_clobber ||
	       (!wanted_preserves(task) && !extended_are_kept(task) && !needs_time_step(task));
}

/* A plain copy keeps no ACL, but its group and its others must not get what the ACL denied them. */
static bool needs_source_acl(const struct task *task)
{
	const nfsc_attrs *from = &task->from.attrs;

	if (!from->type || from->type == NFSC_TYPE_SYMLINK || task->source->stream ||
	    task->copier->dest.stream)
		return false;
	return wanted_preserves(task) ||
	       (from->mode & 077 && !wanted_has_mode(task) && !task->copier->settings.dry_run &&
	        (task->old.attrs.type != from->type ||
	         (from->type != NFSC_TYPE_FILE && from->type != NFSC_TYPE_DIRECTORY)));
}

static struct place old_place(const struct task *task)
{
	return task->old.node ? place_of(task->copier->dest.tree, task->old.node)
	                      : task_place(task);
}

static int read_old_acl(struct task *task, nfsc_error *error)
{
	free(task->old_acl);
	return access_read_acl(old_place(task), &task->old_acl, error);
}

int metadata_reread_acl(struct task *task, nfsc_error *error)
{
	free(task->from_acl);
	return access_read_acl(place_of(task->from.tree, task->from.node), &task->from_acl, error);
}

int metadata_prepare(struct task *task)
{
	nfsc_error error;

	if (needs_source_acl(task) && !wanted_reads_acl_last(task) &&
	    metadata_reread_acl(task, &error) < 0)
		return outcome_fail_task(task, AT_SOURCE, &error);
	if (wanted_preserves(task) && is_comparable(task) && task->old.attrs.type &&
	    task->old.attrs.type != NFSC_TYPE_SYMLINK && read_old_acl(task, &error) < 0 &&
	    error.kind != NFSC_KIND_NOT_FOUND)
		return outcome_fail_task(task, AT_DEST, &error);
	if (task->old.attrs.type && is_comparable(task) && extended_are_kept(task))
		extended_compare(task, old_place(task));
	if (needs_time_step(task))
		destination_time_step(task->copier, task->dir ? task->dir->node : task->old.node);
	return 0;
}

int metadata_finish_reading(struct task *task, nfsc_error *error)
{
	return wanted_reads_acl_last(task) && needs_source_acl(task)
	               ? metadata_reread_acl(task, error)
	               : 0;
}

int metadata_prepare_replacing(struct task *task, nfsc_error *error)
{
	if (!wanted_takes_over(task, true) || read_old_acl(task, error) == 0)
		return 0;
	return error->kind == NFSC_KIND_NOT_FOUND ? 0 : -error->code;
}

/* Anyone but root can change only the group, and only to one of their own. */
static bool owner_is_due(const struct task *task)
{
	struct copier *copier = task->copier;
	const nfsc_attrs *old = &task->old.attrs;
	nfsc_attrs wanted = wanted_owner(task, old, false);
	uint32_t demanded =
		copier->settings.uid == 0 ? wanted_ids(task) : copier->settings.owner.set;

	if (wanted.uid != old->uid && demanded & NFSC_SET_UID)
		return true;
	return wanted.gid != old->gid &&
	       (demanded & NFSC_SET_GID ||
	        (old->uid == copier->settings.uid && destination_is_in_group(copier, wanted.gid)));
}

bool metadata_differs(const struct task *task, bool with_time)
{
	const nfsc_attrs *from = &task->from.attrs;
	const nfsc_attrs *old = &task->old.attrs;
	struct access wanted;

	if (with_time && wanted_keeps_times(task) && from->type != NFSC_TYPE_SYMLINK &&
	    !metadata_times_match(task))
		return true;
	if (owner_is_due(task) || task->xattrs_differ)
		return true;
	if (!wanted_preserves(task))
		return false;

	bool differs = wanted_access(task, old, false, &wanted, NULL) < 0 ||
	               wanted.mode != old->mode || !access_acls_equal(wanted.acl, task->old_acl);

	free(wanted.acl);
	return differs;
}

bool metadata_fit_for_link(struct task *task)
{
	nfsc_error ignored;

	if (task->old.attrs.type != NFSC_TYPE_FILE || task->old.attrs.size != task->from.attrs.size)
		return false;
	if (needs_time_step(task))
		destination_time_step(task->copier, task->dir->node);
	if (!metadata_times_match(task))
		return false;
	extended_compare(task, old_place(task));
	return metadata_reread_acl(task, &ignored) == 0 && read_old_acl(task, &ignored) == 0 &&
	       !metadata_differs(task, true);
}
