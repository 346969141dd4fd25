/* nfstool du: adds up the space that trees use. */
#include "../common/ahead.h"
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/json.h"
#include "../common/memory.h"
#include "../common/output.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "../common/sizes.h"
#include "../common/values.h"
#include "commands.h"
#include "ncdu.h"
#include "progress.h"
#include "seen.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_APPARENT = FLAG_OWN, FLAG_JSON, FLAG_NCDU };

static const struct option flags[] = {
	{"all", no_argument, NULL, 'a'},
	{"apparent-size", no_argument, NULL, FLAG_APPARENT},
	{"bytes", no_argument, NULL, 'b'},
	{"dereference", no_argument, NULL, 'L'},
	{"human-readable", no_argument, NULL, 'h'},
	{"json", no_argument, NULL, FLAG_JSON},
	{"max-depth", required_argument, NULL, 'd'},
	{"ncdu", no_argument, NULL, FLAG_NCDU},
	{"summarize", no_argument, NULL, 's'},
	{"total", no_argument, NULL, 'c'},
	{0},
};

static const struct syntax syntax = {
	.command = "du",
	.letters = "abcd:hkLs",
	.flags = flags,
	.walks = true,
	.lists = true,
	.help = "Usage: nfstool du [FLAG...] LOCATION...\n"
		"Print the space that each directory uses. A file with several names counts "
		"once.\n\n"
		"  -s, --summarize         only each operand's total\n"
		"  -d N                    print N levels, but count all; so does --max-depth\n"
		"  -a, --all               print files too\n"
		"  -c, --total             end with the total of all operands\n"
		"  -h, --human-readable    sizes such as 1.5G\n"
		"  -k                      sizes in KiB (the default)\n"
		"      --apparent-size     count the files' lengths, not their space on disk\n"
		"  -b, --bytes             the same, printed in bytes\n"
		"  -L, --dereference       follow symlinks\n"
		"      --json              one JSON object a line, with sizes in bytes\n"
		"      --ncdu              write one tree for 'ncdu -f -' to browse\n",
	.examples = "  nfstool du -h -d 1 nfs://filer/home\n"
		    "  nfstool du -sh --type f --older 1y nfs://filer/projects\n"
		    "  nfstool du --ncdu nfs://filer/home | ncdu -f -\n",
};

struct amount {
	uint64_t size;
	uint64_t used;
};

/* A directory whose contents are being counted. */
struct level {
	char *path; /* below the operand */
	struct amount amount;
};

struct operand {
	const struct remote *remote;
	struct found found;
};

struct du {
	enum { UNIT_KIB, UNIT_BYTES, UNIT_HUMAN } unit;
	bool all, apparent, follow, grand_total, json, ncdu;
	uint64_t max_depth;

	struct operand *operands;
	size_t operand_count;
	struct seen seen;
	struct amount total;

	const struct remote *remote; /* the operand under way */
	struct level *levels;        /* from it down to the latest entry */
	size_t depth;
	uint64_t fsid; /* of that operand */
};

static void add(struct amount *sum, struct amount amount)
{
	sum->size += amount.size;
	sum->used += amount.used;
}

/* `below` is NULL for the grand total. */
static void print(const struct du *du, const char *below, struct amount amount)
{
	char *path = below ? must(path_join(du->remote->tidy, below)) : must(strdup("total"));
	char *url = below && du->json ? must(remote_url(du->remote, below)) : NULL;
	uint64_t bytes = du->apparent ? amount.size : amount.used;
	char text[HUMAN_SIZE_MAX];

	if (du->json) {
		json_begin();
		json_string("path", path);
		if (url)
			json_string("url", url);
		json_number("bytes", bytes);
		json_number("size", amount.size);
		json_number("used", amount.used);
		json_end();
	} else {
		output_lock();
		if (du->unit == UNIT_HUMAN)
			printf("%s\t", human_size(text, bytes));
		else
			printf("%" PRIu64 "\t", du->unit == UNIT_KIB ? kibibytes(bytes) : bytes);
		output_text(path);
		putchar(flags_nul() ? '\0' : '\n');
		output_unlock();
	}
	free(url);
	free(path);
}

static struct amount amount_of(const nfsc_attrs *attrs)
{
	return attrs ? (struct amount){.size = attrs->size, .used = attrs->used}
	             : (struct amount){0};
}

/* `attrs` is NULL if the directory itself does not count. */
static void enter(struct du *du, const char *path, size_t length, const nfsc_attrs *attrs)
{
	struct level level = {.path = must(strndup(path, length)), .amount = amount_of(attrs)};

	if (du->ncdu)
		ncdu_enter(du->depth > 0 ? path_name(level.path) : du->remote->tidy, attrs);
	du->levels = must_grow(du->levels, du->depth, sizeof *du->levels);
	du->levels[du->depth++] = level;
}

static void leave(struct du *du, bool shown)
{
	struct level level = du->levels[--du->depth];

	if (shown && du->ncdu)
		ncdu_leave();
	else if (shown && du->depth <= du->max_depth)
		print(du, level.path, level.amount);
	add(du->depth > 0 ? &du->levels[du->depth - 1].amount : &du->total, level.amount);
	free(level.path);
}

/*
 * Makes the levels those of the directories that hold `path`, which filters may have
 * kept from us.
 */
static void move_to(struct du *du, const char *path)
{
	while (du->depth > 1 && !path_is_below(path, du->levels[du->depth - 1].path))
		leave(du, true);
	const char *slash = path + strlen(du->levels[du->depth - 1].path);

	while ((slash = strchr(slash + 1, '/')))
		enter(du, path, (size_t)(slash - path), NULL);
}

static bool counted_already(struct du *du, const nfsc_node *node, const nfsc_attrs *attrs)
{
	bool linked = attrs->type != NFSC_TYPE_DIRECTORY && attrs->nlink > 1;

	return seen_before(&du->seen, nfsc_location_host(du->remote->location), node, attrs,
	                   linked || du->follow);
}

/*
 * Whether ncdu can tell by the fileid that another name is this file's, and count it
 * once itself.
 */
static bool ncdu_sees_link(const struct du *du, const nfsc_attrs *attrs)
{
	return du->ncdu && !du->follow && attrs->type != NFSC_TYPE_DIRECTORY && attrs->nlink > 1 &&
	       attrs->fileid != 0 && attrs->fsid == du->fsid;
}

static void count(struct du *du, const nfsc_entry *entry)
{
	struct amount amount = amount_of(entry->attrs);

	progress_count(du->apparent ? amount.size : amount.used);
	move_to(du, entry->path);
	if (entry->attrs->type == NFSC_TYPE_DIRECTORY) {
		enter(du, entry->path, strlen(entry->path), entry->attrs);
		return;
	}
	add(&du->levels[du->depth - 1].amount, amount);
	if (du->ncdu)
		ncdu_file(entry->name, entry->attrs, ncdu_sees_link(du, entry->attrs));
	else if (du->all && du->depth <= du->max_depth)
		print(du, entry->path, amount);
}

static void take_failure(struct du *du, const nfsc_entry *entry)
{
	bool is_entered = strcmp(entry->path, du->levels[du->depth - 1].path) == 0;

	remote_report(du->remote, entry->path, entry->error);
	if (!du->ncdu)
		return;
	if (!is_entered)
		move_to(du, entry->path);
	ncdu_failure(is_entered ? NULL : path_name(entry->path));
}

/* False if the walk broke off, so that its sums mean nothing. */
static bool count_tree(struct du *du, nfsc_node *top)
{
	uint32_t walk_flags = NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED;
	const struct rules_top operand = remote_top(du->remote);
	nfsc_walk *walk = rules_new_walk_below(walk_flags | (du->follow ? NFSC_WALK_FOLLOW : 0),
	                                       PARTIALS_KEEP, &operand, 1);
	nfsc_error error;
	nfsc_dir *dir = nfsc_opendir(du->remote->client, top, "", 0, walk, &error);
	int result = dir ? 0 : -1;
	const nfsc_entry *entry;
	char *skipped = NULL;

	while (dir && output_ok() && (result = nfsc_readdir(dir, &entry, &error)) > 0) {
		if (skipped && path_is_below(entry->path, skipped))
			continue;
		if (entry->event == NFSC_ENTRY_ERROR) {
			take_failure(du, entry);
		} else if (!ncdu_sees_link(du, entry->attrs) &&
		           counted_already(du, entry->node, entry->attrs)) {
			free(skipped);
			skipped = must(strdup(entry->path));
		} else {
			count(du, entry);
		}
	}
	if (result < 0)
		remote_report(du->remote, "", &error);
	free(skipped);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
	return result == 0;
}

static void count_operand(struct du *du, const struct operand *operand)
{
	const nfsc_attrs *attrs = &operand->found.attrs;
	bool directory = attrs->type == NFSC_TYPE_DIRECTORY;
	bool chosen = rules_choose_operand(operand->remote->path, attrs);

	du->remote = operand->remote;
	du->fsid = attrs->fsid;
	if (du->ncdu && !directory) {
		report_failure(
			NFSC_KIND_USAGE, du->remote->text,
			"--ncdu needs a directory; for a symlink to one, end the path with '/.'");
		return;
	}
	if ((!chosen && !directory) || counted_already(du, operand->found.node, attrs))
		return;
	enter(du, "", 0, chosen ? attrs : NULL);

	bool whole = !directory || count_tree(du, operand->found.node);

	while (du->depth > 0)
		leave(du, whole);
}

static int fetch(void *context, const struct remote *remote, void *found, nfsc_error *error)
{
	const struct du *du = context;

	return found_fetch(found, remote, du->follow ? 0 : NFSC_NOFOLLOW, error);
}

/* All operands are found first, so that one that lies inside another counts once. */
static bool keep(void *context, const struct remote *remote, void *result)
{
	struct du *du = context;
	struct found *found = result;

	seen_expect(&du->seen, nfsc_location_host(remote->location), found->node, &found->attrs);
	du->operands = must_grow(du->operands, du->operand_count, sizeof *du->operands);
	du->operands[du->operand_count++] = (struct operand){.remote = remote, .found = *found};
	return true;
}

static void parse_flags(struct du *du, int argc, char **argv)
{
	bool summary = false;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		summary |= flag == 's';
		du->all |= flag == 'a';
		du->apparent |= flag == FLAG_APPARENT || flag == 'b';
		du->follow |= flag == 'L';
		du->grand_total |= flag == 'c';
		du->json |= flag == FLAG_JSON;
		du->ncdu |= flag == FLAG_NCDU;
		if (flag == 'b')
			du->unit = UNIT_BYTES;
		else if (flag == 'h')
			du->unit = UNIT_HUMAN;
		else if (flag == 'k')
			du->unit = UNIT_KIB;
		else if (flag == 'd')
			du->max_depth = parse_count("-d", optarg, 0, UINT32_MAX);
	}
	if (summary && du->max_depth != 0 && du->max_depth != UINT64_MAX)
		report_usage("-s prints no levels, so it cannot go with -d %" PRIu64,
		             du->max_depth);
	if (summary)
		du->max_depth = 0;
	if (du->ncdu && (du->json || du->grand_total || du->max_depth != UINT64_MAX))
		report_usage("--ncdu writes a whole tree in its own format: leave out -s, -d, -c "
		             "and --json");
}

void command_du(int argc, char **argv)
{
	struct du du = {.max_depth = UINT64_MAX};
	const struct ahead finding = {
		.fetch = fetch, .use = keep, .result_size = sizeof(struct found), .context = &du};

	parse_flags(&du, argc, argv);
	ahead_run_operands(&finding, argc, argv, WILDCARDS_EXPAND);
	bool too_many = du.ncdu && du.operand_count > 1;

	if (too_many)
		report_failure(NFSC_KIND_USAGE, NULL, "--ncdu takes one directory, not %zu",
		               du.operand_count);
	/* Its lines end only when the next one begins. */
	if (!du.ncdu || !output_is_terminal())
		progress_start("counted");
	for (size_t i = 0; i < du.operand_count; i++) {
		if (output_ok() && !too_many)
			count_operand(&du, &du.operands[i]);
		found_release(&du.operands[i].found);
	}
	if (du.grand_total)
		print(&du, NULL, du.total);
	seen_free(&du.seen);
	free(du.levels);
	free(du.operands);
}
