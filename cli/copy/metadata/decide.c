
#include "../../common/times.h"
#include "base/hash.h"
#include "metadata.h"

#include <inttypes.h>
#include <stdio.h>

/* The old file's other names may lie outside DEST, where no change must reach. */
enum decision decide_if_equal(const struct task *task)
{
	if (!metadata_differs(task, true))
		return DECISION_KEEP;
	return task->old.attrs.nlink > 1 ? DECISION_REPLACE : DECISION_MEND;
}

static bool update_applies(const struct task *task)
{
	return task->copier->settings.update && task->from.attrs.type == NFSC_TYPE_FILE &&
	       task->old.attrs.type == NFSC_TYPE_FILE && !task->source->stream &&
	       !task->copier->dest.stream;
}

bool decide_is_newer(const struct task *task)
{
	return update_applies(task) && !metadata_times_match(task) &&
	       time_compare(task->old.attrs.mtime, task->from.attrs.mtime) > 0;
}

enum decision decide(const struct task *task)
{
	struct copier *copier = task->copier;
	const nfsc_attrs *from = &task->from.attrs;
	const nfsc_attrs *old = &task->old.attrs;

	if ((old->type && copier->settings.no_clobber) || decide_is_newer(task))
		return DECISION_KEEP;
	if (!(copier->settings.sync || update_applies(task)) || old->type != from->type ||
	    task->source->stream || copier->dest.stream)
		return DECISION_COPY;
	switch (from->type) {
	case NFSC_TYPE_FILE:
		if (from->size != old->size ||
		    !(copier->settings.content || metadata_times_match(task)))
			return DECISION_COPY;
		return copier->settings.content || copier->settings.expected
		               ? DECISION_COMPARE
		               : decide_if_equal(task);
	case NFSC_TYPE_SYMLINK:
		return DECISION_COMPARE;
	case NFSC_TYPE_BLOCK:
	case NFSC_TYPE_CHAR:
		if (from->major != old->major || from->minor != old->minor)
			return DECISION_COPY;
		return decide_if_equal(task);
	default:
		return decide_if_equal(task);
	}
}

/* All the names of a file go to one shard, which can then link them. */
bool decide_is_ours(struct copier *copier, const char *path, const nfsc_attrs *attrs)
{
	char fileid[24];

	if (!copier->settings.shards)
		return true;
	snprintf(fileid, sizeof fileid, "%" PRIu64, attrs->fileid);
	return hash_text(attrs->nlink > 1 ? fileid : path) % copier->settings.shards ==
	       copier->settings.shard;
}
