/* nfstool report: shows what fills a tree. */
#include "../common/report.h"
#include "../common/attrs.h"
#include "../common/flags.h"
#include "../common/json.h"
#include "../common/values.h"
#include "census.h"
#include "chart.h"
#include "commands.h"
#include "progress.h"

#include <stdlib.h>

enum { FLAG_JSON = FLAG_OWN, FLAG_LIMIT };
enum { LIMIT_DEFAULT = 10, LIMIT_MAX = 10000 };

static const struct option flags[] = {
	{"json", no_argument, NULL, FLAG_JSON},
	{"limit", required_argument, NULL, FLAG_LIMIT},
	{0},
};

static const struct syntax syntax = {
	.command = "report",
	.flags = flags,
	.walks = true,
	.shows_times = true,
	.help = "Usage: nfstool report [FLAG...] LOCATION\n"
		"Show what fills a tree: files and bytes by size, age, owner and extension, and\n"
		"the largest directories and files. --time also chooses the time for the ages.\n\n"
		"      --limit N           so many rows in each ranking (10)\n"
		"      --json              one JSON object for each row\n",
	.examples = "  nfstool report nfs://filer/home\n"
		    "  nfstool report --time atime --older 1y nfs://filer/projects\n",
};

/* No uid or extension has a slash. */
static const char other_key[] = "/other";

static const struct remote *top;
static size_t limit = LIMIT_DEFAULT;
static bool json;

static void print_row(const char *by, const char *key, const char *label, struct sum sum)
{
	if (!json) {
		chart_row(label, sum);
		return;
	}
	json_begin();
	json_string("by", by);
	json_string("key", key);
	json_number("files", sum.files);
	json_number("size", sum.size);
	json_number("used", sum.used);
	json_end();
}

static void print_classes(const char *by, const struct class *classes, const struct sum *sums)
{
	if (!json)
		chart_heading(by);
	for (size_t i = 0; i < CLASSES; i++)
		if (json || sums[i].files > 0)
			print_row(by, classes[i].key, classes[i].key, sums[i]);
}

static const char *owner_label(const char *key)
{
	return user_name((uint32_t)strtoul(key, NULL, 10));
}

static const char *extension_label(const char *key)
{
	return *key ? key : "(none)";
}

/* The rows add up to the total. */
static void print_shares(const char *by, struct tally *tally, const char *(*label)(const char *key))
{
	if (tally->dropped.files > 0)
		report_note(top->text,
		            "too many %ss to keep apart: some files of those shown may be counted "
		            "among the others",
		            by);
	tally_rank(tally, json ? tally->count : limit);
	if (!json)
		chart_heading(by);
	for (size_t i = 0; i < tally->count; i++) {
		const struct row *row = tally->rows[i];

		print_row(by, row->key, json ? NULL : label(row->key), row->sum);
	}
	if (tally->dropped.files > 0)
		print_row(by, other_key, "(others)", tally->dropped);
}

static void print_largest(const char *by, const char *heading, struct tally *tally)
{
	tally_rank(tally, limit);
	if (!json && tally->count > 0)
		chart_heading(heading);
	for (size_t i = 0; i < tally->count; i++)
		print_row(by, tally->rows[i]->key, tally->rows[i]->key, tally->rows[i]->sum);
}

static void print_census(struct census *census)
{
	if (json)
		print_row("total", "", NULL, census->total);
	else
		chart_begin(top->tidy, census->total);
	if (!json && census->total.files == 0)
		return;
	print_classes("size", size_classes, census->sizes);
	print_classes("age", age_classes, census->ages);
	print_shares("owner", &census->owners, owner_label);
	print_shares("extension", &census->extensions, extension_label);
	print_largest("directory", "largest directories", &census->directories);
	print_largest("file", "largest files", &census->files);
}

void command_report(int argc, char **argv)
{
	struct census census;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		json |= flag == FLAG_JSON;
		if (flag == FLAG_LIMIT)
			limit = (size_t)parse_count("--limit", optarg, 1, LIMIT_MAX);
	}
	if (argc - optind != 1)
		report_usage("one directory is needed, such as nfs://HOST/PATH");
	top = remote_parse(argv[optind], WILDCARDS_LITERAL);
	progress_start("counted");

	bool whole = census_take(&census, top, limit);

	progress_stop();
	if (whole)
		print_census(&census);
	census_free(&census);
}
