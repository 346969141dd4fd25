#include "scan.h"

#include "../common/partial_name.h"
#include "../common/path.h"
#include "entry.h"
#include "metadata/metadata.h"
#include "prune.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct scan {
	struct directory *top;
	void *open; /* a search tree of the directories below it that have not been left, by path */
};

int scan_judge(const struct source *source, const char *path, const nfsc_attrs *attrs)
{
	if (choice_skips_snapshots(&source->choice, path, attrs) &&
	    !passes_note(source->copier, path, attrs) && !source->copier->prune.is_ahead)
		outcome_done(source, path, ACTION_SKIP, 0);

	int verdict = choice_judge((void *)&source->choice, path, attrs);

	if (source->copier->settings.one_file_system && attrs &&
	    attrs->fsid != source->root.attrs.fsid)
		verdict &= ~NFSC_ENTER;
	return verdict;
}

static void refuse_if_it_holds_dest(struct directory *dir)
{
	nfsc_error error;

	if (overlap_check_source_directory(dir->task.copier, &dir->task.from, &error) == 0)
		return;
	dir->failed = true;
	outcome_fail_task(&dir->task, AT_SOURCE, &error);
}

struct directory *scan_entry(struct directory *parent, const char *path,
                             const struct tree_item *from, int verdict)
{
	struct copier *copier = parent->task.copier;
	const struct source *source = parent->task.source;

	backlog_wait(copier);
	if (from->attrs.type != NFSC_TYPE_DIRECTORY) {
		if (verdict & NFSC_REPORT && decide_is_ours(copier, path, &from->attrs))
			entry_add(source, parent, path, from);
		return NULL;
	}
	struct directory *dir = directory_new(source, parent, path, from);

	if (dir) {
		dir->wanted = verdict & NFSC_REPORT;
		dir->task.is_repeat = passes_note(copier, path, &from->attrs);
		refuse_if_it_holds_dest(dir);
	}
	return dir;
}

/* A directory that is only passed through is reported too: it may have to be made. */
static int filter(void *context, const char *path, const nfsc_attrs *attrs)
{
	const struct directory *top = context;
	char *whole = *top->task.path
	                      ? outcome_need(top->task.copier, path_join(top->task.path, path))
	                      : NULL;
	int verdict = scan_judge(top->task.source, whole ? whole : path, attrs);

	free(whole);
	if (!is_partial_name(path) &&
	    !(attrs && (is_open_elsewhere(path, attrs) ||
	                (!verdict && top->task.source->choice.is_snapshot(path, attrs)))))
		top->task.copier->source_has_entries = true;
	return verdict ? verdict | NFSC_REPORT : 0;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct task *)a)->path, ((const struct task *)b)->path);
}

static struct directory *find_open(struct scan *scan, char *path)
{
	struct directory **found = tfind(&(struct task){.path = path}, &scan->open, by_path);

	return found ? *found : strcmp(path, scan->top->task.path) == 0 ? scan->top : NULL;
}

static struct directory *find_parent(struct scan *scan, char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash)
		return scan->top;
	*slash = '\0';

	struct directory *parent = find_open(scan, path);

	*slash = '/';
	return parent;
}

static void leave(struct scan *scan, struct directory *dir)
{
	tdelete(dir, &scan->open, by_path);
	directory_close(dir);
}

static void take_found(struct scan *scan, char *path, const struct tree_entry *entry)
{
	struct tree_item from = {
		.tree = scan->top->task.from.tree, .node = entry->node, .attrs = *entry->attrs};
	struct directory *parent = find_parent(scan, path);
	bool is_directory = from.attrs.type == NFSC_TYPE_DIRECTORY;
	int verdict =
		is_directory ? scan_judge(scan->top->task.source, path, &from.attrs) : NFSC_REPORT;
	struct directory *dir = parent ? scan_entry(parent, path, &from, verdict) : NULL;

	if (!dir)
		return;
	dir->lists = verdict & NFSC_ENTER;
	if (!dir->lists ||
	    !outcome_need(scan->top->task.copier, tsearch(dir, &scan->open, by_path)))
		directory_close(dir);
}

/* What could not be read is not known to be gone, so --delete must spare it. */
static void take_error(struct scan *scan, char *path, const nfsc_error *error)
{
	const struct source *source = scan->top->task.source;
	struct directory *dir = find_open(scan, path);
	struct directory *parent = find_parent(scan, path);

	if (dir)
		dir->incomplete = true;
	else if (!scan_judge(source, path, NULL))
		return;
	else if (parent)
		entry_add(source, parent, path, &(struct tree_item){0});
	directory_note_failure(dir ? dir : parent);
	outcome_fail(source->copier, source, path, AT_SOURCE, error);
}

static void take(struct scan *scan, const struct tree_entry *entry)
{
	char *path =
		outcome_need(scan->top->task.copier, path_join(scan->top->task.path, entry->path));
	struct directory *dir;

	if (!path)
		return;
	if (entry->event == NFSC_ENTRY_FOUND)
		take_found(scan, path, entry);
	else if (entry->event == NFSC_ENTRY_ERROR)
		take_error(scan, path, entry->error);
	else if ((dir = find_open(scan, path)) && dir != scan->top)
		leave(scan, dir);
	free(path);
}

/* For a walk that has ended early. All are started first, while their parents are still open. */
static void start_unfinished(const void *node, VISIT visit, int depth)
{
	struct directory *dir = *(struct directory *const *)node;

	(void)depth;
	if (visit == postorder || visit == leaf) {
		dir->incomplete = true;
		directory_start(dir);
	}
}

static void close_unfinished(void *dir)
{
	directory_close(dir);
}

void scan_walk(struct directory *top)
{
	uint32_t flags = NFSC_WALK_RECURSIVE | NFSC_WALK_LEAVE;
	struct scan scan = {.top = top};
	struct tree *tree = top->task.from.tree;
	struct tree_entry entry;
	nfsc_error error;
	int result = -1;
	struct tree_walk *walk =
		tree->walk(place_of(tree, top->task.from.node),
	                   flags | (top->task.copier->settings.follow ? NFSC_WALK_FOLLOW : 0),
	                   filter, top, &error);

	top->lists = true;
	while (walk && (result = walk->next(walk, &entry, &error)) > 0 &&
	       !copier_is_stopped(top->task.copier) && !top->failed)
		take(&scan, &entry);
	if (walk)
		walk->end(walk);
	if (result < 0)
		outcome_fail_task(&top->task, AT_SOURCE, &error);
	top->incomplete = result != 0;
	twalk(scan.open, start_unfinished);
	tdestroy(scan.open, close_unfinished);
}
