/*
 * A server does not keep a file that is removed while it is open. So such a file gets a .nfs name
 * instead, as from the kernel's client, until its last user is done.
 */
#ifndef CLI_NFSMOUNT_HIDDEN_H
#define CLI_NFSMOUNT_HIDDEN_H

#include "request.h"

/* Removes a name in the request's directory. */
int hidden_unlink(struct request *request, const char *name);
/* Renames from the request's directory, and keeps what is replaced if that is open. */
int hidden_rename(struct request *request, const char *name, struct inode *new_parent,
                  const char *new_name);
/* These wait for a directory's .nfs names to go, where their files have just been closed. */
int hidden_await_directory(const struct request *request);
int hidden_await_directory_at(const struct request *request, struct inode *parent,
                              const char *name);

/* These are for the holder of the table's lock, which they may release meanwhile. */

/* Becomes one of the inode's users, once no removal is in progress. */
int hidden_add_user(const struct request *request, struct inode *inode);
/*
 * The kernel tries an open that was stale only once more. So after that failure, the file that the
 * same thread then finds is not removed or replaced until it is open.
 */
void hidden_expect_reopen(const struct request *request, bool is_expected);
/* For each file that is found. False if the thread is to look the name up again. */
bool hidden_keep_for_reopen(const struct request *request, struct inode *inode);
/* The last user removes the .nfs name, and waits for that. */
void hidden_remove_user(struct inode *inode);

#endif
