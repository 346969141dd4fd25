/* Changing attributes, for SETATTR and for new files. */
#include "server.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static status check_change(const struct call *call, const struct object *object,
                           const struct change *change)
{
	const struct stat *stat = &object->stat;
	bool root = call->user.uid == 0, owner = is_owner(call, stat);
	bool times_given = change->time_how[0] == CLIENT_TIME || change->time_how[1] == CLIENT_TIME;
	bool touches = change->set_size || change->time_how[0] || change->time_how[1];
	if (change->set_size && !S_ISREG(stat->st_mode))
		return S_ISDIR(stat->st_mode) ? STATUS_ISDIR : STATUS_INVAL;
	if (change->size > INT64_MAX)
		return STATUS_FBIG;
	if (change->times[0].tv_nsec >= NANOSECONDS || change->times[1].tv_nsec >= NANOSECONDS)
		return STATUS_INVAL;
	if (!owner && (change->set_mode || change->set_uid || change->set_gid || times_given))
		return STATUS_PERM;
	if (!root && change->set_uid && change->uid != stat->st_uid)
		return STATUS_PERM;
	if (!root && change->set_gid && change->gid != stat->st_gid && !in_group(call, change->gid))
		return STATUS_PERM;
	return !touches || owner || may(call, object, MAY_WRITE) ? STATUS_OK : STATUS_ACCES;
}

status set_owner(struct node *node, uint32_t uid, uint32_t gid)
{
	node->uid = uid;
	node->gid = gid;
	node->owned = fchownat(node->fd, "", uid, gid, AT_EMPTY_PATH) != 0;
	/* Even a change to no owner at all clears the set-ID bits, as the real one would. */
	return node->owned ? status_of(fchownat(node->fd, "", (uid_t)-1, (gid_t)-1, AT_EMPTY_PATH))
	                   : STATUS_OK;
}

static status set_size(struct node *node, uint64_t size)
{
	int fd = node_open(node, O_WRONLY);
	if (fd < 0)
		return status_of(fd);
	unstable_commit(node, 0, 0);
	status result = status_of(ftruncate(fd, (off_t)size));
	close(fd);
	return result;
}

static status set_times(const struct call *call, struct node *node, const struct change *change)
{
	struct timespec times[2] = {change->times[0], change->times[1]};
	if (plan_has(&call->plan, DO_IGNORE_TIMES))
		return STATUS_OK;
	for (size_t i = 0; i < 2; i++) {
		if (change->time_how[i] != CLIENT_TIME)
			times[i].tv_nsec =
				change->time_how[i] == KEEP_TIME ? UTIME_OMIT : UTIME_NOW;
		else
			times[i] = coarse_time(call, times[i]);
	}
	if (plan_has(&call->plan, DO_FOLLOW_TIMES) && node->parent && !node->directory)
		return status_of(utimensat(node->parent->fd, node->name, times, 0));
	return status_of(utimensat(AT_FDCWD, node_path(node), times, 0));
}

status apply_change(const struct call *call, const struct object *object,
                    const struct change *change)
{
	const struct stat *stat = &object->stat;
	struct node *node = object->node;
	status result = check_change(call, object, change);
	if (result == STATUS_OK && change->set_size)
		result = set_size(node, change->size);
	if (result == STATUS_OK && (change->set_uid || change->set_gid))
		result = set_owner(node, change->set_uid ? change->uid : stat->st_uid,
		                   change->set_gid ? change->gid : stat->st_gid);
	if (result == STATUS_OK && change->set_mode && !S_ISLNK(stat->st_mode))
		result = status_of(chmod(
			node_path(node),
			(mode_t)plan_number(&call->plan, DO_FIXED_MODE, change->mode) & ALLPERMS));
	return result == STATUS_OK ? set_times(call, node, change) : result;
}

status nfs_setattr(struct call *call, struct buffer *out)
{
	struct timespec changed = coarse_time(call, call->object.stat.st_ctim);
	if (call->change.set_mode && plan_has(&call->plan, DO_REFUSE_MODE))
		return STATUS_PERM;
	if (plan_has(&call->plan, DO_IGNORE_OWNER))
		call->change.set_uid = call->change.set_gid = false;
	if (call->guarded &&
	    (call->guard.tv_sec != changed.tv_sec || call->guard.tv_nsec != changed.tv_nsec))
		return STATUS_NOT_SYNC;
	status result = apply_change(call, &call->object, &call->change);
	put_wcc(out, call, &call->object);
	return result;
}
