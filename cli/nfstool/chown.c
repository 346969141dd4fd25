/* nfstool chown: changes owners and groups. */
#include "../common/flags.h"
#include "../common/ids.h"
#include "../common/report.h"
#include "alter.h"
#include "commands.h"

enum { FLAG_REFERENCE = FLAG_OWN };

static const struct option flags[] = {
	{"no-dereference", no_argument, NULL, 'h'},
	{"recursive", no_argument, NULL, 'R'},
	{"reference", required_argument, NULL, FLAG_REFERENCE},
	{0},
};

static const struct syntax syntax = {
	.command = "chown",
	.letters = "hR",
	.flags = flags,
	.walks = true,
	.lists = true,
	.globs = true,
	.dry_runs = true,
	.help = "Usage: nfstool chown [FLAG...] [OWNER][:[GROUP]] LOCATION...\n"
		"Change owners and groups. Each is a number, or a name that this machine knows;\n"
		"'OWNER:' also sets the owner's own group.\n\n"
		"  -R, --recursive         also all below a directory; no symlink is followed\n"
		"  -h, --no-dereference    change a symlink itself\n"
		"      --reference FILE    in place of OWNER, that of a location or a local file\n",
	.examples = "  nfstool chown 1000:1000 nfs://filer/home/new\n"
		    "  nfstool chown -R :staff nfs://filer/projects/shared\n",
};

static void decide(const void *wanted, const nfsc_attrs *attrs, nfsc_change *change)
{
	(void)attrs;
	*change = *(const nfsc_change *)wanted;
}

void command_chown(int argc, char **argv)
{
	nfsc_change wanted;
	struct alteration alteration = {.verb = "chown", .decide = decide, .context = &wanted};
	const char *reference = NULL;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		alteration.recursive |= flag == 'R';
		if (flag == FLAG_REFERENCE)
			reference = optarg;
		else
			alteration.lookup_flags = NFSC_NOFOLLOW;
	}
	if (reference) {
		nfsc_attrs model = alter_reference(reference);

		wanted = (nfsc_change){
			.set = NFSC_SET_UID | NFSC_SET_GID, .uid = model.uid, .gid = model.gid};
	} else if (optind == argc || nfsc_is_location(argv[optind])) {
		report_usage("an owner and a location are needed");
	} else {
		wanted = ids_parse_owner(argv[optind++]);
	}
	alter_operands(&alteration, argc, argv);
}
