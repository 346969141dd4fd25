/* nfstool ln: makes hard links and symlinks. */
#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/partial_name.h"
#include "../common/path.h"
#include "../common/report.h"
#include "action.h"
#include "commands.h"
#include "destination.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct option flags[] = {
	{"force", no_argument, NULL, 'f'},
	{"no-dereference", no_argument, NULL, 'n'},
	{"no-target-directory", no_argument, NULL, 'T'},
	{"symbolic", no_argument, NULL, 's'},
	{0},
};

static const struct syntax syntax = {
	.command = "ln",
	.letters = "fnsT",
	.flags = flags,
	.help = "Usage: nfstool ln [FLAG...] TARGET... DEST\n"
		"Make DEST a link to TARGET, or link each into the directory DEST.\n\n"
		"  -s, --symbolic          a symlink: it holds TARGET as written, or for a\n"
		"                          location its path on the server\n"
		"  -f, --force             replace what has the name, in one step\n"
		"  -n, --no-dereference    DEST is the link's name, even if it is a symlink\n"
		"  -T, --no-target-directory\n"
		"                          DEST is the link's name, even if it is a directory\n",
	.examples = "  nfstool ln -sfn 1.4.2 nfs://filer/builds/latest\n"
		    "  nfstool ln nfs://filer/db/dump nfs://filer/db/dump.monday\n",
};

struct link {
	nfsc *client;
	const char *target;
	bool symbolic;
};

static int make(const struct link *link, const char *path, nfsc_error *error)
{
	if (link->symbolic)
		return nfsc_symlink(link->client, NULL, path, 0, link->target, error);
	return nfsc_link(link->client, NULL, link->target, NULL, path, 0, error);
}

/* Whether the link would lead to its own name, and so destroy the file that has it now. */
static bool leads_to_itself(const struct link *link, const char *directory, const char *path)
{
	char *target_path = must(path_join(*link->target == '/' ? "" : directory, link->target));
	nfsc_node *target = nfsc_lookup(link->client, NULL, target_path, NFSC_NOFOLLOW, NULL, NULL);
	nfsc_node *old = nfsc_lookup(link->client, NULL, path, NFSC_NOFOLLOW, NULL, NULL);
	bool same = target && old && strcmp(nfsc_node_path(target), nfsc_node_path(old)) == 0;

	nfsc_node_unref(old);
	nfsc_node_unref(target);
	free(target_path);
	return same;
}

/* Links under another name and renames that, so that `path` always exists. */
static int replace_in(const struct link *link, const char *directory, const char *path,
                      nfsc_error *error)
{
	char name[PARTIAL_NAME_MAX];

	if (leads_to_itself(link, directory, path))
		return failure_refuse(error, "cannot link",
		                      "the target and the link are the same file");
	if (partial_name_pick(name, error) < 0)
		return -error->code;

	char *temporary = must(path_join(directory, name));
	int result = make(link, temporary, error);

	if (result == 0) {
		result = nfsc_rename(link->client, NULL, temporary, NULL, path, 0, error);
		/* Renaming a hard link over another name of its file leaves both. */
		if (result == 0 ? !link->symbolic : error->code != ETIMEDOUT)
			nfsc_unlink(link->client, NULL, temporary, 0, NULL);
	}
	free(temporary);
	return result;
}

static void link_to(const struct link *link, const struct remote *name, bool force)
{
	nfsc_error error;
	int result = make(link, name->path, &error);

	if (result == -EEXIST && force)
		result = replace_in(link, remote_parent(name)->path, name->tidy, &error);
	if (result < 0)
		destination_report(name, link->target, &error);
	else
		action_tell(&(struct action){.verb = "link", .remote = name, .to = link->target});
}

static const char *parse_target(const struct destination *destination, const char *text,
                                bool symbolic)
{
	if (!symbolic || nfsc_is_location(text))
		return destination_parse_source(destination, text)->path;
	if (!*text)
		report_usage("a symlink's target cannot be empty");
	return text;
}

void command_ln(int argc, char **argv)
{
	uint32_t lookup_flags = 0;
	bool force = false;
	bool is_name = false;
	bool symbolic = false;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		force |= flag == 'f';
		is_name |= flag == 'T';
		symbolic |= flag == 's';
		lookup_flags |= flag == 'n' ? NFSC_NOFOLLOW : 0;
	}
	struct destination destination = destination_parse(argc, argv, is_name);
	size_t count = (size_t)(argc - optind - 1);
	const char **targets = must(calloc(count, sizeof *targets));

	for (size_t i = 0; i < count; i++)
		targets[i] = parse_target(&destination, argv[(size_t)optind + i], symbolic);
	if (is_name || destination_examine(&destination, lookup_flags, count > 1)) {
		for (size_t i = 0; i < count; i++) {
			const struct link link = {.client = destination.remote->client,
			                          .target = targets[i],
			                          .symbolic = symbolic};

			link_to(&link, destination_for(&destination, targets[i]), force);
		}
	}
	free(targets);
}
