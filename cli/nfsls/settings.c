#include "settings.h"

#include "../common/flags.h"
#include "../common/output.h"
#include "../common/terminal.h"
#include "../common/values.h"

#include <stdlib.h>
#include <unistd.h>

enum {
	FLAG_ACL = FLAG_OWN,
	FLAG_COLOR,
	FLAG_FULL_TIME,
	FLAG_JSON,
	FLAG_LIMIT,
	FLAG_SORT,
	FLAG_URL
};

static const struct option flags[] = {
	{"acl", no_argument, NULL, FLAG_ACL},
	{"all", no_argument, NULL, 'a'},
	{"almost-all", no_argument, NULL, 'A'},
	{"classify", no_argument, NULL, 'F'},
	{"color", optional_argument, NULL, FLAG_COLOR},
	{"dereference", no_argument, NULL, 'L'},
	{"directory", no_argument, NULL, 'd'},
	{"full-time", no_argument, NULL, FLAG_FULL_TIME},
	{"human-readable", no_argument, NULL, 'h'},
	{"inode", no_argument, NULL, 'i'},
	{"json", no_argument, NULL, FLAG_JSON},
	{"limit", required_argument, NULL, FLAG_LIMIT},
	{"numeric-uid-gid", no_argument, NULL, 'n'},
	{"recursive", no_argument, NULL, 'R'},
	{"reverse", no_argument, NULL, 'r'},
	{"sort", required_argument, NULL, FLAG_SORT},
	{"url", no_argument, NULL, FLAG_URL},
	{0},
};

static const struct syntax syntax = {
	.letters = "1aAdFhilLnrRStU",
	.flags = flags,
	.walks = true,
	.shows_times = true,
	.lists = true,
	.help = "Usage: nfsls [FLAG...] LOCATION...\n"
		"List directories and files on NFS servers, or with nfs://HOST the exports.\n\n"
		"  -a, --all               also names that begin with a dot\n"
		"  -A, --almost-all        the same: . and .. are never listed\n"
		"  -d, --directory         a directory itself, not its contents\n"
		"  -R, --recursive         the whole tree, one path a line\n"
		"  -L, --dereference       follow symlinks\n"
		"  -l                      mode, links, owner, group, size and time\n"
		"  -n, --numeric-uid-gid   as -l, with numbers for owner and group\n"
		"      --acl               as -l, with a + for an ACL; in JSON, its entries\n"
		"      --full-time         as -l, with the whole date and time\n"
		"  -i, --inode             each entry's fileid first\n"
		"  -F, --classify          end names with one of / * @ | = for their types\n"
		"  -h, --human-readable    sizes such as 1.5K and 12M\n"
		"  -1                      one name a line, on a terminal too\n"
		"      --color[=auto|always|never]\n"
		"                          when to colour names; auto, the default: on a terminal\n"
		"      --url               whole URLs in place of names\n"
		"      --json              one JSON object a line\n"
		"  -t                      newest first\n"
		"  -S                      largest first\n"
		"  -U                      unsorted, as they arrive\n"
		"      --sort name|time|size|version|none\n"
		"                          the order; by version, v9 comes before v10\n"
		"  -r, --reverse           in reverse order\n"
		"      --limit N           only the first N; finding none is then a failure\n",
	.examples = "  nfsls nfs://filer\n"
		    "  nfsls -lh nfs://filer/builds\n"
		    "  nfsls -R --type f --newer 7d --include '*.log' filer:/logs\n"
		    "  nfsls -t --limit 1 --url 'nfs://filer/builds/*/app.tar'\n",
};

static struct settings parsed = {.limit = NO_LIMIT};
const struct settings *const settings = &parsed;

static bool colour_by_default(void)
{
	const char *refusal = getenv("NO_COLOR");

	return terminal_is_capable(STDOUT_FILENO) && !(refusal && *refusal);
}

static bool parse_colour(const char *when)
{
	/* The later ones are GNU's other words for the first three. */
	static const char *const choices[] = {"always", "never", "auto", "yes",    "no",
	                                      "tty",    "force", "none", "if-tty", NULL};
	const bool answers[] = {true, false, colour_by_default()};

	return !when || answers[parse_choice("--color", when, choices) % 3];
}

static void raise_format(enum format format)
{
	if (parsed.format < format)
		parsed.format = format;
}

static void take_flag(int flag)
{
	static const char *const orders[] = {
		[ORDER_NAME] = "name",       [ORDER_TIME] = "time", [ORDER_SIZE] = "size",
		[ORDER_VERSION] = "version", [ORDER_NONE] = "none", NULL};

	parsed.dot_files |= flag == 'a' || flag == 'A' || flag == 'R' || flag == FLAG_JSON;
	parsed.directories_themselves |= flag == 'd';
	parsed.follow_links |= flag == 'L';
	parsed.acls |= flag == FLAG_ACL;
	parsed.human_sizes |= flag == 'h';
	parsed.numeric_ids |= flag == 'n';
	parsed.recursive |= flag == 'R';
	parsed.reverse |= flag == 'r';
	parsed.classify |= flag == 'F';
	parsed.fileids |= flag == 'i';
	parsed.full_time |= flag == FLAG_FULL_TIME;
	parsed.urls |= flag == FLAG_URL;
	if (flag == 'l' || flag == 'n' || flag == FLAG_ACL || flag == FLAG_FULL_TIME)
		raise_format(FORMAT_LONG);
	else if (flag == FLAG_JSON)
		raise_format(FORMAT_JSON);
	else if (flag == 't')
		parsed.order = ORDER_TIME;
	else if (flag == 'S')
		parsed.order = ORDER_SIZE;
	else if (flag == 'U')
		parsed.order = ORDER_NONE;
	else if (flag == FLAG_SORT)
		parsed.order = (enum order)parse_choice("--sort", optarg, orders);
	else if (flag == FLAG_COLOR)
		parsed.colour = parse_colour(optarg);
	else if (flag == FLAG_LIMIT)
		parsed.limit = parse_count("--limit", optarg, 1, INT64_MAX);
}

void settings_parse(int argc, char **argv)
{
	bool columns = output_is_terminal();
	int flag;

	parsed.colour = colour_by_default();
	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		columns &= flag != '1';
		take_flag(flag);
	}
	parsed.line_end = flags_nul() ? '\0' : '\n';
	if (columns && !settings_one_list() && parsed.order != ORDER_NONE)
		raise_format(FORMAT_COLUMNS);
}

bool settings_one_list(void)
{
	return parsed.recursive || parsed.urls || parsed.format == FORMAT_JSON ||
	       parsed.line_end == '\0' || parsed.limit != NO_LIMIT;
}

bool settings_show_targets(void)
{
	return parsed.format == FORMAT_LONG || parsed.format == FORMAT_JSON;
}
