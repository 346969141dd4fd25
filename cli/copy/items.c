
#include "../common/failure.h"
#include "../common/path.h"
#include "base/vector.h"
#include "scan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024 };

/* A path of the list, or a directory above one. */
struct item {
	char *path;
	bool named;
	bool leads_on; /* the next item is below it */
};

/* A batch of items is looked up at once, and then added in order. */
struct search {
	const struct item *item;
	const struct source *source;
	struct tree_item found;
	nfsc_error error;
};

static void add_item(struct copier *copier, struct vector *items, const char *text, size_t length)
{
	char *path = outcome_need(copier, strndup(text, length));
	struct item *item = path ? outcome_need(copier, vector_add(items, sizeof *item)) : NULL;

	if (!item) {
		free(path);
		return;
	}
	*item = (struct item){.path = path, .named = !text[length]};
	if (items->count > 1)
		item[-1].leads_on = path_is_below(path, item[-1].path);
}

/* Adds a path, after those directories above it that the path before did not bring. */
static void add_path(struct copier *copier, struct vector *items, const char *path,
                     const char *before)
{
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
		size_t length = (size_t)(slash - path);

		if (strncmp(path, before, length) != 0 || (before[length] && before[length] != '/'))
			add_item(copier, items, path, length);
	}
	if (strcmp(path, before) != 0)
		add_item(copier, items, path, strlen(path));
}

static void look_up(void *searches, size_t index)
{
	struct search *search = (struct search *)searches + index;
	const struct tree_item *root = &search->source->root;
	bool follow = search->source->copier->settings.follow || search->item->leads_on;

	search->found = (struct tree_item){.tree = root->tree};
	search->found.node = root->tree->lookup(
		place_at(root->tree, root->node, search->item->path), follow ? 0 : NFSC_NOFOLLOW,
		&search->found.attrs, &search->error);
}

/* Where the items have got to. */
struct cursor {
	struct directory *dir; /* the deepest that is open */
	const char *done;      /* all below this has been dealt with, or is left out */
};

static void climb_to(struct cursor *cursor, const char *path)
{
	while (*cursor->dir->task.path && !path_is_below(path, cursor->dir->task.path)) {
		struct directory *left = cursor->dir;

		cursor->dir = left->task.dir;
		directory_close(left);
	}
}

static bool is_directly_in(const char *path, const struct directory *dir)
{
	size_t length = strlen(dir->task.path);

	return path_name(path) == path + length + (length > 0);
}

static void scan_item(struct copier *copier, struct cursor *cursor, struct search *search)
{
	const struct item *item = search->item;

	if (cursor->done && path_is_below(item->path, cursor->done))
		return;
	climb_to(cursor, item->path);
	if (!search->found.node || !is_directly_in(item->path, cursor->dir)) {
		if (search->found.node)
			nfsc_error_set(&search->error, ENOENT, "cannot look up its directory");
		if (search->error.code == ENOENT && path_spelling_hint(item->path))
			failure_hint(&search->error, path_spelling_hint(item->path));
		if (item->named || search->error.kind == NFSC_KIND_UNREACHABLE)
			outcome_fail(copier, search->source, item->path, AT_NAME, &search->error);
		return;
	}
	int verdict = scan_judge(search->source, item->path, &search->found.attrs);
	struct directory *dir = scan_entry(cursor->dir, item->path, &search->found,
	                                   item->named ? verdict : verdict & NFSC_ENTER);

	if (!dir)
		return;
	cursor->dir = dir;
	if (verdict & NFSC_ENTER && item->named && copier->settings.recursive)
		scan_walk(dir);
	if (!(verdict & NFSC_ENTER) || dir->lists)
		cursor->done = item->path;
}

static void scan_batch(struct copier *copier, struct cursor *cursor, struct search *searches,
                       const struct item *items, size_t count)
{
	const struct source *source = cursor->dir->task.source;

	for (size_t i = 0; i < count; i++) {
		searches[i].item = &items[i];
		searches[i].source = source;
	}
	pool_for_each(&source->copier->pool, count, look_up, searches);
	for (size_t i = 0; i < count; i++) {
		scan_item(copier, cursor, &searches[i]);
		source->root.tree->unref(searches[i].found.node);
	}
}

void items_scan(struct directory *top)
{
	struct copier *copier = top->task.copier;
	char *const *paths = copier->settings.paths;
	struct cursor cursor = {.dir = top};
	struct vector vector = {0};

	if (copier->settings.path_count > 0 && !*paths[0] && copier->settings.recursive) {
		scan_walk(top);
		return;
	}
	for (size_t i = 0; i < copier->settings.path_count; i++)
		add_path(copier, &vector, paths[i], i > 0 ? paths[i - 1] : "");

	struct item *items = vector.items;
	struct search *searches = outcome_need(copier, calloc(BATCH, sizeof *searches));

	for (size_t i = 0; searches && i < vector.count && !copier_is_stopped(copier); i += BATCH)
		scan_batch(copier, &cursor, searches, items + i, LESSER(vector.count - i, BATCH));
	climb_to(&cursor, "");
	free(searches);
	for (size_t i = 0; i < vector.count; i++)
		free(items[i].path);
	free(items);
}
