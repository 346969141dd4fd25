#include "destination.h"

#include "../common/failure.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/servers.h"
#include "../tree/experiment.h"
#include "halt.h"
#include "settings.h"

#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SYMLINKS_MAX = 40 };

struct destination destination = {.precision = {.claimed = 1, .seen = 1}};

/* What experiments have shown; 0 until one has been made. */
static pthread_mutex_t experiment_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t time_step;
static _Atomic int64_t symlink_times;

static const char *option(const char *key)
{
	const struct remote *remote = destination.operand.remote;

	return remote ? servers_option(remote->location, key) : NULL;
}

bool destination_is_in_group(uint32_t gid)
{
	const char *groups = option("groups");
	char *end;

	if (gid == (option("gid") ? strtoul(option("gid"), NULL, 10) : getegid()))
		return true;
	for (; groups && *groups; groups = end + (*end != '\0'))
		if (strtoul(groups, &end, 10) == gid)
			return true;
	return !groups && group_member(gid);
}

static int64_t learn_once(_Atomic int64_t *known, int64_t (*experiment)(struct place, nfsc_error *),
                          struct tree_node *directory)
{
	nfsc_error ignored; /* the next directory gets another try */

	pthread_mutex_lock(&experiment_lock);
	if (*known == 0 && !settings.dry_run && halt_defer()) {
		int64_t result = experiment(place_of(destination.tree, directory), &ignored);

		*known = result > 0 ? result : 0;
		halt_allow();
	}
	pthread_mutex_unlock(&experiment_lock);
	return *known;
}

int64_t destination_time_step(struct tree_node *directory)
{
	return learn_once(&time_step, experiment_time_step, directory);
}

int64_t destination_known_time_step(void)
{
	return time_step;
}

enum { SYMLINK_TIMES_LOST = 1, SYMLINK_TIMES_KEPT };

static int64_t try_symlink_times(struct place directory, nfsc_error *error)
{
	int result = experiment_keeps_symlink_times(directory, error);

	return result < 0 ? result : result ? SYMLINK_TIMES_KEPT : SYMLINK_TIMES_LOST;
}

bool destination_keeps_symlink_times(struct tree_node *directory)
{
	return !destination.tree->client ||
	       learn_once(&symlink_times, try_symlink_times, directory) == SYMLINK_TIMES_KEPT;
}

void destination_parse(const char *text)
{
	/* If that is a file, following the link would replace it behind the shell's back. */
	destination.operand =
		operand_parse(strcmp(text, "/dev/stdout") == 0 ? "-" : text, WILDCARDS_LITERAL);

	const char *path = destination.operand.place.name;

	destination.tree = destination.found.tree = destination.operand.place.tree;
	destination.stream = operand_is_stream(&destination.operand);
	destination.wants_folder = path_ends_with_slash(path);
	destination.uid = option("uid") ? (uint32_t)strtoul(option("uid"), NULL, 10) : geteuid();
}

bool destination_is_folder(void)
{
	return destination.found.attrs.type == NFSC_TYPE_DIRECTORY;
}

struct tree_node *destination_holder(void)
{
	return destination_is_folder() ? destination.found.node : destination.parent;
}

static bool look(struct place place, uint32_t flags, nfsc_error *error)
{
	nfsc_attrs attrs;
	struct tree_node *node = place.tree->lookup(place, flags, &attrs, error);

	place.tree->unref(destination.found.node);
	destination.found.node = node;
	destination.found.attrs = node ? attrs : (nfsc_attrs){0};
	return node != NULL;
}

/* Makes `parent` and `name` stand for `place`. If that is missing, `error` has said why. */
static int split(struct place place, nfsc_error *error)
{
	char *folder = must(path_folder(place.name));
	nfsc_error parent_error;
	struct tree_node *parent =
		place.tree->lookup((struct place){place.tree, place.at, *folder ? folder : "."}, 0,
	                           NULL, &parent_error);

	free(folder);
	place.tree->unref(destination.parent);
	free(destination.name);
	destination.parent = parent;
	destination.name = must(strdup(path_name(place.name)));
	if (!parent) {
		*error = parent_error;
		if (error->code == ENOENT)
			failure_hint(error, "the folder that it would go into does not exist");
		return -error->code;
	}
	bool above_exports = place.tree->client && !nfsc_node_export((nfsc_node *)parent);

	return above_exports && !destination.found.node ? -ENOENT : 0;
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

/* Returns 1 if `path`, from the parent so far, is a symlink that leads to a file or to nothing. */
static int find_step(const char *path, nfsc_error *error)
{
	struct place place = {destination.tree, destination.parent, path};

	if (!look(place, NFSC_NOFOLLOW, error) && error->code != ENOENT)
		return -error->code;
	bool is_link = destination.found.attrs.type == NFSC_TYPE_SYMLINK;

	if (is_link && !look(place, 0, error) && error->code != ENOENT)
		return -error->code;
	if (destination.found.node && (destination.found.attrs.type != NFSC_TYPE_FILE ||
	                               (!destination.parent && names_descriptor(place))))
		return 0;
	int result = split(place, error);

	return result < 0 ? result : is_link;
}

static int find_name(nfsc_error *error)
{
	char *path = must(path_trim(destination.operand.place.name));
	int result;

	for (int links = 0; (result = find_step(path, error)) > 0; links++) {
		struct place link = {destination.tree, destination.parent, destination.name};
		char *target = links < SYMLINKS_MAX ? link.tree->readlink(link, error) : NULL;

		if (!target) {
			result = links < SYMLINKS_MAX
			                 ? -error->code
			                 : nfsc_error_set(error, ELOOP, "cannot look up");
			break;
		}
		free(path);
		path = must(path_trim(target));
		free(target);
	}
	free(path);
	return result;
}

int destination_find(bool for_tree, nfsc_error *error)
{
	struct tree *tree = destination.tree;
	int result = destination.stream ? 0 : find_name(error);

	if (result < 0 || destination.stream)
		return result;
	if (!destination_holder()) {
		destination.stream = true;
		return !tree->client ? 0
		                     : failure_refuse(error, "cannot write",
		                                      "NFS carries no data to a special file");
	}
	if (settings.sync && destination.found.node &&
	    precision_learn(&destination.precision, &destination.found, error) < 0)
		return -error->code;
	if (!for_tree)
		return 0;
	destination.holder_path = tree->real_path(destination_holder());
	if (!destination.holder_path)
		destination.holder_path = must(strdup(""));
	return lineage_trace(&destination.lineage, tree, destination_holder(), error);
}

void destination_free(void)
{
	lineage_free(&destination.lineage);
	destination.tree->unref(destination.found.node);
	destination.tree->unref(destination.parent);
	free(destination.name);
	free(destination.holder_path);
}
