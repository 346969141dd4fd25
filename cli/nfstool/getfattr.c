/* nfstool getfattr: prints extended attributes, in the form of getfattr(1). */
#include "../common/ahead.h"
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/output.h"
#include "../common/report.h"
#include "../tree/xattrs.h"
#include "commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLAG_ONLY_VALUES = FLAG_OWN };

static const struct option flags[] = {
	{"dump", no_argument, NULL, 'd'},
	{"name", required_argument, NULL, 'n'},
	{"only-values", no_argument, NULL, FLAG_ONLY_VALUES},
	{0},
};

static const struct syntax syntax = {
	.command = "getfattr",
	.letters = "dn:",
	.flags = flags,
	.lists = true,
	.help = "Usage: nfstool getfattr [FLAG...] LOCATION...\n"
		"Print the names of extended attributes. They need NFSv4.2.\n\n"
		"  -d, --dump              with their values\n"
		"  -n, --name NAME         only this one, with its value\n"
		"      --only-values       only the bytes of the values\n",
	.examples = "  nfstool getfattr -d 'nfs://filer/db/dump?version=4'\n",
};

static struct {
	const char *name;
	bool dump, only_values;
} options;

static int fetch(void *context, const struct remote *remote, void *result, nfsc_error *error)
{
	struct tree *tree = tree_remote(remote->client);
	struct tree_node *node = tree->lookup(place_at(tree, NULL, remote->path), 0, NULL, error);
	struct xattrs *xattrs = result;
	int outcome;

	(void)context;
	if (!node)
		return -error->code;
	if (options.name) {
		struct xattr *item = xattrs->items = must(calloc(1, sizeof *item));

		xattrs->count = 1;
		item->name = options.name;
		item->value = tree->get_xattr(place_of(tree, node), item->name, &item->size, error);
		outcome = item->value ? 0 : -error->code;
	} else {
		outcome = xattrs_fetch(place_of(tree, node), xattrs, error);
	}
	tree->unref(node);
	return outcome;
}

/* All but printable ASCII, and the `special` characters, get octal escapes. */
static void print_escaped(const void *bytes, size_t size, const char *special)
{
	for (size_t i = 0; i < size; i++) {
		unsigned char byte = ((const unsigned char *)bytes)[i];

		printf(byte < ' ' || byte > '~' || strchr(special, byte) ? "\\%03o" : "%c", byte);
	}
}

static void print_item(const struct xattr *item)
{
	print_escaped(item->name, strlen(item->name), "\\=");
	if (options.dump || options.name) {
		fputs("=\"", stdout);
		print_escaped(item->value, item->size, "\\\"");
		putchar('"');
	}
	putchar('\n');
}

static bool print(void *context, const struct remote *remote, void *result)
{
	const struct xattrs *xattrs = result;

	(void)context;
	for (size_t i = 0; options.only_values && i < xattrs->count; i++)
		fwrite(xattrs->items[i].value, 1, xattrs->items[i].size, stdout);
	if (options.only_values || xattrs->count == 0)
		return output_ok();
	fputs("# file: ", stdout);
	print_escaped(remote->tidy, strlen(remote->tidy), "\\");
	putchar('\n');
	for (size_t i = 0; i < xattrs->count; i++)
		print_item(&xattrs->items[i]);
	putchar('\n');
	return output_ok();
}

static void release(void *result)
{
	xattrs_free(result);
}

void command_getfattr(int argc, char **argv)
{
	const struct ahead printing = {.fetch = fetch,
	                               .use = print,
	                               .release = release,
	                               .result_size = sizeof(struct xattrs)};
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		options.dump |= flag == 'd';
		options.only_values |= flag == FLAG_ONLY_VALUES;
		if (flag == 'n' && options.name)
			report_usage("-n can be given once; -d prints all attributes");
		if (flag == 'n')
			options.name = optarg;
	}
	ahead_run_operands(&printing, argc, argv, WILDCARDS_EXPAND);
}
