/* Opening and closing, with close-to-open consistency. */
#include "base/attrs.h"
#include "handle.h"
#include "hidden.h"
#include "locks.h"
#include "operations.h"
#include "pruner.h"

#include <errno.h>
#include <stdlib.h>

/* Two changes that are less far apart can leave a file with the same times. */
#define TIME_STEP_MAX (2 * SECOND)

/* Among the flags of the open that execve makes. */
enum { OPEN_TO_EXECUTE = 040 };

/* Each write says whether it appends, and only those use the library's position. */
static uint32_t flags_for(int flags)
{
	uint32_t result = NFSC_NOFOLLOW;

	if ((flags & O_ACCMODE) != O_WRONLY)
		result |= NFSC_READ;
	if ((flags & O_ACCMODE) != O_RDONLY)
		result |= NFSC_WRITE | NFSC_APPEND;
	if (flags & O_TRUNC)
		result |= NFSC_WRITE | NFSC_TRUNCATE;
	if (flags & O_DSYNC)
		result |= (flags & O_SYNC) == O_SYNC ? NFSC_FILE_SYNC : NFSC_DATA_SYNC;
	if (flags & O_DIRECT)
		result |= NFSC_DIRECT;
	return result;
}

/* ESTALE has the kernel look the path up again, and try once more. */
static int open_again(struct inode *inode, struct inode *parent, const char *text)
{
	struct name *name = name_find(parent, text);

	if (name && name->inode == inode)
		name_remove(name);
	return -ESTALE;
}

/* Looks a name up, with the lock released. Returns 1 if the inode has it still. */
static int has_name(struct request *request, struct inode *parent, const char *text)
{
	nfsc_node *directory = nfsc_node_ref(parent->node), *found;
	nfsc_attrs attrs;
	int result;

	table_unlock();
	found = nfsc_lookup(request->client, directory, text, NFSC_NOFOLLOW, &attrs,
	                    &request->error);
	nfsc_node_unref(directory);
	table_lock();
	result = found ? table_find(found, &attrs) == request->inode : -request->error.code;
	nfsc_node_unref(found);
	/* The open may be by another name, or through /proc. */
	return result == -EACCES ? 1 : result == -ENOENT || result == -ESTALE ? 0 : result;
}

/* With the lock. The kernel may have the name from its cache, and another file may have it now. */
static int check_name(struct request *request)
{
	struct inode *inode = request->inode;
	const struct name *name = LIST_FIRST(&inode->names);

	if (!name || inode->hidden)
		return 0;

	struct inode *parent = name->parent;
	char *text = strdup(name->text);
	int result;

	if (!text)
		return -ENOMEM;
	inode_ref(parent);
	result = has_name(request, parent, text);
	if (result == 0 && !inode->hidden && inode->removals == 0)
		result = open_again(inode, parent, text);
	inode_unref(parent);
	free(text);
	return LESSER(result, 0);
}

/* The kernel keeps a file's pages only if the attributes would have shown any change since. */
static void judge_caches(struct request *request, struct inode *inode, const nfsc_attrs *attrs,
                         struct fuse_file_info *info)
{
	inode_note_attrs(inode, attrs, request->observation.started_at);
	table_lock();
	if (info->flags & O_TRUNC)
		inode->changed_at = clock_now();
	info->keep_cache = inode->pages_since > inode->unchanged_since + TIME_STEP_MAX &&
	                   inode->pages_since > inode->changed_at;
	if (!info->keep_cache)
		inode->pages_since = request->observation.started_at;
	table_unlock();
	inode_drop_attrs(inode);
}

/* Takes over `file`, which may be NULL after a failure, and a user of the inode. */
static int make_handle(struct request *request, struct inode *inode, struct open_file *file,
                       struct fuse_file_info *info)
{
	struct handle *handle = file ? handle_new(inode, request->client, file) : NULL;

	if (handle) {
		judge_caches(request, inode, nfsc_file_attrs(file->file), info);
		info->fh = (uintptr_t)handle;
		return 0;
	}

	int result = file ? -ENOMEM : request_result(request, NULL);

	open_file_unref(file);
	table_lock();
	hidden_remove_user(inode);
	table_unlock();
	return result;
}

/* A server lets one who may execute a file read it, but only when it is not asked first. */
static struct open_file *open_node(struct request *request, int flags)
{
	uint32_t wanted = flags_for(flags);

	if (flags & OPEN_TO_EXECUTE) {
		int granted = nfsc_access(request->client, request->node, "", 0, NFSC_MAY_EXECUTE,
		                          &request->error);

		if (granted == 0)
			nfsc_error_set(&request->error, EACCES, "cannot execute");
		if (granted <= 0)
			return NULL;
		wanted |= NFSC_UNCHECKED;
	}
	return open_file_new(request->client, request->node, "", wanted, 0, &request->error);
}

void serve_open(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info)
{
	struct request request;
	int result;

	if (!request_begin(&request, fuse, id, WAIT_PLAIN))
		return;
	table_lock();
	if ((result = hidden_add_user(&request, request.inode)) == 0 &&
	    (result = check_name(&request)) < 0)
		hidden_remove_user(request.inode);
	table_unlock();
	if (result == 0)
		result = make_handle(&request, request.inode, open_node(&request, info->flags),
		                     info);
	table_lock();
	hidden_expect_reopen(&request, result == -ESTALE);
	table_unlock();
	if (result == 0)
		fuse_reply_open(request_take(&request), info);
	request_end(&request, result);
}

static int create(struct request *request, const char *name, mode_t mode,
                  struct fuse_file_info *info, struct fuse_entry_param *entry)
{
	uint32_t flags =
		flags_for(info->flags) | NFSC_CREATE | (info->flags & O_EXCL ? NFSC_EXCLUSIVE : 0);
	struct open_file *file = open_file_new(request->client, request->node, name, flags,
	                                       mode & ALLPERMS, &request->error);
	struct inode *inode;
	int result;

	inode_note_change(request->inode);
	if (!file)
		return request_result(request, NULL);
	table_lock();
	inode = table_enter(request->inode, name, nfsc_file_node(file->file),
	                    nfsc_file_attrs(file->file), request->observation);
	if ((result = inode ? hidden_add_user(request, inode) : -ENOMEM) == 0)
		*entry = table_entry(inode);
	pruner_check();
	table_unlock();
	if (result == 0)
		result = make_handle(request, inode, file, info);
	else
		open_file_unref(file);
	if (result < 0 && inode)
		inode_forget(inode, 1);
	return result;
}

void serve_create(fuse_req_t fuse, fuse_ino_t parent, const char *name, mode_t mode,
                  struct fuse_file_info *info)
{
	struct fuse_entry_param entry;
	struct request request;
	int result;

	if (!request_begin(&request, fuse, parent, WAIT_PLAIN))
		return;
	if ((result = create(&request, name, mode, info, &entry)) == 0)
		fuse_reply_create(request_take(&request), &entry, info);
	request_end(&request, result);
}

/* This is each close(), also of a descriptor that is not the file's last. */
void serve_flush(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info)
{
	struct handle *handle = handle_ref(handle_of(info));
	struct request request;

	if (!request_begin_on_open(&request, fuse, id, WAIT_TO_CLOSE)) {
		handle_unref(handle);
		return;
	}

	int result = handle->writes ? handle_flush(handle, &request.error) : 0;
	int unlocked =
		locks_release_owner(handle, info->lock_owner, result < 0 ? NULL : &request.error);

	result = result < 0 ? result : unlocked;
	table_lock();
	handle->flushed_at = clock_now();
	table_unlock();
	request_reply(&request, result);
	handle_unref(handle);
	request_end(&request, result);
}

void serve_fsync(fuse_req_t fuse, fuse_ino_t id, int data_only, struct fuse_file_info *info)
{
	struct request request;

	(void)data_only;
	if (request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		request_end(&request, handle_flush(handle_of(info), &request.error));
}

/* Nobody waits for the result, and the kernel has only a few such requests in flight. */
void serve_release(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info)
{
	struct handle *handle = handle_of(info);
	struct request request;

	table_lock();
	handle->is_released = true;
	table_unlock();

	bool has_begun = request_begin_on_open(&request, fuse, id, WAIT_TO_CLOSE);

	if (has_begun)
		request_reply(&request, 0);
	handle_unref(handle);
	if (has_begun)
		request_end(&request, 0);
}
