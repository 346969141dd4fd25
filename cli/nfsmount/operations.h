/* The kernel's requests. <fuse_lowlevel.h> has the contract of each. */
#ifndef CLI_NFSMOUNT_OPERATIONS_H
#define CLI_NFSMOUNT_OPERATIONS_H

#include <fuse_lowlevel.h>

/* names.c */
void serve_lookup(fuse_req_t fuse, fuse_ino_t parent, const char *name);
void serve_forget(fuse_req_t fuse, fuse_ino_t id, uint64_t lookups);
void serve_mknod(fuse_req_t fuse, fuse_ino_t parent, const char *name, mode_t mode, dev_t device);
void serve_mkdir(fuse_req_t fuse, fuse_ino_t parent, const char *name, mode_t mode);
void serve_symlink(fuse_req_t fuse, const char *target, fuse_ino_t parent, const char *name);
void serve_link(fuse_req_t fuse, fuse_ino_t id, fuse_ino_t parent, const char *name);
void serve_unlink(fuse_req_t fuse, fuse_ino_t parent, const char *name);
void serve_rmdir(fuse_req_t fuse, fuse_ino_t parent, const char *name);
void serve_rename(fuse_req_t fuse, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
                  const char *new_name, unsigned flags);

/* attributes.c */
void serve_getattr(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info);
void serve_setattr(fuse_req_t fuse, fuse_ino_t id, struct stat *wanted, int fields,
                   struct fuse_file_info *info);
void serve_readlink(fuse_req_t fuse, fuse_ino_t id);
void serve_access(fuse_req_t fuse, fuse_ino_t id, int mask);
void serve_statfs(fuse_req_t fuse, fuse_ino_t id);

/* open.c */
void serve_open(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info);
void serve_create(fuse_req_t fuse, fuse_ino_t parent, const char *name, mode_t mode,
                  struct fuse_file_info *info);
void serve_flush(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info);
void serve_fsync(fuse_req_t fuse, fuse_ino_t id, int data_only, struct fuse_file_info *info);
void serve_release(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info);

/* data.c */
void serve_read(fuse_req_t fuse, fuse_ino_t id, size_t size, off_t offset,
                struct fuse_file_info *info);
void serve_write(fuse_req_t fuse, fuse_ino_t id, const char *bytes, size_t size, off_t offset,
                 struct fuse_file_info *info);
void serve_lseek(fuse_req_t fuse, fuse_ino_t id, off_t offset, int whence,
                 struct fuse_file_info *info);
void serve_fallocate(fuse_req_t fuse, fuse_ino_t id, int mode, off_t offset, off_t size,
                     struct fuse_file_info *info);
void serve_copy_file_range(fuse_req_t fuse, fuse_ino_t from_id, off_t from_offset,
                           struct fuse_file_info *from_info, fuse_ino_t to_id, off_t to_offset,
                           struct fuse_file_info *to_info, size_t size, int flags);

/* listing.c */
void serve_opendir(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info);
void serve_readdirplus(fuse_req_t fuse, fuse_ino_t id, size_t size, off_t offset,
                       struct fuse_file_info *info);
void serve_releasedir(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info);
/* For those that are still open when the mount ends. */
void listings_close_all(void);

/* locks.c */
void serve_getlk(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info, struct flock *lock);
void serve_setlk(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info, struct flock *lock,
                 int waits);
void serve_flock(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info, int operation);

/* xattrs.c */
void serve_getxattr(fuse_req_t fuse, fuse_ino_t id, const char *name, size_t room);
void serve_listxattr(fuse_req_t fuse, fuse_ino_t id, size_t room);
void serve_setxattr(fuse_req_t fuse, fuse_ino_t id, const char *name, const char *value,
                    size_t size, int flags);
void serve_removexattr(fuse_req_t fuse, fuse_ino_t id, const char *name);

#endif
