/* nfstool mkdir: makes directories. */
#include "../common/flags.h"
#include "../common/mode.h"
#include "../common/remote.h"
#include "../tree/access.h"
#include "action.h"
#include "commands.h"

#include <errno.h>
#include <stdlib.h>

static const struct option flags[] = {
	{"mode", required_argument, NULL, 'm'},
	{"parents", no_argument, NULL, 'p'},
	{0},
};

static const struct syntax syntax = {
	.command = "mkdir",
	.letters = "m:p",
	.flags = flags,
	.lists = true,
	.help = "Usage: nfstool mkdir [FLAG...] LOCATION...\n"
		"Make directories.\n\n"
		"  -p, --parents           make missing parents, and accept one that exists\n"
		"  -m, --mode MODE         give it this mode, as for chmod, whatever the umask\n",
	.examples = "  nfstool mkdir -p nfs://filer/builds/1.4.2/linux\n"
		    "  nfstool mkdir -m 2775 nfs://filer/projects/shared\n",
};

static int make_parents(const struct remote *remote, uint32_t umask, nfsc_error *error)
{
	/* Whatever the umask, the next directory must be able to go inside. */
	return nfsc_mkdir(remote->client, NULL, remote_parent(remote)->path, NFSC_PARENTS,
	                  (0777 & ~umask) | 0300, error);
}

/* Servers drop the set-ID bits from a new directory's mode, and some apply a umask of their own. */
static int insist_on_mode(const struct remote *remote, uint32_t mode, nfsc_error *error)
{
	nfsc_attrs attrs;
	int result = nfsc_stat(remote->client, NULL, remote->path, NFSC_NOFOLLOW, &attrs, error);

	if (result < 0 || (attrs.mode & (mode | 0777)) == mode)
		return result;
	const nfsc_change change = {.set = NFSC_SET_MODE, .mode = (attrs.mode & ~0777U) | mode};

	return nfsc_setattr(remote->client, NULL, remote->path, NFSC_NOFOLLOW, &change, error);
}

static int make(const struct remote *remote, bool parents, const char *mode_text, nfsc_error *error)
{
	uint32_t umask;
	int result = access_umask_at(tree_remote(remote->client), remote->path, &umask, error);
	uint32_t mode = mode_text ? mode_apply(mode_text, 0777, true) : 0777 & ~umask;

	if (result < 0 || (parents && (result = make_parents(remote, umask, error)) < 0))
		return result;
	result = nfsc_mkdir(remote->client, NULL, remote->path, 0, mode, error);
	if (result == 0) {
		action_tell(&(struct action){.verb = "mkdir", .remote = remote});
		return mode_text ? insist_on_mode(remote, mode, error) : 0;
	}

	/* A directory that exists may be refused for another reason, such as a read-only export. */
	nfsc_attrs attrs;
	bool exists = parents && error->code != ETIMEDOUT &&
	              nfsc_stat(remote->client, NULL, remote->path, 0, &attrs, NULL) == 0 &&
	              attrs.type == NFSC_TYPE_DIRECTORY;

	return exists ? 0 : result;
}

void command_mkdir(int argc, char **argv)
{
	const char *mode = NULL;
	bool parents = false;
	nfsc_error error;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 'm')
			mode = mode_check(optarg);
		else
			parents = true;
	}
	struct remotes operands = remote_parse_operands(argc, argv, WILDCARDS_LITERAL);

	for (size_t i = 0; i < operands.count; i++)
		if (make(operands.items[i], parents, mode, &error) < 0)
			remote_report(operands.items[i], "", &error);
	free(operands.items);
}
