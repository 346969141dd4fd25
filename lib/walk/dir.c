/* The reader's side of a listing or walk: judging entries, and giving them in order. */
#include "base/error.h"
#include "names/operation.h"
#include "nfs3/convert.h"
#include "walk/prefetch.h"
#include "walk/rules.h"

#include <stdlib.h>
#include <string.h>

enum { DEPTH_MAX = 2048 };

struct nfsc_dir {
	struct prefetch prefetch;
	nfsc_walk *walk;
	struct list due;            /* batches; in a sorted walk a stack, the deepest first */
	struct directory *awaited;  /* in a sorted walk, it comes before anything in `due` */
	struct directory *finished; /* all of its own entries have been given */
	bool has_ended;
	nfsc_error failure;
	/* What is lent. */
	nfsc_entry entry;
	nfsc_attrs attrs;
	nfsc_error error;
	char path[PATH_LIMIT + XDR_NAME_MAX + 2];
};

static bool has_flag(const nfsc_dir *dir, uint32_t flag)
{
	return dir->walk->flags & flag;
}

static struct batch *batch_at(struct list *link)
{
	return CONTAINER_OF(link, struct batch, link);
}

static const char *path_of(nfsc_dir *dir, const struct directory *directory, const char *name)
{
	path_join(dir->path, directory->path, (struct component){name, strlen(name)});
	return dir->path;
}

static int check_descent(const struct directory *parent, const nfsc_node *node, const char *path,
                         nfsc_error *error)
{
	if (strlen(path) > PATH_LIMIT)
		return path_fail_too_long(error);
	if (parent->depth == DEPTH_MAX)
		return FAIL(error, ELOOP, "it is deeper than the limit of %d folders", DEPTH_MAX);
	for (; parent && node->mount; parent = parent->parent)
		if (handle_equals(&parent->node->handle, &node->handle))
			return FAIL(error, ELOOP, "it leads back to a folder that holds it");
	return 0;
}

/* An entry that cannot be entered becomes an error of its own. */
static int enter(nfsc_dir *dir, struct batch *batch, struct listed *entry, struct list **after,
                 nfsc_error *error)
{
	nfsc_node *node = NULL;
	int result = listed_node(entry, batch->node, &node, error);

	if (result == 0 && (result = check_descent(batch->directory, node, dir->path, error)) == 0)
		entry->directory =
			prefetch_add(&dir->prefetch, batch->directory, node, dir->path, *after);
	nfsc_node_unref(node);
	if (entry->directory) {
		batch->directory->unfinished++;
		*after = &entry->directory->link;
		return 0;
	}
	if (result == 0 || result == -ENOMEM || !(entry->error = malloc(sizeof *error)))
		return fail_memory(error);
	error_prefix(error, "cannot enter");
	*entry->error = *error;
	entry->verdict = NFSC_REPORT;
	return 0;
}

/* An entry that could not be examined might have been a directory, so only exclusion hides it. */
static int judge(nfsc_dir *dir, const struct listed *entry)
{
	nfsc_attrs attrs =
		entry->error ? (nfsc_attrs){.type = NFSC_TYPE_DIRECTORY} : listed_attrs(entry);
	int verdict = nfsc_walk_judge(dir->walk, dir->path,
	                              has_flag(dir, NFSC_WALK_NAMES_ONLY) ? NULL : &attrs);

	return entry->error && verdict ? NFSC_REPORT : verdict;
}

static int admit(nfsc_dir *dir, struct batch *batch, nfsc_error *error)
{
	struct directory *directory = batch->directory;
	struct list *after = &directory->link;
	struct listed *entry;
	int result = 0;

	if (has_flag(dir, NFSC_WALK_SORTED))
		directory->arrived = batch;
	else
		list_append(&dir->due, &batch->link);
	for (size_t i = 0; result == 0 && (entry = listing_get(&batch->listing, i)); i++) {
		if (entry->has_vanished)
			continue;
		path_of(dir, directory, entry->name);
		entry->verdict = (uint8_t)judge(dir, entry);
		if (entry->verdict & NFSC_ENTER)
			result = enter(dir, batch, entry, &after, error);
	}
	if (batch->is_last)
		list_remove(&directory->link);
	return result;
}

static int take_news(nfsc_dir *dir, nfsc_error *error)
{
	struct batch *batch;
	int result;

	if (!prefetch_has_news(&dir->prefetch))
		return 0;
	while ((result = prefetch_take(&dir->prefetch, &batch, error)) > 0)
		if ((result = admit(dir, batch, error)) < 0)
			return result;
	prefetch_launch(&dir->prefetch);
	return result;
}

static void lend(nfsc_dir *dir, uint32_t event, uint32_t depth)
{
	const char *slash = strrchr(dir->path, '/');

	dir->entry = (nfsc_entry){event, depth, dir->path, .name = slash ? slash + 1 : dir->path};
}

static int lend_error(nfsc_dir *dir, uint32_t depth, const nfsc_error *error)
{
	lend(dir, NFSC_ENTRY_ERROR, depth);
	dir->error = *error;
	dir->entry.error = &dir->error;
	return 1;
}

static int lend_node(nfsc_dir *dir, nfsc_node *node)
{
	dir->attrs = node->attrs;
	dir->entry.attrs = &dir->attrs;
	dir->entry.node = node;
	return 1;
}

/* Each of the next three returns 1 if it has lent an entry. */

static int give_entry(nfsc_dir *dir, struct batch *batch, const struct listed *entry,
                      nfsc_error *error)
{
	uint32_t depth = batch->directory->depth + 1;
	nfsc_node *node;
	int result;

	if (has_flag(dir, NFSC_WALK_SORTED))
		dir->awaited = entry->directory;
	if (!(entry->verdict & NFSC_REPORT))
		return 0;
	path_of(dir, batch->directory, entry->name);
	if (entry->error)
		return lend_error(dir, depth, entry->error);
	lend(dir, NFSC_ENTRY_FOUND, depth);
	dir->entry.target = entry->target;
	if (has_flag(dir, NFSC_WALK_NAMES_ONLY))
		return 1;
	if ((result = listed_node(entry, batch->node, &node, error)) == 0)
		return lend_node(dir, node);
	return result == -ENOMEM ? result : lend_error(dir, depth, error);
}

static int end_batch(nfsc_dir *dir, struct batch *batch, nfsc_error *error)
{
	struct directory *directory = batch->directory;
	bool is_last = batch->is_last;

	list_remove(&batch->link);
	batch_free(batch);
	prefetch_launch(&dir->prefetch);
	if (!is_last)
		return 0;
	dir->finished = directory;
	if (!directory->failure)
		return 0;
	if (!directory->parent)
		return fail_again(error, directory->failure);
	path_join(dir->path, "", (struct component){directory->path, strlen(directory->path)});
	return lend_error(dir, directory->depth, directory->failure);
}

/* One part of the directory is done; the last part to end leaves it, and so is one of its parent's.
 */
static int leave(nfsc_dir *dir, struct directory *directory)
{
	int lent = 0;

	dir->finished = NULL;
	if (--directory->unfinished > 0)
		return 0;
	dir->finished = directory->parent;
	dir->has_ended = !directory->parent;
	if (directory->parent && has_flag(dir, NFSC_WALK_LEAVE)) {
		path_join(dir->path, "",
		          (struct component){directory->path, strlen(directory->path)});
		lend(dir, NFSC_ENTRY_LEFT, directory->depth);
		lent = lend_node(dir, nfsc_node_ref(directory->node));
	}
	directory_free(directory);
	return lent;
}

static struct batch *next_batch(nfsc_dir *dir)
{
	if (dir->awaited && dir->awaited->arrived) {
		list_insert_after(&dir->due, &dir->awaited->arrived->link);
		dir->awaited->arrived = NULL;
		dir->awaited = NULL;
	}
	return dir->awaited || list_is_empty(&dir->due) ? NULL : batch_at(dir->due.next);
}

static int step(nfsc_dir *dir, nfsc_error *error)
{
	int result = take_news(dir, error);
	const struct listed *entry;
	struct batch *batch;

	if (result < 0)
		return result;
	/* On some servers each removal restarts every listing, so a remover has to pause. */
	if (dir->prefetch.catching_up > 0 || (!dir->finished && !next_batch(dir))) {
		prefetch_wait(&dir->prefetch);
		return 0;
	}
	if (dir->finished)
		return leave(dir, dir->finished);
	batch = batch_at(dir->due.next);
	entry = listing_get(&batch->listing, batch->next++);
	return entry ? give_entry(dir, batch, entry, error) : end_batch(dir, batch, error);
}

int nfsc_readdir(nfsc_dir *dir, const nfsc_entry **entry, nfsc_error *error)
{
	nfsc_error failure;
	int result;

	if (!dir || !entry)
		return FAIL_MISUSE(error);
	if (dir->failure.code != 0)
		return fail_again(error, &dir->failure);
	node_replace(&dir->entry.node, NULL);
	result = client_check(dir->prefetch.client, &failure);
	while (result == 0 && !dir->has_ended)
		result = step(dir, &failure);
	if (result < 0)
		dir->failure = failure;
	else if (result > 0)
		*entry = &dir->entry;
	return error_report(result, &failure, error);
}

void nfsc_closedir(nfsc_dir *dir)
{
	if (!dir || server_is_inherited(dir->prefetch.client->server))
		return;
	nfsc_node_unref(dir->entry.node);
	LIST_EACH (link, &dir->due)
		batch_free(batch_at(link));
	prefetch_destroy(&dir->prefetch);
	nfsc_walk_free(dir->walk);
	free(dir);
}

static nfsc_dir *dir_new(nfsc *client, const nfsc_walk *walk, nfsc_error *error)
{
	nfsc_walk *rules = rules_copy(walk, error);
	nfsc *scope = rules ? client_scope(client, error) : NULL;
	nfsc_dir *dir = scope ? malloc(sizeof *dir) : NULL;

	if (!dir) {
		nfsc_free(scope);
		nfsc_walk_free(rules);
		return NULL_AFTER(fail_memory(error));
	}
	memset(dir, 0, offsetof(nfsc_dir, path));
	dir->walk = rules;
	list_init(&dir->due);
	prefetch_init(&dir->prefetch, scope, rules->flags);
	return dir;
}

/* The first page is read here, so that a directory which cannot be listed fails to open. */
static int begin(nfsc_dir *dir, nfsc_node *node, nfsc_error *error)
{
	struct directory *root =
		prefetch_add(&dir->prefetch, NULL, node, "", &dir->prefetch.unlisted);

	if (!root)
		return fail_memory(error);
	if (has_flag(dir, NFSC_WALK_SORTED))
		dir->awaited = root;
	prefetch_step(root);
	if (root->failure)
		return fail_again(error, root->failure);
	return dir->prefetch.end.code != 0 ? fail_again(error, &dir->prefetch.end) : 0;
}

static int act_find_directory(struct operation *operation, nfsc_error *error)
{
	if (!node_is_directory(operation->place.node))
		return fail_errno(error, ENOTDIR);
	*(nfsc_node **)operation->output = nfsc_node_ref(operation->place.node);
	return 0;
}

nfsc_dir *nfsc_opendir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       const nfsc_walk *walk, nfsc_error *error)
{
	nfsc_node *node = NULL;
	struct operation find = {
		client, {at, path, flags}, "cannot list", act_find_directory, .output = &node};
	nfsc_dir *dir;

	if (walk && (walk->flags & NFSC_WALK_FOLLOW) && (flags & NFSC_BENEATH))
		return NULL_AFTER(FAIL_USAGE(
			error, "a walk that follows symlinks cannot stay beneath its start"));
	if (operation_check(client, at, path, flags, PATH_FLAGS, error) < 0 ||
	    operation_run(&find, error) < 0)
		return NULL;
	if ((dir = dir_new(client, walk, error)) && begin(dir, node, error) < 0) {
		nfsc_closedir(dir);
		dir = NULL;
	}
	nfsc_node_unref(node);
	return dir;
}
