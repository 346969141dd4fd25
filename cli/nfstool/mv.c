/* nfstool mv: renames and moves, on one server. */
#include "../common/attrs.h"
#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/jobs.h"
#include "../common/list.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../tree/folding.h"
#include "../tree/identity.h"
#include "action.h"
#include "base/set.h"
#include "commands.h"
#include "destination.h"
#include "movable.h"

#include <errno.h>
#include <limits.h>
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
	.dry_runs = true,
	.lists = true,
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
static const char inside_itself[] = "a directory cannot go inside itself";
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

enum { MOVE_DONE, MOVE_SKIPPED, LINK_REFUSED };

/* RENAME always replaces, and LINK never does. Returns one of the above, or a failure. */
static int move_by_link(const struct found *source, const struct remote *to, nfsc_error *error)
{
	int result = nfsc_link(to->client, source->node, "", NULL, to->path, 0, error);

	if (result < 0 && (error->outcome_unknown || error->kind == NFSC_KIND_UNREACHABLE))
		return result;
	if (result < 0)
		return result == -EEXIST ? MOVE_SKIPPED : LINK_REFUSED;
	result = nfsc_unlink(to->client, source->node, "", 0, error);
	/* Only after a clear refusal is the new name sure not to be the last one. */
	if (result < 0 && error->kind == NFSC_KIND_DENIED && !error->outcome_unknown)
		nfsc_unlink(to->client, NULL, to->path, 0, NULL);
	return result;
}

/* For a dry run: the refusals of RENAME that need no trying. `old` has the new name, or is NULL. */
static int foresee(const struct found *source, const struct remote *to, const nfsc_attrs *old,
                   nfsc_error *error)
{
	bool directory = source->attrs.type == NFSC_TYPE_DIRECTORY;
	char *path = must(path_directory(to->tidy));
	nfsc_attrs attrs;
	nfsc_node *parent = nfsc_lookup(to->client, NULL, path, 0, &attrs, error);
	bool crosses = parent && (!same_export(parent, source->node) ||
	                          (directory && attrs.fsid != source->attrs.fsid));
	int result = parent ? MOVE_DONE : -error->code;

	nfsc_node_unref(parent);
	free(path);
	if (crosses)
		return nfsc_error_set(error, EXDEV, what);
	if (directory && path_is_below(to->tidy, nfsc_node_path(source->node)))
		return failure_refuse(error, what, inside_itself);
	if (old && directory != (old->type == NFSC_TYPE_DIRECTORY))
		return nfsc_error_set(error, directory ? ENOTDIR : EISDIR, what);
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
	if (result == 0 && keep)
		return MOVE_SKIPPED;
	if (result < 0 && result != -ENOENT)
		return result;
	if (identity == IDENTITY_SAME)
		return failure_refuse(error, what, same_file);
	if (flags_dry_run())
		return foresee(source, to, result == 0 ? &old.attrs : NULL, error);
	if (keep && !directory && (result = move_by_link(source, to, error)) != LINK_REFUSED)
		return result;
	result = nfsc_rename(to->client, source->node, "", NULL, to->path, 0, error);
	/* RENAME succeeds for two names of one file, and leaves both. */
	if (result == 0 && identity == IDENTITY_UNKNOWN && still_exists(to, source))
		return failure_refuse(error, what, same_file);
	if (result == -EINVAL && directory && path_is_below(to->tidy, nfsc_node_path(source->node)))
		return failure_refuse(error, what, inside_itself);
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

struct move {
	const struct remote *from, *to;
	bool keep;
	bool is_taken; /* an earlier source has been given the new name */
	bool was_found;
};

static int64_t perform(void *context, nfsc_error *error)
{
	struct move *move = context;
	struct found source = {0};
	int result = movable_find(&source, move->from, what, error);

	move->was_found = result == 0;
	if (result == 0 && !move->is_taken)
		result = move_found(&source, move->to, move->keep, error);
	else if (result == 0)
		result =
			move->keep
				? MOVE_SKIPPED
				: failure_refuse(error, what,
		                                 "an earlier source has just been given that name");
	if (result == -EXDEV)
		failure_hint(error,
		             "to leave an export or file system, use nfscp -a, then nfstool rm -r");
	found_release(&source);
	return result;
}

static void performed(void *context, int64_t result, const nfsc_error *error)
{
	const struct move *move = context;

	if (result == MOVE_DONE)
		action_tell(&(struct action){
			.verb = "move", .remote = move->from, .to = move->to->tidy});
	else if (result < 0 && move->was_found)
		destination_report(move->from, move->to->path, error);
	else if (result < 0)
		remote_report(move->from, "", error);
}

/* `taken` is a search tree of the new names, so that no source replaces an earlier one. */
static void move_alone(struct move *move, void **taken)
{
	struct taken_name *name = new_taken_name(move->to);
	nfsc_error error;

	move->is_taken = is_taken(name, taken);

	int64_t result = perform(move, &error);

	performed(move, result, &error);
	if (result != MOVE_DONE ||
	    *(struct taken_name **)must(tsearch(name, taken, compare_keys)) != name)
		free(name);
}

/* Counts each name in a path, up to 2, in any letter case. Returns the count of the last one. */
static unsigned count_names(struct set *names, const char *path, unsigned added)
{
	unsigned count = 2;

	for (; *(path += strspn(path, "/")); path += strcspn(path, "/")) {
		char *name = must(strndup(path, strcspn(path, "/")));
		char *key = must(folding_key(name));
		uint16_t *mark = must(set_mark(names, key, strnlen(key, NAME_MAX)));

		count = *mark = (uint16_t)LESSER(*mark + added, 2);
		free(key);
		free(name);
	}
	return count;
}

/*
 * Many go at once. The order matters only for a source whose name occurs in another path too: it
 * may claim the same new name, or hold the other. Such a one goes alone.
 */
static void move_all(const struct remotes *sources, const struct destination *destination,
                     bool keep)
{
	struct move *moves = must(calloc(sources->count + 1, sizeof *moves));
	struct jobs *jobs = jobs_new(JOBS_AT_ONCE);
	struct set names = {0};
	void *taken = NULL;

	count_names(&names, destination->remote->tidy, 1);
	for (size_t i = 0; i < sources->count; i++)
		count_names(&names, sources->items[i]->tidy, 1);
	for (size_t i = 0; i < sources->count; i++) {
		const struct remote *from = sources->items[i];

		moves[i] = (struct move){
			.from = from, .to = destination_for(destination, from->path), .keep = keep};
		if (sources->count > 1 && count_names(&names, from->tidy, 0) == 1) {
			jobs_start(jobs, perform, performed, &moves[i]);
		} else {
			jobs_finish(jobs);
			move_alone(&moves[i], &taken);
		}
	}
	jobs_free(jobs);
	tdestroy(taken, free);
	set_free(&names);
	free(moves);
}

static struct remotes parse_sources(const struct destination *destination, int argc, char **argv)
{
	/* Static, so that they are no leak if a bad item ends the program. */
	static struct remotes sources;
	static struct list list;

	for (int i = optind; i < argc - 1; i++)
		remotes_append(&sources, destination_parse_source(destination, argv[i]));
	if (flags_files_from())
		list = list_read(flags_files_from(), flags_nul());
	for (size_t i = 0; i < list.count; i++)
		remotes_append(&sources,
		               destination_parse_source(destination, list_unindent(list.items[i])));
	list_free(&list);
	if (flags_glob())
		remote_glob_all(&sources, true);
	return sources;
}

void command_mv(int argc, char **argv)
{
	bool keep = false;
	bool is_name = false;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		keep = flag == 'n' || (keep && flag != 'f');
		is_name |= flag == 'T';
	}
	struct destination destination = destination_parse(argc, argv, is_name);
	struct remotes sources = parse_sources(&destination, argc, argv);
	/* What a list does must not depend on whether it happens to have one item. */
	bool needs_directory = sources.count > 1 || flags_files_from();

	if (is_name && sources.count > 1)
		report_usage("-T takes one source, and %zu match", sources.count);
	if (is_name || destination_examine(&destination, 0, needs_directory))
		move_all(&sources, &destination, keep);
	free(sources.items);
}
