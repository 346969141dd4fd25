#include "wanted.h"

#include <sys/stat.h>

bool wanted_preserves(const struct task *task)
{
	return task->copier->settings.preserve && !task->source->stream;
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
	return is_new && !wanted_preserves(task) && task->from.attrs.type == NFSC_TYPE_FILE &&
	       task->old.attrs.type == NFSC_TYPE_FILE;
}

uint32_t wanted_default_mode(const struct task *task)
{
	const nfsc_attrs *from = &task->from.attrs;
	uint32_t kept = from->type == NFSC_TYPE_DIRECTORY ? 01777U : 0777U;

	return access_without_acl(from->mode, task->from_acl) & kept &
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
	int result = 0;

	*access = (struct access){.mode = has->mode};
	if (task->from.attrs.type == NFSC_TYPE_SYMLINK)
		return 0;
	if (wanted_preserves(task)) {
		result =
			access_init(access, mode_of(&task->from.attrs, has), task->from_acl, error);
		if (task->copier->settings.no_acls)
			access_drop_acl(access);
		if (has->gid != task->from.attrs.gid)
			access_change_group(access);
	} else if (wanted_takes_over(task, is_new)) {
		result = access_init(access, mode_of(&task->old.attrs, has), task->old_acl, error);
	} else if (is_new && wanted_reads_acl_last(task)) {
		access->mode = wanted_default_mode(task);
	} else if (is_new) {
		/* Only the added bits are taken away, so that the server's own rules apply. */
		access->mode &= ~(wanted_owner_bits(task) & ~wanted_default_mode(task));
	}
	if (wanted_has_mode(task))
		access_set_mode(access, task->copier->settings.mode);
	return result;
}
