#include "start.h"

#include "../common/failure.h"
#include "../common/jobs.h"
#include "core/aside.h"
#include "entry.h"
#include "metadata/metadata.h"
#include "prune.h"
#include "scan.h"
#include "stage.h"

#include <errno.h>
#include <search.h>
#include <string.h>

/* Whether DEST can become a copy of the source. */
static int check_fit(const struct source *source, nfsc_error *error)
{
	struct copier *copier = source->copier;
	bool exists = copier->dest.found.attrs.type || copier->dest.stream;

	if (source_is_directory(source) && exists && !destination_is_directory(copier))
		return nfsc_error_set(error, ENOTDIR, "cannot copy a directory onto it");
	if (!source_is_directory(source) && destination_is_directory(copier))
		return nfsc_error_set(error, EISDIR, "cannot copy a file onto it");
	if (!source_is_directory(source) && copier->dest.wants_directory)
		return nfsc_error_set(error, exists ? ENOTDIR : ENOENT, "cannot copy into it");
	if (copier->dest.stream &&
	    identity_judge(&source->root, &copier->dest.found) == IDENTITY_SAME)
		return failure_refuse(error, "cannot copy",
		                      "the source and the destination are the same file");
	if (copier->dest.stream && source->root.attrs.type != NFSC_TYPE_FILE)
		return failure_refuse(error, "cannot write",
		                      "the source is no regular file; -L follows a symlink");
	return 0;
}

/* A later pass finds DEST as the earlier ones have left it. */
static void copy_directory(struct source *source, struct directory *holder)
{
	struct copier *copier = source->copier;
	bool is_dest =
		!source->inside && destination_is_directory(copier) && !copier->dest.is_pretended;
	struct directory *top = directory_new(source, is_dest ? NULL : holder, "", &source->root);

	if (!top)
		return;
	top->wanted = !copier->settings.has_paths || !is_dest;
	top->task.old_known = !source->inside;
	top->task.is_repeat = passes_note(copier, "", &source->root.attrs);
	if (!source->inside && copier->dest.found.node) {
		top->task.old = copier->dest.found;
		copier->dest.tree->ref(copier->dest.found.node);
	}
	if (copier->settings.has_paths)
		items_scan(top);
	else
		scan_walk(top);
	directory_close(top);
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
	struct copier *copier = source->copier;
	nfsc_error error;

	if (refresh(&source->root, &error) < 0)
		outcome_fail(copier, source, "", AT_NAME, &error);
	else if (refresh(&copier->dest.found, &error) < 0)
		outcome_fail(copier, source, "", AT_DEST, &error);
	else
		copy_directory(source, NULL);
}

static void choose_entries(struct source *source)
{
	struct copier *copier = source->copier;

	copier->settings.init_choice(&source->choice, PARTIALS_SKIP, &source->operand,
	                             &source->root, 1);
	if (!copier->settings.prune)
		return;
	copier->settings.init_choice(&source->spared, PARTIALS_KEEP, &source->operand,
	                             &source->root, 1);
	source->spared.top_count = 0; /* whatever SOURCE is, DEST's snapshots stay */
}

static bool copy(struct source *source, struct directory *holder)
{
	struct copier *copier = source->copier;
	nfsc_error error;

	if (!source->inside && check_fit(source, &error) < 0) {
		outcome_fail(copier, source, "", AT_DEST, &error);
		return false;
	}
	if (source_is_directory(source) && overlap_check(source, &error) < 0) {
		outcome_fail(copier, source, "", AT_NAME, &error);
		return false;
	}
	backlog_wait(copier);
	if (source_is_directory(source)) {
		choose_entries(source);
		copy_directory(source, holder);
	} else if (decide_is_ours(copier, source->name, &source->root.attrs)) {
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
	struct copier *copier = source->copier;
	struct source **first =
		source->name ? outcome_need(copier, tsearch(source, names, by_name)) : NULL;
	nfsc_error error;

	if (first && *first == source)
		return true;
	if (!first || (source_is_directory(source) && source_is_directory(*first))) {
		stage_settle_directories(copier);
		return true;
	}
	FAIL_AS(&error, NFSC_KIND_FAILED, EEXIST, "cannot copy: %s has the same name",
	        (*first)->operand.text);
	if (identity_judge(&source->root, &(*first)->root) != IDENTITY_SAME)
		outcome_fail(copier, source, "", AT_NAME, &error);
	return false;
}

/* Whether DEST is to hold the sources, rather than become the one that there is. */
static bool goes_into_dest(struct copier *copier, const struct sources *sources)
{
	const struct source *first = &sources->items[0];

	if (sources->several || copier->settings.into_directory)
		return true;
	return copier->dest.wants_directory && first->name && !copier->settings.no_target_directory;
}

/* A flag that cannot go with a stream as DEST, or NULL. */
static const char *flag_that_needs_file(const struct copy_settings *settings)
{
	return settings->verify            ? "--verify"
	       : settings->resume          ? "--resume"
	       : settings->removes_sources ? "--remove-source-files"
	       : settings->link_dest       ? "--link-dest"
	       : settings->backup_dir      ? "--backup-dir"
	                                   : NULL;
}

static int find_destination(struct copier *copier, const struct sources *sources, nfsc_error *error)
{
	const char *flag = flag_that_needs_file(&copier->settings);

	if ((copier->settings.make_path && !copier->dest.stream &&
	     destination_make_path(copier, goes_into_dest(copier, sources), error) < 0) ||
	    destination_find(copier, sources->has_directory, error) < 0)
		return -error->code;
	if (copier->dest.stream && flag)
		return outcome_misuse(copier, &copier->dest.operand,
		                      "%s needs a file that can be read back", flag);
	if (destination_is_directory(copier) && operand_is_stream(&sources->items[0].operand))
		return outcome_misuse(
			copier, &copier->dest.operand,
			"standard input has no name to get in this directory; give it one");
	if (!(sources->several || copier->settings.into_directory) ||
	    destination_is_directory(copier))
		return 0;
	return nfsc_error_set(error, copier->dest.found.attrs.type ? ENOTDIR : ENOENT,
	                      sources->several ? "cannot copy several sources into it"
	                                       : "cannot copy into it");
}

/* For when every server has answered. */
static void suit_jobs_to_links(struct copier *copier, const struct sources *sources)
{
	uint32_t usual = copier_usual_jobs(copier);
	uint32_t jobs = jobs_for_link(copier->dest.tree->client, usual);

	for (size_t i = 0; i < sources->count; i++)
		if (sources->items[i].root.attrs.type)
			jobs = GREATER(jobs,
			               jobs_for_link(sources->items[i].root.tree->client, usual));
	if (jobs > usual && copier->settings.jobs == 0 && copier->pool.limit > 0)
		pool_raise_limit(&copier->pool, tree_job_limit(jobs));
}

static void forget(void *source)
{
	(void)source;
}

bool start_copying(struct copier *copier, struct sources *sources)
{
	void *names = NULL;
	bool any = false;
	bool began = false;
	nfsc_error error;

	for (size_t i = 0; i < sources->count; i++)
		any |= sources->items[i].root.attrs.type != 0;
	if (any && find_destination(copier, sources, &error) < 0) {
		if (!copier->misused)
			outcome_fail(copier, NULL, "", AT_DEST, &error);
		return false;
	}
	if (any && aside_open(copier, sources->items, sources->count) < 0)
		return false;
	if (any)
		suit_jobs_to_links(copier, sources);
	copier->prune.is_ahead = copier->settings.prunes_first && copier->dest.found.node;

	struct directory *holder = destination_holder(copier)
	                                   ? directory_for_node(copier, destination_holder(copier))
	                                   : NULL;

	for (size_t i = 0; i < sources->count && !copier_is_stopped(copier); i++) {
		struct source *source = &sources->items[i];

		source->inside &=
			destination_is_directory(copier) && !copier->settings.no_target_directory;
		if (source->root.attrs.type && wait_for_turn(source, &names))
			began |= copy(source, holder);
		if (!source->name && i + 1 < sources->count)
			stage_settle_directories(copier);
	}
	directory_release(holder);
	tdestroy(names, forget);
	return began;
}
