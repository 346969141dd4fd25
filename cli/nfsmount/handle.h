/* The files that programs have open. A handle is what the kernel calls one open of a file. */
#ifndef CLI_NFSMOUNT_HANDLE_H
#define CLI_NFSMOUNT_HANDLE_H

#include "../common/data_map.h"
#include "inode.h"

#include <stdatomic.h>

/* An open file of the library's, which a handle, a lock's owner and requests may share. */
struct open_file {
	nfsc_file *file;
	uint32_t flags;
	atomic_uint references;
	bool has_lock_owner; /* under the table's lock */
};

struct handle {
	struct inode *inode;
	nfsc *client; /* with the identity of whoever opened it */
	struct open_file *own;
	bool writes;
	_Atomic uint64_t known_size; /* at the open, or as far as it has written since */

	/* Under the table's lock. */
	LIST_ENTRY(handle) inode_link, link;
	unsigned references;
	struct open_file *locked; /* if it is another that holds its locks, for reads and writes */
	int64_t flushed_at;
	bool is_released;

	/* For SEEK_DATA and SEEK_HOLE, under the table's lock: the file had `mapped` then. */
	struct data_map map;
	nfsc_attrs mapped;
};

/* NULL on failure. */
struct open_file *open_file_new(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                                uint32_t mode, nfsc_error *error);
struct open_file *open_file_ref(struct open_file *file);
/* The last reference closes it, which may wait for the server. Takes NULL. */
void open_file_unref(struct open_file *file);

/* Takes over `file`, and a user of the inode, unless it returns NULL for lack of memory. */
struct handle *handle_new(struct inode *inode, nfsc *client, struct open_file *file);
struct handle *handle_of(const struct fuse_file_info *info);
struct handle *handle_ref(struct handle *handle);
void handle_unref(struct handle *handle);
/* A reference to the file to read and write through. Once its lock is lost, that fails. */
struct open_file *handle_file(struct handle *handle);
/* Waits until what was written through it is on stable storage. */
int handle_flush(struct handle *handle, nfsc_error *error);

/*
 * These two are for the holder of the table's lock. close() returns before the kernel says that a
 * file is closed, so a file that has just been flushed may well be.
 */
bool handles_may_be_closing(const struct inode *inode);
bool handles_write(const struct inode *inode);

/* For the end of the mount. */
bool handles_have_writers(void);
void handles_collect_pages(void);
void handles_close_all(void);

#endif
