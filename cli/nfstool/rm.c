/* nfstool rm: removes files and trees. */
#include "../common/ahead.h"
#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "commands.h"
#include "movable.h"
#include "progress.h"
#include "removal.h"

#include <errno.h>
#include <stdlib.h>

static const struct option flags[] = {
	{"dir", no_argument, NULL, 'd'},
	{"force", no_argument, NULL, 'f'},
	{"recursive", no_argument, NULL, 'r'},
	{0},
};

static const struct syntax syntax = {
	.command = "rm",
	.letters = "dfrR",
	.flags = flags,
	.walks = true,
	.lists = true,
	.globs = true,
	.dry_runs = true,
	.help = "Usage: nfstool rm [FLAG...] LOCATION...\n"
		"Remove files. It never asks, follows a symlink, or enters another export or\n"
		"file system. With the flags that choose entries, a directory operand stays,\n"
		"and so does each directory that is not left empty.\n\n"
		"  -r, -R, --recursive     remove directories, with all that is in them\n"
		"  -d, --dir               remove empty directories too\n"
		"  -f, --force             a name that does not exist is no failure\n",
	.examples = "  nfstool rm -r nfs://filer/builds/1.3.0\n"
		    "  nfstool rm -r --dry-run --type f --older 30d nfs://filer/scratch\n"
		    "  nfstool rm --glob 'nfs://filer/logs/*.old'\n",
};

struct rm {
	bool recursive;
	bool empty_directories;
	bool force;
	struct removing removing;
};

/* The root of a file system could be emptied, but never removed. */
static int refuse_mount_point(const struct remote *remote, const struct found *found,
                              nfsc_error *error)
{
	nfsc_attrs parent;
	int result = nfsc_stat(remote->client, found->node, "..", 0, &parent, error);

	if (result < 0 || parent.fsid == found->attrs.fsid)
		return result;
	result = failure_refuse(error, "cannot remove", "it is the root of a file system");
	failure_hint(error, "to empty it, add --include '*'");
	return result;
}

static bool is_whole_export(const struct remote *remote, const struct found *found)
{
	return found->node && found->attrs.type == NFSC_TYPE_DIRECTORY && !remote_is_host(remote) &&
	       is_export_root(found->node) && same_export(found->node, found->node);
}

static int fetch(void *context, const struct remote *remote, void *result, nfsc_error *error)
{
	const struct rm *rm = context;
	struct found *found = result;
	int outcome = movable_find(found, remote, "cannot remove", error);

	/* With filters the operand stays, so it may be an export's root. */
	if (outcome < 0 && rm->recursive && is_whole_export(remote, found)) {
		if (rules_given())
			return 0;
		failure_hint(error, "to remove what is in it, add filters, such as --older 30d or "
		                    "--include '*'");
	}
	if (rm->force && (outcome == -ENOENT || outcome == -ENOTDIR)) {
		found_release(found);
		return 0;
	}
	if (outcome == 0 && found->attrs.type == NFSC_TYPE_DIRECTORY && rm->recursive &&
	    !rules_given())
		return refuse_mount_point(remote, found, error);
	if (outcome < 0 || found->attrs.type != NFSC_TYPE_DIRECTORY || rm->recursive ||
	    rm->empty_directories)
		return outcome;
	nfsc_error_set(error, EISDIR, "cannot remove");
	failure_hint(error, "-r removes a directory with all that is in it");
	return -EISDIR;
}

static bool remove_operand(void *context, const struct remote *remote, void *result)
{
	struct rm *rm = context;
	const struct found *found = result;

	if (found->node && found->attrs.type == NFSC_TYPE_DIRECTORY && rm->recursive)
		remove_tree(&rm->removing, remote, found);
	else if (found->node && rules_choose_operand(remote->path, &found->attrs))
		remove_name(&rm->removing, remote, found);
	return true;
}

/* -f would pass over a pattern in silence, and leave all that it was meant to remove. */
static void refuse_patterns(const struct remotes *operands)
{
	for (size_t i = 0; i < operands->count; i++)
		if (remote_needs_glob(operands->items[i]))
			report_usage("%s: nothing has that name, and wildcards are expanded only "
			             "with --glob",
			             operands->items[i]->text);
}

void command_rm(int argc, char **argv)
{
	struct rm rm = {0};
	const struct ahead removing = {.fetch = fetch,
	                               .use = remove_operand,
	                               .release = found_release,
	                               .result_size = sizeof(struct found),
	                               .context = &rm};
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		rm.recursive |= flag == 'r' || flag == 'R';
		rm.empty_directories |= flag == 'd';
		rm.force |= flag == 'f';
	}
	if (rm.force && optind == argc && !flags_files_from())
		return;
	struct remotes operands = remote_parse_operands(argc, argv, WILDCARDS_LITERAL);

	if (flags_glob())
		remote_glob_all(&operands, !rm.force);
	else if (rm.force)
		refuse_patterns(&operands);
	if (rm.recursive)
		progress_start(flags_dry_run() ? "would remove" : "removed");
	removing_start(&rm.removing, rm.force);
	ahead_run(&removing, &operands);
	removing_finish(&rm.removing);
	tree_free_all();
	free(operands.items);
}
