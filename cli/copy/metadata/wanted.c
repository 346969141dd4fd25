#include "wanted.h"

#include "../../common/mode.h"

#include <sys/stat.h>

bool wanted_preserves(const struct task *task)
{
	return task->copier->settings.preserve && !task->copier->settings.no_perms &&
	       !task->source->stream;
}

uint32_t wanted_ids(const struct task *task)
{
	const struct copy_settings *settings = &task->copier->settings;
	bool keeps = settings->preserve && !task->source->stream;

	return settings->owner.set | (keeps && !settings->no_owner ? NFSC_SET_UID : 0U) |
	       (keeps && !settings->no_group ? NFSC_SET_GID : 0U);
}

static bool replaces_file(const struct task *task, bool is_new)
{
	return is_new && task->from.attrs.type == NFSC_TYPE_FILE &&
	       task->old.attrs.type == NFSC_TYPE_FILE;
}

nfsc_attrs wanted_owner(const struct task *task, const nfsc_attrs *has, bool is_new)
{
	const nfsc_change *given = &task->copier->settings.owner;
	const nfsc_attrs *from = &task->from.attrs;
	const nfsc_attrs *otherwise = replaces_file(task, is_new) ? &task->old.attrs : has;
	uint32_t ids = wanted_ids(task);
	nfsc_attrs wanted = *has;

	wanted.uid = given->set & NFSC_SET_UID ? given->uid
	                                       : (ids & NFSC_SET_UID ? from : otherwise)->uid;
	wanted.gid = given->set & NFSC_SET_GID ? given->gid
	                                       : (ids & NFSC_SET_GID ? from : otherwise)->gid;
	return wanted;
}

uint32_t wanted_chmod(const struct task *task, uint32_t mode)
{
	const char *list = task->copier->settings.chmod;

	return list ? mode_list_apply(list, mode, task->from.attrs.type == NFSC_TYPE_DIRECTORY)
	            : mode;
}

/* Shards set no attributes of directories. */
bool wanted_starts_private(const struct task *task)
{
	if (task->from.attrs.type == NFSC_TYPE_DIRECTORY && task->copier->settings.shards)
		return false;
	return wanted_preserves(task) || wanted_ids(task) & NFSC_SET_GID ||
	       wanted_reads_acl_last(task);
}

bool wanted_keeps_times(const struct task *task)
{
	return (task->copier->settings.preserve || task->copier->settings.sync) &&
	       !task->source->stream;
}

bool wanted_has_mode(const struct task *task)
{
	return task->copier->settings.has_mode && task->from.attrs.type == NFSC_TYPE_FILE;
}

bool wanted_reads_acl_last(const struct task *task)
{
	return task->from.attrs.type == NFSC_TYPE_FILE && task->old.attrs.type != NFSC_TYPE_FILE &&
	       task->from.tree->client && !task->copier->dest.tree->client &&
	       !wanted_has_mode(task);
}

bool wanted_takes_over(const struct task *task, bool is_new)
{
	return !wanted_preserves(task) && replaces_file(task, is_new);
}

uint32_t wanted_default_mode(const struct task *task)
{
	const nfsc_attrs *from = &task->from.attrs;
	uint32_t kept = from->type == NFSC_TYPE_DIRECTORY ? 01777U : 0777U;

	return wanted_chmod(task, access_without_acl(from->mode, task->from_acl)) & kept &
	       ~task->dir->inheritance.umask;
}

uint32_t wanted_owner_bits(const struct task *task)
{
	uint32_t type = task->from.attrs.type;

	return type == NFSC_TYPE_DIRECTORY ? 0700 : type == NFSC_TYPE_FILE ? 0600 : 0;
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

int wanted_access(const struct task *task, const nfsc_attrs *has, bool is_new,
                  struct access *access, nfsc_error *error)
{
	const nfsc_change *given = &task->copier->settings.owner;
	bool names_group = given->set & NFSC_SET_GID;
	int result = 0;

	*access = (struct access){.mode = has->mode};
	if (task->from.attrs.type == NFSC_TYPE_SYMLINK)
		return 0;
	if (wanted_preserves(task)) {
		result =
			access_init(access, mode_of(&task->from.attrs, has), task->from_acl, error);
		if (task->copier->settings.no_acls)
			access_drop_acl(access);
		if (!names_group && has->gid != task->from.attrs.gid)
			access_change_group(access);
		if (task->copier->settings.chmod)
			access_set_mode(access, wanted_chmod(task, access->mode));
	} else if (wanted_takes_over(task, is_new)) {
		result = access_init(access, mode_of(&task->old.attrs, has), task->old_acl, error);
	} else if (is_new && wanted_starts_private(task)) {
		access->mode = wanted_default_mode(task);
		if (task->from.attrs.type == NFSC_TYPE_DIRECTORY)
			access->mode |= has->mode & S_ISGID;
	} else if (is_new) {
		/* Only the added bits are taken away, so that the server's own rules apply. */
		access->mode &= ~(wanted_owner_bits(task) & ~wanted_default_mode(task));
	}
	if (wanted_has_mode(task))
		access_set_mode(access, task->copier->settings.mode);
	/* The rights were meant for the group that --chown names. */
	if (names_group && has->gid != given->gid && (is_new || wanted_preserves(task)))
		access_change_group(access);
	return result;
}
