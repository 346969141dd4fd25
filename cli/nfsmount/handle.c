#include "handle.h"

#include "../common/report.h"
#include "base/vector.h"
#include "hidden.h"
#include "locks.h"

#include <errno.h>
#include <stdlib.h>

#define RELEASE_DELAY_MAX (100 * MILLISECOND)

/* Under the table's lock. */
static LIST_HEAD(, handle) all = LIST_HEAD_INITIALIZER(all);
static atomic_uint writer_count;

struct open_file *open_file_new(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                                uint32_t mode, nfsc_error *error)
{
	struct open_file *file = malloc(sizeof *file);

	if (!file) {
		nfsc_error_set(error, ENOMEM, "cannot open");
		return NULL;
	}
	*file = (struct open_file){.flags = flags, .references = 1};
	if (!(file->file = nfsc_open(client, at, path, flags, mode, error))) {
		free(file);
		return NULL;
	}
	writer_count += (flags & NFSC_WRITE) != 0;
	return file;
}

struct open_file *open_file_ref(struct open_file *file)
{
	if (file)
		file->references++;
	return file;
}

/* Only pages that a mapping wrote after close() can still be unflushed, and nobody to tell. */
void open_file_unref(struct open_file *file)
{
	if (!file || --file->references > 0)
		return;

	nfsc_node *node = nfsc_node_ref(nfsc_file_node(file->file));
	nfsc_error error;

	if (nfsc_close(file->file, &error) < 0)
		log_failure(node, &error);
	nfsc_node_unref(node);
	writer_count -= (file->flags & NFSC_WRITE) != 0;
	free(file);
}

struct handle *handle_new(struct inode *inode, nfsc *client, struct open_file *file)
{
	struct handle *handle = malloc(sizeof *handle);
	nfsc *view = handle ? nfsc_view(client, NULL, NULL) : NULL;

	if (!view) {
		free(handle);
		return NULL;
	}
	*handle = (struct handle){.inode = inode,
	                          .client = view,
	                          .own = file,
	                          .writes = file->flags & NFSC_WRITE,
	                          .known_size = nfsc_file_attrs(file->file)->size,
	                          .references = 1};
	table_lock();
	LIST_INSERT_HEAD(&inode->handles, handle, inode_link);
	LIST_INSERT_HEAD(&all, handle, link);
	table_unlock();
	return handle;
}

struct handle *handle_of(const struct fuse_file_info *info)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives back what it was given. */
	return (struct handle *)(uintptr_t)info->fh;
}

struct handle *handle_ref(struct handle *handle)
{
	table_lock();
	handle->references++;
	table_unlock();
	return handle;
}

void handle_unref(struct handle *handle)
{
	bool is_last;

	table_lock();
	is_last = --handle->references == 0;
	table_unlock();
	if (!is_last)
		return;
	locks_release_handle(handle);
	open_file_unref(handle->own);
	table_lock();
	if (handle->writes)
		handle->inode->changed_at = clock_now();
	LIST_REMOVE(handle, inode_link);
	LIST_REMOVE(handle, link);
	hidden_remove_user(handle->inode);
	table_unlock();
	open_file_unref(handle->locked);
	data_map_free(&handle->map);
	nfsc_free(handle->client);
	free(handle);
}

struct open_file *handle_file(struct handle *handle)
{
	struct open_file *file;

	table_lock();
	file = open_file_ref(handle->locked ? handle->locked : handle->own);
	table_unlock();
	return file;
}

int handle_flush(struct handle *handle, nfsc_error *error)
{
	struct open_file *file = handle_file(handle);
	int result = nfsc_fsync(file->file, error);

	if (result == 0 && file != handle->own)
		result = nfsc_fsync(handle->own->file, error);
	open_file_unref(file);
	return result;
}

bool handles_may_be_closing(const struct inode *inode)
{
	int64_t recently = clock_now() - RELEASE_DELAY_MAX;
	const struct handle *handle;

	LIST_FOREACH (handle, &inode->handles, inode_link)
		if (handle->is_released || handle->flushed_at > recently)
			return true;
	return false;
}

bool handles_write(const struct inode *inode)
{
	const struct handle *handle;

	LIST_FOREACH (handle, &inode->handles, inode_link)
		if (handle->writes)
			return true;
	return false;
}

bool handles_have_writers(void)
{
	return writer_count > 0;
}

/* The kernel holds what programs have changed in their mappings. */
void handles_collect_pages(void)
{
	struct vector inodes = {0};
	struct handle *handle;
	struct inode **slot;

	table_lock();
	LIST_FOREACH (handle, &all, link)
		if (handle->writes && (slot = vector_add(&inodes, sizeof(struct inode *))))
			inode_ref(*slot = handle->inode);
	for (slot = inodes.items; inodes.count-- > 0; slot++) {
		table_unlock();
		inode_drop_pages(*slot);
		table_lock();
		inode_unref(*slot);
	}
	table_unlock();
	free(inodes.items);
}

/* No request runs any more. */
void handles_close_all(void)
{
	struct handle *handle, *next;
	nfsc_error error;

	for (handle = LIST_FIRST(&all); handle; handle = next) {
		next = LIST_NEXT(handle, link);
		if (handle->writes && handle_flush(handle, &error) < 0)
			report_error(nfsc_node_path(handle->inode->node), &error);
		handle_unref(handle);
	}
}
