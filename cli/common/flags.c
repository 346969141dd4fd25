#include "flags.h"

#include "foreign.h"
#include "memory.h"
#include "report.h"
#include "rules.h"
#include "servers.h"
#include "tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	FLAG_TIMEOUT = 256,
	FLAG_STATS,
	FLAG_HELP,
	FLAG_VERSION,
	FLAG_FILES_FROM,
	FLAG_GLOB,
	FLAG_SNAPSHOTS,
	FLAG_TIME,
	FLAG_DRY_RUN,
	FLAG_JSON,
	FLAG_RULE
};

static const struct option common_flags[] = {
	{"options", required_argument, NULL, 'o'},
	{"timeout", required_argument, NULL, FLAG_TIMEOUT},
	{"verbose", no_argument, NULL, 'v'},
	{"stats", no_argument, NULL, FLAG_STATS},
	{"help", no_argument, NULL, FLAG_HELP},
	{"version", no_argument, NULL, FLAG_VERSION},
	{0},
};
static const char common_help[] =
	"\nConnecting:\n"
	"  -o, --options KEY=VALUE,...\n"
	"                          connection options, such as uid=1000 or nfsport=2049\n"
	"      --timeout SECONDS   stop after so long without progress (60; 0: never)\n"
	"  -v, --verbose           name what is done, and trouble; twice: trace calls\n"
	"      --stats             finally print calls, retries, bytes and round trips\n"
	"      --help, --version\n"
	"\nKeys for -o and for a URL's query:\n"
	"  export=PATH nfsport=PORT mountport=PORT rpcbindport=PORT timeout=SECONDS\n"
	"  uid=N gid=N groups=N:N sec=sys|none|krb5|krb5i|krb5p readonly=yes|no\n"
	"  xprtsec=none|tls|mtls|tunnel cafile=FILE cert=FILE key=FILE servername=NAME\n"
	"  resvport=auto|yes|no srcaddr=ADDRESS if=INTERFACE spread=yes|no\n"
	"  version=auto|3|4|4.1|4.2 nconnect=N rsize=SIZE wsize=SIZE maxentries=N\n";

static const struct option walk_flags[] = {
	{"include", required_argument, NULL, FLAG_RULE + RULE_INCLUDE},
	{"exclude", required_argument, NULL, FLAG_RULE + RULE_EXCLUDE},
	{"include-from", required_argument, NULL, FLAG_RULE + RULE_INCLUDE_FROM},
	{"exclude-from", required_argument, NULL, FLAG_RULE + RULE_EXCLUDE_FROM},
	{"type", required_argument, NULL, FLAG_RULE + RULE_TYPE},
	{"max-depth", required_argument, NULL, FLAG_RULE + RULE_MAX_DEPTH},
	{"newer", required_argument, NULL, FLAG_RULE + RULE_NEWER},
	{"older", required_argument, NULL, FLAG_RULE + RULE_OLDER},
	{"time", required_argument, NULL, FLAG_TIME},
	{"user", required_argument, NULL, FLAG_RULE + RULE_USER},
	{"group", required_argument, NULL, FLAG_RULE + RULE_GROUP},
	{"min-size", required_argument, NULL, FLAG_RULE + RULE_MIN_SIZE},
	{"max-size", required_argument, NULL, FLAG_RULE + RULE_MAX_SIZE},
	{"snapshots", no_argument, NULL, FLAG_SNAPSHOTS},
	{0},
};
static const char walk_help[] =
	"\nChoosing entries in a tree:\n"
	"      --include GLOB      only what matches; globs are as in .gitignore\n"
	"      --exclude GLOB      not what matches, nor anything below it\n"
	"      --include-from FILE\n"
	"                          --include for each line of FILE\n"
	"      --exclude-from FILE\n"
	"                          --exclude for each line, as in a .gitignore\n"
	"      --type f|d|l        only files, directories or symlinks\n"
	"      --max-depth N       at most N levels down\n"
	"      --newer WHEN        only what was modified after a date or age (7d)\n"
	"      --older WHEN        only what was modified before it\n"
	"      --time mtime|atime|ctime\n"
	"                          the time that --newer and --older compare (mtime)\n"
	"      --user USER         only what this user owns: a name or a number\n"
	"      --group GROUP       only what belongs to this group\n"
	"      --min-size SIZE     only what has at least this size, such as 100M\n"
	"      --max-size SIZE     only what has at most this size\n"
	"      --snapshots         enter .snapshot and .zfs too\n";

static const struct option list_flags[] = {
	{"files-from", required_argument, NULL, FLAG_FILES_FROM},
	{"null", no_argument, NULL, '0'},
	{0},
};
static const char list_help[] =
	"      --files-from FILE   take items from FILE (-: standard input), one a line\n"
	"  -0, --null              items end with NUL, not with a newline\n";

static const struct option glob_flags[] = {
	{"glob", no_argument, NULL, FLAG_GLOB},
	{0},
};
static const char glob_help[] = "      --glob              expand wildcards on the server\n";

static const struct option dry_run_flags[] = {
	{"dry-run", no_argument, NULL, FLAG_DRY_RUN},
	{"json", no_argument, NULL, FLAG_JSON},
	{0},
};
static const char dry_run_help[] =
	"      --dry-run           print what would be done, and change nothing\n"
	"      --json              print one JSON object for each entry acted on\n";

static const struct syntax *current;
static const char *files_from;
static bool nul, glob, dry_run, json;

const char *flags_files_from(void)
{
	return files_from;
}

bool flags_nul(void)
{
	return nul;
}

bool flags_glob(void)
{
	return glob;
}

bool flags_dry_run(void)
{
	return dry_run;
}

bool flags_json(void)
{
	return json;
}

bool flags_offer_glob(void)
{
	return current && current->globs;
}

static _Noreturn void print_help(const struct syntax *syntax)
{
	printf("%s%s%s%s%s%s\nExamples:\n%s\n", syntax->help, syntax->dry_runs ? dry_run_help : "",
	       syntax->globs ? glob_help : "", syntax->lists ? list_help : "",
	       syntax->walks ? walk_help : "", common_help, syntax->examples);
	printf("A location is nfs://HOST[:PORT]/PATH[?KEY=VALUE&...] or HOST:/PATH.\n"
	       "See %s(1), and nfsclient(7) for connection options and exit statuses.\n",
	       report_tool());
	exit(tool_finish());
}

/* False if `flag` is the tool's own. */
static bool take_shared(int flag, const struct syntax *syntax)
{
	switch (flag) {
	case 'o':
		if (!syntax->reads_options)
			servers_parse_options(optarg);
		return !syntax->reads_options;
	case 'v':
		report_raise_verbosity();
		return true;
	case '0':
		nul = true;
		return true;
	case FLAG_TIMEOUT:
		servers_set_timeout(optarg);
		return true;
	case FLAG_STATS:
		servers_want_stats();
		return true;
	case FLAG_FILES_FROM:
		if (files_from)
			report_usage("--files-from can be given only once");
		files_from = optarg;
		return true;
	case FLAG_GLOB:
		glob = true;
		return true;
	case FLAG_SNAPSHOTS:
		rules_add_snapshots();
		return true;
	case FLAG_DRY_RUN:
		dry_run = true;
		return true;
	case FLAG_JSON:
		json = true;
		return true;
	case FLAG_TIME:
		rules_set_time(optarg);
		return true;
	case FLAG_HELP:
		print_help(syntax);
	case FLAG_VERSION:
		printf("%s (libnfsclient) %s\n", report_tool(), nfsc_version());
		exit(tool_finish());
	default:
		if (flag < FLAG_RULE || flag >= FLAG_RULE + RULE_KINDS)
			return false;
		rules_add((enum rule_kind)(flag - FLAG_RULE), optarg);
		return true;
	}
}

/* The tool's own flags come first, so that one of them wins over a shared one of its name. */
static struct option *all_flags(const struct syntax *syntax)
{
	const struct option *tables[] = {syntax->flags,
	                                 syntax->dry_runs ? dry_run_flags : NULL,
	                                 syntax->globs ? glob_flags : NULL,
	                                 syntax->lists ? list_flags : NULL,
	                                 syntax->walks ? walk_flags : NULL,
	                                 common_flags};
	struct option *flags = NULL;
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		for (const struct option *flag = tables[i]; flag && flag->name; flag++) {
			flags = must_grow(flags, count, sizeof *flags);
			flags[count++] = *flag;
		}
	}
	flags = must_grow(flags, count, sizeof *flags);
	flags[count] = (struct option){0};
	return flags;
}

static const char *who(const struct syntax *syntax)
{
	return syntax->command ? syntax->command : report_tool();
}

/* The word that getopt_long takes next, if it is a long flag; else NULL. */
static const char *next_long_flag(int argc, char **argv, const struct syntax *syntax)
{
	for (int i = optind > 0 ? optind : 1; i < argc; i++) {
		if (argv[i][0] == '-' && argv[i][1])
			return argv[i][1] == '-' ? argv[i] : NULL;
		if (syntax->stops_at_first_operand)
			break;
	}
	return NULL;
}

/* Before getopt_long, which would take cp's --link as short for --link-dest. */
static void refuse_foreign(const char *word, const struct option *flags,
                           const struct syntax *syntax)
{
	const char *advice = word ? foreign_flag(who(syntax), word) : NULL;

	if (!advice)
		return;
	size_t length = strcspn(word + 2, "=");

	for (; flags->name; flags++)
		if (strlen(flags->name) == length && strncmp(flags->name, word + 2, length) == 0)
			return;
	report_usage("there is no %.*s: %s", (int)length + 2, word, advice);
}

/* Lets getopt_long word the complaint about a bad flag, under the tool's name. */
static int next_flag(int argc, char **argv, const struct syntax *syntax)
{
	struct option *flags = all_flags(syntax);
	const char *word = next_long_flag(argc, argv, syntax);
	char *invoked_as = argv[0];
	char letters[128];

	refuse_foreign(word, flags, syntax);
	snprintf(letters, sizeof letters, "%so:v%s%s", syntax->stops_at_first_operand ? "+" : "",
	         syntax->lists ? "0" : "", syntax->letters ? syntax->letters : "");
	argv[0] = (char *)report_tool();
	int flag = getopt_long(argc, argv, letters, flags, NULL);

	argv[0] = invoked_as;
	free(flags);
	if (flag == '?' && !word && !strchr(letters, optopt) && foreign_letter(who(syntax), optopt))
		fprintf(stderr, "hint: %s\n", foreign_letter(who(syntax), optopt));
	return flag;
}

int flags_next(int argc, char **argv, const struct syntax *syntax)
{
	int flag;

	if (current != syntax) {
		current = syntax;
		optind = 0;
		report_set_names(report_tool(), syntax->command);
	}
	while ((flag = next_flag(argc, argv, syntax)) != -1 && take_shared(flag, syntax))
		continue;
	if (flag == '?')
		report_see_help();
	if (flag == -1)
		rules_check(syntax->shows_times);
	return flag;
}
