/* nfstool chmod: changes modes. */
#include "../common/flags.h"
#include "../common/mode.h"
#include "../common/report.h"
#include "alter.h"
#include "commands.h"

#include <inttypes.h>
#include <stdio.h>

enum { FLAG_REFERENCE = FLAG_OWN };

static const struct option flags[] = {
	{"recursive", no_argument, NULL, 'R'},
	{"reference", required_argument, NULL, FLAG_REFERENCE},
	{0},
};

static const struct syntax syntax = {
	.command = "chmod",
	/* A mode such as -w looks like a flag, with the rest of the word as its value. */
	.letters = "Rr::w::x::X::s::t::",
	.flags = flags,
	.walks = true,
	.lists = true,
	.globs = true,
	.dry_runs = true,
	.help = "Usage: nfstool chmod [FLAG...] MODE LOCATION...\n"
		"Change modes. MODE is octal, or symbolic such as u+x,go-w.\n\n"
		"  -R, --recursive         also all below a directory, but for symlinks\n"
		"      --reference FILE    in place of MODE, that of a location or a local file\n",
	.examples = "  nfstool chmod 640 nfs://filer/db/dump\n"
		    "  nfstool chmod -R g+rwX,o= nfs://filer/projects/shared\n",
};

static void decide(const void *mode, const nfsc_attrs *attrs, nfsc_change *change)
{
	if (attrs->type == NFSC_TYPE_SYMLINK)
		return;
	change->set = NFSC_SET_MODE;
	change->mode = mode_apply(mode, attrs->mode, attrs->type == NFSC_TYPE_DIRECTORY);
}

void command_chmod(int argc, char **argv)
{
	struct alteration alteration = {.verb = "chmod", .decide = decide};
	const char *reference = NULL;
	const char *mode = NULL;
	char octal[16];
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 'R')
			alteration.recursive = true;
		else if (mode || reference)
			report_usage("only one mode can be given; -R is what changes a tree");
		else if (flag == FLAG_REFERENCE)
			reference = optarg;
		else
			mode = argv[optind - 1];
	}
	if (reference) {
		snprintf(octal, sizeof octal, "%05" PRIo32, alter_reference(reference).mode);
		mode = octal;
	}
	if (!mode && optind == argc)
		report_usage("a mode and a location are needed");
	alteration.context = mode_check(mode ? mode : argv[optind++]);
	alter_operands(&alteration, argc, argv);
}
