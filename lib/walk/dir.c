/* The reader's side of a listing or walk: judging entries, and giving them in order. */
#include "base/attrs.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "names/operation.h"
#include "walk/prefetch.h"
#include "walk/rules.h"

#include <stdlib.h>
#include <string.h>

enum { DEPTH_MAX = 2048 };
/* What a step returns, beside 0 and a failure, when it has an entry for nfsc_readdir's caller. */
enum { ENTRY_LENT = 1 };

struct nfsc_dir {
	struct prefetch prefetch;
	nfsc_walk *walk;
	struct part_list due;       /* in a sorted walk a stack, the deepest first */
	struct directory *awaited;  /* in a sorted walk, it comes before anything in `due` */
	struct directory *finished; /* all of its own entries have been given */
	nfsc_node *top;
	/* A position counts the entries of the parts before it, given or not. */
	struct part_list passed; /* those that are kept for a seek */
	size_t position, furthest, first_kept;
	bool keeps_parts;
	bool has_ended;
	nfsc_error failure;
	/* What nfsc_readdir's caller may use until the next call. */
	nfsc_entry entry;
	nfsc_attrs attrs;
	nfsc_error error;
	char path[PATH_LIMIT + PROTO_NAME_MAX + 2];
};

static bool has_flag(const nfsc_dir *dir, uint32_t flag)
{
	return dir->walk->flags & flag;
}

static const char *path_of(nfsc_dir *dir, const struct directory *directory, const char *name)
{
	path_append(dir->path, directory->path, component_of(name));
	return dir->path;
}

static int check_descent(const struct directory *parent, const nfsc_node *node, const char *path,
                         nfsc_error *error)
{
	const struct directory *top = parent;

	while (top->parent)
		top = top->parent;
	/* Symlinks that are followed can make the real path far longer than the walk's. */
	if (strlen(path) > PATH_LIMIT ||
	    strlen(node->path) > strlen(top->node->path) + 1 + PATH_LIMIT)
		return path_fail_too_long(error);
	if (parent->depth == DEPTH_MAX)
		return FAIL(error, ELOOP, "it is deeper than the limit of %d directories",
		            DEPTH_MAX);
	for (; parent && node->mount; parent = parent->parent)
		if (handle_equals(&parent->node->handle, &node->handle))
			return FAIL(error, ELOOP, "it leads back to a directory that holds it");
	return 0;
}

/* An entry that cannot be entered becomes an error of its own. */
static int enter(nfsc_dir *dir, struct part *part, struct listed *entry, struct directory **after,
                 nfsc_error *error)
{
	nfsc_node *node = NULL;
	int result = listed_node(entry, part->node, &node, error);

	if (result == 0 && (result = check_descent(part->directory, node, dir->path, error)) == 0)
		entry->directory =
			prefetch_add(&dir->prefetch, part->directory, node, dir->path, *after);
	nfsc_node_unref(node);
	if (entry->directory) {
		part->directory->unfinished++;
		*after = entry->directory;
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

static int judge_part(nfsc_dir *dir, struct part *part, nfsc_error *error)
{
	struct directory *directory = part->directory, *after = directory;
	struct listed *entry;
	int result = 0;

	if (has_flag(dir, NFSC_WALK_SORTED))
		directory->whole = part;
	else
		TAILQ_INSERT_TAIL(&dir->due, part, link);
	for (size_t i = 0; result == 0 && (entry = listing_get(&part->listing, i)); i++) {
		if (entry->has_vanished)
			continue;
		path_of(dir, directory, entry->name);
		entry->verdict = (uint8_t)judge(dir, entry);
		if (entry->verdict & NFSC_ENTER)
			result = enter(dir, part, entry, &after, error);
	}
	if (part->is_last)
		TAILQ_REMOVE(&dir->prefetch.unlisted, directory, link);
	return result;
}

static int take_ready_parts(nfsc_dir *dir, nfsc_error *error)
{
	struct part *part;
	int result;

	if (!prefetch_poll(&dir->prefetch))
		return 0;
	while ((result = prefetch_take(&dir->prefetch, &part, error)) == 0 && part)
		if ((result = judge_part(dir, part, error)) < 0)
			return result;
	prefetch_start(&dir->prefetch);
	return result;
}

static void set_entry(nfsc_dir *dir, uint32_t event, uint32_t depth)
{
	const char *slash = strrchr(dir->path, '/');

	dir->entry = (nfsc_entry){.event = event,
	                          .depth = depth,
	                          .path = dir->path,
	                          .name = slash ? slash + 1 : dir->path};
}

static int lend_error(nfsc_dir *dir, uint32_t depth, const nfsc_error *error)
{
	set_entry(dir, NFSC_ENTRY_ERROR, depth);
	dir->error = *error;
	dir->entry.error = &dir->error;
	return ENTRY_LENT;
}

static int lend_node(nfsc_dir *dir, nfsc_node *node)
{
	dir->attrs = node->attrs;
	dir->entry.attrs = &dir->attrs;
	dir->entry.node = node;
	return ENTRY_LENT;
}

static int give_entry(nfsc_dir *dir, struct part *part, const struct listed *entry,
                      nfsc_error *error)
{
	uint32_t depth = part->directory->depth + 1;
	nfsc_node *node;
	int result;

	if (has_flag(dir, NFSC_WALK_SORTED))
		dir->awaited = entry->directory;
	if (!(entry->verdict & NFSC_REPORT))
		return 0;
	path_of(dir, part->directory, entry->name);
	if (entry->error)
		return lend_error(dir, depth, entry->error);
	set_entry(dir, NFSC_ENTRY_FOUND, depth);
	dir->entry.target = entry->target;
	if (has_flag(dir, NFSC_WALK_NAMES_ONLY))
		return ENTRY_LENT;
	if ((result = listed_node(entry, part->node, &node, error)) == 0)
		return lend_node(dir, node);
	return result == -ENOMEM ? result : lend_error(dir, depth, error);
}

static int end_part(nfsc_dir *dir, struct part *part, nfsc_error *error)
{
	struct directory *directory = part->directory;
	bool is_last = part->is_last;

	TAILQ_REMOVE(&dir->due, part, link);
	if (dir->keeps_parts) {
		dir->prefetch.held -= part->weight;
		part->weight = 0;
		TAILQ_INSERT_HEAD(&dir->passed, part, link);
	} else {
		dir->first_kept = dir->position;
		part_free(part);
	}
	prefetch_start(&dir->prefetch);
	if (!is_last)
		return 0;
	dir->finished = directory;
	if (!directory->failure)
		return 0;
	if (!directory->parent)
		return fail_again(error, directory->failure);
	path_append(dir->path, "", component_of(directory->path));
	return lend_error(dir, directory->depth, directory->failure);
}

/* Counts its own listing, or a directory in it, as done. After the last, it is done itself. */
static int leave(nfsc_dir *dir, struct directory *directory)
{
	int lent = 0;

	dir->finished = NULL;
	if (--directory->unfinished > 0)
		return 0;
	dir->finished = directory->parent;
	dir->has_ended = !directory->parent;
	if (directory->parent && has_flag(dir, NFSC_WALK_LEAVE)) {
		path_append(dir->path, "", component_of(directory->path));
		set_entry(dir, NFSC_ENTRY_LEFT, directory->depth);
		lent = lend_node(dir, nfsc_node_ref(directory->node));
	}
	if (directory->parent)
		directory_free(directory);
	return lent;
}

static struct part *next_part(nfsc_dir *dir)
{
	if (dir->awaited && dir->awaited->whole) {
		TAILQ_INSERT_HEAD(&dir->due, dir->awaited->whole, link);
		dir->awaited->whole = NULL;
		dir->awaited = NULL;
	}
	return dir->awaited ? NULL : TAILQ_FIRST(&dir->due);
}

static int step(nfsc_dir *dir, nfsc_error *error)
{
	int result = take_ready_parts(dir, error);
	const struct listed *entry;
	struct part *part;

	if (result < 0)
		return result;
	/* On some servers each removal restarts every listing, so a remover has to pause. */
	if (dir->prefetch.restarted > 0 || (!dir->finished && !next_part(dir))) {
		prefetch_wait(&dir->prefetch);
		return interrupt_is_pending() ? fail_errno(error, EINTR) : 0;
	}
	if (dir->finished)
		return leave(dir, dir->finished);
	part = TAILQ_FIRST(&dir->due);
	if (!(entry = listing_get(&part->listing, part->next)))
		return end_part(dir, part, error);
	part->next++;
	dir->position++;
	return give_entry(dir, part, entry, error);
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
	if (result < 0 && result != -EINTR)
		dir->failure = failure;
	else if (result > 0)
		*entry = &dir->entry;
	return error_report(result, &failure, error);
}

static void end_listing(nfsc_dir *dir)
{
	nfsc_node_unref(dir->entry.node);
	parts_free(&dir->due);
	parts_free(&dir->passed);
	prefetch_destroy(&dir->prefetch);
}

void nfsc_closedir(nfsc_dir *dir)
{
	if (!dir || server_is_inherited(dir->prefetch.client->server))
		return;
	end_listing(dir);
	nfsc_node_unref(dir->top);
	nfsc_walk_free(dir->walk);
	free(dir);
}

static void dir_init(nfsc_dir *dir, nfsc *scope, nfsc_walk *rules, nfsc_node *top)
{
	memset(dir, 0, offsetof(nfsc_dir, path));
	dir->walk = rules;
	dir->top = top;
	TAILQ_INIT(&dir->due);
	TAILQ_INIT(&dir->passed);
	prefetch_init(&dir->prefetch, scope, rules->flags);
}

static nfsc_dir *dir_new(nfsc *client, nfsc_node *top, const nfsc_walk *walk, nfsc_error *error)
{
	nfsc_walk *rules = rules_copy(walk, error);
	nfsc *scope = rules ? client_scope(client, error) : NULL;
	nfsc_dir *dir = scope ? malloc(sizeof *dir) : NULL;

	if (!dir) {
		nfsc_free(scope);
		nfsc_walk_free(rules);
		return NULL_AFTER(fail_memory(error));
	}
	dir_init(dir, scope, rules, nfsc_node_ref(top));
	return dir;
}

/* The first page is read here, so that a directory which cannot be listed fails to open. */
static int begin(nfsc_dir *dir, nfsc_error *error)
{
	struct directory *root =
		prefetch_add(&dir->prefetch, NULL, node_latest(dir->top), "", NULL);

	if (!root)
		return fail_memory(error);
	if (has_flag(dir, NFSC_WALK_SORTED))
		dir->awaited = root;
	prefetch_step(root);
	if (root->failure)
		return fail_again(error, root->failure);
	if (dir->prefetch.end.code != 0)
		return fail_again(error, &dir->prefetch.end);
	return interrupt_is_pending() ? fail_errno(error, EINTR) : 0;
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
	struct operation find = {.client = client,
	                         .origin = {.at = at, .path = path, .how = flags},
	                         .what = "cannot list",
	                         .act = act_find_directory,
	                         .output = &node};
	nfsc_dir *dir;

	if (walk && (walk->flags & NFSC_WALK_FOLLOW) && (flags & NFSC_BENEATH))
		return NULL_AFTER(FAIL_USAGE(
			error, "a walk that follows symlinks cannot stay beneath its start"));
	if (operation_check(client, at, path, flags, PATH_FLAGS, error) < 0 ||
	    operation_run(&find, error) < 0)
		return NULL;
	if ((dir = dir_new(client, node, walk, error)) && begin(dir, error) < 0) {
		nfsc_closedir(dir);
		dir = NULL;
	}
	nfsc_node_unref(node);
	return dir;
}

int64_t nfsc_telldir(nfsc_dir *dir, nfsc_error *error)
{
	if (!dir)
		return FAIL_MISUSE(error);
	if (has_flag(dir, NFSC_WALK_RECURSIVE))
		return FAIL_USAGE(error, "a recursive walk has no positions");
	dir->keeps_parts = true;
	return (int64_t)dir->position;
}

static int list_afresh(nfsc_dir *dir, nfsc_error *error)
{
	nfsc *scope = client_scope(dir->prefetch.client->parent, error);
	bool keeps_parts = dir->keeps_parts;
	int result;

	if (!scope)
		return -ENOMEM;
	end_listing(dir);
	dir_init(dir, scope, dir->walk, dir->top);
	dir->keeps_parts = keeps_parts;
	if ((result = begin(dir, error)) < 0 && result != -EINTR)
		dir->failure = *error;
	return result;
}

/* A server's cookies may go bad at any time, so the entries are given again from memory. */
static void go_to(nfsc_dir *dir, size_t position)
{
	size_t left = position - dir->first_kept;
	struct part *part;

	while ((part = TAILQ_FIRST(&dir->passed))) {
		TAILQ_REMOVE(&dir->passed, part, link);
		TAILQ_INSERT_HEAD(&dir->due, part, link);
	}
	TAILQ_FOREACH (part, &dir->due, link) {
		part->next = LESSER(left, part->listing.entries.count);
		left -= part->next;
		part->directory->unfinished = 1;
		dir->finished = NULL;
		dir->has_ended = false;
	}
	dir->position = position;
}

int nfsc_seekdir(nfsc_dir *dir, int64_t position, nfsc_error *error)
{
	nfsc_error failure;
	int result = dir ? client_check(dir->prefetch.client, error) : FAIL_MISUSE(error);

	if (result < 0)
		return result;
	if (position == 0)
		return error_report(list_afresh(dir, &failure), &failure, error);
	if (dir->failure.code != 0)
		return fail_again(error, &dir->failure);
	dir->furthest = GREATER(dir->furthest, dir->position);
	if (!dir->keeps_parts || (uint64_t)position < dir->first_kept ||
	    (uint64_t)position > dir->furthest)
		return FAIL_USAGE(error, "the listing has not told this position");
	go_to(dir, (size_t)position);
	return 0;
}
