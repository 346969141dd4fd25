/* Finding, making, removing and renaming. */
#include "handle.h"
#include "hidden.h"
#include "mount.h"
#include "operations.h"
#include "pruner.h"

#include <errno.h>
#include <sys/sysmacros.h>

enum { LOOKUP_TRIES_MAX = 8 };

/* Takes over `node`, which is NULL after a failure. */
static int enter(struct request *request, const char *name, nfsc_node *node,
                 const nfsc_attrs *attrs, struct fuse_entry_param *entry)
{
	struct inode *inode;

	if (!node)
		return request_result(request, NULL);
	table_lock();
	if ((inode = table_enter(request->inode, name, node, attrs, request->observation)))
		*entry = table_entry(inode);
	pruner_check();
	table_unlock();
	nfsc_node_unref(node);
	return inode ? 0 : -ENOMEM;
}

/* With allow_other, this stands in for the kernel's cache, and serves only who filled it. */
static bool find_cached(struct request *request, const char *text, struct fuse_entry_param *entry)
{
	struct name *name;
	int64_t left = 0;

	table_lock();
	if ((name = name_find(request->inode, text)) &&
	    name->seen.identity == request->observation.identity &&
	    name->seen.started_at > request->inode->changed_at &&
	    name->inode->asked_at > name->inode->changed_at && !handles_write(name->inode))
		left = name->given_at + mount.settings.cache_time - clock_now();
	if (left > 0) {
		name->inode->lookups++;
		*entry = table_entry(name->inode);
		entry->attr_timeout = clock_seconds(left);
	}
	table_unlock();
	return left > 0;
}

static int look_up(struct request *request, const char *text, struct fuse_entry_param *entry)
{
	nfsc_attrs attrs;
	nfsc_node *node = nfsc_lookup(request->client, request->node, text, NFSC_NOFOLLOW, &attrs,
	                              &request->error);
	int result = enter(request, text, node, &attrs, entry);
	struct name *name;

	if (result != -ENOENT)
		return result;
	table_lock();
	if ((name = name_find(request->inode, text)) &&
	    name->seen.started_at < request->observation.started_at)
		name_remove(name);
	table_unlock();
	return result;
}

static int find_entry(struct request *request, const char *name, struct fuse_entry_param *entry)
{
	int result = 0;

	if (!mount.settings.allows_others || !find_cached(request, name, entry))
		result = look_up(request, name, entry);
	table_lock();
	for (int tries = 1; result == 0 && tries < LOOKUP_TRIES_MAX &&
	                    !hidden_keep_for_reopen(request, inode_of(entry->ino));
	     tries++) {
		table_unlock();
		inode_forget(inode_of(entry->ino), 1);
		request->observation.started_at = clock_now();
		result = look_up(request, name, entry);
		table_lock();
	}
	if (result < 0)
		hidden_expect_reopen(request, false);
	table_unlock();
	return result;
}

/*
 * The kernel connects to a socket, and opens a FIFO, without asking. So a user who may not use one
 * does not get to it at all.
 */
static int check_may_use(struct request *request, uid_t caller,
                         const struct fuse_entry_param *entry)
{
	mode_t mode = entry->attr.st_mode;
	uint32_t rights = S_ISSOCK(mode) ? NFSC_MAY_MODIFY : NFSC_MAY_READ | NFSC_MAY_MODIFY;

	if (!mount.settings.allows_others || !(S_ISSOCK(mode) || S_ISFIFO(mode)) || caller == 0 ||
	    caller == entry->attr.st_uid)
		return 0;

	nfsc_node *node = inode_node(inode_of(entry->ino));
	int granted =
		nfsc_access(request->client, node, "", NFSC_NOFOLLOW, rights, &request->error);

	nfsc_node_unref(node);
	if (granted > 0)
		return 0;
	inode_forget(inode_of(entry->ino), 1);
	return granted < 0 ? granted : -EACCES;
}

void serve_lookup(fuse_req_t fuse, fuse_ino_t parent, const char *name)
{
	struct fuse_entry_param entry = {0};
	struct request request;
	int result;

	if (!request_begin(&request, fuse, parent, WAIT_PLAIN))
		return;
	if ((result = find_entry(&request, name, &entry)) == 0 &&
	    (result = check_may_use(&request, fuse_req_ctx(fuse)->uid, &entry)) == 0)
		fuse_reply_entry(request_take(&request), &entry);
	request_end(&request, result);
}

void serve_forget(fuse_req_t fuse, fuse_ino_t id, uint64_t lookups)
{
	inode_forget(inode_of(id), lookups);
	fuse_reply_none(fuse);
}

static nfsc_node *make_file(struct request *request, const char *name, uint32_t mode,
                            nfsc_attrs *attrs)
{
	nfsc_file *file =
		nfsc_open(request->client, request->node, name,
	                  NFSC_WRITE | NFSC_CREATE | NFSC_EXCLUSIVE, mode, &request->error);
	nfsc_node *node = nfsc_node_ref(nfsc_file_node(file));

	if (file)
		*attrs = *nfsc_file_attrs(file);
	nfsc_abandon(file);
	return node;
}

static void make(fuse_req_t fuse, fuse_ino_t parent, const char *name, const nfsc_model *model)
{
	struct fuse_entry_param entry = {0};
	struct request request;
	nfsc_attrs attrs;
	nfsc_node *node;
	int result;

	if (!request_begin(&request, fuse, parent, WAIT_PLAIN))
		return;
	if (model->type == NFSC_TYPE_FILE)
		node = make_file(&request, name, model->mode, &attrs);
	else
		node = nfsc_make(request.client, request.node, name, 0, model, &attrs,
		                 &request.error);
	inode_note_change(request.inode);
	if ((result = enter(&request, name, node, &attrs, &entry)) == 0) {
		inode_note_change(inode_of(entry.ino));
		fuse_reply_entry(request_take(&request), &entry);
	}
	request_end(&request, result);
}

void serve_mknod(fuse_req_t fuse, fuse_ino_t parent, const char *name, mode_t mode, dev_t device)
{
	nfsc_model model = {.type = S_ISBLK(mode)    ? NFSC_TYPE_BLOCK
	                            : S_ISCHR(mode)  ? NFSC_TYPE_CHAR
	                            : S_ISSOCK(mode) ? NFSC_TYPE_SOCKET
	                            : S_ISFIFO(mode) ? NFSC_TYPE_FIFO
	                                             : NFSC_TYPE_FILE,
	                    .mode = mode & ALLPERMS,
	                    .major = major(device),
	                    .minor = minor(device)};

	make(fuse, parent, name, &model);
}

void serve_mkdir(fuse_req_t fuse, fuse_ino_t parent, const char *name, mode_t mode)
{
	make(fuse, parent, name,
	     &(nfsc_model){.type = NFSC_TYPE_DIRECTORY, .mode = mode & ALLPERMS});
}

void serve_symlink(fuse_req_t fuse, const char *target, fuse_ino_t parent, const char *name)
{
	make(fuse, parent, name, &(nfsc_model){.type = NFSC_TYPE_SYMLINK, .target = target});
}

void serve_link(fuse_req_t fuse, fuse_ino_t id, fuse_ino_t parent, const char *name)
{
	nfsc_model model = {.source = inode_node(inode_of(id))};

	make(fuse, parent, name, &model);
	nfsc_node_unref(model.source);
}

/* Even a failure may have changed the directory. */
static void end_removal(struct request *request, const char *name, int result)
{
	table_lock();
	request->inode->changed_at = clock_now();
	if (result == 0)
		name_remove(name_find(request->inode, name));
	table_unlock();
	request_end(request, result);
}

void serve_unlink(fuse_req_t fuse, fuse_ino_t parent, const char *name)
{
	struct request request;

	if (request_begin(&request, fuse, parent, WAIT_PLAIN))
		end_removal(&request, name, hidden_unlink(&request, name));
}

void serve_rmdir(fuse_req_t fuse, fuse_ino_t parent, const char *name)
{
	struct request request;
	int result;

	if (!request_begin(&request, fuse, parent, WAIT_PLAIN))
		return;
	if ((result = hidden_await_directory_at(&request, request.inode, name)) == 0)
		result = nfsc_rmdir(request.client, request.node, name, 0, &request.error);
	end_removal(&request, name, result);
}

static void note_rename(struct request *request, const char *text, struct inode *new_parent,
                        const char *new_text)
{
	struct name *name = name_find(request->inode, text);
	struct inode *inode = name ? name->inode : NULL;

	name_remove(name);
	name_remove(name_find(new_parent, new_text));
	if (!inode)
		return;
	inode->changed_at = clock_now();
	name_set(new_parent, new_text, inode,
	         (struct observation){request->observation.identity, inode->changed_at});
}

/* NFS can neither exchange two names, nor refuse to replace one. Programs fall back on EINVAL. */
void serve_rename(fuse_req_t fuse, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
                  const char *new_name, unsigned flags)
{
	struct inode *to = inode_of(new_parent);
	struct request request;
	int result;

	if (flags != 0) {
		fuse_reply_err(fuse, EINVAL);
		return;
	}
	if (!request_begin(&request, fuse, parent, WAIT_PLAIN))
		return;
	if ((result = hidden_await_directory_at(&request, to, new_name)) == 0)
		result = hidden_rename(&request, name, to, new_name);
	table_lock();
	if (result == 0)
		note_rename(&request, name, to, new_name);
	request.inode->changed_at = to->changed_at = clock_now();
	table_unlock();
	request_end(&request, result == -EEXIST ? -ENOTEMPTY : result);
}
