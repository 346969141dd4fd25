/* The procedures that find, make, remove and move names. */
#include "server.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static status check_entry(const struct call *call, const struct object *directory, const char *name,
                          unsigned rights)
{
	status result = check_directory(call, directory, rights | MAY_EXECUTE);
	return result == STATUS_OK ? check_name(name) : result;
}

status nfs_lookup(struct call *call, struct buffer *out)
{
	struct object child;
	status result = check_entry(call, &call->object, call->name, 0);
	if (result == STATUS_OK)
		result = object_child(call, &call->object, call->name, &child);
	if (result != STATUS_OK)
		return result;
	put_handle(out, call, &child);
	put_post_op(out, call, &child);
	put_post_op(out, call, &call->object);
	return STATUS_OK;
}

status nfs_readlink(struct call *call, struct buffer *out)
{
	char target[TEXT_MAX];
	if (!S_ISLNK(call->object.stat.st_mode))
		return STATUS_INVAL;
	ssize_t size = readlinkat(call->object.node->fd, "", target, sizeof target);
	if (size < 0)
		return status_of(size);
	put_post_op(out, call, &call->object);
	put_opaque(out, target, (size_t)size);
	return STATUS_OK;
}

/* EXIST comes before ACCES, as on Linux. */
static status check_new_entry(const struct call *call, const struct object *directory)
{
	struct stat stat;
	status result = check_entry(call, directory, call->name, 0);
	if (result == STATUS_OK &&
	    fstatat(directory->node->fd, call->name, &stat, AT_SYMLINK_NOFOLLOW) == 0)
		return STATUS_EXIST;
	return result == STATUS_OK ? check_directory(call, directory, MAY_WRITE) : result;
}

static status put_created(struct buffer *out, const struct call *call, const struct object *child)
{
	put_optional_handle(out, call, child);
	put_post_op(out, call, child);
	put_wcc(out, call, &call->object);
	return STATUS_OK;
}

static int make_entry(const struct call *call, mode_t format)
{
	int directory = call->object.node->fd;
	if (format == S_IFDIR)
		return mkdirat(directory, call->name, 0700);
	if (format == S_IFLNK)
		return symlinkat(call->other_name, directory, call->name);
	return mknodat(directory, call->name, format | 0600, makedev(call->major, call->minor));
}

static status create(struct call *call, struct buffer *out, mode_t format)
{
	const struct stat *directory = &call->object.stat;
	struct object child;
	status result = check_new_entry(call, &call->object);
	if (result == STATUS_OK)
		result = status_of(make_entry(call, format));
	if (result == STATUS_OK)
		result = object_child(call, &call->object, call->name, &child);
	if (result != STATUS_OK)
		return result;
	child.stat.st_uid = call->user.uid;
	child.stat.st_gid = directory->st_mode & S_ISGID ? directory->st_gid : call->user.gid;
	call->change.set_size &= format == S_IFREG;
	call->change.set_mode |= plan_has(&call->plan, DO_FIXED_MODE);
	call->change.mode = acl_inherited_mode(&call->object, call->change.mode);
	if (plan_has(&call->plan, DO_IGNORE_OWNER))
		call->change.set_uid = call->change.set_gid = false;
	result = set_owner(child.node, child.stat.st_uid, child.stat.st_gid);
	if (result == STATUS_OK)
		result = apply_change(call, &child, &call->change);
	return result == STATUS_OK ? put_created(out, call, &child) : result;
}

static time_t verifier_time(const struct call *call, uint64_t half)
{
	return coarse_time(call, (struct timespec){.tv_sec = (time_t)(half & INT32_MAX)}).tv_sec;
}

status nfs_create(struct call *call, struct buffer *out)
{
	/* Like real servers, this keeps an exclusive create's verifier in the file's times. */
	time_t atime = verifier_time(call, call->verifier >> 32);
	time_t mtime = verifier_time(call, call->verifier);
	if (call->how == EXCLUSIVE)
		call->change = (struct change){.time_how = {CLIENT_TIME, CLIENT_TIME},
		                               .times = {{.tv_sec = atime}, {.tv_sec = mtime}}};
	struct object child;
	status result = create(call, out, S_IFREG);
	if (result != STATUS_EXIST || call->how == GUARDED ||
	    object_child(call, &call->object, call->name, &child) != STATUS_OK ||
	    !S_ISREG(child.stat.st_mode))
		return result;
	if (call->how == UNCHECKED)
		result = apply_change(call, &child,
		                      &(struct change){.set_size = call->change.set_size,
		                                       .size = call->change.size});
	else if (child.stat.st_atime == atime && child.stat.st_mtime == mtime)
		result = STATUS_OK;
	return result == STATUS_OK ? put_created(out, call, &child) : result;
}

status nfs_mkdir(struct call *call, struct buffer *out)
{
	return create(call, out, S_IFDIR);
}

status nfs_symlink(struct call *call, struct buffer *out)
{
	return create(call, out, S_IFLNK);
}

status nfs_mknod(struct call *call, struct buffer *out)
{
	if (call->type == NF3SOCK || call->type == NF3FIFO)
		return create(call, out, call->type == NF3SOCK ? S_IFSOCK : S_IFIFO);
	if (call->type != NF3BLK && call->type != NF3CHR)
		return STATUS_BADTYPE;
	return call->user.uid ? STATUS_PERM
	                      : create(call, out, call->type == NF3BLK ? S_IFBLK : S_IFCHR);
}

/* Finds an entry that is about to lose its name. */
static status find_victim(const struct call *call, const struct object *directory, const char *name,
                          struct object *victim)
{
	status result = check_entry(call, directory, name, MAY_WRITE);
	if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return STATUS_INVAL;
	if (result == STATUS_OK)
		result = object_child(call, directory, name, victim);
	if (result == STATUS_OK && directory->stat.st_mode & S_ISVTX &&
	    !is_owner(call, &directory->stat) && !is_owner(call, &victim->stat))
		return STATUS_PERM;
	return result;
}

/* Looking at a node that has no name left releases it. */
static void note_removal(struct object *victim)
{
	if (victim->node && node_stat(victim->node, &victim->stat) != STATUS_OK)
		unstable_commit(victim->node, 0, 0);
	listings_note_removal();
}

static status remove_entry(struct call *call, struct buffer *out, int flags)
{
	struct object victim;
	status result = find_victim(call, &call->object, call->name, &victim);
	bool any_type = plan_has(&call->plan, DO_ANY_TYPE);
	if (result != STATUS_OK)
		return result;
	if (any_type)
		flags = S_ISDIR(victim.stat.st_mode) ? AT_REMOVEDIR : 0;
	result = status_of(unlinkat(call->object.node->fd, call->name, flags));
	if (result != STATUS_OK)
		return any_type && result == STATUS_NOTEMPTY ? STATUS_IO : result;
	note_removal(&victim);
	put_wcc(out, call, &call->object);
	return STATUS_OK;
}

status nfs_remove(struct call *call, struct buffer *out)
{
	return remove_entry(call, out, 0);
}

status nfs_rmdir(struct call *call, struct buffer *out)
{
	return remove_entry(call, out, AT_REMOVEDIR);
}

status nfs_rename(struct call *call, struct buffer *out)
{
	struct object moved, replaced = {0};
	status result = find_victim(call, &call->object, call->name, &moved);
	if (result != STATUS_OK)
		return result;
	result = find_victim(call, &call->other, call->other_name, &replaced);
	if (result == STATUS_OK || result == STATUS_NOENT)
		result = status_of(renameat(call->object.node->fd, call->name, call->other.node->fd,
		                            call->other_name));
	if (result != STATUS_OK)
		return result;
	note_removal(&replaced);
	/* This teaches the node its new name. */
	object_child(call, &call->other, call->other_name, &moved);
	put_wcc(out, call, &call->object);
	put_wcc(out, call, &call->other);
	return STATUS_OK;
}

status nfs_link(struct call *call, struct buffer *out)
{
	status result =
		call->object.node->directory ? STATUS_ISDIR : check_new_entry(call, &call->other);
	if (result == STATUS_OK)
		result = status_of(linkat(AT_FDCWD, node_path(call->object.node),
		                          call->other.node->fd, call->name, AT_SYMLINK_FOLLOW));
	put_post_op(out, call, &call->object);
	put_wcc(out, call, &call->other);
	return result;
}
