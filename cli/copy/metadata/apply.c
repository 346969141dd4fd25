/* Gives a copy its attributes, in an order in which it is never more open than it will end up. */
#include "../../common/acl_text.h"
#include "../../common/failure.h"
#include "extended.h"
#include "metadata.h"
#include "wanted.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { OTHERS = 077, SET_ID = S_ISUID | S_ISGID };

/* A copy, open or not, and its attributes so far. */
struct subject {
	const struct task *task;
	struct place place;
	struct tree_file *file;
	bool is_new;
	bool has_new_acl;
	nfsc_attrs has;
	nfsc_error *error;
};

/* Others are kept out until the group and the ACL are right. */
uint32_t metadata_first_mode(const struct task *task)
{
	struct access access = {.mode = access_without_acl(task->old.attrs.mode, task->old_acl)};
	uint32_t own = wanted_owner_bits(task);

	if (wanted_starts_private(task))
		return own;
	if (!wanted_takes_over(task, true))
		return own | (wanted_has_mode(task) ? task->copier->settings.mode & 0777
		                                    : wanted_default_mode(task));
	if (task->dir->inheritance.has_acl || wanted_has_mode(task))
		return own;
	access_change_group(&access);
	return own | (access.mode & 0777);
}

static int set(const struct subject *subject, const nfsc_change *change)
{
	if (subject->file)
		return subject->task->copier->dest.tree->fsetattr(subject->file, change,
		                                                  subject->error);
	return subject->task->copier->dest.tree->setattr(subject->place, change, subject->error);
}

/* Leaves an earlier failure in place, unless it fails itself. */
static int get(struct subject *subject)
{
	struct copier *copier = subject->task->copier;

	if (subject->file)
		return copier->dest.tree->fstat(subject->file, &subject->has, subject->error);

	struct tree_node *node = copier->dest.tree->lookup(subject->place, NFSC_NOFOLLOW,
	                                                   &subject->has, subject->error);
	int result = node ? 0 : -subject->error->code;

	copier->dest.tree->unref(node);
	return result;
}

static struct place place_of_subject(const struct subject *subject)
{
	return subject->file ? place_of(subject->file->tree, subject->file->node) : subject->place;
}

static bool is_refusal(int result)
{
	return result == -EPERM || result == -EACCES || result == -EINVAL || result == -ENOTSUP ||
	       result == -EOVERFLOW || result == -ERANGE || result == -E2BIG;
}

static bool mode_was_asked(const struct subject *subject)
{
	return wanted_preserves(subject->task) || wanted_has_mode(subject->task);
}

/* Fails if the copy lets in more than `mode` does, where that would open something up. */
static int check_not_wider(const struct subject *subject, uint32_t mode)
{
	const struct task *task = subject->task;

	if (!(subject->has.mode & ~mode & OTHERS) ||
	    !(mode_was_asked(subject) || wanted_takes_over(task, subject->is_new)))
		return 0;
	FAIL_AS(subject->error, NFSC_KIND_DENIED, EPERM,
	        "cannot keep others out: DEST makes the mode %04" PRIo32 ", not %04" PRIo32,
	        subject->has.mode, mode);
	failure_hint(subject->error, mode_was_asked(subject)
	                                     ? "if that is acceptable, copy without -p, -a and "
	                                       "--mode; --sync keeps times"
	                                     : "--inplace keeps the old file's mode");
	return -EPERM;
}

/* Takes away what the final mode will not grant. */
static int guard(struct subject *subject)
{
	const struct task *task = subject->task;
	nfsc_attrs settled = wanted_owner(task, &subject->has, subject->is_new);
	struct access wanted;

	if (wanted_access(task, &settled, subject->is_new, &wanted, subject->error) < 0)
		return -ENOMEM;
	free(wanted.acl);
	if (check_not_wider(subject, wanted.mode) == 0)
		return 0;

	nfsc_change change = {.set = NFSC_SET_MODE,
	                      .mode = subject->has.mode & (wanted.mode | ~(uint32_t)OTHERS)};
	int result = set(subject, &change);

	if ((result < 0 && !is_refusal(result)) || (result = get(subject)) < 0)
		return result;
	return check_not_wider(subject, wanted.mode);
}

uint32_t metadata_mode_limit(const struct task *task)
{
	return task->from.attrs.type && wanted_preserves(task)
	               ? wanted_chmod(task, task->from.attrs.mode) | ~(uint32_t)OTHERS
	               : UINT32_MAX;
}

int metadata_guard_directory(const struct task *task, struct place place, const nfsc_attrs *attrs,
                             nfsc_error *error)
{
	return guard(&(struct subject){
		.task = task, .place = place, .is_new = true, .has = *attrs, .error = error});
}

int metadata_guard_file(const struct task *task, struct tree_file *file, bool is_new,
                        nfsc_error *error)
{
	struct subject subject = {
		.task = task, .file = file, .is_new = is_new, .has = file->attrs, .error = error};
	int result = guard(&subject);

	file->attrs.mode = subject.has.mode;
	return result;
}

/* As far as it is allowed. Anyone may try the group alone. */
static int set_owner(struct subject *subject, const nfsc_attrs *model)
{
	nfsc_change change = {
		.set = NFSC_SET_UID | NFSC_SET_GID, .uid = model->uid, .gid = model->gid};

	if (subject->has.uid == model->uid && subject->has.gid == model->gid)
		return 0;

	int result = set(subject, &change);

	if (is_refusal(result) && subject->has.uid != model->uid &&
	    subject->has.gid != model->gid) {
		change.set = NFSC_SET_GID;
		result = set(subject, &change);
	}
	return result < 0 && !is_refusal(result) ? result : get(subject);
}

/* It is a failure where --chown asked for it, or where root cannot keep it. */
static int give_owner(struct subject *subject)
{
	const struct task *task = subject->task;
	const struct copy_settings *settings = &task->copier->settings;
	const nfsc_attrs *has = &subject->has;
	nfsc_attrs wanted = wanted_owner(task, has, subject->is_new);
	int result = set_owner(subject, &wanted);
	uint32_t missed = (has->uid != wanted.uid ? NFSC_SET_UID : 0U) |
	                  (has->gid != wanted.gid ? NFSC_SET_GID : 0U);
	bool was_named = missed & settings->owner.set;
	nfsc_error error;

	if (result < 0 || !(was_named || (settings->uid == 0 && missed & wanted_ids(task))))
		return result;
	FAIL_AS(&error, NFSC_KIND_DENIED, EPERM,
	        "%s %" PRIu32 ":%" PRIu32 ": it stays %" PRIu32 ":%" PRIu32,
	        was_named ? "cannot set the owner" : "cannot keep the owner", wanted.uid,
	        wanted.gid, has->uid, has->gid);
	if (!was_named)
		failure_hint(&error, "--no-owner --no-group keeps all else");
	/* What root makes belongs to root, unless it is squashed. */
	if (settings->uid != 0)
		failure_hint(&error,
		             "only root can give a file away, or to a group that is not yours");
	else if (task->copier->dest.tree->client && has->uid != 0 && has->uid != wanted.uid)
		failure_hint(&error, "the export may squash root: give it no_root_squash");
	outcome_fail_task(task, AT_DEST, &error);
	return 0;
}

/* Makes a failure one after which the file that was to be replaced stays. */
static int keep_old(nfsc_error *error)
{
	error->kind = NFSC_KIND_DENIED;
	failure_hint(error, "the old file stays; --inplace overwrites it, and keeps all that");
	return -error->code;
}

static int check_group(const struct subject *subject, const struct access *wanted)
{
	uint32_t gid = subject->task->old.attrs.gid;

	if (subject->has.gid == gid ||
	    subject->has.gid == wanted_owner(subject->task, &subject->has, true).gid ||
	    !access_depends_on_group(wanted))
		return 0;
	FAIL_AS(subject->error, NFSC_KIND_DENIED, EPERM,
	        "cannot replace it: its group would change from %" PRIu32 " to %" PRIu32, gid,
	        subject->has.gid);
	return keep_old(subject->error);
}

/* The ACL is read back, since a server may agree and store only the mode. */
static int set_acl(struct subject *subject, struct access *access)
{
	struct tree *tree = subject->task->copier->dest.tree;
	struct place place = place_of_subject(subject);
	nfsc_ace entries[3];
	nfsc_acl room;
	nfsc_acl *stored = NULL;
	const nfsc_acl *acl = access_as_acl(access, &room, entries);
	int result = subject->file ? tree->fset_acl(subject->file, acl, subject->error)
	                           : tree->set_acl(place, acl, subject->error);

	subject->has_new_acl |= result == 0;
	if (result == 0 && (result = get(subject)) == 0 &&
	    (result = access_read_acl(place, &stored, subject->error)) == 0 &&
	    !access_acls_equal(stored, access->acl))
		result = FAIL_AS(subject->error, NFSC_KIND_FAILED, ENOTSUP,
		                 "cannot set the ACL: DEST agrees, and stores another");
	free(stored);
	if (result == 0 && acl_is_nfs4(access->acl))
		result = access_settle_mode(place, access, &subject->has.mode, subject->error);
	return result;
}

/* An NFSv4 ACL is read again, since a change of the mode or the owner may have rewritten it. */
static bool has_acl_already(const struct subject *subject, const struct access *wanted)
{
	nfsc_acl *now = NULL;
	nfsc_error ignored;

	if (subject->is_new)
		return false;
	if (!acl_is_nfs4(wanted->acl))
		return access_acls_equal(wanted->acl, subject->task->old_acl);

	bool has = subject->has.mode == wanted->mode &&
	           access_read_acl(place_of_subject(subject), &now, &ignored) == 0 &&
	           access_acls_equal(wanted->acl, now);

	free(now);
	return has;
}

/* Where the ACL cannot be set, this narrows `wanted` until nobody gains by that. */
static int give_acl(struct subject *subject, struct access *wanted)
{
	const struct task *task = subject->task;
	bool has_acl = subject->is_new ? task->dir->inheritance.has_acl : task->old_acl != NULL;
	bool takes_over = wanted_takes_over(task, subject->is_new);

	if ((!wanted->acl && !has_acl) ||

	    task->from.attrs.type == NFSC_TYPE_SYMLINK || !(wanted_preserves(task) || takes_over) ||
	    has_acl_already(subject, wanted))
		return 0;

	int result = set_acl(subject, wanted);

	if (!is_refusal(result))
		return result;
	if (takes_over && !subject->task->copier->settings.no_acls)
		return keep_old(subject->error);
	subject->error->kind = NFSC_KIND_FAILED;
	if (wanted->acl)
		failure_hint(subject->error,
		             "its mode is narrowed so that nobody gains; --no-acls accepts that");
	if (!takes_over)
		outcome_fail_task(task, AT_DEST, subject->error);

	/* An NFSv4 server may have stored its own version of the ACL. */
	bool may_be_stored = acl_is_nfs4(wanted->acl) && subject->has_new_acl;

	access_drop_acl(wanted);
	/* An empty mask shuts out all whom a remaining ACL names. */
	if ((has_acl || may_be_stored) && set_acl(subject, wanted) < 0)
		wanted->mode &= ~070U;
	return 0;
}

/* --sync alone can do without the time of somebody else's directory, such as an export's root. */
static bool times_matter(const struct subject *subject)
{
	return subject->task->from.attrs.type != NFSC_TYPE_DIRECTORY || subject->is_new ||
	       subject->task->copier->settings.preserve;
}

/* The time of modification, on which the next --sync depends, may still fit. */
static int report_unheld_time(struct subject *subject, nfsc_change change)
{
	outcome_fail_harmlessly(subject->task, subject->error);
	change.set = NFSC_SET_MTIME;

	int result = set(subject, &change);

	return is_refusal(result) ? 0 : result;
}

/* After the two were refused together: neither need cost the other. */
static int set_apart(struct subject *subject, nfsc_change change)
{
	uint32_t times = change.set & ~(uint32_t)NFSC_SET_MODE;
	int result = times && times == change.set ? -subject->error->code : 0;

	if (change.set & NFSC_SET_MODE) {
		change.set = NFSC_SET_MODE;
		if ((result = set(subject, &change)) < 0 &&
		    (!is_refusal(result) || get(subject) < 0 ||
		     (subject->is_new && check_not_wider(subject, change.mode) < 0)))
			return -subject->error->code;
		if (result < 0 && mode_was_asked(subject))
			outcome_fail_task(subject->task, AT_DEST, subject->error);
		change.set = times;
		result = times ? set(subject, &change) : 0;
	}
	if (result == -EOVERFLOW)
		return report_unheld_time(subject, change);
	if (is_refusal(result) && times_matter(subject))
		outcome_fail_task(subject->task, AT_DEST, subject->error);
	return is_refusal(result) ? 0 : result;
}

static int set_mode_and_times(struct subject *subject, const struct access *wanted)
{
	uint32_t mode = wanted->mode;
	const struct task *task = subject->task;
	nfsc_change change = {
		.mode = mode, .atime = task->from.attrs.atime, .mtime = task->from.attrs.mtime};

	/* Writing may have cleared the set-id bits that an old file had. */
	if (mode != subject->has.mode || (subject->file && mode & SET_ID &&
	                                  mode_was_asked(subject) && !acl_is_nfs4(wanted->acl)))
		change.set |= NFSC_SET_MODE;
	if (wanted_keeps_times(task) &&
	    (task->from.attrs.type != NFSC_TYPE_SYMLINK ||
	     destination_keeps_symlink_times(subject->task->copier, task->dir->node)))
		change.set |= NFSC_SET_ATIME | NFSC_SET_MTIME;

	int result = change.set ? set(subject, &change) : 0;

	return is_refusal(result) ? set_apart(subject, change) : result;
}

/* Before the owner, who may be the only one who can set them. */
static int take_xattrs(const struct subject *subject)
{
	const struct task *task = subject->task;
	int result = 0;

	if (subject->file && subject->is_new && task->old.attrs.type == NFSC_TYPE_FILE &&
	    subject->task->copier->dest.tree->take_xattrs)
		result = subject->task->copier->dest.tree->take_xattrs(
			subject->file, task_place(task), subject->error);
	return is_refusal(result) ? keep_old(subject->error) : result;
}

static int apply(struct subject *subject)
{
	const struct task *task = subject->task;
	bool takes_over = wanted_takes_over(task, subject->is_new);
	struct access wanted = {0};
	int result = take_xattrs(subject);

	if (result == 0 && (subject->is_new || task->xattrs_differ))
		result = extended_give(task, place_of_subject(subject),
		                       subject->is_new && task->old.attrs.type != NFSC_TYPE_FILE,
		                       subject->error);
	if (result == 0)
		result = give_owner(subject);
	if (result == 0)
		result = wanted_access(task, &subject->has, subject->is_new, &wanted,
		                       subject->error);
	if (result == 0 && takes_over)
		result = check_group(subject, &wanted);
	if (result == 0 && (result = give_acl(subject, &wanted)) == 0)
		result = set_mode_and_times(subject, &wanted);
	free(wanted.acl);
	return result;
}

int metadata_apply(const struct task *task, struct place place, bool is_new, nfsc_error *error)
{
	struct subject subject = {.task = task,
	                          .place = place,
	                          .is_new = is_new,
	                          .has = task->old.attrs,
	                          .error = error};

	if (is_new) {
		subject.has = (nfsc_attrs){.mode = metadata_first_mode(task)};
		if ((wanted_preserves(task) || wanted_ids(task) ||
		     subject.has.mode != wanted_default_mode(task)) &&
		    get(&subject) < 0)
			return -error->code;
	} else if (wanted_preserves(task) &&
	           subject.has.gid != wanted_owner(task, &subject.has, false).gid) {
		/* The new group must not get the old one's rights. A refusal is met again below. */
		guard(&subject);
	}
	return apply(&subject);
}

int metadata_apply_to_file(const struct task *task, struct tree_file *file, bool is_new,
                           nfsc_error *error)
{
	return apply(&(struct subject){
		.task = task, .file = file, .is_new = is_new, .has = file->attrs, .error = error});
}
