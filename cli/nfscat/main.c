/* nfscat: writes files on NFS servers to standard output. */
#include "../common/ahead.h"
#include "../common/flags.h"
#include "../common/output.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/tool.h"
#include "../common/values.h"
#include "follow.h"
#include "range.h"

#include <stdlib.h>

enum { FLAG_OFFSET = FLAG_OWN, FLAG_LENGTH, FLAG_LINES };

static const struct option flags[] = {
	{"offset", required_argument, NULL, FLAG_OFFSET},
	{"length", required_argument, NULL, FLAG_LENGTH},
	{"lines", required_argument, NULL, FLAG_LINES},
	{"follow", no_argument, NULL, 'f'},
	{0},
};

static const struct syntax syntax = {
	.letters = "f",
	.flags = flags,
	.lists = true,
	.help = "Usage: nfscat [FLAG...] LOCATION...\n"
		"Write files on NFS servers to standard output, in order.\n\n"
		"      --offset SIZE       start here; a negative SIZE counts from the end\n"
		"      --length SIZE       print at most so much of each file, such as 512 or 4M\n"
		"      --lines N           print the last N lines of each file\n"
		"  -f, --follow            then print what is added to one file, as tail -F does\n",
	.examples = "  nfscat nfs://filer/builds/app.tar | tar -x\n"
		    "  nfscat 'nfs://filer/logs/2026-*/*.log' | grep ERROR\n"
		    "  nfscat --offset -1M filer:/images/disk.img >end.bin\n"
		    "  nfscat --lines 20 -f nfs://filer/logs/app.log\n",
};

struct settings {
	struct range range;
	bool follow;
};

static struct settings parse_flags(int argc, char **argv)
{
	struct settings settings = {.range.length = RANGE_ALL};
	struct range *range = &settings.range;
	bool offset = false;
	bool lines = false;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == FLAG_OFFSET) {
			offset = true;
			range->origin = *optarg == '-' ? RANGE_FROM_END : RANGE_FROM_START;
			range->distance =
				parse_size("--offset", optarg + (*optarg == '-' || *optarg == '+'));
		} else if (flag == FLAG_LINES) {
			lines = true;
			range->origin = RANGE_LAST_LINES;
			range->distance = parse_count("--lines", optarg, 0, UINT64_MAX);
		} else if (flag == FLAG_LENGTH) {
			range->length = parse_size("--length", optarg);
		} else {
			settings.follow = true;
		}
	}
	if (offset && lines)
		report_usage("--offset and --lines both say where to start: give one of them");
	if (settings.follow && range->length != RANGE_ALL)
		report_usage("--follow has no end, so it cannot go with --length");
	return settings;
}

static int open_file(void *context, const struct remote *remote, void *result, nfsc_error *error)
{
	const struct range *range = context;
	const nfsc_entry *match = remote->match;
	bool whole = range->origin == RANGE_FROM_START && range->distance == 0 &&
	             range->length == RANGE_ALL;
	nfsc_node *at = match && match->attrs->type == NFSC_TYPE_FILE ? match->node : NULL;
	struct place place = {tree_remote(remote->client), (struct tree_node *)at,
	                      at ? "" : remote->path};
	struct tree_file **file = result;

	*file = place.tree->open(place, NFSC_READ | (whole ? NFSC_SEQUENTIAL : 0), 0, error);
	return *file ? 0 : -error->code;
}

static bool print_file(void *context, const struct remote *remote, void *result)
{
	struct tree_file **file = result;
	nfsc_error error;

	if (range_print(context, *file, &error) < 0 && output_ok())
		remote_report(remote, "", &error);
	return output_ok();
}

static void close_file(void *result)
{
	struct tree_file *file = *(struct tree_file **)result;

	if (file)
		file->tree->abandon(file);
}

static void require_one(const struct remotes *files)
{
	if (files->count > 1)
		report_usage("--follow takes one file, not %zu", files->count);
}

int main(int argc, char **argv)
{
	tool_start("nfscat");

	struct settings settings = parse_flags(argc, argv);
	struct remotes files = remote_parse_operands(argc, argv, WILDCARDS_EXPAND);
	const struct ahead printing = {.fetch = open_file,
	                               .use = print_file,
	                               .release = close_file,
	                               .result_size = sizeof(struct tree_file *),
	                               .context = &settings.range};

	if (settings.follow)
		require_one(&files);
	remote_expand_all(&files);

	if (!settings.follow) {
		ahead_run(&printing, &files);
	} else if (files.count > 0) {
		require_one(&files);
		follow(files.items[0], &settings.range);
	}
	free(files.items);
	tree_free_all();
	return tool_finish();
}
