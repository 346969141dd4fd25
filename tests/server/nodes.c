#include "files.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static struct node **nodes;
static uint32_t node_count;
static void *living; /* a tree of the nodes that are not gone */
static size_t open_files, open_files_max;

void nodes_start(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		err(1, "getrlimit");
	limit.rlim_cur = smaller(1 << 20, limit.rlim_max);
	if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
		err(1, "setrlimit");
	open_files_max = (size_t)limit.rlim_cur / 2;
}

static int compare(const void *left, const void *right)
{
	const struct node *a = left, *b = right;
	if (a->by_path != b->by_path)
		return a->by_path - b->by_path;
	if (a->by_path && a->parent != b->parent)
		return a->parent->number < b->parent->number ? -1 : 1;
	if (a->by_path)
		return strcmp(a->name, b->name);
	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return (a->inode > b->inode) - (a->inode < b->inode);
}

struct node *node_numbered(uint32_t number)
{
	return number >= 1 && number <= node_count ? nodes[number - 1] : NULL;
}

static void set_fd(struct node *node, int fd)
{
	if (node->fd >= 0) {
		close(node->fd);
		open_files -= !node->directory;
	}
	node->fd = fd;
	open_files += fd >= 0 && !node->directory;
}

static struct node *node_add(const struct node *key)
{
	struct node *node = need(malloc(sizeof *node));
	*node = *key;
	if (node_count % 1024 == 0)
		nodes = need(reallocarray(nodes, node_count + 1024, sizeof(struct node *)));
	nodes[node_count] = node;
	node->number = ++node_count;
	need(tsearch(node, &living, compare));
	return node;
}

static int open_name(const struct node *parent, const char *name)
{
	return parent ? openat(parent->fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC)
	              : open(name, O_PATH | O_CLOEXEC);
}

struct node *node_find(struct node *parent, const char *name, bool by_path)
{
	struct stat stat;
	int fd = open_name(parent, name);
	if (fd < 0)
		return NULL;
	if (fstat(fd, &stat) != 0)
		err(1, "%s", name);
	struct node key = {.fd = -1,
	                   .directory = S_ISDIR(stat.st_mode),
	                   .device = stat.st_dev,
	                   .inode = stat.st_ino,
	                   .parent = parent,
	                   .name = need(strdup(name))};
	key.by_path = by_path && !key.directory;
	struct node **found = tfind(&key, &living, compare);
	struct node *node = found ? *found : node_add(&key);
	set_fd(node, fd);
	if (found && strcmp(name, "..") == 0) {
		free(key.name);
	} else if (found) {
		free(node->name);
		node->name = key.name;
		node->parent = parent;
	}
	node->directory = key.directory;
	return node;
}

status node_stat(struct node *node, struct stat *stat)
{
	if (node->gone)
		return STATUS_STALE;
	if (node->fd < 0 || node->by_path)
		set_fd(node, open_name(node->parent, node->name));
	bool named = node->fd >= 0 && fstat(node->fd, stat) == 0 && stat->st_nlink > 0;
	if (!named || (!node->by_path && stat->st_ino != node->inode)) {
		set_fd(node, -1);
		node->gone = !node->by_path;
		if (node->gone)
			tdelete(node, &living, compare);
		return STATUS_STALE;
	}
	if (node->owned) {
		stat->st_uid = node->uid;
		stat->st_gid = node->gid;
	}
	return STATUS_OK;
}

const char *node_path(const struct node *node)
{
	static char path[32];
	snprintf(path, sizeof path, "/proc/self/fd/%d", node->fd);
	return path;
}

int node_open(struct node *node, int flags)
{
	struct stat stat;
	const char *path = node_path(node);
	int fd = open(path, flags | O_CLOEXEC);
	if (fd >= 0 || errno != EACCES || fstat(node->fd, &stat) != 0 ||
	    chmod(path, stat.st_mode | S_IRUSR | S_IWUSR) != 0)
		return fd;
	fd = open(path, flags | O_CLOEXEC);
	if (chmod(path, stat.st_mode) != 0)
		err(1, "%s", node->name);
	return fd;
}

void nodes_trim(void)
{
	static uint32_t next;
	for (; open_files > open_files_max; next = (next + 1) % node_count)
		if (!nodes[next]->directory)
			set_fd(nodes[next], -1);
}
