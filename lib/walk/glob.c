/* Expands a pattern one component at a time, in all the directories that match so far at once. */
#include "base/error.h"
#include "names/operation.h"
#include "walk/lister.h"
#include "walk/wildcard.h"

#include <stdlib.h>
#include <string.h>

struct match {
	nfsc_entry entry;
	char *path;
	nfsc_node *node;
	nfsc_error *error;
};

struct nfsc_matches {
	struct vector items;
};

/* One component, against each of `from`. */
struct round {
	nfsc *client;
	uint32_t flags;
	char glob[PATH_LIMIT + 2], literal[PATH_LIMIT + 2];
	bool is_wild;
	const struct vector *from;
	pthread_mutex_t lock;
	struct vector to;
	nfsc_error end;
};

static struct match *match_at(const struct vector *matches, size_t index)
{
	return index < matches->count ? (struct match *)matches->items + index : NULL;
}

static void free_matches(struct vector *matches)
{
	struct match *match;

	for (size_t i = 0; (match = match_at(matches, i)); i++) {
		free(match->path);
		free(match->error);
		nfsc_node_unref(match->node);
	}
	free(matches->items);
	*matches = (struct vector){0};
}

/* Takes either a node or a failure. */
static int add(struct round *round, const char *directory, const char *name, nfsc_node *node,
               const nfsc_error *failure, nfsc_error *error)
{
	struct match match = {.path = malloc(path_join_size(directory, strlen(name)))},
		     *slot = NULL;
	bool is_full;

	if (failure && (match.error = malloc(sizeof *failure)))
		*match.error = *failure;
	pthread_mutex_lock(&round->lock);
	is_full = round->to.count >= round->client->server->settings.entries_max;
	if (!is_full && match.path && (!failure || match.error) &&
	    (slot = vector_add(&round->to, sizeof match))) {
		if (name[0])
			path_append(match.path, directory, component_of(name));
		else
			memcpy(match.path, directory, strlen(directory) + 1);
		match.node = nfsc_node_ref(node);
		*slot = match;
	}
	pthread_mutex_unlock(&round->lock);
	if (slot)
		return 0;
	free(match.path);
	free(match.error);
	return is_full ? FAIL(error, E2BIG,
	                      "there are more matches than the option maxentries allows")
	               : fail_memory(error);
}

static int add_listed(struct round *round, const struct match *directory, struct lister *lister,
                      const struct listing *listing, nfsc_error *error)
{
	const struct listed *entry;
	int result = 0;

	for (size_t i = 0; result == 0 && (entry = listing_get(listing, i)); i++) {
		nfsc_node *node = NULL;

		if (entry->has_vanished || !wildcard_matches_name(round->glob, entry->name))
			continue;
		if (entry->error || (result = listed_node(entry, lister->node, &node, error)) == 0)
			result =
				add(round, directory->path, entry->name, node, entry->error, error);
		nfsc_node_unref(node);
	}
	return result;
}

static int add_matching(struct round *round, const struct match *directory, nfsc_error *error)
{
	nfsc_node *node =
		nfsc_lookup(round->client, directory->node, ".", round->flags, NULL, error);
	struct lister lister;
	int result = 0;

	if (!node)
		return error_result(error->code);
	lister_init(&lister, round->client, node, 0);
	while (result == 0 && !lister.is_done) {
		struct listing listing = {0};

		if ((result = lister_next_page(&lister, &listing, true, error)) == 0)
			result = add_listed(round, directory, &lister, &listing, error);
		else if (result == LISTER_WOULD_BLOCK)
			result = fail_errno(error, EINTR);
		else
			error_prefix(error, "cannot list");
		listing_free(&listing);
	}
	lister_destroy(&lister);
	nfsc_node_unref(node);
	return result;
}

static bool is_absence(const nfsc_error *error)
{
	return error->kind == NFSC_KIND_NOT_FOUND || error->code == ENOTDIR ||
	       error->code == ELOOP || error->code == ENAMETOOLONG;
}

static int search(struct round *round, const struct match *directory, nfsc_error *error)
{
	nfsc_attrs attrs;
	nfsc_node *node = NULL;
	int result;

	/* Above the exports, a look-up would be a series of MNTs that are bound to fail. */
	if (!round->is_wild || directory->node->mount ||
	    server_is_root(round->client->server, directory->node->path))
		node = nfsc_lookup(round->client, directory->node, round->literal,
		                   round->flags | NFSC_NOFOLLOW, &attrs, error);
	else
		error_describe(error, ENOENT);
	if (!node)
		return round->is_wild && !error_ends_walk(error)
		               ? add_matching(round, directory, error)
		               : error_result(error->code);
	result = add(round, directory->path, round->literal, node, NULL, error);
	nfsc_node_unref(node);
	return result;
}

static void search_one(void *context, size_t index)
{
	struct round *round = context;
	const struct match *directory = match_at(round->from, index);
	nfsc_error failure, error;
	int result;

	pthread_mutex_lock(&round->lock);
	result = -round->end.code;
	pthread_mutex_unlock(&round->lock);
	if (result < 0 || (directory->node && !node_is_directory(directory->node) &&
	                   directory->node->attrs.type != NFSC_TYPE_SYMLINK))
		return;
	if (!directory->node)
		failure = *directory->error;
	else if ((result = search(round, directory, &failure)) == 0 || is_absence(&failure))
		return;
	error = failure;
	if (!error_ends_walk(&failure) && result != -E2BIG &&
	    add(round, directory->path, "", NULL, &failure, &error) == 0)
		return;
	pthread_mutex_lock(&round->lock);
	round->end = error;
	pthread_mutex_unlock(&round->lock);
}

/* Copies without the backslashes, and says whether any wildcard is left in force. */
static bool unescape(char *out, struct component glob)
{
	bool is_wild = false;

	for (size_t i = 0; i < glob.length; i++) {
		if (glob.name[i] == '\\' && i + 1 < glob.length)
			i++;
		else
			is_wild |= strchr("*?[", glob.name[i]) != NULL;
		*out++ = glob.name[i];
	}
	*out = '\0';
	return is_wild;
}

static int run_round(struct round *round, struct vector *matches, struct component glob,
                     nfsc_error *error)
{
	path_append(round->glob, "", glob);
	round->is_wild = unescape(round->literal, glob);
	round->from = matches;
	pool_for_each(&round->client->server->pool, matches->count, search_one, round);
	free_matches(matches);
	*matches = round->to;
	round->to = (struct vector){0};
	return round->end.code != 0 ? fail_again(error, &round->end) : 0;
}

/* Resolves all before the first wildcard at once, so that its failure is reported as it is. */
static int start(struct round *round, nfsc_node *at, const char **pattern, struct vector *matches,
                 nfsc_error *error)
{
	char *prefix = round->glob;
	nfsc_attrs attrs;
	nfsc_node *node;
	int result;

	memcpy(prefix, "/", sizeof "/");
	prefix[(*pattern)[0] == '/'] = '\0';
	for (const char *rest = *pattern;
	     !path_is_spent(rest) && !unescape(round->literal, path_next(&rest)); *pattern = rest)
		path_append(prefix, prefix, component_of(round->literal));
	node = nfsc_lookup(round->client, at, prefix, round->flags | NFSC_NOFOLLOW,
	                   **pattern ? NULL : &attrs, error);
	if (!node)
		return error_result(error->code);
	result = add(round, prefix, "", node, NULL, error);
	nfsc_node_unref(node);
	*matches = round->to;
	round->to = (struct vector){0};
	return result;
}

static int expand(struct round *round, nfsc_node *at, const char *pattern, struct vector *matches,
                  nfsc_error *error)
{
	int result = start(round, at, &pattern, matches, error);
	struct match *match;

	while (result == 0 && !path_is_spent(pattern))
		result = run_round(round, matches, path_next(&pattern), error);
	/* A trailing slash keeps only directories, and links to them. */
	if (result == 0 && *pattern &&
	    (result = run_round(round, matches, component_of("."), error)) == 0)
		for (size_t i = 0; (match = match_at(matches, i)); i++)
			if (match->node)
				match->path[GREATER(strlen(match->path), 3) - 2] = '\0';
	if (result == 0 && matches->count == 0)
		return FAIL(error, ENOENT, "cannot expand the pattern: nothing matches");
	return result;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct match *)a)->path, ((const struct match *)b)->path);
}

static void publish(struct vector *matches)
{
	struct match *match;

	vector_sort(matches, sizeof *match, compare_paths);
	for (size_t i = 0; (match = match_at(matches, i)); i++) {
		const char *slash = strrchr(match->path, '/');

		match->entry =
			(nfsc_entry){.event = match->node ? NFSC_ENTRY_FOUND : NFSC_ENTRY_ERROR,
		                     .path = match->path,
		                     .name = slash ? slash + 1 : match->path,
		                     .attrs = match->node ? &match->node->attrs : NULL,
		                     .node = match->node,
		                     .error = match->error};
	}
}

nfsc_matches *nfsc_glob(nfsc *client, nfsc_node *at, const char *pattern, uint32_t flags,
                        nfsc_error *error)
{
	struct round round = {.client = client, .flags = flags, .lock = PTHREAD_MUTEX_INITIALIZER};
	nfsc_matches *matches;
	nfsc_error failure;
	int result;

	if (operation_check(client, at, pattern, flags, NFSC_BENEATH, error) < 0)
		return NULL;
	if (strlen(pattern) > PATH_LIMIT)
		return NULL_AFTER(path_fail_too_long(error));
	if (!(matches = calloc(1, sizeof *matches)))
		return NULL_AFTER(fail_memory(error));
	result = expand(&round, at, pattern, &matches->items, &failure);
	if (error_report(result, &failure, error) < 0) {
		nfsc_matches_free(matches);
		return NULL;
	}
	publish(&matches->items);
	return matches;
}

const nfsc_entry *nfsc_matches_get(const nfsc_matches *matches, size_t index)
{
	const struct match *match = matches ? match_at(&matches->items, index) : NULL;

	return match ? &match->entry : NULL;
}

void nfsc_matches_free(nfsc_matches *matches)
{
	if (matches)
		free_matches(&matches->items);
	free(matches);
}
