/*
 * One table of operations over the local file system and over a server, so that code which copies
 * or compares need not know which it has. Flags, attributes and failures are libnfsclient's, and
 * any thread may call.
 */
#ifndef CLI_TREE_TREE_H
#define CLI_TREE_TREE_H

#include <nfsclient.h>

#include <stdatomic.h>
#include <stdbool.h>

/* Something that has been found. It is counted, and only its tree knows what is inside. */
struct tree_node;

/* `name` in the directory `at`. An empty name is `at` itself; without `at`, the name is a path. */
struct place {
	struct tree *tree;
	struct tree_node *at;
	const char *name;
};

struct tree_file {
	struct tree *tree;
	struct tree_node *node; /* lent until the file is closed; NULL for a standard stream */
	nfsc_attrs attrs;       /* as they were when it was opened */
	nfsc_time opened_at;    /* by this machine's clock, just before that */
	bool stream;            /* offsets mean nothing: it goes from start to end, once */
};

/* As nfsc_entry, and lent until the walk's next call. */
struct tree_entry {
	uint32_t event;
	const char *path;
	const nfsc_attrs *attrs;
	struct tree_node *node;
	const nfsc_error *error;
};

struct tree_walk {
	int (*next)(struct tree_walk *walk, struct tree_entry *entry, nfsc_error *error);
	void (*end)(struct tree_walk *walk);
};

/* For open, beside the library's flags: a local FIFO or device will do, and is waited for. */
enum { TREE_STREAM = 1 << 30 };
/* Likewise: it will be flushed, so write-back should start early. */
enum { TREE_WRITE_BACK = 1 << 29 };

struct tree {
	/* `flags` may be NFSC_NOFOLLOW. Without `attrs`, the answer may come from a cache. */
	struct tree_node *(*lookup)(struct place place, uint32_t flags, nfsc_attrs *attrs,
	                            nfsc_error *error);
	struct tree_node *(*ref)(struct tree_node *node);
	void (*unref)(struct tree_node *node);
	/* Takes NFSC_WALK_RECURSIVE, _SORTED, _FOLLOW and _LEAVE. `filter` may be NULL. */
	struct tree_walk *(*walk)(struct place place, uint32_t flags, nfsc_filter_fn *filter,
	                          void *context, nfsc_error *error);

	/* None of these follows a symlink in the last place. */
	char *(*readlink)(struct place place, nfsc_error *error);
	int (*setattr)(struct place place, const nfsc_change *change, nfsc_error *error);
	/* As the library's: the result is for free(), and ENOTSUP means that there are no ACLs. */
	nfsc_acl *(*get_acl)(struct place place, nfsc_error *error);
	int (*set_acl)(struct place place, const nfsc_acl *acl, nfsc_error *error);
	/* Likewise, and only those of the user class. Setting one to NULL removes it. */
	char *(*list_xattrs)(struct place place, nfsc_error *error);
	void *(*get_xattr)(struct place place, const char *name, size_t *size, nfsc_error *error);
	int (*set_xattr)(struct place place, const char *name, const void *value, size_t size,
	                 nfsc_error *error);
	int (*mkdir)(struct place place, uint32_t mode, nfsc_error *error);
	int (*symlink)(struct place place, const char *target, nfsc_error *error);
	int (*mknod)(struct place place, const nfsc_attrs *model, nfsc_error *error);
	int (*link)(struct place from, struct place to, nfsc_error *error);
	int (*rename)(struct place from, struct place to, nfsc_error *error);
	int (*unlink)(struct place place, nfsc_error *error);
	int (*rmdir)(struct place place, nfsc_error *error);
	/* As unlink, but it makes one short try even after the server has been given up. */
	int (*discard)(struct place place, nfsc_error *error);
	/* Makes the changes to a directory's names stable, or leaves that to tree_local_flush. */
	int (*sync_directory)(struct place place, nfsc_error *error);
	/* The node's absolute path, with no symlinks, for free(). NULL if it cannot be found. */
	char *(*real_path)(struct tree_node *node);
	/* The precision of stored times that the file system claims, in nanoseconds. */
	int64_t (*time_step)(struct place place, nfsc_error *error);

	struct tree_file *(*open)(struct place place, uint32_t flags, uint32_t mode,
	                          nfsc_error *error);
	int64_t (*read_to)(struct tree_file *file, nfsc_sink_fn *sink, void *context, uint64_t size,
	                   uint64_t offset, nfsc_error *error);
	int (*write)(struct tree_file *file, const void *bytes, size_t size, uint64_t offset,
	             nfsc_error *error);
	int (*fstat)(struct tree_file *file, nfsc_attrs *attrs, nfsc_error *error);
	int (*fsetattr)(struct tree_file *file, const nfsc_change *change, nfsc_error *error);
	int (*fset_acl)(struct tree_file *file, const nfsc_acl *acl, nfsc_error *error);
	int (*fsync)(struct tree_file *file, nfsc_error *error);
	int (*check_unchanged)(struct tree_file *file, nfsc_error *error);
	int (*close)(struct tree_file *file, nfsc_error *error);
	/* Closes a file whose fate does not matter. */
	void (*abandon)(struct tree_file *file);

	/* Shortcuts, which may be NULL. With the first two, bytes move without a copy. */
	int64_t (*read)(struct tree_file *file, void *buffer, size_t size, uint64_t offset,
	                nfsc_error *error);
	int64_t (*write_from)(struct tree_file *file, nfsc_source_fn *source, void *context,
	                      uint64_t size, uint64_t offset, nfsc_error *error);
	/* Finds the first run of data from `*offset` on, and gives its length. */
	uint64_t (*find_data)(struct tree_file *file, uint64_t *offset);
	/* In place of fsync: true if it leaves the file to tree_local_flush. */
	bool (*defer_flush)(struct tree_file *file);
	/* Gives a file the extended attributes of the one that it will replace, but for its ACL. */
	int (*take_xattrs)(struct tree_file *file, struct place old, nfsc_error *error);

	nfsc *client;     /* NULL for the local tree */
	char name[16];    /* which no other tree has */
	atomic_bool lost; /* for the caller: its server stopped answering, and that was reported */
};

/* These last until tree_free_all. Only one thread may be the first to ask for the local one. */
struct tree *tree_local(void);
struct tree *tree_remote(nfsc *client);
void tree_free_all(void);

/* A walk of a remote tree, with all that the library's walks can do. */
struct tree_walk *tree_remote_walk(struct place place, const nfsc_walk *how, nfsc_error *error);
/* The library's own file behind one of a remote tree. */
nfsc_file *tree_remote_file(struct tree_file *file);

/* Makes stable all that has been left to it so far, with one call for each file system. */
int tree_local_flush(nfsc_error *error);
/* Whether a local directory is certainly no file system's view of its snapshots. */
bool tree_local_is_ordinary(struct place directory);
/* Standard input or output as a file of the local tree. Closing it leaves the descriptor open. */
struct tree_file *tree_local_stream(int fd, nfsc_error *error);
/* The descriptor behind a file of the local tree. */
int tree_local_descriptor(struct tree_file *file);
/* Fails the local reads that wait for a stream, now and later, with ECANCELED. */
void tree_local_cancel(void);
/* How many of `wanted` jobs the descriptors allow, if each has two local files open. */
uint32_t tree_job_limit(uint32_t wanted);

static inline struct place place_at(struct tree *tree, struct tree_node *at, const char *name)
{
	return (struct place){.tree = tree, .at = at, .name = name};
}

static inline struct place place_of(struct tree *tree, struct tree_node *node)
{
	return place_at(tree, node, "");
}

#endif
