#include "picks.h"

#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/list.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/report.h"
#include "feed.h"
#include "halt.h"
#include "outcome.h"
#include "settings.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024 };

/* An item, or a folder above one. */
struct pick {
	char *path;
	bool named;
	bool leads_on; /* the next pick is below it */
};

/* A batch of picks is looked up at once, and then fed in order. */
struct search {
	struct job job;
	const struct pick *pick;
	const struct source *source;
	struct tree_item found;
	nfsc_error error;
};

static struct pick *picks; /* in the order of a sorted walk */
static size_t pick_count;
static bool names_top;
static sem_t searched;

/* Drops "." and extra slashes, as find and tar leave them. The item can only get shorter. */
static void tidy(char *item)
{
	char *absolute = must(path_tidy(item));
	bool climbs = strstr(absolute, "/../") || strcmp(path_name(absolute), "..") == 0;

	stpcpy(item, absolute + 1);
	free(absolute);
	if (climbs)
		report_usage("%s: an item holds '..', but all must lie below SOURCE",
		             flags_files_from());
}

static int by_path(const void *a, const void *b)
{
	return path_compare(*(char *const *)a, *(char *const *)b);
}

static void add_pick(const char *item, size_t length)
{
	char *path = must(strndup(item, length));

	if (pick_count > 0)
		picks[pick_count - 1].leads_on = path_is_below(path, picks[pick_count - 1].path);
	picks = must_grow(picks, pick_count, sizeof *picks);
	picks[pick_count++] = (struct pick){.path = path, .named = !item[length]};
}

/* Adds an item, after those folders above it that the item before did not bring. */
static void add_item(const char *item, const char *before)
{
	for (const char *slash = strchr(item, '/'); slash; slash = strchr(slash + 1, '/')) {
		size_t length = (size_t)(slash - item);

		if (strncmp(item, before, length) != 0 || (before[length] && before[length] != '/'))
			add_pick(item, length);
	}
	if (strcmp(item, before) != 0)
		add_pick(item, strlen(item));
}

void picks_open(void)
{
	static struct list list; /* static, so that it is no leak if a bad item ends the program */

	list = list_read(flags_files_from(), flags_nul());
	for (size_t i = 0; i < list.count; i++) {
		if (strstr(list.items[i], "://") && nfsc_is_location(list.items[i]))
			report_usage("%s: '%s' is a location, but items are paths below SOURCE",
			             flags_files_from(), list.items[i]);
		tidy(list.items[i]);
		names_top |= !list.items[i][0];
	}
	if (list.count > 1)
		qsort(list.items, list.count, sizeof *list.items, by_path);
	for (size_t i = 0; i < list.count; i++)
		add_item(list.items[i], i > 0 ? list.items[i - 1] : "");
	list_free(&list);
	sem_init(&searched, 0, 0);
}

void picks_close(void)
{
	for (size_t i = 0; i < pick_count; i++)
		free(picks[i].path);
	free(picks);
}

static void look_up(struct job *job)
{
	struct search *search = (struct search *)job;
	const struct tree_item *root = &search->source->root;
	struct place place = {root->tree, root->node, search->pick->path};
	bool follow = settings.follow || search->pick->leads_on;

	search->found = (struct tree_item){.tree = root->tree};
	search->found.node = root->tree->lookup(place, follow ? 0 : NFSC_NOFOLLOW,
	                                        &search->found.attrs, &search->error);
	sem_post(&searched);
}

/* Where the picks have got to. */
struct cursor {
	struct folder *folder; /* the deepest that is open */
	const char *done;      /* all below this has been dealt with, or is left out */
};

static void climb_to(struct cursor *cursor, const char *path)
{
	while (*cursor->folder->task.path && !path_is_below(path, cursor->folder->task.path)) {
		struct folder *left = cursor->folder;

		cursor->folder = left->task.folder;
		folder_close(left);
	}
}

static bool is_directly_in(const char *path, const struct folder *folder)
{
	size_t length = strlen(folder->task.path);

	return path_name(path) == path + length + (length > 0);
}

static void feed_pick(struct cursor *cursor, struct search *search)
{
	const struct pick *pick = search->pick;

	if (cursor->done && path_is_below(pick->path, cursor->done))
		return;
	climb_to(cursor, pick->path);
	if (!search->found.node || !is_directly_in(pick->path, cursor->folder)) {
		if (search->found.node)
			nfsc_error_set(&search->error, ENOENT, "cannot look up its folder");
		if (search->error.code == ENOENT && path_spelling_hint(pick->path))
			failure_hint(&search->error, path_spelling_hint(pick->path));
		if (pick->named || search->error.kind == NFSC_KIND_UNREACHABLE)
			outcome_fail(search->source, pick->path, AT_NAME, &search->error);
		return;
	}
	int verdict = feed_judge(search->source, pick->path, &search->found.attrs);
	struct folder *folder = feed_entry(cursor->folder, pick->path, &search->found,
	                                   pick->named ? verdict : verdict & NFSC_ENTER);

	if (!folder)
		return;
	cursor->folder = folder;
	if (verdict & NFSC_ENTER && pick->named && settings.recursive)
		feed_walk(folder);
	if (!(verdict & NFSC_ENTER) || folder->lists)
		cursor->done = pick->path;
}

static void feed_batch(struct cursor *cursor, struct search *searches, size_t first, size_t count)
{
	const struct source *source = cursor->folder->task.source;

	for (size_t i = 0; i < count; i++) {
		searches[i].pick = &picks[first + i];
		searches[i].source = source;
		pool_submit(&searches[i].job, look_up);
	}
	for (size_t waited = 0; waited < count;)
		waited += sem_wait(&searched) == 0;
	for (size_t i = 0; i < count; i++) {
		feed_pick(cursor, &searches[i]);
		source->root.tree->unref(searches[i].found.node);
	}
}

void picks_feed(struct folder *top)
{
	struct cursor cursor = {.folder = top};

	if (names_top && settings.recursive) {
		feed_walk(top);
		return;
	}
	struct search *searches = outcome_need(calloc(BATCH, sizeof *searches));

	for (size_t i = 0; searches && i < pick_count && !halted(); i += BATCH)
		feed_batch(&cursor, searches, i, pick_count - i < BATCH ? pick_count - i : BATCH);
	climb_to(&cursor, "");
	free(searches);
}
