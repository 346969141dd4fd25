/* nfstool mv: renames and moves, on one server. */
#include "../common/attrs.h"
#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../tree/folding.h"
#include "../tree/identity.h"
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
		"Rename SOURCE, or move each into the directory DEST, within one export.\n\n"
		"  -n, --no-clobber        skip a SOURCE whose new name exists\n"
		"  -f, --force             replace what has the new name (the default)\n"
		"  -T, --no-target-directory\n"
		"                          DEST is the new name, even if it is a directory\n",
	.examples = "  nfstool mv nfs://filer/db/dump.new nfs://filer/db/dump\n"
		    "  nfstool mv -n filer:/inbox/a.csv filer:/inbox/b.csv filer:/inbox/done\n",
};

static const char what[] = "cannot move";
static const char same_file[] = "the source and the destination are the same file";

static struct tree_item item_of(const struct remote *remote, const struct found *found)
{
	return (struct tree_item){.tree = tree_remote(remote->client),
	                          .node = (struct tree_node *)found->node,
	                          .attrs = found->attrs};
}

/* A name that differs only in letter case may be the file's one name, and can then be given. */
static enum identity compare_names(const struct remote *to, const struct found *source,
                                   const struct found *old)
{
	struct tree_item items[] = {item_of(to, source), item_of(to, old)};

	if (source->attrs.nlink < 2 &&
	    strcmp(nfsc_node_path(source->node), nfsc_node_path(old->node)) != 0)
		return IDENTITY_DIFFERENT;
	return identity_judge(&items[0], &items[1]);
}

static bool still_exists(const struct remote *to, const struct found *source)
{
	nfsc_attrs attrs;

	return nfsc_stat(to->client, NULL, nfsc_node_path(source->node), NFSC_NOFOLLOW, &attrs,
	                 NULL) == 0 &&
	       !fileids_differ(&attrs, &source->attrs);
}

enum { LINK_DONE, LINK_REFUSED };

/* RENAME always replaces, and LINK never does. Returns one of the above, or a failure. */
static int move_by_link(const struct found *source, const struct remote *to, nfsc_error *error)
{
	int result = nfsc_link(to->client, source->node, "", NULL, to->path, 0, error);

	if (result < 0 && (error->outcome_unknown || error->kind == NFSC_KIND_UNREACHABLE))
		return result;
	if (result < 0)
		return result == -EEXIST ? LINK_DONE : LINK_REFUSED;
	result = nfsc_unlink(to->client, source->node, "", 0, error);
	/* Only after a clear refusal is the new name sure not to be the last one. */
	if (result < 0 && error->kind == NFSC_KIND_DENIED && !error->outcome_unknown)
		nfsc_unlink(to->client, NULL, to->path, 0, NULL);
	return result;
}

static int move_found(const struct found *source, const struct remote *to, bool keep,
                      nfsc_error *error)
{
	bool directory = source->attrs.type == NFSC_TYPE_DIRECTORY;
	struct found old = {0};

	if (!directory && path_ends_with_slash(to->path))
		return nfsc_error_set(error, ENOTDIR,
		                      "cannot move it to a name that ends with a slash");
	int result = found_fetch(&old, to, NFSC_NOFOLLOW, error);
	enum identity identity = result == 0 ? compare_names(to, source, &old) : IDENTITY_DIFFERENT;

	found_release(&old);
	if (result == 0 ? keep : result != -ENOENT)
		return result;
	if (identity == IDENTITY_SAME)
		return failure_refuse(error, what, same_file);
	if (keep && !directory && (result = move_by_link(source, to, error)) != LINK_REFUSED)
		return result;
	result = nfsc_rename(to->client, source->node, "", NULL, to->path, 0, error);
	/* RENAME succeeds for two names of one file, and leaves both. */
	if (result == 0 && identity == IDENTITY_UNKNOWN && still_exists(to, source))
		return failure_refuse(error, what, same_file);
	if (result == -EINVAL && directory && path_is_below(to->tidy, nfsc_node_path(source->node)))
		return failure_refuse(error, what, "a directory cannot go inside itself");
	return result;
}

/* A new name that this run has given. */
struct taken_name {
	const struct remote *remote;
	char key[];
};

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct taken_name *)a)->key, ((const struct taken_name *)b)->key);
}

static struct taken_name *new_taken_name(const struct remote *to)
{
	char *key = must(folding_key(to->path));
	struct taken_name *name = must(malloc(sizeof *name + strlen(key) + 1));

	name->remote = to;
	memcpy(name->key, key, strlen(key) + 1);
	free(key);
	return name;
}

/* Another spelling counts if the server takes it for the same name. */
static bool is_taken(const struct taken_name *name, void *const *taken)
{
	struct taken_name **earlier = tfind(name, taken, compare_keys);
	struct found found[2] = {{0}, {0}};
	nfsc_error ignored;

	if (!earlier || strcmp((*earlier)->remote->path, name->remote->path) == 0)
		return earlier != NULL;
	found_fetch(&found[0], name->remote, NFSC_NOFOLLOW, &ignored);
	found_fetch(&found[1], (*earlier)->remote, NFSC_NOFOLLOW, &ignored);

	struct tree_item items[] = {item_of(name->remote, &found[0]),
	                            item_of(name->remote, &found[1])};
	bool is_one = identity_judge(&items[0], &items[1]) != IDENTITY_DIFFERENT;

	found_release(&found[0]);
	found_release(&found[1]);
	return is_one;
}

/* `taken` is a search tree of the new names, so that no source replaces an earlier one. */
static void move(const struct remote *from, const struct remote *to, bool keep, void **taken)
{
	struct taken_name *name = new_taken_name(to);
	struct found source = {0};
	nfsc_error error;

	if (movable_find(&source, from, what, &error) < 0) {
		remote_report(from, "", &error);
	} else if (!keep && is_taken(name, taken)) {
		failure_refuse(&error, what, "an earlier source has just been given that name");
		destination_report(from, to->path, &error);
	} else if (move_found(&source, to, keep, &error) < 0) {
		if (error.code == EXDEV)
			failure_hint(&error, "to leave an export or file system, use nfscp -a, "
			                     "then nfstool rm -r");
		destination_report(from, to->path, &error);
	} else if (*(struct taken_name **)must(tsearch(name, taken, compare_keys)) == name) {
		name = NULL;
	}
	free(name);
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
