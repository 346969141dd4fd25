/* Walks a local tree as the library walks a server's: depth first, with the same events. */
#include "../common/failure.h"
#include "../common/path.h"
#include "local.h"
#include "tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A directory that is being walked. Its names are read whole, so that it holds no descriptor. */
struct level {
	struct level *up;
	struct tree_node *node;
	nfsc_attrs attrs;
	char *path;
	char **names;
	size_t count;
	size_t next;
	bool listed;
};

struct local_walk {
	struct tree_walk walk;
	uint32_t flags;
	nfsc_filter_fn *filter;
	void *context;
	struct level *level;
	/* What the latest entry was lent. */
	struct tree_node *node;
	nfsc_attrs attrs;
	char *path;
	nfsc_error error;
};

static bool add_name(struct level *level, const char *name)
{
	if ((level->count & (level->count - 1)) == 0) {
		char **names = reallocarray(level->names, 2 * level->count + 1, sizeof *names);

		if (!names)
			return false;
		level->names = names;
	}
	level->names[level->count] = strdup(name);
	return level->names[level->count] && ++level->count;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int read_names(struct level *level, nfsc_error *error)
{
	int fd = local_open_fd(place_of(tree_local(), level->node), O_RDONLY | O_DIRECTORY, 0);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *item;

	level->listed = true;
	while (dir && (errno = 0, item = readdir(dir)))
		if (!path_is_dots(item->d_name) && !add_name(level, item->d_name))
			break;
	int result = local_result(dir && errno == 0, "cannot list", error);

	if (dir)
		closedir(dir);
	else if (fd >= 0)
		close(fd);
	if (result < 0)
		level->next = level->count;
	return result;
}

static bool is_loop(const struct level *level)
{
	for (const struct level *above = level->up; above; above = above->up)
		if (above->attrs.fsid == level->attrs.fsid &&
		    above->attrs.fileid == level->attrs.fileid)
			return true;
	return false;
}

static int list_level(struct local_walk *walk, nfsc_error *error)
{
	struct level *level = walk->level;

	if (is_loop(level)) {
		level->listed = true;
		return FAIL_AS(error, NFSC_KIND_FAILED, ELOOP,
		               "cannot list: it leads back to a directory above it");
	}
	int result = read_names(level, error);

	if (result == 0 && level->count > 1 && walk->flags & NFSC_WALK_SORTED)
		qsort(level->names, level->count, sizeof *level->names, by_name);
	return result;
}

/* Makes the latest entry the directory that is being walked. */
static int descend(struct local_walk *walk, nfsc_error *error)
{
	struct level *level = malloc(sizeof *level);
	char *path = strdup(walk->path ? walk->path : "");

	if (!level || !path) {
		free(level);
		free(path);
		return nfsc_error_set(error, ENOMEM, "cannot list");
	}
	*level = (struct level){.up = walk->level,
	                        .node = local_ref(walk->node),
	                        .attrs = walk->attrs,
	                        .path = path};
	walk->level = level;
	return 0;
}

static void forget_entry(struct local_walk *walk)
{
	local_unref(walk->node);
	free(walk->path);
	walk->node = NULL;
	walk->path = NULL;
}

/* Makes the directory that is being walked the latest entry. */
static void ascend(struct local_walk *walk)
{
	struct level *level = walk->level;

	forget_entry(walk);
	walk->node = level->node;
	walk->attrs = level->attrs;
	walk->path = level->path;
	walk->level = level->up;
	for (size_t i = 0; i < level->count; i++)
		free(level->names[i]);
	free(level->names);
	free(level);
}

static int give(struct local_walk *walk, uint32_t event, struct tree_entry *entry)
{
	*entry = (struct tree_entry){
		.event = event, .path = walk->path, .attrs = &walk->attrs, .node = walk->node};
	return 1;
}

static int give_error(struct local_walk *walk, const char *path, struct tree_entry *entry)
{
	*entry =
		(struct tree_entry){.event = NFSC_ENTRY_ERROR, .path = path, .error = &walk->error};
	return 1;
}

/* Returns 1 with an entry, or 0 if the next name is not to be reported. */
static int examine_next(struct local_walk *walk, struct tree_entry *entry, nfsc_error *error)
{
	struct level *level = walk->level;
	struct place place = place_at(tree_local(), level->node, level->names[level->next++]);
	uint32_t follow = walk->flags & NFSC_WALK_FOLLOW ? 0 : NFSC_NOFOLLOW;

	forget_entry(walk);
	walk->path = path_join(level->path, place.name);
	if (!walk->path)
		return nfsc_error_set(error, ENOMEM, "cannot list");
	walk->node = place.tree->lookup(place, follow, &walk->attrs, &walk->error);

	int verdict = walk->filter ? walk->filter(walk->context, walk->path,
	                                          walk->node ? &walk->attrs : NULL)
	                           : NFSC_REPORT | NFSC_ENTER;

	if (!walk->node)
		return verdict ? give_error(walk, walk->path, entry) : 0;
	if (verdict & NFSC_ENTER && walk->flags & NFSC_WALK_RECURSIVE &&
	    walk->attrs.type == NFSC_TYPE_DIRECTORY && descend(walk, error) < 0)
		return -ENOMEM;
	return verdict & NFSC_REPORT ? give(walk, NFSC_ENTRY_FOUND, entry) : 0;
}

static int local_next(struct tree_walk *base, struct tree_entry *entry, nfsc_error *error)
{
	struct local_walk *walk = (struct local_walk *)base;
	int result = 0;

	while (result == 0 && walk->level) {
		const struct level *level = walk->level;

		if (!level->listed) {
			if (list_level(walk, &walk->error) < 0)
				result = give_error(walk, level->path, entry);
		} else if (level->next < level->count) {
			result = examine_next(walk, entry, error);
		} else {
			ascend(walk);
			if (walk->level && walk->flags & NFSC_WALK_LEAVE)
				result = give(walk, NFSC_ENTRY_LEFT, entry);
		}
	}
	return result;
}

static void local_end(struct tree_walk *base)
{
	struct local_walk *walk = (struct local_walk *)base;

	while (walk->level)
		ascend(walk);
	forget_entry(walk);
	free(walk);
}

struct tree_walk *local_walk(struct place place, uint32_t flags, nfsc_filter_fn *filter,
                             void *context, nfsc_error *error)
{
	struct local_walk *walk = malloc(sizeof *walk);

	if (!walk) {
		nfsc_error_set(error, ENOMEM, "cannot list");
		return NULL;
	}
	*walk = (struct local_walk){.walk = {local_next, local_end},
	                            .flags = flags,
	                            .filter = filter,
	                            .context = context};
	walk->node = place.tree->lookup(place, NFSC_NOFOLLOW, &walk->attrs, error);
	if (walk->node && descend(walk, error) == 0 && list_level(walk, error) == 0)
		return &walk->walk;
	local_end(&walk->walk);
	return NULL;
}
