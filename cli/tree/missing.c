#include "missing.h"

#include "../common/failure.h"
#include "../common/path.h"
#include "tree.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/*
 * The latest listing is kept, so that emptying a large directory does not cost one
 * for each name.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_ulong listings_begun;
static const struct tree_node *listed_root;
static char *listed_directory;
static void *names;

static int by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

void missing_forget(void)
{
	tdestroy(names, free);
	free(listed_directory);
	names = NULL;
	listed_directory = NULL;
}

static bool says_missing(const nfsc_error *error)
{
	return error->code == ENOENT || error->code == ESTALE || error->code == ENOTDIR;
}

/* A directory that is gone lists nothing. */
static bool list_names(struct place place)
{
	struct tree_entry entry;
	nfsc_error error;
	struct tree_node *node = place.tree->lookup(place, 0, NULL, &error);
	struct tree_walk *walk =
		node ? place.tree->walk(place_of(place.tree, node), 0, NULL, NULL, &error) : NULL;
	int result = -1;

	while (walk && (result = walk->next(walk, &entry, &error)) > 0) {
		char *name = strdup(entry.path);
		char **kept = name ? tsearch(name, &names, by_name) : NULL;

		if (!kept || *kept != name)
			free(name);
	}
	if (walk)
		walk->end(walk);
	place.tree->unref(node);
	return result == 0 || says_missing(&error);
}

/* In doubt, it is still listed: that is the graver failure. */
static bool is_listed(struct tree *tree, struct tree_node *root, const char *path)
{
	unsigned long begun_before = listings_begun;
	char *directory = path_directory(path);
	bool listed = true;

	if (!directory)
		return true;
	pthread_mutex_lock(&lock);
	if (!listed_directory || listed_root != root || strcmp(listed_directory, directory) != 0 ||
	    (listings_begun == begun_before && tfind(path_name(path), &names, by_name))) {
		missing_forget();
		listings_begun++;
		listed_root = root;
		if (list_names(place_at(tree, root, directory)))
			listed_directory = strdup(directory);
	}
	if (listed_directory)
		listed = tfind(path_name(path), &names, by_name) != NULL;
	pthread_mutex_unlock(&lock);
	free(directory);
	return listed;
}

void missing_explain(struct tree *tree, struct tree_node *root, const char *path, nfsc_error *error)
{
	if (!*path || error->kind == NFSC_KIND_CHANGED || !says_missing(error))
		return;
	if (!is_listed(tree, root, path))
		FAIL_AS(error, NFSC_KIND_CHANGED, ENOENT, "cannot read: it vanished meanwhile");
	else if (error->code == ENOENT)
		error->kind = NFSC_KIND_NOT_FOUND;
}
