#include "extended.h"

#include "../../common/failure.h"
#include "../../tree/xattrs.h"

#include <errno.h>

bool extended_are_kept(const struct task *task)
{
	return task->copier->settings.xattrs != XATTRS_IGNORED && task->from.node &&
	       xattrs_apply_to(task->from.attrs.type) && !task->source->stream &&
	       !task->copier->dest.stream;
}

/* Once the source is removed, nothing else has them. */
static bool loss_is_failure(const struct copy_settings *settings)
{
	return settings->xattrs == XATTRS_REQUIRED || settings->removes_sources;
}

/* A failure counts as a difference, and is met again when that is mended. */
void extended_compare(struct task *task, struct place old)
{
	struct xattrs ours = {0}, theirs = {0};
	nfsc_error ignored;

	if (!extended_are_kept(task))
		return;
	task->xattrs_differ =
		xattrs_read(place_of(task->from.tree, task->from.node), &ours, &ignored) < 0 ||
		(ours.are_known && xattrs_read(old, &theirs, &ignored) < 0);
	if (!xattrs_equal(&ours, &theirs) &&
	    (theirs.are_known || loss_is_failure(&task->copier->settings)))
		task->xattrs_differ = true;
	xattrs_free(&ours);
	xattrs_free(&theirs);
}

static int write_to(struct place copy, const struct xattrs *wanted, bool is_bare, nfsc_error *error)
{
	struct xattrs present = {0};
	int result = 0;

	if (!xattrs_exist_in(copy.tree) && wanted->count > 0)
		return FAIL(
			error, ENOTSUP,
			"cannot keep its extended attributes: NFSv3 has none, and version=4 may");
	if (is_bare || (result = xattrs_read(copy, &present, error)) == 0)
		result = xattrs_write(copy, wanted, &present, error);
	xattrs_free(&present);
	return result;
}

int extended_give(const struct task *task, struct place copy, bool is_bare, nfsc_error *error)
{
	struct copier *copier = task->copier;
	struct xattrs wanted;

	if (!extended_are_kept(task))
		return 0;
	if (xattrs_read(place_of(task->from.tree, task->from.node), &wanted, error) < 0) {
		outcome_fail_task(task, AT_SOURCE, error);
		return 0;
	}
	int result = wanted.are_known ? write_to(copy, &wanted, is_bare, error) : 0;

	if (!wanted.are_known)
		copier->has_unread_xattrs = true;
	xattrs_free(&wanted);
	if (!xattrs_were_refused(result))
		return result;
	error->kind = NFSC_KIND_FAILED;
	if (loss_is_failure(&copier->settings))
		outcome_fail_task(task, AT_DEST, error);
	else
		copier->lost_xattrs++;
	return 0;
}

void extended_finish(struct copier *copier)
{
	size_t count = copier->lost_xattrs;

	if (count > 0)
		outcome_note(copier,
		             "%zu %s lost extended attributes that DEST did not take; -X names "
		             "them, and fails",
		             count, count == 1 ? "file" : "files");
	if (copier->has_unread_xattrs && copier->settings.xattrs == XATTRS_REQUIRED)
		outcome_note(copier, "SOURCE does not show extended attributes: that needs "
		                     "NFSv4.2, and a file system that has them");
}
