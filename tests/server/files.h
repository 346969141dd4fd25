/* The served files: exports, the nodes that handles stand for, and their unstable data. */
#ifndef SERVER_FILES_H
#define SERVER_FILES_H

#include "protocol.h"
#include "wire.h"

#include <sys/stat.h>

struct undo;
struct listing;

/* A file that some handle stands for. Nodes are never freed, so a number is never used twice. */
struct node {
	uint32_t number;
	int fd; /* O_PATH, or -1 if it is gone or was put aside */
	bool gone, directory, by_path, called_stale;
	dev_t device;
	ino_t inode;
	struct node *parent; /* where it was last seen */
	char *name;
	bool owned; /* uid and gid stand in for an owner that could not be stored */
	uint32_t uid, gid;
	struct undo *undo; /* newest first */
	uint64_t stable_size;
	struct listing *listing;
};

enum port_rule { ANY_PORT, LIKE_LINUX, LIKE_GANESHA, LIKE_MACOS };

/* What MNT does with the path of an export. */
enum admission { ADMITS, REFUSES, USES_OUTER_EXPORT };

struct share {
	char *path;
	const char *clients; /* with spaces between; NULL for the default */
	enum admission admission;
	struct node *root;
	enum port_rule secure;
	bool read_only, squash, unlisted;
};

/* What a handle in a call or a reply names. */
struct object {
	status state;
	struct share *export;
	struct node *node;
	struct stat stat; /* from before the call changed anything */
};

extern struct share exports[];
extern size_t export_count;

/* Paths are relative to the current directory. */
void export_add(const char *description);

void nodes_start(void);
struct node *node_numbered(uint32_t number);
/* NULL sets errno. Without a parent, `name` is any path. */
struct node *node_find(struct node *parent, const char *name, bool by_path);
/* STATUS_STALE once the file has no name. */
status node_stat(struct node *node, struct stat *stat);
/* A path that leads to the node, until the next call. */
const char *node_path(const struct node *node);
/* Ignores the file's mode. */
int node_open(struct node *node, int flags);
/* Makes room when descriptors run short; until its next node_stat, a file's fd may be -1. */
void nodes_trim(void);

/* Notes what an unstable write is about to replace. */
void unstable_remember(struct node *node, int fd, uint64_t offset, size_t size);
/* Makes the writes that touch a range safe from a restart. */
void unstable_commit(struct node *node, uint64_t offset, uint64_t size);
void unstable_lose(void);
extern size_t unstable_undone; /* how many writes have been lost so far */
uint64_t unstable_verifier(void);

#endif
