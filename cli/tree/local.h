/* What the parts of the local tree share. */
#ifndef CLI_TREE_LOCAL_H
#define CLI_TREE_LOCAL_H

#include "tree.h"

#include <fcntl.h>
#include <sys/stat.h>

/* A directory may allow new files and yet no listing. */
#ifdef O_PATH
#define FOR_SEARCH O_PATH
#else
#define FOR_SEARCH O_SEARCH
#endif

/* ---- local_node.c ---- */

/* A place as the *at system calls take it. Its descriptor stays open until local_leave. */
struct local_at {
	int fd;
	const char *name;
	bool follow; /* the place is a node that was found through a symlink */
	struct tree_node *pinned;
};

/* A node for a place, which is not examined. NULL without memory. */
struct tree_node *local_node(struct place place, bool follow);
struct tree_node *local_ref(struct tree_node *node);
void local_unref(struct tree_node *node);
/* False on failure, with errno set. Leave in either case; leaving keeps errno. */
bool local_enter(struct place place, struct local_at *at);
void local_leave(const struct local_at *at);
/* As openat, with O_CLOEXEC. */
int local_open_fd(struct place place, int flags, mode_t mode);

/* A path that leads to a place from the working directory, for free(). NULL without memory. */
char *local_path(struct place place);

/* ---- local.c ---- */

nfsc_attrs local_attrs(const struct stat *status);
/* 0 for a system call that did not fail; otherwise describes errno. */
int local_result(bool succeeded, const char *what, nfsc_error *error);
/* The times of a change, for utimensat. False if it sets none. */
bool local_times(const nfsc_change *change, struct timespec times[2]);
uid_t local_uid(const nfsc_change *change);
gid_t local_gid(const nfsc_change *change);

/* Fails unless the mode and the owner are those of the change: FAT can agree and do nothing. */
int local_check_change(const nfsc_change *change, const struct stat *status, nfsc_error *error);

/* ---- local_acl.c ---- */

nfsc_acl *local_get_acl(struct place place, nfsc_error *error);
int local_set_acl(struct place place, const nfsc_acl *acl, nfsc_error *error);
int local_set_acl_of_fd(int fd, const nfsc_acl *acl, nfsc_error *error);
char *local_list_xattrs(struct place place, nfsc_error *error);
void *local_get_xattr(struct place place, const char *name, size_t *size, nfsc_error *error);
int local_set_xattr(struct place place, const char *name, const void *value, size_t size,
                    nfsc_error *error);
int local_copy_xattrs(struct place from, int fd, nfsc_error *error);

/* ---- local_system.c ---- */

int64_t local_time_step(struct place place, nfsc_error *error);
/* Starts to write a file's changed pages to the disk, where the system can. */
void local_start_write_back(int fd);
/* True if tree_local_flush will see to it, so that it needs no fsync. */
bool local_defer_flush(int fd);

/* ---- local_walk.c ---- */

struct tree_walk *local_walk(struct place place, uint32_t flags, nfsc_filter_fn *filter,
                             void *context, nfsc_error *error);

/* ---- local_file.c ---- */

void local_add_file_operations(struct tree *tree);

#endif
