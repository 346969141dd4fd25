#include "overlap.h"

#include "../../common/attrs.h"
#include "../../common/failure.h"
#include "../../common/path.h"
#include "../../common/times.h"
#include "../../tree/experiment.h"
#include "base/hash.h"
#include "base/vector.h"
#include "task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Where one directory of DEST would show in SOURCE, if the two overlapped. */
struct candidates {
	struct vector views; /* of struct place */
	bool lacks_memory;
	bool is_certain;
	bool is_strong; /* enough to refuse where no experiment can be made */
};

/* On a server the path tells, which also ends the climb if the fileids are nonsense. */
static bool is_top(const struct tree_item *dir, const struct tree_item *below)
{
	const nfsc_node *node = (const nfsc_node *)dir->node;

	if (!dir->tree->client)
		return below && identity_judge(dir, below) == IDENTITY_SAME;
	return nfsc_node_handle(node)->size == 0 ||
	       (below && strlen(nfsc_node_path(node)) >=
	                         strlen(nfsc_node_path((const nfsc_node *)below->node)));
}

int ancestry_trace(struct ancestry *ancestry, struct tree *tree, struct tree_node *dir,
                   nfsc_error *error)
{
	struct place next = place_of(tree, dir);

	for (;;) {
		const struct tree_item *below =
			ancestry->count ? &ancestry->directories[ancestry->count - 1] : NULL;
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
		struct tree_item *grown =
			realloc(ancestry->directories, (ancestry->count + 1) * sizeof found);

		if (!grown) {
			tree->unref(found.node);
			return outcome_no_memory(error);
		}
		ancestry->directories = grown;
		ancestry->directories[ancestry->count++] = found;
		next = place_at(tree, found.node, "..");
	}
}

void ancestry_free(struct ancestry *ancestry)
{
	for (size_t i = 0; i < ancestry->count; i++)
		ancestry->directories[i].tree->unref(ancestry->directories[i].node);
	free(ancestry->directories);
}

/* When two directories count as possibly the same, so that an experiment is made. */
enum threshold { IF_FILEIDS_EQUAL, IF_UNKNOWN, IF_VIEWS_DIFFER };

/* `ours` is in DEST and `theirs` in SOURCE. If they are one, `below` leads from `theirs` to us. */
static void add_candidate(struct copier *copier, struct candidates *candidates,
                          const struct tree_item *ours, const struct tree_item *theirs,
                          const char *below, enum threshold threshold)
{
	enum identity identity = identity_judge(ours, theirs);
	bool ids_equal =
		identity == IDENTITY_UNKNOWN && fileids_equal(&ours->attrs, &theirs->attrs);

	candidates->is_certain |= identity == IDENTITY_SAME;
	/* Two servers that number files by path, and have no ctime, can agree by chance. */
	candidates->is_strong |= ids_equal && identity_times_agree(&ours->attrs, &theirs->attrs) &&
	                         (!copier->settings.dry_run ||
	                          time_compare(ours->attrs.mtime, ours->attrs.ctime) != 0 ||
	                          !ours->tree->client || !theirs->tree->client);
	if (ids_equal || (identity == IDENTITY_UNKNOWN && threshold >= IF_UNKNOWN) ||
	    (threshold == IF_VIEWS_DIFFER && !identity_is_one_view(ours, theirs))) {
		struct place *view = vector_add(&candidates->views, sizeof *view);

		candidates->lacks_memory |= !view;
		if (view)
			*view = place_at(theirs->tree, theirs->node, below);
	}
}

/* Whether `dir` is one of the views: 1, 0 or a negative errno value. */
static int is_among(struct copier *copier, struct candidates *candidates, struct tree_node *dir,
                    nfsc_error *error)
{
	int result = candidates->is_certain;

	if (!result && candidates->views.count > 0 && copier->settings.dry_run)
		result = candidates->is_strong;
	else if (!result && candidates->views.count > 0)
		result = experiment_is_among(place_of(copier->dest.tree, dir),
		                             candidates->views.items, candidates->views.count,
		                             error);
	free(candidates->views.items);
	if (candidates->lacks_memory)
		return outcome_no_memory(error);
	if (result < 0 && error->kind != NFSC_KIND_UNREACHABLE && result != -ECANCELED)
		return candidates->is_strong;
	return result;
}

/* Whether `from` is the directory that DEST is or goes into, or one above that. */
static int holds_dest(struct copier *copier, const struct tree_item *from, enum threshold threshold,
                      nfsc_error *error)
{
	const struct ancestry *ancestry = &copier->dest.ancestry;
	const char *path = copier->dest.holder_path;
	const char *below = path + strlen(path);
	struct candidates candidates = {0};

	for (size_t i = 0; i < ancestry->count; i++) {
		add_candidate(copier, &candidates, &ancestry->directories[i], from,
		              below + (*below == '/'), threshold);
		while (below > path && *--below != '/')
			continue;
	}
	return is_among(copier, &candidates, destination_holder(copier), error);
}

static int lies_in_dest(const struct source *source, enum threshold threshold, nfsc_error *error)
{
	struct copier *copier = source->copier;
	struct candidates candidates = {0};

	for (size_t i = 0; i < source->ancestry.count && copier->dest.found.node; i++)
		add_candidate(copier, &candidates, &copier->dest.found,
		              &source->ancestry.directories[i], "", threshold);
	return is_among(copier, &candidates, copier->dest.found.node, error);
}

static int check_both_ways(const struct source *source, enum threshold threshold, nfsc_error *error)
{
	int result = holds_dest(source->copier, &source->root, threshold, error);

	if (result > 0)
		return failure_refuse(error, "cannot copy a directory into itself",
		                      "DEST is, or lies in, SOURCE");
	if (result == 0 && (result = lies_in_dest(source, threshold, error)) > 0)
		return failure_refuse(error, "cannot mirror",
		                      "SOURCE lies in DEST, so --delete would remove it");
	return result;
}

/* A small server with no export list, such as rclone, has its own fileids, and old attributes. */
static bool lists_from_cache(const struct tree *tree)
{
	const nfsc_export *export;

	return tree->client && nfsc_get_version(tree->client, NULL) == 3 &&
	       nfsc_get_export(tree->client, 0, &export, NULL) == -ENOTSUP;
}

/* Of the names, sizes and times in a directory. 0 if it is empty, or cannot be listed. */
static uint64_t fingerprint(const struct tree_item *directory)
{
	struct tree *tree = directory->tree;
	struct tree_entry entry;
	nfsc_error ignored;
	struct tree_walk *walk =
		tree->walk(place_of(tree, directory->node), 0, NULL, NULL, &ignored);
	uint64_t sum = 0;

	while (walk && walk->next(walk, &entry, &ignored) > 0) {
		const nfsc_attrs *attrs = entry.attrs;
		uint64_t seed = attrs && attrs->type == NFSC_TYPE_FILE
		                        ? attrs->size ^ (uint64_t)attrs->mtime.seconds << 24
		                        : 0;

		sum += hash_bytes(seed, entry.path, strlen(entry.path));
	}
	if (walk)
		walk->end(walk);
	return sum;
}

int overlap_check(struct source *source, nfsc_error *error)
{
	struct copier *copier = source->copier;

	if (copier->settings.prune && lists_from_cache(source->root.tree))
		source->fingerprint = fingerprint(&source->root);
	if (copier->settings.prune &&
	    ancestry_trace(&source->ancestry, source->root.tree, source->root.node, error) < 0)
		return -error->code;
	return check_both_ways(
		source, lists_from_cache(copier->dest.tree) ? IF_VIEWS_DIFFER : IF_UNKNOWN, error);
}

int overlap_check_thoroughly(const struct source *source, nfsc_error *error)
{
	return check_both_ways(source, IF_VIEWS_DIFFER, error);
}

/* Through a symlink or a second export, a walk can come upon DEST although the paths differ. */
int overlap_check_source_directory(struct copier *copier, const struct tree_item *from,
                                   nfsc_error *error)
{
	int result = holds_dest(copier, from, IF_FILEIDS_EQUAL, error);

	return result <= 0 ? result
	                   : FAIL_AS(error, NFSC_KIND_FAILED, EINVAL,
	                             "cannot copy a directory into itself");
}

/* Where a server's cache hides an experiment, only their entries tell two directories apart. */
static int check_unlike_source(const struct source *source, const struct tree_item *old,
                               nfsc_error *error)
{
	if (!source->fingerprint || identity_is_one_view(old, &source->root) ||
	    fingerprint(old) != source->fingerprint)
		return 0;
	failure_refuse(error, "cannot copy",
	               "this directory holds just what SOURCE does, and may be it");
	failure_hint(error, "if it is only an old copy, remove or exclude it");
	return -EINVAL;
}

int overlap_check_old_directory(const struct source *source, const struct tree_item *from,
                                const struct tree_item *old, nfsc_error *error)
{
	struct copier *copier = source->copier;
	struct candidates candidates = {0};

	add_candidate(copier, &candidates, old, &source->root, "", IF_UNKNOWN);
	add_candidate(copier, &candidates, old, from, "", IF_FILEIDS_EQUAL);
	for (size_t i = 1; i < source->ancestry.count; i++)
		add_candidate(copier, &candidates, old, &source->ancestry.directories[i], "",
		              IF_FILEIDS_EQUAL);

	int result = is_among(copier, &candidates, old->node, error);

	if (result == 0)
		return check_unlike_source(source, old, error);
	return result < 0 ? result
	                  : failure_refuse(error, "cannot copy",
	                                   "this directory is, or holds, the source");
}

/* A wrong "no" costs nothing: a file that is copied onto itself keeps its bytes. */
bool overlap_is_same_file(const struct source *source, const struct tree_item *old,
                          struct place holder, const char *name)
{
	struct place view = source->operand.place;
	nfsc_error ignored;

	if (source->copier->settings.dry_run || strcmp(path_name(view.name), name) != 0 ||
	    identity_judge(&source->root, old) != IDENTITY_UNKNOWN)
		return false;

	char *dir = path_directory(view.name);

	view.name = dir;

	bool is_same = dir && experiment_is_among(holder, &view, 1, &ignored) > 0;

	free(dir);
	return is_same;
}

int overlap_holds(const struct tree_item *outer, const struct tree_item *inner, nfsc_error *error)
{
	struct ancestry ancestry = {0};
	int result = ancestry_trace(&ancestry, inner->tree, inner->node, error);

	for (size_t i = 0; result == 0 && i < ancestry.count; i++) {
		const struct tree_item *above = &ancestry.directories[i];

		result = identity_is_likely_same(outer, above) &&
		         (identity_is_one_view(outer, above) ||
		          identity_times_agree(&outer->attrs, &above->attrs));
	}
	ancestry_free(&ancestry);
	return result;
}
