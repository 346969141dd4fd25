/* nfstool df: shows free space. */
#include "../common/ahead.h"
#include "../common/flags.h"
#include "../common/json.h"
#include "../common/memory.h"
#include "../common/output.h"
#include "../common/remote.h"
#include "../common/sizes.h"
#include "commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_JSON = FLAG_OWN };

static const struct option flags[] = {
	{"human-readable", no_argument, NULL, 'h'},
	{"inodes", no_argument, NULL, 'i'},
	{"json", no_argument, NULL, FLAG_JSON},
	{0},
};

static const struct syntax syntax = {
	.command = "df",
	.letters = "hik",
	.flags = flags,
	.lists = true,
	.help = "Usage: nfstool df [FLAG...] LOCATION...\n"
		"Show the space where each location lies, or with nfs://HOST in each export.\n\n"
		"  -h, --human-readable    sizes such as 1.5G\n"
		"  -k                      sizes in KiB (the default)\n"
		"  -i, --inodes            count files, not space\n"
		"      --json              one JSON object a line, with sizes in bytes\n",
	.examples = "  nfstool df -h nfs://filer\n"
		    "  nfstool df --json nfs://filer/builds | jq .available\n",
};

struct table {
	bool human;
	bool inodes;
	bool json;
	int width; /* of the first column; 0 until the heading is printed */
	const struct remotes *rows;
};

struct row {
	nfsc_node *node;
	nfsc_space space;
};

struct figures {
	uint64_t size;
	uint64_t used;
	uint64_t available;
};

static struct figures figures_of(uint64_t total, uint64_t unused, uint64_t available)
{
	return (struct figures){
		.size = total, .used = total > unused ? total - unused : 0, .available = available};
}

static void print_json(const struct remote *remote, const char *export, struct figures bytes,
                       struct figures files)
{
	char *url = must(remote_url(remote, ""));

	json_begin();
	json_string("path", remote->tidy);
	json_string("url", url);
	json_string("export", export);
	json_number("size", bytes.size);
	json_number("used", bytes.used);
	json_number("available", bytes.available);
	json_number("files", files.size);
	json_number("files_used", files.used);
	json_number("files_available", files.available);
	json_end();
	free(url);
}

/* An export's path is seldom longer than a path inside it, so the operands give the width. */
static void print_heading(struct table *table)
{
	const char *size = table->human ? "Size" : "1K-blocks";

	table->width = (int)strlen("Filesystem");
	for (size_t i = 0; i < table->rows->count; i++) {
		const struct remote *remote = table->rows->items[i];
		size_t width =
			strlen(nfsc_location_host(remote->location)) + 1 + strlen(remote->path);

		if (width > (size_t)table->width)
			table->width = width < 32 ? (int)width : 32;
	}
	printf("%-*s %12s %12s %12s %5s %s\n", table->width, "Filesystem",
	       table->inodes ? "Inodes" : size, table->inodes ? "IUsed" : "Used",
	       table->inodes ? "IFree" : "Available", table->inodes ? "IUse%" : "Use%", "Path");
}

static void print_figure(const struct table *table, uint64_t figure)
{
	char text[HUMAN_SIZE_MAX];

	if (table->human)
		printf(" %12s", human_size(text, figure));
	else
		printf(" %12" PRIu64, table->inodes ? figure : kibibytes(figure));
}

/* As in df: of what this identity could have, and rounded up. */
static void print_share(struct figures figures)
{
	long double whole = (long double)figures.used + (long double)figures.available;
	long double share = whole > 0 ? (long double)figures.used * 100 / whole : 0;

	if (whole > 0)
		printf(" %4d%% ", (int)share + (share > (int)share));
	else
		printf(" %5s ", "-");
}

static void print_line(struct table *table, const struct remote *remote, const char *export,
                       struct figures figures)
{
	const char *host = nfsc_location_host(remote->location);

	if (table->width == 0)
		print_heading(table);
	int padding = table->width - (int)(strlen(host) + 1 + strlen(export));

	printf("%s:", host);
	output_text(export);
	printf("%*s", padding > 0 ? padding : 0, "");
	print_figure(table, figures.size);
	print_figure(table, figures.used);
	print_figure(table, figures.available);
	print_share(figures);
	output_text(remote->tidy);
	putchar('\n');
}

static int fetch(void *context, const struct remote *remote, void *result, nfsc_error *error)
{
	struct row *row = result;

	(void)context;
	row->node = nfsc_lookup(remote->client, NULL, remote->path, 0, NULL, error);
	if (!row->node)
		return -error->code;
	return nfsc_get_space(remote->client, row->node, "", 0, &row->space, error);
}

static bool print(void *context, const struct remote *remote, void *result)
{
	struct table *table = context;
	const struct row *row = result;
	const nfsc_space *space = &row->space;
	const char *export = nfsc_node_export(row->node) ? nfsc_node_export(row->node) : "";
	struct figures bytes =
		figures_of(space->total_bytes, space->free_bytes, space->available_bytes);
	struct figures files =
		figures_of(space->total_files, space->free_files, space->available_files);

	if (table->json)
		print_json(remote, export, bytes, files);
	else
		print_line(table, remote, export, table->inodes ? files : bytes);
	return output_ok();
}

static void release(void *result)
{
	nfsc_node_unref(((struct row *)result)->node);
}

static void add_exports(const struct remote *host, struct remotes *rows)
{
	const nfsc_export *export;
	nfsc_error error;
	int result;

	for (size_t i = 0; (result = nfsc_get_export(host->client, i, &export, &error)) > 0; i++)
		remotes_append(rows, remote_beside(host, export->path));
	if (result < 0)
		remote_report(host, "", &error);
}

void command_df(int argc, char **argv)
{
	struct remotes rows = {0};
	struct table table = {.rows = &rows};
	const struct ahead showing = {.fetch = fetch,
	                              .use = print,
	                              .release = release,
	                              .result_size = sizeof(struct row),
	                              .context = &table};
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		table.human = flag == 'h' || (table.human && flag != 'k');
		table.inodes |= flag == 'i';
		table.json |= flag == FLAG_JSON;
	}
	struct remotes operands = remote_parse_operands(argc, argv, WILDCARDS_EXPAND);

	for (size_t i = 0; i < operands.count; i++) {
		if (remote_is_host(operands.items[i]))
			add_exports(operands.items[i], &rows);
		else
			remote_expand(operands.items[i], &rows);
	}
	ahead_run(&showing, &rows);
	free(rows.items);
	free(operands.items);
}
