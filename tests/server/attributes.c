/* Reporting attributes, and what they allow a caller. */
#include "server.h"

#include <limits.h>
#include <string.h>
#include <sys/sysmacros.h>

enum {
	ACCESS_READ = 1,
	ACCESS_LOOKUP = 2,
	ACCESS_MODIFY = 4,
	ACCESS_EXTEND = 8,
	ACCESS_DELETE = 16,
	ACCESS_EXECUTE = 32
};

bool is_owner(const struct call *call, const struct stat *stat)
{
	return call->user.uid == 0 || call->user.uid == stat->st_uid;
}

bool in_group(const struct call *call, uint32_t gid)
{
	for (uint32_t i = 0; i < call->user.group_count; i++)
		if (call->user.groups[i] == gid)
			return true;
	return call->user.gid == gid;
}

bool may(const struct call *call, const struct object *object, unsigned rights)
{
	const struct stat *stat = &object->stat;
	if (call->user.uid == 0)
		return !(rights & MAY_EXECUTE) || S_ISDIR(stat->st_mode) || stat->st_mode & 0111;
	return is_owner(call, stat) ? (stat->st_mode >> 6 & rights) == rights
	                            : acl_allows(call, object, rights);
}

status check_directory(const struct call *call, const struct object *directory, unsigned rights)
{
	if (!S_ISDIR(directory->stat.st_mode))
		return STATUS_NOTDIR;
	return may(call, directory, rights) ? STATUS_OK : STATUS_ACCES;
}

status check_name(const char *name)
{
	if (!*name || strchr(name, '/'))
		return STATUS_ACCES;
	return strlen(name) > NAME_MAX ? STATUS_NAMETOOLONG : STATUS_OK;
}

static uint32_t type_of(mode_t mode)
{
	static const mode_t formats[] = {S_IFREG, S_IFDIR, S_IFBLK, S_IFCHR, S_IFLNK, S_IFSOCK};
	uint32_t index = 0;
	while (index < COUNT(formats) && formats[index] != (mode & S_IFMT))
		index++;
	return NF3REG + index;
}

struct timespec coarse_time(const struct call *call, struct timespec time)
{
	int64_t step = (int64_t)plan_number(&call->plan, DO_STEP,
	                                    plan_has(&call->plan, DO_SECONDS) ? NANOSECONDS : 1);
	if (step > NANOSECONDS)
		time.tv_sec -= time.tv_sec % (step / NANOSECONDS);
	if (step > 1)
		time.tv_nsec -= time.tv_nsec % step;
	return time;
}

uint64_t fileid_of(const struct call *call, const struct object *object)
{
	return plan_number(&call->plan, DO_FILEID, object->stat.st_ino) +
	       rules_number_for(call, object->node, DO_FILEID_SALT, 0);
}

static void put_time(struct buffer *out, const struct call *call, struct timespec time)
{
	time = coarse_time(call, time);
	put32(out, (uint32_t)time.tv_sec);
	put32(out, (uint32_t)time.tv_nsec);
}

void put_attributes(struct buffer *out, const struct call *call, const struct object *object,
                    const struct stat *stat)
{
	const struct plan *plan = &call->plan;
	uint64_t size = (uint64_t)stat->st_size;
	put32(out, type_of(stat->st_mode));
	put32(out, (stat->st_mode & ALLPERMS) | (uint32_t)plan_number(plan, DO_MODE_BITS, 0));
	put32(out, (uint32_t)stat->st_nlink);
	put32(out, stat->st_uid);
	put32(out, stat->st_gid);
	put64(out, S_ISREG(stat->st_mode) ? plan_number(plan, DO_SIZE, size) : size);
	put64(out, (uint64_t)stat->st_blocks * 512);
	put32(out, major(stat->st_rdev));
	put32(out, minor(stat->st_rdev));
	put64(out, rules_number_for(call, object->node, DO_FSID, object->export->root->device));
	put64(out, fileid_of(call, object));
	put_time(out, call, stat->st_atim);
	put_time(out, call, stat->st_mtim);
	put_time(out, call, stat->st_ctim);
}

void put_post_op(struct buffer *out, const struct call *call, const struct object *object)
{
	struct stat stat;
	bool present =
		!plan_has(&call->plan, DO_BARE) && node_stat(object->node, &stat) == STATUS_OK;
	if (plan_has(&call->plan, DO_STALE_ATTRIBUTES) && object == &call->object)
		stat = call->on_arrival;
	put32(out, present);
	if (present)
		put_attributes(out, call, object, &stat);
}

void put_wcc(struct buffer *out, const struct call *call, const struct object *object)
{
	bool present = !plan_has(&call->plan, DO_BARE);
	put32(out, present);
	if (present) {
		put64(out, (uint64_t)object->stat.st_size);
		put_time(out, call, object->stat.st_mtim);
		put_time(out, call, object->stat.st_ctim);
	}
	put_post_op(out, call, object);
}

void put_optional_handle(struct buffer *out, const struct call *call, const struct object *object)
{
	bool present = !plan_has(&call->plan, DO_BARE);
	put32(out, present);
	if (present)
		put_handle(out, call, object);
}

status nfs_getattr(struct call *call, struct buffer *out)
{
	put_attributes(out, call, &call->object, &call->object.stat);
	return STATUS_OK;
}

status nfs_access(struct call *call, struct buffer *out)
{
	const struct stat *stat = &call->object.stat;
	bool directory = S_ISDIR(stat->st_mode);
	uint32_t granted = may(call, &call->object, MAY_READ) ? ACCESS_READ : 0;
	if (may(call, &call->object, MAY_EXECUTE))
		granted |= directory ? ACCESS_LOOKUP : ACCESS_EXECUTE;
	if (!call->object.export->read_only &&
	    may(call, &call->object, directory ? MAY_WRITE | MAY_EXECUTE : MAY_WRITE))
		granted |= ACCESS_MODIFY | ACCESS_EXTEND | (directory ? ACCESS_DELETE : 0);
	put_post_op(out, call, &call->object);
	put32(out, granted & call->count);
	return STATUS_OK;
}
