#include "overlap.h"

#include "../common/attrs.h"
#include "../common/failure.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/times.h"
#include "../tree/experiment.h"
#include "destination.h"
#include "settings.h"
#include "task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Where one directory of DEST would show in SOURCE, if the two overlapped. */
struct suspicion {
	struct place *views;
	size_t count;
	bool is_certain;
	bool is_strong; /* enough to refuse where no experiment can be made */
};

/* On a server the path tells, which also ends the climb if the fileids are nonsense. */
static bool is_top(const struct tree_item *directory, const struct tree_item *below)
{
	const nfsc_node *node = (const nfsc_node *)directory->node;

	if (!directory->tree->client)
		return below && identity_judge(directory, below) == IDENTITY_SAME;
	return nfsc_node_handle(node)->size == 0 ||
	       (below && strlen(nfsc_node_path(node)) >=
	                         strlen(nfsc_node_path((const nfsc_node *)below->node)));
}

int lineage_trace(struct lineage *lineage, struct tree *tree, struct tree_node *directory,
                  nfsc_error *error)
{
	struct place next = place_of(tree, directory);

	for (;;) {
		const struct tree_item *below =
			lineage->count ? &lineage->directories[lineage->count - 1] : NULL;
		struct tree_item found = {.tree = tree};

		found.node = tree->lookup(next, 0, &found.attrs, error);
		if (!found.node) {
			bool barred = error->kind == NFSC_KIND_DENIED ||
			              error->kind == NFSC_KIND_NOT_FOUND;

			return below && barred ? 0 : -error->code;
		}
		if (is_top(&found, below)) {
			tree->unref(found.node);
			return 0;
		}
		lineage->directories =
			must_grow(lineage->directories, lineage->count, sizeof found);
		lineage->directories[lineage->count++] = found;
		next = (struct place){tree, found.node, ".."};
	}
}

void lineage_free(struct lineage *lineage)
{
	for (size_t i = 0; i < lineage->count; i++)
		lineage->directories[i].tree->unref(lineage->directories[i].node);
	free(lineage->directories);
}

/* How much it takes to raise the question. */
enum threshold { IF_FILEIDS_EQUAL, IF_UNKNOWN, IF_VIEWS_DIFFER };

/* `ours` is in DEST and `theirs` in SOURCE. If they are one, `below` leads from `theirs` to us. */
static void suspect(struct suspicion *suspicion, const struct tree_item *ours,
                    const struct tree_item *theirs, const char *below, enum threshold threshold)
{
	enum identity identity = identity_judge(ours, theirs);
	bool ids_equal =
		identity == IDENTITY_UNKNOWN && fileids_equal(&ours->attrs, &theirs->attrs);

	suspicion->is_certain |= identity == IDENTITY_SAME;
	/* A server that numbers files by their paths, and has no ctime, looks like any other such.
	 */
	suspicion->is_strong |=
		ids_equal && identity_times_agree(&ours->attrs, &theirs->attrs) &&
		(!settings.dry_run || time_compare(ours->attrs.mtime, ours->attrs.ctime) != 0 ||
	         !ours->tree->client || !theirs->tree->client);
	if (ids_equal || (identity == IDENTITY_UNKNOWN && threshold >= IF_UNKNOWN) ||
	    (threshold == IF_VIEWS_DIFFER && !identity_is_one_view(ours, theirs))) {
		suspicion->views =
			must_grow(suspicion->views, suspicion->count, sizeof(struct place));
		suspicion->views[suspicion->count++] =
			(struct place){theirs->tree, theirs->node, below};
	}
}

/* Returns 1 if `directory` is one of the views. */
static int settle(struct suspicion *suspicion, struct tree_node *directory, nfsc_error *error)
{
	int result = suspicion->is_certain;

	if (!result && suspicion->count > 0 && settings.dry_run)
		result = suspicion->is_strong;
	else if (!result && suspicion->count > 0)
		result = experiment_is_among(place_of(destination.tree, directory),
		                             suspicion->views, suspicion->count, error);
	free(suspicion->views);
	if (result < 0 && error->kind != NFSC_KIND_UNREACHABLE && result != -ECANCELED)
		return suspicion->is_strong;
	return result;
}

/* Whether `from` is the directory that DEST is or goes into, or one above that. */
static int holds_dest(const struct tree_item *from, enum threshold threshold, nfsc_error *error)
{
	const struct lineage *lineage = &destination.lineage;
	const char *path = destination.holder_path;
	const char *below = path + strlen(path);
	struct suspicion suspicion = {0};

	for (size_t i = 0; i < lineage->count; i++) {
		suspect(&suspicion, &lineage->directories[i], from, below + (*below == '/'),
		        threshold);
		while (below > path && *--below != '/')
			continue;
	}
	return settle(&suspicion, destination_holder(), error);
}

static int lies_in_dest(const struct source *source, enum threshold threshold, nfsc_error *error)
{
	struct suspicion suspicion = {0};

	for (size_t i = 0; i < source->lineage.count && destination.found.node; i++)
		suspect(&suspicion, &destination.found, &source->lineage.directories[i], "",
		        threshold);
	return settle(&suspicion, destination.found.node, error);
}

static int check_both_ways(const struct source *source, enum threshold threshold, nfsc_error *error)
{
	int result = holds_dest(&source->root, threshold, error);

	if (result > 0)
		return failure_refuse(error, "cannot copy a folder into itself",
		                      "DEST is, or lies in, SOURCE");
	if (result == 0 && (result = lies_in_dest(source, threshold, error)) > 0)
		return failure_refuse(error, "cannot mirror",
		                      "SOURCE lies in DEST, so --delete would remove it");
	return result;
}

int overlap_check(struct source *source, nfsc_error *error)
{
	if (settings.prune &&
	    lineage_trace(&source->lineage, source->root.tree, source->root.node, error) < 0)
		return -error->code;
	return check_both_ways(source, IF_UNKNOWN, error);
}

int overlap_check_thoroughly(const struct source *source, nfsc_error *error)
{
	return check_both_ways(source, IF_VIEWS_DIFFER, error);
}

/* Through a symlink or a second export, a walk can come upon DEST although the paths differ. */
int overlap_check_source_directory(const struct tree_item *from, nfsc_error *error)
{
	int result = holds_dest(from, IF_FILEIDS_EQUAL, error);

	return result <= 0 ? result
	                   : failure_set(error, NFSC_KIND_FAILED, EINVAL,
	                                 "cannot copy a folder into itself");
}

int overlap_check_old_directory(const struct source *source, const struct tree_item *from,
                                const struct tree_item *old, nfsc_error *error)
{
	struct suspicion suspicion = {0};

	suspect(&suspicion, old, &source->root, "", IF_UNKNOWN);
	suspect(&suspicion, old, from, "", IF_FILEIDS_EQUAL);
	for (size_t i = 1; i < source->lineage.count; i++)
		suspect(&suspicion, old, &source->lineage.directories[i], "", IF_FILEIDS_EQUAL);

	int result = settle(&suspicion, old->node, error);

	return result <= 0 ? result
	                   : failure_refuse(error, "cannot copy",
	                                    "this folder is, or holds, the source");
}

/* A wrong "no" costs nothing: a file that is copied onto itself keeps its bytes. */
bool overlap_is_same_file(const struct source *source, const struct tree_item *old,
                          struct place holder, const char *name)
{
	struct place view = source->operand.place;
	nfsc_error ignored;

	if (settings.dry_run || strcmp(path_name(view.name), name) != 0 ||
	    identity_judge(&source->root, old) != IDENTITY_UNKNOWN)
		return false;

	char *directory = must(path_folder(view.name));

	view.name = directory;

	bool is_same = experiment_is_among(holder, &view, 1, &ignored) > 0;

	free(directory);
	return is_same;
}
