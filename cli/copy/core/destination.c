#include "destination.h"

#include "../../common/failure.h"
#include "../../common/path.h"
#include "../../tree/experiment.h"
#include "../../tree/parents.h"
#include "task.h"

#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SYMLINKS_MAX = 40 };

bool destination_is_in_group(struct copier *copier, uint32_t gid)
{
	const char *groups = copier->settings.groups;
	char *end;

	if (gid == copier->settings.gid)
		return true;
	for (; groups && *groups; groups = end + (*end != '\0'))
		if (strtoul(groups, &end, 10) == gid)
			return true;
	return !groups && group_member(gid);
}

static int64_t learn_once(struct copier *copier, _Atomic int64_t *known,
                          int64_t (*experiment)(struct place, nfsc_error *), struct tree_node *dir)
{
	nfsc_error ignored; /* the next directory gets another try */

	pthread_mutex_lock(&copier->dest.experiment_lock);
	if (*known == 0 && !copier->settings.dry_run && copier_defer_exit(copier)) {
		int64_t result = experiment(place_of(copier->dest.tree, dir), &ignored);

		*known = result > 0 ? result : 0;
		copier_allow_exit(copier);
	}
	pthread_mutex_unlock(&copier->dest.experiment_lock);
	return *known;
}

int64_t destination_time_step(struct copier *copier, struct tree_node *dir)
{
	return learn_once(copier, &copier->dest.time_step, experiment_time_step, dir);
}

enum { SYMLINK_TIMES_LOST = 1, SYMLINK_TIMES_KEPT };

static int64_t try_symlink_times(struct place dir, nfsc_error *error)
{
	int result = experiment_keeps_symlink_times(dir, error);

	return result < 0 ? result : result ? SYMLINK_TIMES_KEPT : SYMLINK_TIMES_LOST;
}

bool destination_keeps_symlink_times(struct copier *copier, struct tree_node *dir)
{
	return !copier->dest.tree->client ||
	       learn_once(copier, &copier->dest.symlink_times, try_symlink_times, dir) ==
	               SYMLINK_TIMES_KEPT;
}

void destination_init(struct destination *dest, const struct operand *operand)
{
	*dest = (struct destination){.operand = *operand,
	                             .tree = operand->place.tree,
	                             .found.tree = operand->place.tree,
	                             .stream = operand_is_stream(operand),
	                             .wants_directory = path_ends_with_slash(operand->place.name),
	                             .precision = {.claimed = 1, .seen = 1},
	                             .experiment_lock = PTHREAD_MUTEX_INITIALIZER};
}

bool destination_is_directory(struct copier *copier)
{
	return copier->dest.found.attrs.type == NFSC_TYPE_DIRECTORY;
}

struct tree_node *destination_holder(struct copier *copier)
{
	return destination_is_directory(copier) && !copier->dest.is_pretended
	               ? copier->dest.found.node
	               : copier->dest.parent;
}

static bool look(struct copier *copier, struct place place, uint32_t flags, nfsc_error *error)
{
	nfsc_attrs attrs;
	struct tree_node *node = place.tree->lookup(place, flags, &attrs, error);

	place.tree->unref(copier->dest.found.node);
	copier->dest.found.node = node;
	copier->dest.found.attrs = node ? attrs : (nfsc_attrs){0};
	return node != NULL;
}

/* Makes `parent` and `name` stand for `place`. If that is missing, `error` has said why. */
static int split(struct copier *copier, struct place place, nfsc_error *error)
{
	char *dir = path_directory(place.name);
	nfsc_error parent_error;

	if (!dir)
		return outcome_no_memory(error);
	struct tree_node *parent = place.tree->lookup(
		place_at(place.tree, place.at, *dir ? dir : "."), 0, NULL, &parent_error);

	free(dir);
	place.tree->unref(copier->dest.parent);
	free(copier->dest.name);
	copier->dest.parent = parent;
	copier->dest.name = strdup(path_name(place.name));
	if (!copier->dest.name)
		return outcome_no_memory(error);
	if (!parent) {
		*error = parent_error;
		if (error->code == ENOENT)
			failure_hint(error, "the directory that it would go into does not exist");
		return -error->code;
	}
	bool above_exports = place.tree->client && !nfsc_node_export((nfsc_node *)parent);

	return above_exports && !copier->dest.found.node ? -ENOENT : 0;
}

/* The name that such a link shows may be gone, and whoever holds the descriptor sees no rename. */
static bool names_descriptor(struct place place)
{
	static const char *const patterns[] = {"/dev/stderr", "/dev/fd/*", "/proc/*/fd/*"};

	for (size_t i = 0; !place.tree->client && i < sizeof patterns / sizeof *patterns; i++)
		if (fnmatch(patterns[i], place.name, FNM_PATHNAME) == 0)
			return true;
	return false;
}

enum step { STEP_LAST, STEP_SYMLINK /* that leads to a file or to nothing */ };

/* Looks up `path` from the parent so far. Returns an enum step. */
static int find_step(struct copier *copier, const char *path, nfsc_error *error)
{
	struct place place = place_at(copier->dest.tree, copier->dest.parent, path);

	if (!look(copier, place, NFSC_NOFOLLOW, error) && error->code != ENOENT)
		return -error->code;
	bool is_link = copier->dest.found.attrs.type == NFSC_TYPE_SYMLINK;

	if (is_link && !look(copier, place, 0, error) && error->code != ENOENT)
		return -error->code;
	if (copier->dest.found.node && (copier->dest.found.attrs.type != NFSC_TYPE_FILE ||
	                                (!copier->dest.parent && names_descriptor(place))))
		return STEP_LAST;
	int result = split(copier, place, error);

	return result < 0 ? result : is_link ? STEP_SYMLINK : STEP_LAST;
}

static int find_name(struct copier *copier, nfsc_error *error)
{
	char *path = path_trim(copier->dest.operand.place.name);
	int result = 0;

	for (int links = 0; path && (result = find_step(copier, path, error)) == STEP_SYMLINK;
	     links++) {
		struct place link =
			place_at(copier->dest.tree, copier->dest.parent, copier->dest.name);
		char *target = links < SYMLINKS_MAX ? link.tree->readlink(link, error) : NULL;

		if (!target) {
			result = links < SYMLINKS_MAX
			                 ? -error->code
			                 : nfsc_error_set(error, ELOOP, "cannot look up");
			break;
		}
		free(path);
		path = path_trim(target);
		free(target);
	}
	if (!path)
		return outcome_no_memory(error);
	free(path);
	return result;
}

static int pretend(struct destination *dest, struct tree_node *nearest, bool itself,
                   nfsc_error *error)
{
	dest->is_pretended = true;
	dest->parent = dest->tree->ref(nearest);
	dest->found.attrs.type = itself ? NFSC_TYPE_DIRECTORY : 0;
	dest->name = strdup(path_name(dest->operand.place.name));
	return dest->name ? 0 : outcome_no_memory(error);
}

int destination_make_path(struct copier *copier, bool itself, nfsc_error *error)
{
	struct destination *dest = &copier->dest;
	char *whole = path_trim(dest->operand.place.name);
	char *path = whole && !itself ? path_directory(whole) : whole;
	struct tree_item dir = {0};
	int result = path ? parents_find(place_at(dest->tree, NULL, path), &dir, error)
	                  : outcome_no_memory(error);

	if (path && result >= 0 && path[result]) {
		result = copier->settings.dry_run ? pretend(dest, dir.node, itself, error)
		                                  : parents_make(&dir, path + result, 0777, error);
		if (result == 0 && itself)
			copier->events.done(copier->events.context, ".", ACTION_CREATE, 0);
	}
	dest->tree->unref(dir.node);
	if (path != whole)
		free(path);
	free(whole);
	return result < 0 ? result : 0;
}

int destination_find(struct copier *copier, bool for_tree, nfsc_error *error)
{
	struct tree *tree = copier->dest.tree;
	int result =
		copier->dest.stream || copier->dest.is_pretended ? 0 : find_name(copier, error);

	if (result < 0 || copier->dest.stream)
		return result;
	if (!destination_holder(copier)) {
		copier->dest.stream = true;
		return !tree->client ? 0
		                     : failure_refuse(error, "cannot write",
		                                      "NFS carries no data to a special file");
	}
	if (settings_compare_times(&copier->settings) && copier->dest.found.node &&
	    precision_learn(&copier->dest.precision, &copier->dest.found, error) < 0)
		return -error->code;
	if (!for_tree)
		return 0;
	copier->dest.holder_path = tree->real_path(destination_holder(copier));
	if (!copier->dest.holder_path && !(copier->dest.holder_path = strdup("")))
		return outcome_no_memory(error);
	return ancestry_trace(&copier->dest.ancestry, tree, destination_holder(copier), error);
}

void destination_free(struct copier *copier)
{
	ancestry_free(&copier->dest.ancestry);
	copier->dest.tree->unref(copier->dest.found.node);
	copier->dest.tree->unref(copier->dest.parent);
	free(copier->dest.name);
	free(copier->dest.holder_path);
}
