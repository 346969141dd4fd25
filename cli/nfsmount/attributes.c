/* Attributes, permissions, symlinks' targets and free space. */
#include "handle.h"
#include "mount.h"
#include "operations.h"
#include "request.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCK_SIZE = 4096 };

static void reply_with_attrs(struct request *request, const nfsc_attrs *attrs)
{
	struct stat status =
		inode_note_attrs(request->inode, attrs, request->observation.started_at);

	fuse_reply_attr(request_take(request), &status, clock_seconds(mount.settings.cache_time));
}

/* The kernel wants the size before it reads or seeks. That is no reason to flush. */
static void get_for_open_file(fuse_req_t fuse, fuse_ino_t id, struct handle *handle)
{
	struct request request;
	nfsc_attrs attrs;
	int result;

	if (!request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		return;
	if ((result = nfsc_file_peek(handle->own->file, &attrs, &request.error)) == 0)
		reply_with_attrs(&request, &attrs);
	request_end(&request, result);
}

/* umount examines the root first. So in an outage, that answers with what was last known. */
static enum wait_kind wait_for(fuse_ino_t id)
{
	return id == FUSE_ROOT_ID ? WAIT_BRIEFLY : WAIT_PLAIN;
}

static bool is_regular(fuse_ino_t id)
{
	bool result;

	table_lock();
	result = inode_of(id)->attrs.type == NFSC_TYPE_FILE;
	table_unlock();
	return result;
}

void serve_getattr(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info)
{
	struct request request;
	nfsc_attrs attrs;
	int result;

	if (info && is_regular(id)) {
		get_for_open_file(fuse, id, handle_of(info));
		return;
	}
	if (!request_begin(&request, fuse, id, wait_for(id)))
		return;
	result = nfsc_stat(request.client, request.node, "", NFSC_NOFOLLOW, &attrs, &request.error);
	if (result == 0) {
		reply_with_attrs(&request, &attrs);
	} else if (result == -EINTR && id == FUSE_ROOT_ID) {
		table_lock();
		struct stat known = inode_stat(request.inode);

		table_unlock();
		fuse_reply_attr(request_take(&request), &known, 0);
	}
	request_end(&request, result);
}

static nfsc_time time_of(struct timespec time)
{
	return (nfsc_time){.seconds = time.tv_sec, .nanoseconds = time.tv_nsec};
}

static nfsc_change change_for(const struct stat *wanted, int fields)
{
	uint32_t atime = fields & FUSE_SET_ATTR_ATIME_NOW ? NFSC_SET_ATIME_NOW : NFSC_SET_ATIME;
	uint32_t mtime = fields & FUSE_SET_ATTR_MTIME_NOW ? NFSC_SET_MTIME_NOW : NFSC_SET_MTIME;

	return (nfsc_change){.set = (fields & FUSE_SET_ATTR_MODE ? NFSC_SET_MODE : 0) |
	                            (fields & FUSE_SET_ATTR_UID ? NFSC_SET_UID : 0) |
	                            (fields & FUSE_SET_ATTR_GID ? NFSC_SET_GID : 0) |
	                            (fields & FUSE_SET_ATTR_SIZE ? NFSC_SET_SIZE : 0) |
	                            (fields & FUSE_SET_ATTR_ATIME ? atime : 0) |
	                            (fields & FUSE_SET_ATTR_MTIME ? mtime : 0),
	                     .mode = wanted->st_mode & ALLPERMS,
	                     .uid = wanted->st_uid,
	                     .gid = wanted->st_gid,
	                     .size = (uint64_t)wanted->st_size,
	                     .atime = time_of(wanted->st_atim),
	                     .mtime = time_of(wanted->st_mtim)};
}

/* ftruncate needs only the open file, whatever the mode has become. The server sets the times. */
static int truncate_open_file(struct request *request, struct handle *handle, uint64_t size,
                              nfsc_attrs *attrs)
{
	struct open_file *file = handle_file(handle);
	int result = nfsc_ftruncate(file->file, size, &request->error);

	if (result == 0)
		result = nfsc_file_peek(file->file, attrs, &request->error);
	open_file_unref(file);
	return result;
}

/* Servers let an owner truncate whatever the mode, for the sake of ftruncate. */
static int check_may_write(struct request *request)
{
	int granted = nfsc_access(request->client, request->node, "", NFSC_NOFOLLOW,
	                          NFSC_MAY_MODIFY, &request->error);

	return granted == 0 ? -EACCES : LESSER(granted, 0);
}

/* POSIX has chmod drop the set-group-ID bit in silence, for one who is not in the group. */
static bool has_dropped_set_gid(struct request *request, const nfsc_change *change,
                                nfsc_attrs *attrs)
{
	return change->set == NFSC_SET_MODE && (change->mode & S_ISGID) &&
	       !nfsc_error_is_answer(&request->error) &&
	       nfsc_stat(request->client, request->node, "", NFSC_NOFOLLOW, attrs, NULL) == 0 &&
	       (attrs->mode | S_ISGID) == change->mode;
}

/*
 * Before a write or a truncation, the kernel clears the set-ID bits as chmod would, which only the
 * owner may. For any other writer that is left to the server, which does it when the file changes.
 */
static bool is_clearing_for_write(struct request *request, const nfsc_change *change)
{
	nfsc_attrs attrs;
	bool is_writing;

	table_lock();
	is_writing = (change->set & NFSC_SET_SIZE) || handles_write(request->inode);
	table_unlock();
	return is_writing && (change->set & ~(uint32_t)NFSC_SET_SIZE) == NFSC_SET_MODE &&
	       nfsc_stat(request->client, request->node, "", NFSC_NOFOLLOW, &attrs, NULL) == 0 &&
	       attrs.mode != change->mode &&
	       (attrs.mode & (change->mode | ~(uint32_t)(S_ISUID | S_ISGID))) == change->mode &&
	       check_may_write(request) == 0;
}

static int apply(struct request *request, const nfsc_change *change, nfsc_attrs *attrs)
{
	if (change->set == 0)
		return nfsc_stat(request->client, request->node, "", NFSC_NOFOLLOW, attrs,
		                 &request->error);
	return nfsc_update(request->client, request->node, "", NFSC_NOFOLLOW, change, attrs,
	                   &request->error);
}

static int change_node(struct request *request, nfsc_change *change, nfsc_attrs *attrs)
{
	int result = change->set & NFSC_SET_SIZE ? check_may_write(request) : 0;

	if (result < 0 || (result = apply(request, change, attrs)) != -EPERM)
		return result;
	if (has_dropped_set_gid(request, change, attrs))
		return 0;
	if (!is_clearing_for_write(request, change))
		return result;
	change->set &= ~(uint32_t)NFSC_SET_MODE;
	return apply(request, change, attrs);
}

void serve_setattr(fuse_req_t fuse, fuse_ino_t id, struct stat *wanted, int fields,
                   struct fuse_file_info *info)
{
	nfsc_change change = change_for(wanted, fields);
	struct request request;
	nfsc_attrs attrs;
	int result;

	if (!request_begin(&request, fuse, id, WAIT_PLAIN))
		return;
	if (info && (change.set & NFSC_SET_SIZE))
		result = truncate_open_file(&request, handle_of(info), change.size, &attrs);
	else
		result = change_node(&request, &change, &attrs);
	inode_note_change(request.inode);
	if (result == 0)
		reply_with_attrs(&request, &attrs);
	request_end(&request, result);
}

void serve_readlink(fuse_req_t fuse, fuse_ino_t id)
{
	struct request request;
	char *target;

	if (!request_begin(&request, fuse, id, WAIT_PLAIN))
		return;
	if ((target = nfsc_readlink(request.client, request.node, "", 0, &request.error)))
		fuse_reply_readlink(request_take(&request), target);
	request_end(&request, request_result(&request, target));
	free(target);
}

void serve_access(fuse_req_t fuse, fuse_ino_t id, int mask)
{
	struct request request;
	uint32_t rights;
	int granted;

	if (!request_begin(&request, fuse, id, WAIT_PLAIN))
		return;
	table_lock();
	rights = request.inode->attrs.type == NFSC_TYPE_DIRECTORY ? NFSC_MAY_LOOKUP
	                                                          : NFSC_MAY_EXECUTE;
	table_unlock();
	rights = (mask & X_OK ? rights : 0) | (mask & R_OK ? NFSC_MAY_READ : 0) |
	         (mask & W_OK ? NFSC_MAY_MODIFY : 0);
	granted = rights == 0 ? 0
	                      : nfsc_access(request.client, request.node, "", NFSC_NOFOLLOW, rights,
	                                    &request.error);
	request_end(&request, granted >= 0 && (rights & ~(uint32_t)granted) ? -EACCES : granted);
}

/* Above the exports there is no file system, and so no space. */
void serve_statfs(fuse_req_t fuse, fuse_ino_t id)
{
	static nfsc_space of_root; /* under the table's lock */
	struct request request;
	nfsc_space space = {0};
	int result = 0;

	if (!request_begin(&request, fuse, id, wait_for(id)))
		return;
	if (nfsc_node_handle(request.node)->size > 0)
		result = nfsc_get_space(request.client, request.node, "", NFSC_NOFOLLOW, &space,
		                        &request.error);
	if (id == FUSE_ROOT_ID && (result == 0 || result == -EINTR)) {
		table_lock();
		space = of_root = result == 0 ? space : of_root;
		table_unlock();
		result = 0;
	}
	if (result == 0)
		fuse_reply_statfs(request_take(&request),
		                  &(struct statvfs){.f_bsize = BLOCK_SIZE,
		                                    .f_frsize = BLOCK_SIZE,
		                                    .f_blocks = space.total_bytes / BLOCK_SIZE,
		                                    .f_bfree = space.free_bytes / BLOCK_SIZE,
		                                    .f_bavail = space.available_bytes / BLOCK_SIZE,
		                                    .f_files = space.total_files,
		                                    .f_ffree = space.free_files,
		                                    .f_namemax = NAME_MAX});
	request_end(&request, result);
}
