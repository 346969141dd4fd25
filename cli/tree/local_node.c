/*
 * A local node is a name in a parent node. Every call is made relative to a directory's descriptor,
 * so no path grows too long and no symlink is followed by accident. Only the descriptors in use
 * and a few recent ones are open; the others are opened again from the nearest open ancestor.
 */
#include "../common/path.h"
#include "local.h"
#include "tree.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/types.h>
#include <unistd.h>

enum {
	RESERVED_DESCRIPTORS = 28, /* the standard ones, the library's and a walk's */
	DESCRIPTORS_A_JOB = 5,     /* two files, their directories, and one directory left idle */
};

struct tree_node {
	atomic_size_t references;
	struct tree_node *parent; /* NULL: the name is a path from the working directory */
	bool follow;
	/* Guarded by `lock`. */
	int fd;
	unsigned pins;
	TAILQ_ENTRY(tree_node) idle_link;
	struct tree_node *on_the_way; /* the child to open next */
	char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, tree_node) idle = TAILQ_HEAD_INITIALIZER(idle);
static size_t idle_count;
static size_t idle_limit = 1;

uint32_t tree_job_limit(uint32_t wanted)
{
	rlim_t needed = RESERVED_DESCRIPTORS + (rlim_t)wanted * DESCRIPTORS_A_JOB;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < needed) {
		struct rlimit raised = {.rlim_cur =
		                                limit.rlim_max < needed ? limit.rlim_max : needed,
		                        .rlim_max = limit.rlim_max};
		rlim_t allowed =
			setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;

		if (allowed < RESERVED_DESCRIPTORS + DESCRIPTORS_A_JOB)
			wanted = 1;
		else
			wanted = (uint32_t)((allowed - RESERVED_DESCRIPTORS) / DESCRIPTORS_A_JOB);
	}
	idle_limit = wanted + 2;
	return wanted;
}

struct tree_node *local_node(struct place place, bool follow)
{
	if (place.at && !*place.name)
		return local_ref(place.at);
	size_t size = strlen(place.name) + 1;
	struct tree_node *node = malloc(sizeof *node + size);

	if (!node)
		return NULL;
	*node = (struct tree_node){
		.references = 1, .parent = local_ref(place.at), .follow = follow, .fd = -1};
	memcpy(node->name, place.name, size);
	return node;
}

struct tree_node *local_ref(struct tree_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void close_idle(struct tree_node *node)
{
	TAILQ_REMOVE(&idle, node, idle_link);
	idle_count--;
	close(node->fd);
	node->fd = -1;
}

void local_unref(struct tree_node *node)
{
	while (node && --node->references == 0) {
		struct tree_node *parent = node->parent;

		pthread_mutex_lock(&lock);
		if (node->fd >= 0)
			close_idle(node);
		pthread_mutex_unlock(&lock);
		free(node);
		node = parent;
	}
}

static void make_idle(struct tree_node *node)
{
	TAILQ_INSERT_TAIL(&idle, node, idle_link);
	if (++idle_count > idle_limit)
		close_idle(TAILQ_FIRST(&idle));
}

static bool open_from_ancestor(struct tree_node *node)
{
	struct tree_node *next = node;

	for (node->on_the_way = NULL; next->parent && next->parent->fd < 0; next = next->parent)
		next->parent->on_the_way = next;
	for (; next; next = next->on_the_way) {
		next->fd = openat(next->parent ? next->parent->fd : AT_FDCWD, next->name,
		                  FOR_SEARCH | O_DIRECTORY | O_CLOEXEC |
		                          (next->follow ? 0 : O_NOFOLLOW));
		if (next->fd < 0)
			return false;
		make_idle(next);
	}
	return true;
}

bool local_enter(struct place place, struct local_at *at)
{
	struct tree_node *directory = place.at;

	*at = (struct local_at){.fd = AT_FDCWD, .name = place.name};
	if (directory && !*place.name) {
		at->name = directory->name;
		at->follow = directory->follow;
		directory = directory->parent;
	}
	if (!directory)
		return true;
	pthread_mutex_lock(&lock);
	if (directory->fd >= 0 || open_from_ancestor(directory)) {
		if (directory->pins++ == 0) {
			TAILQ_REMOVE(&idle, directory, idle_link);
			idle_count--;
		}
		at->fd = directory->fd;
		at->pinned = directory;
	}
	pthread_mutex_unlock(&lock);
	return at->pinned != NULL;
}

void local_leave(const struct local_at *at)
{
	int code = errno;

	if (!at->pinned)
		return;
	pthread_mutex_lock(&lock);
	if (--at->pinned->pins == 0)
		make_idle(at->pinned);
	pthread_mutex_unlock(&lock);
	errno = code;
}

int local_open_fd(struct place place, int flags, mode_t mode)
{
	struct local_at at;
	int fd = -1;

	if (local_enter(place, &at)) {
		if (place.at && !*place.name)
			flags = at.follow ? flags & ~O_NOFOLLOW : flags | O_NOFOLLOW;
		fd = openat(at.fd, at.name, flags | O_CLOEXEC | O_NOCTTY, mode);
	}
	local_leave(&at);
	return fd;
}

char *local_path(struct place place)
{
	char *path = strdup(place.name);

	for (const struct tree_node *node = place.at; node && path; node = node->parent) {
		char *longer = path_join(node->name, path);

		free(path);
		path = longer;
	}
	return path;
}
