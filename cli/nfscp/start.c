#include "start.h"

#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/report.h"
#include "backlog.h"
#include "decide.h"
#include "destination.h"
#include "entry.h"
#include "feed.h"
#include "halt.h"
#include "outcome.h"
#include "passes.h"
#include "picks.h"
#include "settings.h"
#include "stage.h"

#include <errno.h>
#include <search.h>
#include <string.h>

/* Whether DEST can become a copy of the source. */
static int check_fit(const struct source *source, nfsc_error *error)
{
	bool exists = destination.found.attrs.type || destination.stream;

	if (source_is_folder(source) && exists && !destination_is_folder())
		return nfsc_error_set(error, ENOTDIR, "cannot copy a folder onto it");
	if (!source_is_folder(source) && destination_is_folder())
		return nfsc_error_set(error, EISDIR, "cannot copy a file onto it");
	if (!source_is_folder(source) && destination.wants_folder)
		return nfsc_error_set(error, exists ? ENOTDIR : ENOENT, "cannot copy into it");
	if (destination.stream &&
	    identity_judge(&source->root, &destination.found) == IDENTITY_SAME)
		return failure_refuse(error, "cannot copy",
		                      "the source and the destination are the same file");
	if (destination.stream && source->root.attrs.type != NFSC_TYPE_FILE)
		return failure_refuse(error, "cannot write",
		                      "the source is no regular file; -L follows a symlink");
	return 0;
}

/* A later pass finds DEST as the earlier ones have left it. */
static void copy_folder(struct source *source, struct folder *holder)
{
	bool is_dest = !source->inside && destination_is_folder();
	struct folder *top = folder_new(source, is_dest ? NULL : holder, "", &source->root);

	if (!top)
		return;
	top->wanted = !flags_files_from() || !is_dest;
	top->task.old_known = !source->inside;
	top->task.is_repeat = passes_note("", &source->root.attrs);
	if (!source->inside && destination.found.node) {
		top->task.old = destination.found;
		destination.tree->ref(destination.found.node);
	}
	if (flags_files_from())
		picks_feed(top);
	else
		feed_walk(top);
	folder_close(top);
}

static int refresh(struct tree_item *item, nfsc_error *error)
{
	struct tree_node *node =
		item->tree->lookup(place_of(item->tree, item->node), 0, &item->attrs, error);

	item->tree->unref(node);
	return node ? 0 : -error->code;
}

/* Deletions are due only where DEST was a directory already. */
void start_again(struct source *source)
{
	nfsc_error error;

	if (refresh(&source->root, &error) < 0)
		outcome_fail(source, "", AT_NAME, &error);
	else if (refresh(&destination.found, &error) < 0)
		outcome_fail(source, "", AT_DEST, &error);
	else
		copy_folder(source, NULL);
}

static void choose_entries(struct source *source)
{
	choice_init(&source->choice, PARTIALS_SKIP, &source->operand, &source->root, 1);
	if (!settings.prune)
		return;
	choice_init(&source->spared, PARTIALS_KEEP, &source->operand, &source->root, 1);
	source->spared.top_count = 0; /* whatever SOURCE is, DEST's snapshots stay */
}

static bool copy(struct source *source, struct folder *holder)
{
	nfsc_error error;

	if (!source->inside && check_fit(source, &error) < 0) {
		outcome_fail(source, "", AT_DEST, &error);
		return false;
	}
	if (source_is_folder(source) && overlap_check(source, &error) < 0) {
		outcome_fail(source, "", AT_NAME, &error);
		return false;
	}
	backlog_wait();
	if (source_is_folder(source)) {
		choose_entries(source);
		copy_folder(source, holder);
	} else if (decide_is_ours(source->name, &source->root.attrs)) {
		entry_add(source, holder, "", &source->root);
	}
	return true;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct source *)a)->name, ((const struct source *)b)->name);
}

/* Sources that can meet in DEST go in turn. As in cp, none replaces a file just copied. */
static bool wait_for_turn(struct source *source, void **names)
{
	struct source **first = source->name ? outcome_need(tsearch(source, names, by_name)) : NULL;
	nfsc_error error;

	if (first && *first == source)
		return true;
	if (!first || (source_is_folder(source) && source_is_folder(*first))) {
		stage_settle_directories();
		return true;
	}
	failure_set(&error, NFSC_KIND_FAILED, EEXIST, "cannot copy: %s has the same name",
	            (*first)->operand.text);
	if (identity_judge(&source->root, &(*first)->root) != IDENTITY_SAME)
		outcome_fail(source, "", AT_NAME, &error);
	return false;
}

static int find_destination(const struct sources *sources, nfsc_error *error)
{
	if (destination_find(sources->has_folder, error) < 0)
		return -error->code;
	if (destination.stream && (settings.verify || settings.resume))
		report_usage("%s: %s needs a file that can be read back", destination.operand.text,
		             settings.verify ? "--verify" : "--resume");
	if (destination_is_folder() && operand_is_stream(&sources->items[0].operand))
		report_usage("%s: standard input has no name to get in this folder; give it one",
		             destination.operand.text);
	if (!sources->several || destination_is_folder())
		return 0;
	return nfsc_error_set(error, destination.found.attrs.type ? ENOTDIR : ENOENT,
	                      "cannot copy several sources into it");
}

static void forget(void *source)
{
	(void)source;
}

bool start_copying(struct sources *sources)
{
	void *names = NULL;
	bool any = false;
	bool began = false;
	nfsc_error error;

	for (size_t i = 0; i < sources->count; i++)
		any |= sources->items[i].root.attrs.type != 0;
	if (any && find_destination(sources, &error) < 0) {
		outcome_fail(NULL, "", AT_DEST, &error);
		return false;
	}
	struct folder *holder = destination_holder() ? folder_holder(destination_holder()) : NULL;

	for (size_t i = 0; i < sources->count && !halted(); i++) {
		struct source *source = &sources->items[i];

		source->inside &= destination_is_folder() && !settings.no_target_folder;
		if (source->root.attrs.type && wait_for_turn(source, &names))
			began |= copy(source, holder);
		if (!source->name && i + 1 < sources->count)
			stage_settle_directories();
	}
	folder_release(holder);
	tdestroy(names, forget);
	return began;
}
