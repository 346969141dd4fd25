/*
 * The table of the files that the kernel knows, and of the names by which it knows them. An inode
 * stands for one file handle. It lasts until the kernel forgets it and nothing here refers to it.
 */
#ifndef CLI_NFSMOUNT_INODE_H
#define CLI_NFSMOUNT_INODE_H

#include "base/macros.h"
#include "base/queue.h"

#include <fuse_lowlevel.h>
#include <nfsclient.h>
#include <stdbool.h>

/* Who has asked the server, and when the call began. */
struct observation {
	uint64_t identity;
	int64_t started_at;
};

struct name {
	struct inode *parent, *inode;
	const char *text;
	LIST_ENTRY(name) link;
	struct observation seen;
	int64_t given_at; /* to the kernel */
};

/* All of it is under the table's lock. */
struct inode {
	nfsc_node *node;
	nfsc_attrs attrs;
	int64_t asked_at;   /* when the call that gave `attrs` began */
	int64_t changed_at; /* when this mount last changed it, or a name in it */
	uint64_t lookups;   /* the kernel's references */
	uint64_t references;
	LIST_HEAD(, name) names; /* the latest first. A directory has only one */
	TAILQ_ENTRY(inode) age_link;

	/* For open.c: since when the size and times are the same, and the pages are those read. */
	int64_t unchanged_since, pages_since;

	/* For hidden.c. */
	unsigned users;    /* open files, those being opened, and a removal that hides it */
	unsigned removals; /* of its names, in progress */
	struct hidden *hidden;
	int64_t removed_at;     /* when this mount last removed one of its names */
	int64_t reopened_until; /* an open of it is about to be tried again */

	LIST_HEAD(, handle) handles;
	LIST_HEAD(, lock_owner) lock_owners;
};

/* Takes over the reference to the root's node. */
void inodes_open(nfsc_node *root, const nfsc_attrs *attrs);
void inodes_close(void);

struct inode *inode_of(fuse_ino_t id);
fuse_ino_t inode_id(const struct inode *inode);
/* What a program is to see of a file. */
struct stat stat_of(const nfsc_node *node, const nfsc_attrs *attrs);

/* ---- These take the lock ---- */

/* A reference of the caller's own. */
nfsc_node *inode_node(struct inode *inode);
void inode_note_change(struct inode *inode);
/* Takes in what the server has said, and gives it as a program is to see it. */
struct stat inode_note_attrs(struct inode *inode, const nfsc_attrs *attrs, int64_t started_at);
void inode_forget(struct inode *inode, uint64_t lookups);

/* These have the kernel drop what it holds. The second writes changed pages first, and may wait. */
void inode_drop_attrs(struct inode *inode);
void inode_drop_pages(struct inode *inode);

/* ---- The rest are for the holder of the lock ---- */

void table_lock(void);
void table_unlock(void);
/* Releases the lock until table_wake, or for so long. */
void table_wait(int64_t duration);
void table_wake(void);

/* The inode of a node's file, or NULL if there is none. */
struct inode *table_find(const nfsc_node *node, const nfsc_attrs *attrs);
/* Records a file that was found or made at a name, and counts a look-up. NULL without memory. */
struct inode *table_enter(struct inode *parent, const char *text, nfsc_node *node,
                          const nfsc_attrs *attrs, struct observation seen);
/* The reply to the look-up that table_enter has counted. */
struct fuse_entry_param table_entry(const struct inode *inode);
/* How many inodes are not directories; and the least recently found of them, now the most. */
size_t table_file_count(void);
struct inode *table_rotate(void);

void inode_ref(struct inode *inode);
void inode_unref(struct inode *inode);
/* In a form that counts a .nfs name as no name. */
struct stat inode_stat(const struct inode *inode);

struct name *name_find(struct inode *parent, const char *text);
/* Replaces what had the name, unless that is known from a later call. False without memory. */
bool name_set(struct inode *parent, const char *text, struct inode *inode, struct observation seen);
/* Takes NULL. */
void name_remove(struct name *name);

#endif
