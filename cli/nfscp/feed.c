#include "feed.h"

#include "../common/partial_name.h"
#include "../common/path.h"
#include "../common/rules.h"
#include "backlog.h"
#include "decide.h"
#include "entry.h"
#include "halt.h"
#include "outcome.h"
#include "passes.h"
#include "settings.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct feed {
	struct folder *top;
	void *open; /* a search tree of the folders below it that have not been left, by path */
};

static bool met_entries;

bool feed_met_entries(void)
{
	return met_entries;
}

int feed_judge(const struct source *source, const char *path, const nfsc_attrs *attrs)
{
	if (choice_skips_snapshots(&source->choice, path, attrs) && !passes_note(path, attrs))
		outcome_done(source, path, ACTION_SKIP, 0);
	return choice_judge((void *)&source->choice, path, attrs);
}

static void refuse_if_it_holds_dest(struct folder *folder)
{
	nfsc_error error;

	if (overlap_check_source_directory(&folder->task.from, &error) == 0)
		return;
	folder->failed = true;
	outcome_fail_task(&folder->task, AT_SOURCE, &error);
}

struct folder *feed_entry(struct folder *parent, const char *path, const struct tree_item *from,
                          int verdict)
{
	const struct source *source = parent->task.source;

	backlog_wait();
	if (from->attrs.type != NFSC_TYPE_DIRECTORY) {
		if (verdict & NFSC_REPORT && decide_is_ours(path, &from->attrs))
			entry_add(source, parent, path, from);
		return NULL;
	}
	struct folder *folder = folder_new(source, parent, path, from);

	if (folder) {
		folder->wanted = verdict & NFSC_REPORT;
		folder->task.is_repeat = passes_note(path, &from->attrs);
		refuse_if_it_holds_dest(folder);
	}
	return folder;
}

/* A folder that is only passed through is reported too: it may have to be made. */
static int filter(void *context, const char *path, const nfsc_attrs *attrs)
{
	const struct folder *top = context;
	char *whole = *top->task.path ? outcome_need(path_join(top->task.path, path)) : NULL;
	int verdict = feed_judge(top->task.source, whole ? whole : path, attrs);

	free(whole);
	if (!is_partial_name(path) && !(attrs && (is_open_elsewhere(path, attrs) ||
	                                          (!verdict && rules_is_snapshot(path, attrs)))))
		met_entries = true;
	return verdict ? verdict | NFSC_REPORT : 0;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct task *)a)->path, ((const struct task *)b)->path);
}

static struct folder *find_open(struct feed *feed, char *path)
{
	struct folder **found = tfind(&(struct task){.path = path}, &feed->open, by_path);

	return found ? *found : strcmp(path, feed->top->task.path) == 0 ? feed->top : NULL;
}

static struct folder *find_parent(struct feed *feed, char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash)
		return feed->top;
	*slash = '\0';

	struct folder *parent = find_open(feed, path);

	*slash = '/';
	return parent;
}

static void leave(struct feed *feed, struct folder *folder)
{
	tdelete(folder, &feed->open, by_path);
	folder_close(folder);
}

static void take_found(struct feed *feed, char *path, const struct tree_entry *entry)
{
	struct tree_item from = {feed->top->task.from.tree, entry->node, *entry->attrs};
	struct folder *parent = find_parent(feed, path);
	bool is_folder = from.attrs.type == NFSC_TYPE_DIRECTORY;
	int verdict =
		is_folder ? feed_judge(feed->top->task.source, path, &from.attrs) : NFSC_REPORT;
	struct folder *folder = parent ? feed_entry(parent, path, &from, verdict) : NULL;

	if (!folder)
		return;
	folder->lists = verdict & NFSC_ENTER;
	if (!folder->lists || !outcome_need(tsearch(folder, &feed->open, by_path)))
		folder_close(folder);
}

/* What could not be read is not known to be gone, so --delete must spare it. */
static void take_error(struct feed *feed, char *path, const nfsc_error *error)
{
	const struct source *source = feed->top->task.source;
	struct folder *folder = find_open(feed, path);
	struct folder *parent = find_parent(feed, path);

	if (folder)
		folder->incomplete = true;
	else if (!feed_judge(source, path, NULL))
		return;
	else if (parent)
		entry_add(source, parent, path, &(struct tree_item){0});
	folder_note_lack(folder ? folder : parent);
	outcome_fail(source, path, AT_SOURCE, error);
}

static void take(struct feed *feed, const struct tree_entry *entry)
{
	char *path = outcome_need(path_join(feed->top->task.path, entry->path));
	struct folder *folder;

	if (!path)
		return;
	if (entry->event == NFSC_ENTRY_FOUND)
		take_found(feed, path, entry);
	else if (entry->event == NFSC_ENTRY_ERROR)
		take_error(feed, path, entry->error);
	else if ((folder = find_open(feed, path)) && folder != feed->top)
		leave(feed, folder);
	free(path);
}

/* For a walk that has ended early. All are started first, while their parents are still open. */
static void start_unfinished(const void *node, VISIT visit, int depth)
{
	struct folder *folder = *(struct folder *const *)node;

	(void)depth;
	if (visit == postorder || visit == leaf) {
		folder->incomplete = true;
		folder_start(folder);
	}
}

static void close_unfinished(void *folder)
{
	folder_close(folder);
}

void feed_walk(struct folder *top)
{
	uint32_t flags = NFSC_WALK_RECURSIVE | NFSC_WALK_LEAVE;
	struct feed feed = {.top = top};
	struct tree *tree = top->task.from.tree;
	struct tree_entry entry;
	nfsc_error error;
	int result = -1;
	struct tree_walk *walk =
		tree->walk(place_of(tree, top->task.from.node),
	                   flags | (settings.follow ? NFSC_WALK_FOLLOW : 0), filter, top, &error);

	top->lists = true;
	while (walk && (result = walk->next(walk, &entry, &error)) > 0 && !halted() && !top->failed)
		take(&feed, &entry);
	if (walk)
		walk->end(walk);
	if (result < 0)
		outcome_fail_task(&top->task, AT_SOURCE, &error);
	top->incomplete = result != 0;
	twalk(feed.open, start_unfinished);
	tdestroy(feed.open, close_unfinished);
}
