/* nfstool rmdir: removes empty directories. */
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/remote.h"
#include "action.h"
#include "commands.h"
#include "movable.h"

#include <errno.h>
#include <stdlib.h>

enum { FLAG_IGNORE = FLAG_OWN };

static const struct option flags[] = {
	{"ignore-fail-on-non-empty", no_argument, NULL, FLAG_IGNORE},
	{"parents", no_argument, NULL, 'p'},
	{0},
};

static const struct syntax syntax = {
	.command = "rmdir",
	.letters = "p",
	.flags = flags,
	.lists = true,
	.help = "Usage: nfstool rmdir [FLAG...] LOCATION...\n"
		"Remove empty directories.\n\n"
		"  -p, --parents           then each directory above, short of the export's root\n"
		"      --ignore-fail-on-non-empty\n"
		"                          a directory that is not empty is no failure\n",
	.examples = "  nfstool rmdir nfs://filer/builds/lock\n"
		    "  nfstool rmdir -p --ignore-fail-on-non-empty nfs://filer/logs/2025/12/31\n",
};

static void remove_directories(const struct remote *operand, bool parents, bool ignore_full)
{
	for (const struct remote *remote = operand;; remote = remote_parent(remote)) {
		struct found found = {0};
		nfsc_error error;
		int result = movable_find(&found, remote, "cannot remove", &error);
		bool at_the_top = remote != operand && found.node && is_export_root(found.node);

		if (result == 0)
			result = nfsc_rmdir(remote->client, found.node, "", 0, &error);
		found_release(&found);
		if (result == 0)
			action_tell(&(struct action){.verb = "delete", .remote = remote});
		if (result < 0 && !at_the_top && !(ignore_full && result == -ENOTEMPTY))
			remote_report(remote, "", &error);
		if (result < 0 || !parents)
			return;
	}
}

void command_rmdir(int argc, char **argv)
{
	bool parents = false;
	bool ignore_full = false;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		parents |= flag == 'p';
		ignore_full |= flag == FLAG_IGNORE;
	}
	struct remotes operands = remote_parse_operands(argc, argv, WILDCARDS_LITERAL);

	for (size_t i = 0; i < operands.count; i++)
		remove_directories(operands.items[i], parents, ignore_full);
	free(operands.items);
}
