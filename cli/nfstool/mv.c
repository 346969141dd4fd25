/* nfstool mv: renames and moves, on one server. */
#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "commands.h"
#include "destination.h"
#include "movable.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static const struct option flags[] = {
	{"force", no_argument, NULL, 'f'},
	{"no-clobber", no_argument, NULL, 'n'},
	{"no-target-directory", no_argument, NULL, 'T'},
	{0},
};

static const struct syntax syntax = {
	.command = "mv",
	.letters = "fnT",
	.flags = flags,
	.globs = true,
	.help = "Usage: nfstool mv [FLAG...] SOURCE... DEST\n"
		"Rename SOURCE, or move each into the folder DEST, within one export.\n\n"
		"  -n, --no-clobber        skip a SOURCE whose new name exists\n"
		"  -f, --force             replace what has the new name (the default)\n"
		"  -T, --no-target-directory\n"
		"                          DEST is the new name, even if it is a folder\n",
	.examples = "  nfstool mv nfs://filer/db/dump.new nfs://filer/db/dump\n"
		    "  nfstool mv -n filer:/inbox/a.csv filer:/inbox/b.csv filer:/inbox/done\n",
};

static const char what[] = "cannot move";

/* RENAME succeeds for two names of one file, and leaves both. */
static bool same_file(const struct found *a, const struct found *b)
{
	return same_handles(a->node, b->node) &&
	       (a->attrs.nlink > 1 ||
	        strcmp(nfsc_node_path(a->node), nfsc_node_path(b->node)) == 0);
}

/* RENAME always replaces, and LINK never does. Returns 1 if the server would not link. */
static int move_by_link(const struct found *source, const struct remote *to, nfsc_error *error)
{
	int result = nfsc_link(to->client, source->node, "", NULL, to->path, 0, error);

	if (result < 0 && (error->outcome_unknown || error->kind == NFSC_KIND_UNREACHABLE))
		return result;
	if (result < 0)
		return result == -EEXIST ? 0 : 1;
	result = nfsc_unlink(to->client, source->node, "", 0, error);
	/* Only after a clear refusal is the new name sure not to be the last one. */
	if (result < 0 && error->kind == NFSC_KIND_DENIED && !error->outcome_unknown)
		nfsc_unlink(to->client, NULL, to->path, 0, NULL);
	return result;
}

static bool lies_inside(const struct remote *to, const nfsc_node *folder)
{
	char *path = must(path_tidy(to->path));
	bool inside = path_is_below(path, nfsc_node_path(folder));

	free(path);
	return inside;
}

static int move_found(const struct found *source, const struct remote *to, bool keep,
                      nfsc_error *error)
{
	bool folder = source->attrs.type == NFSC_TYPE_DIRECTORY;
	struct found old = {0};

	if (!folder && path_ends_with_slash(to->path))
		return nfsc_error_set(error, ENOTDIR,
		                      "cannot move it to a name that ends with a slash");
	int result = found_fetch(&old, to, NFSC_NOFOLLOW, error);
	bool same = result == 0 && same_file(source, &old);

	found_release(&old);
	if (result == 0 ? keep : result != -ENOENT)
		return result;
	if (same)
		return failure_refuse(error, what,
		                      "the source and the destination are the same file");
	if (keep && !folder && (result = move_by_link(source, to, error)) <= 0)
		return result;
	result = nfsc_rename(to->client, source->node, "", NULL, to->path, 0, error);
	if (result == -EINVAL && folder && lies_inside(to, source->node))
		return failure_refuse(error, what, "a folder cannot go inside itself");
	return result;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* `taken` is a search tree of the new names: of two sources with one, the first must not be lost.
 */
static void move(const struct remote *from, const struct remote *to, bool keep, void **taken)
{
	struct found source = {0};
	nfsc_error error;

	if (movable_find(&source, from, what, &error) < 0) {
		remote_report(from, "", &error);
	} else if (!keep && tfind(to->path, taken, compare_paths)) {
		failure_refuse(&error, what, "an earlier source has just been given that name");
		destination_report(from, to->path, &error);
	} else if (move_found(&source, to, keep, &error) < 0) {
		if (error.code == EXDEV)
			failure_hint(&error, "to leave an export or file system, use nfscp -a, "
			                     "then nfstool rm -r");
		destination_report(from, to->path, &error);
	} else if (!keep) {
		must(tsearch(must(strdup(to->path)), taken, compare_paths));
	}
	found_release(&source);
}

void command_mv(int argc, char **argv)
{
	struct remotes sources = {0};
	void *taken = NULL;
	bool keep = false;
	bool is_name = false;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		keep = flag == 'n' || (keep && flag != 'f');
		is_name |= flag == 'T';
	}
	struct destination destination = destination_parse(argc, argv, is_name);

	for (int i = optind; i < argc - 1; i++)
		remotes_append(&sources, destination_parse_source(&destination, argv[i]));
	if (flags_glob())
		remote_glob_all(&sources, true);
	if (is_name && sources.count > 1) {
		free(sources.items);
		report_usage("-T takes one source, and %zu match", sources.count);
	}
	if (is_name || destination_examine(&destination, 0, sources.count > 1)) {
		for (size_t i = 0; i < sources.count; i++)
			move(sources.items[i],
			     destination_for(&destination, sources.items[i]->path), keep, &taken);
	}
	tdestroy(taken, free);
	free(sources.items);
}
