#include "experiment.h"

#include "../common/partial_name.h"
#include "../common/path.h"
#include "../common/times.h"
#include "precision.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUFFIX_MAX = 1024 };

/* An odd second and many digits, so that every rounding shows. */
static const nfsc_time trial_time = {.seconds = 1000000001, .nanoseconds = 123456789};

struct experiment {
	struct place directory;
	nfsc_time directory_time;
	struct place entry;
	bool is_directory;
	char prefix[PARTIAL_NAME_MAX];
	char name[PARTIAL_NAME_MAX + SUFFIX_MAX];
};

static int examine(struct place place, nfsc_attrs *attrs, nfsc_error *error)
{
	struct tree_node *node = place.tree->lookup(place, NFSC_NOFOLLOW, attrs, error);

	place.tree->unref(node);
	return node ? 0 : -error->code;
}

static int exists(struct place place, nfsc_error *error)
{
	nfsc_attrs attrs;

	if (examine(place, &attrs, error) == 0)
		return 1;
	return error->kind == NFSC_KIND_UNREACHABLE || error->code == ECANCELED ? -error->code : 0;
}

static int make_file(struct place place, nfsc_error *error)
{
	struct tree_file *file = place.tree->open(
		place, NFSC_WRITE | NFSC_CREATE | NFSC_UNIQUE | NFSC_NOFOLLOW, 0600, error);

	return file ? place.tree->close(file, error) : -error->code;
}

static int make_directory(struct place place, nfsc_error *error)
{
	int result = place.tree->mkdir(place, 0700, error);

	return result == -EEXIST ? 0 : result;
}

/* The symlink leads to a name that does not exist. */
static int make_symlink(struct place place, nfsc_error *error)
{
	char target[PARTIAL_NAME_MAX];
	int result = partial_name_pick(target, error);

	if (result == 0)
		result = place.tree->symlink(place, target, error);
	return result == -EEXIST ? 0 : result;
}

static int begin(struct experiment *experiment, struct place directory, const char *suffix,
                 int (*make)(struct place, nfsc_error *), nfsc_error *error)
{
	nfsc_attrs attrs;

	if (partial_name_pick(experiment->prefix, error) < 0 ||
	    examine(directory, &attrs, error) < 0)
		return -error->code;
	snprintf(experiment->name, sizeof experiment->name, "%s%s", experiment->prefix, suffix);
	experiment->is_directory = make == make_directory;
	experiment->directory = directory;
	experiment->directory_time = attrs.mtime;
	experiment->entry = (struct place){
		.tree = directory.tree, .at = directory.at, .name = experiment->name};
	return make(experiment->entry, error);
}

/* Only a directory's owner can put its time back, and the result holds without that. */
static void end(const struct experiment *experiment)
{
	nfsc_change change = {.set = NFSC_SET_MTIME, .mtime = experiment->directory_time};
	nfsc_error ignored;

	if (experiment->is_directory)
		experiment->entry.tree->rmdir(experiment->entry, &ignored);
	else
		experiment->entry.tree->discard(experiment->entry, &ignored);
	experiment->entry.tree->setattr(experiment->directory, &change, &ignored);
}

/* With a directory, since a server such as rclone keeps a new file in its own cache for a while. */
int experiment_is_among(struct place directory, const struct place *views, size_t count,
                        nfsc_error *error)
{
	struct experiment experiment;
	int result = begin(&experiment, directory, "", make_directory, error);

	if (result < 0)
		return result;
	for (size_t i = 0; result == 0 && i < count; i++) {
		char *path = path_join(views[i].name, experiment.name);

		result = path ? exists(place_at(views[i].tree, views[i].at, path), error)
		              : nfsc_error_set(error, ENOMEM, "cannot look up");
		free(path);
	}
	end(&experiment);
	return result;
}

/* Leaves out a plain start that both share, to make room for the prefix. */
static size_t shared_start(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length] && (unsigned char)a[length] < 0x80)
		length++;
	return length > 0 ? length - 1 : 0;
}

int experiment_folds(struct place directory, const char *a, const char *b, nfsc_error *error)
{
	size_t start = shared_start(a, b);
	struct experiment experiment;
	char other[sizeof experiment.name];
	int result = begin(&experiment, directory, a + start, make_file, error);

	if (result < 0)
		return result;
	snprintf(other, sizeof other, "%s%s", experiment.prefix, b + start);
	result = exists(place_at(directory.tree, directory.at, other), error);
	end(&experiment);
	return result;
}

/* Gives what is stored of `trial_time`. */
static int store_time(struct place directory, int (*make)(struct place, nfsc_error *),
                      nfsc_time *stored, nfsc_error *error)
{
	nfsc_change change = {
		.set = NFSC_SET_ATIME | NFSC_SET_MTIME, .atime = trial_time, .mtime = trial_time};
	struct experiment experiment;
	nfsc_attrs attrs = {0};
	int result = begin(&experiment, directory, "", make, error);

	if (result < 0)
		return result;
	if ((result = directory.tree->setattr(experiment.entry, &change, error)) == 0)
		result = examine(experiment.entry, &attrs, error);
	*stored = attrs.mtime;
	end(&experiment);
	return result < 0 && error->kind == NFSC_KIND_UNREACHABLE ? result : 0;
}

int64_t experiment_time_step(struct place directory, nfsc_error *error)
{
	nfsc_time stored = {0};
	int result = store_time(directory, make_file, &stored, error);

	if (result < 0)
		return result;
	if (!precision_rounds(stored, trial_time, PRECISION_COARSEST))
		return 1;
	return precision_needed(stored);
}

int experiment_keeps_symlink_times(struct place directory, nfsc_error *error)
{
	nfsc_time stored = {0};
	int result = store_time(directory, make_symlink, &stored, error);

	return result < 0 ? result : precision_rounds(stored, trial_time, PRECISION_COARSEST);
}
