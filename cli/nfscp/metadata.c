#include "metadata.h"

#include "../common/failure.h"
#include "../common/times.h"
#include "../common/tool.h"
#include "destination.h"
#include "outcome.h"
#include "settings.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy, open or not, and its attributes so far. */
struct subject {
	const struct task *task;
	struct place place;
	struct tree_file *file;
	nfsc_attrs has;
	nfsc_error *error;
};

static bool preserves(const struct task *task)
{
	return settings.preserve && !task->source->stream;
}

static bool keeps_times(const struct task *task)
{
	return (settings.preserve || settings.sync) && !task->source->stream;
}

static bool replaces_file(const struct task *task)
{
	return task->from.attrs.type == NFSC_TYPE_FILE && task->old.attrs.type == NFSC_TYPE_FILE;
}

static uint32_t default_mode(const struct task *task)
{
	const nfsc_attrs *from = &task->from.attrs;

	return from->mode & (from->type == NFSC_TYPE_DIRECTORY ? 01777U : 0777U) & ~tool_umask();
}

static uint32_t owner_bits(const struct task *task)
{
	uint32_t type = task->from.attrs.type;

	return type == NFSC_TYPE_DIRECTORY ? 0700 : type == NFSC_TYPE_FILE ? 0600 : 0;
}

uint32_t metadata_first_mode(const struct task *task)
{
	uint32_t type = task->from.attrs.type;

	/* Others are kept out until the owner and the group are right. */
	if (preserves(task) && !(type == NFSC_TYPE_DIRECTORY && settings.shards))
		return owner_bits(task);
	if (type == NFSC_TYPE_FILE && (settings.has_mode || replaces_file(task)))
		return ((settings.has_mode ? settings.mode : task->old.attrs.mode) & 0777) | 0600;
	return default_mode(task) | owner_bits(task);
}

/* A program must not come to run as somebody else. */
static uint32_t mode_of(const nfsc_attrs *model, const nfsc_attrs *has)
{
	uint32_t mode = model->mode;

	if (model->type != NFSC_TYPE_DIRECTORY && model->uid != has->uid)
		mode &= ~(uint32_t)S_ISUID;
	if (model->type != NFSC_TYPE_DIRECTORY && model->gid != has->gid)
		mode &= ~(uint32_t)S_ISGID;
	return mode;
}

static uint32_t final_mode(const struct task *task, const nfsc_attrs *has, bool is_new)
{
	if (task->from.attrs.type == NFSC_TYPE_SYMLINK)
		return has->mode;
	if (task->from.attrs.type == NFSC_TYPE_FILE && settings.has_mode)
		return settings.mode;
	if (preserves(task))
		return mode_of(&task->from.attrs, has);
	if (!is_new)
		return has->mode;
	if (replaces_file(task))
		return mode_of(&task->old.attrs, has);
	/* Only what was added is taken away, so that a default ACL has its say. */
	return has->mode & ~(owner_bits(task) & ~default_mode(task));
}

bool metadata_times_match(const struct task *task)
{
	nfsc_time from = task->from.attrs.mtime;
	nfsc_time old = task->old.attrs.mtime;

	return time_compare(from, old) == 0 ||
	       time_compare(time_round_down(from, destination.time_step), old) == 0;
}

/* Anyone but root can change only the group, and only to one of their own. */
static bool owner_can_be_mended(const nfsc_attrs *from, const nfsc_attrs *old)
{
	if (destination.as_root)
		return from->uid != old->uid || from->gid != old->gid;
	return from->gid != old->gid && old->uid == geteuid() &&
	       (from->gid == getegid() || group_member(from->gid));
}

bool metadata_differs(const struct task *task, bool with_time)
{
	const nfsc_attrs *from = &task->from.attrs;
	const nfsc_attrs *old = &task->old.attrs;

	if (with_time && keeps_times(task) && from->type != NFSC_TYPE_SYMLINK &&
	    !metadata_times_match(task))
		return true;
	return preserves(task) &&
	       (owner_can_be_mended(from, old) || final_mode(task, old, false) != old->mode);
}

static int set(const struct subject *subject, const nfsc_change *change)
{
	if (subject->file)
		return destination.tree->fsetattr(subject->file, change, subject->error);
	return destination.tree->setattr(subject->place, change, subject->error);
}

static int get(struct subject *subject)
{
	if (subject->file)
		return destination.tree->fstat(subject->file, &subject->has, subject->error);
	struct tree_node *node = destination.tree->lookup(subject->place, NFSC_NOFOLLOW,
	                                                  &subject->has, subject->error);
	int result = node ? 0 : -subject->error->code;

	destination.tree->unref(node);
	return result;
}

static bool is_refusal(int result)
{
	return result == -EPERM || result == -EACCES || result == -EINVAL || result == -ENOTSUP ||
	       result == -EOVERFLOW || result == -ERANGE;
}

static void report_owner(const struct subject *subject)
{
	const nfsc_attrs *from = &subject->task->from.attrs;
	nfsc_error error;

	failure_set(&error, NFSC_KIND_DENIED, EPERM,
	            "cannot keep the owner %" PRIu32 ":%" PRIu32 ": it stays %" PRIu32 ":%" PRIu32,
	            from->uid, from->gid, subject->has.uid, subject->has.gid);
	if (destination.tree->client)
		failure_hint(&error, "the export may squash root: give it no_root_squash, or copy "
		                     "with -r --sync, which keeps times but not owners");
	outcome_fail_task(subject->task, AT_DEST, &error);
}

/* The result is read back, since a server that squashes root may agree and do otherwise. */
static int set_owner(struct subject *subject)
{
	const nfsc_attrs *from = &subject->task->from.attrs;
	nfsc_change change = {
		.set = NFSC_SET_UID | NFSC_SET_GID, .uid = from->uid, .gid = from->gid};

	if (subject->has.uid == from->uid && subject->has.gid == from->gid)
		return 0;
	int result = set(subject, &change);

	if (is_refusal(result) && subject->has.uid != from->uid && subject->has.gid != from->gid) {
		change.set = NFSC_SET_GID;
		result = set(subject, &change);
	}
	if (result == 0)
		result = get(subject);
	if (result < 0 && !is_refusal(result))
		return result;
	if (destination.as_root && (subject->has.uid != from->uid || subject->has.gid != from->gid))
		report_owner(subject);
	return 0;
}

/* --sync alone can do without the time of somebody else's folder, such as an export's root. */
static bool refusal_matters(const struct task *task, bool is_new)
{
	if (task->from.attrs.type == NFSC_TYPE_DIRECTORY)
		return is_new || preserves(task);
	return task->from.attrs.type != NFSC_TYPE_SYMLINK;
}

static int apply(struct subject *subject, bool is_new)
{
	const struct task *task = subject->task;
	int result = preserves(task) ? set_owner(subject) : 0;
	nfsc_change change = {.mode = final_mode(task, &subject->has, is_new),
	                      .atime = task->from.attrs.atime,
	                      .mtime = task->from.attrs.mtime};

	/* Writing may have cleared the set-id bits that an old file had. */
	if (change.mode != subject->has.mode ||
	    (subject->file && change.mode & (S_ISUID | S_ISGID) &&
	     (preserves(task) || settings.has_mode)))
		change.set |= NFSC_SET_MODE;
	if (keeps_times(task))
		change.set |= NFSC_SET_ATIME | NFSC_SET_MTIME;
	if (result < 0 || !change.set)
		return result;
	result = set(subject, &change);
	if (result < 0 && task->from.attrs.type == NFSC_TYPE_SYMLINK &&
	    subject->error->protocol == NFSC_PROTOCOL_NFS3)
		return 0;
	if (!is_refusal(result))
		return result;
	if (refusal_matters(task, is_new))
		outcome_fail_task(task, AT_DEST, subject->error);
	/* A time that cannot be stored need not cost the mode. */
	if (change.set & NFSC_SET_MODE && change.set != NFSC_SET_MODE) {
		change.set = NFSC_SET_MODE;
		result = set(subject, &change);
	}
	return is_refusal(result) ? 0 : result;
}

int metadata_apply(const struct task *task, struct place place, bool is_new, nfsc_error *error)
{
	struct subject subject = {task, place, NULL, task->old.attrs, error};

	if (is_new) {
		subject.has = (nfsc_attrs){.mode = metadata_first_mode(task)};
		if ((preserves(task) || subject.has.mode != default_mode(task)) &&
		    get(&subject) < 0)
			return -error->code;
	}
	return apply(&subject, is_new);
}

int metadata_apply_to_file(const struct task *task, struct tree_file *file, bool is_new,
                           nfsc_error *error)
{
	struct subject subject = {.task = task, .file = file, .has = file->attrs, .error = error};

	return apply(&subject, is_new);
}
