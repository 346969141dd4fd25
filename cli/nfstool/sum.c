/* nfstool sum: prints the digests of files, or checks them against a list. */
#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/json.h"
#include "../common/list.h"
#include "../common/memory.h"
#include "../common/ordered.h"
#include "../common/output.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "../tree/choice.h"
#include "../tree/content.h"
#include "../tree/missing.h"
#include "../tree/operand.h"
#include "checklist.h"
#include "commands.h"
#include "progress.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { FLAG_JSON = FLAG_OWN };

static const struct option flags[] = {
	{"algorithm", required_argument, NULL, 'a'},
	{"check", required_argument, NULL, 'c'},
	{"dereference", no_argument, NULL, 'L'},
	{"quiet", no_argument, NULL, 'q'},
	{"recursive", no_argument, NULL, 'r'},
	{"json", no_argument, NULL, FLAG_JSON},
	{0},
};

static const struct syntax syntax = {
	.command = "sum",
	.letters = "a:c:Lqr",
	.flags = flags,
	.help = "Usage: nfstool sum [-a ALGO] [-r] LOCATION...\n"
		"       nfstool sum [-a ALGO] -c FILE [DIRECTORY]\n"
		"Prints digests as sha256sum does, or checks them. Local paths work too.\n\n"
		"  -a, --algorithm ALGO    any digest that OpenSSL has (sha256)\n"
		"  -r, --recursive         each file below a directory, named relative to it\n"
		"  -L, --dereference       with -r, follow symlinks\n"
		"  -c, --check FILE        check the files that FILE lists, below DIRECTORY\n"
		"  -q, --quiet             with -c, print only what fails\n"
		"      --json              print one JSON object for each file\n",
	.examples = "  nfstool sum -r nfs://filer/builds/v2 >SHA256SUMS\n"
		    "  nfstool sum -c SHA256SUMS nfs://mirror/builds/v2\n",
	.walks = true,
	.lists = true,
};

static struct {
	const char *algorithm_name;
	const struct algorithm *algorithm;
	const char *checklist;
	bool recursive, follow, quiet, json;
} options = {.algorithm_name = "sha256"};

struct item {
	struct operand operand;
	char *below;            /* its path below the operand, or empty */
	struct tree_node *root; /* the operand, if a walk gave the item */
	struct tree_node *node;
	const struct algorithm *algorithm;
	uint64_t size;        /* if a walk gave the item */
	const char *expected; /* with -c */
	char hex[DIGEST_HEX_MAX];
};

static struct item *new_item(const struct operand *operand, const char *below)
{
	struct item *item = must(malloc(sizeof *item));

	*item = (struct item){
		.operand = *operand, .below = must(strdup(below)), .algorithm = options.algorithm};
	return item;
}

static struct tree_file *open_item(const struct item *item, nfsc_error *error)
{
	struct tree *tree = item->operand.place.tree;

	if (item->node)
		return tree->open(place_of(tree, item->node), CONTENT_READ, 0, error);
	if (operand_is_stream(&item->operand))
		return tree_local_stream(STDIN_FILENO, error);
	char *path = must(path_join(item->operand.place.name, item->below));
	struct tree_file *file = tree->open((struct place){tree, NULL, path},
	                                    NFSC_READ | NFSC_SEQUENTIAL | TREE_STREAM, 0, error);

	free(path);
	return file;
}

static int64_t sum_item(void *context, nfsc_error *error)
{
	struct item *item = context;
	struct tree_file *file = open_item(item, error);
	int result = file ? content_digest(file, item->algorithm, item->hex, error) : -error->code;

	if (result < 0 && item->root)
		missing_explain(item->operand.place.tree, item->root, item->below, error);
	return result;
}

static void print_item(const struct item *item, const char *name)
{
	bool matches = !item->expected || strcasecmp(item->hex, item->expected) == 0;
	char before[DIGEST_HEX_MAX + sizeof "  ./"];

	if (!matches) {
		nfsc_error error;

		FAIL_AS(&error, NFSC_KIND_MISMATCH, EIO, "wrong digest: it is %s", item->hex);
		operand_report(&item->operand, item->below, &error);
	} else if (item->expected && options.quiet) {
		return;
	}
	if (options.json) {
		json_begin();
		json_string("path", name);
		json_string("digest", item->hex);
		if (item->expected)
			json_boolean("ok", matches);
		json_end();
	} else if (item->expected) {
		checklist_print("", name, matches ? ": OK" : ": FAILED");
	} else {
		/* Whoever checks the list would take these for standard input, or a location. */
		bool misleads = item->root && (strcmp(name, "-") == 0 || nfsc_is_location(name));

		snprintf(before, sizeof before, "%s  %s", item->hex, misleads ? "./" : "");
		checklist_print(before, name, "");
	}
}

static void report_item(void *context, int64_t result, nfsc_error *error)
{
	struct item *item = context;
	const char *name = *item->below ? item->below : item->operand.text;

	if (result < 0 && error->code == ENOENT && !item->root && path_spelling_hint(name))
		failure_hint(error, path_spelling_hint(name));
	progress_count(item->size);
	if (result >= 0)
		print_item(item, name);
	else
		operand_report(&item->operand, item->below, error);
	if (result < 0 && item->expected && !options.json)
		checklist_print("", name, ": FAILED open or read");
	item->operand.place.tree->unref(item->node);
	free(item->below);
	free(item);
}

static void sum_directory(const struct operand *operand, struct tree_node *root)
{
	struct tree *tree = operand->place.tree;
	uint32_t how = NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED;
	struct choice choice;

	choice_init(&choice, PARTIALS_SKIP, operand,
	            &(struct tree_item){.tree = tree, .node = root}, 1);

	struct ordered *ordered = content_queue(report_item);
	struct tree_entry entry;
	nfsc_error error;
	struct tree_walk *walk =
		tree->walk(place_of(tree, root), how | (options.follow ? NFSC_WALK_FOLLOW : 0),
	                   choice_judge, &choice, &error);
	int result = -1;

	while (walk && (result = walk->next(walk, &entry, &error)) > 0 && output_ok()) {
		if (entry.event == NFSC_ENTRY_ERROR) {
			error = *entry.error;
			missing_explain(tree, root, entry.path, &error);
			operand_report(operand, entry.path, &error);
		} else if (entry.attrs->type == NFSC_TYPE_FILE) {
			struct item *item = new_item(operand, entry.path);

			item->root = root;
			item->size = entry.attrs->size;
			item->node = tree->ref(entry.node);
			ordered_add(ordered, sum_item, item);
		}
	}
	if (result < 0)
		operand_report(operand, "", &error);
	if (walk)
		walk->end(walk);
	ordered_free(ordered);
	choice_free(&choice);
	missing_forget();
}

static void sum_operands(const struct operands *operands)
{
	struct ordered *ordered = content_queue(report_item);

	for (size_t i = 0; i < operands->count && output_ok(); i++) {
		const struct operand *operand = &operands->items[i];
		struct tree_node *node = NULL;
		nfsc_attrs attrs;
		nfsc_error error;

		if (options.recursive && !operand_is_stream(operand) &&
		    !(node = operand_lookup(operand, 0, &attrs, &error))) {
			operand_report(operand, "", &error);
		} else if (node && attrs.type == NFSC_TYPE_DIRECTORY) {
			ordered_free(ordered);
			sum_directory(operand, node);
			ordered = content_queue(report_item);
		} else {
			ordered_add(ordered, sum_item, new_item(operand, ""));
		}
		operand->place.tree->unref(node);
	}
	ordered_free(ordered);
}

static void sum_all(int count, char **texts)
{
	struct list list = {0};
	struct operands typed = {0};
	struct operands expanded = {0};

	if (count == 0 && !flags_files_from())
		report_usage("a location is needed, such as nfs://HOST/PATH");
	if (flags_files_from())
		list = list_read(flags_files_from(), flags_nul());
	for (size_t i = 0; i < (size_t)count + list.count; i++) {
		typed.items = must_grow(typed.items, typed.count, sizeof *typed.items);
		typed.items[typed.count++] =
			i < (size_t)count
				? operand_parse(texts[i], WILDCARDS_EXPAND)
				: operand_parse(list_unindent(list.items[i - (size_t)count]),
		                                WILDCARDS_LITERAL);
	}
	for (size_t i = 0; i < typed.count; i++)
		operand_expand(&typed.items[i], &expanded);
	sum_operands(&expanded);
	free(expanded.items);
	free(typed.items);
	list_free(&list);
}

/* NULL for a bad line. Without a directory, the name is a location or a local path. */
static struct item *parse_line(char *line, const struct operand *directory)
{
	struct checked_line parsed;

	if (!checklist_parse(line, options.algorithm, &parsed))
		return NULL;
	bool alone = !directory || nfsc_is_location(parsed.name);
	struct operand operand = alone ? operand_parse(parsed.name, WILDCARDS_LITERAL) : *directory;
	struct item *item = new_item(&operand, alone ? "" : parsed.name);

	item->algorithm = parsed.algorithm;
	item->expected = parsed.hex;
	return item;
}

static void check_all(const struct operand *directory)
{
	struct list list = list_read(options.checklist, false);
	struct item **items = must(calloc(list.count + 1, sizeof(struct item *)));
	size_t bad = 0;
	size_t good = 0;

	for (size_t i = 0; i < list.count; i++) {
		if (list.items[i][0] == '#')
			continue;
		items[good] = parse_line(list.items[i], directory);
		if (items[good])
			good++;
		else
			bad++;
	}
	if (good + bad == 0)
		report_failure(NFSC_KIND_FAILED, options.checklist, "it lists no digests");
	else if (bad > 0)
		report_failure(NFSC_KIND_FAILED, options.checklist,
		               "only %zu of its %zu lines hold a %s digest and a name; -a chooses "
		               "another algorithm",
		               good, good + bad, options.algorithm_name);
	struct ordered *ordered = content_queue(report_item);

	for (size_t i = 0; i < good; i++)
		ordered_add(ordered, sum_item, items[i]);
	ordered_free(ordered);
	free(items);
	list_free(&list);
}

static void read_flags(int argc, char **argv)
{
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 'a')
			options.algorithm_name = optarg;
		if (flag == 'c')
			options.checklist = optarg;
		options.follow |= flag == 'L';
		options.quiet |= flag == 'q';
		options.recursive |= flag == 'r';
		options.json |= flag == FLAG_JSON;
	}
	options.algorithm = algorithm_find(options.algorithm_name);
	if (!options.algorithm)
		report_usage("-a: OpenSSL has no digest '%s'; try sha256, sha512 or md5",
		             options.algorithm_name);
	if (rules_given() && (!options.recursive || options.checklist))
		report_usage("the flags that choose entries need -r, without -c");
	if (options.checklist && (argc - optind > 1 || flags_files_from()))
		report_usage(
			"-c takes at most one DIRECTORY, which the names in the list are below");
}

void command_sum(int argc, char **argv)
{
	read_flags(argc, argv);
	if (options.recursive || options.checklist)
		progress_start("read");
	if (!options.checklist) {
		sum_all(argc - optind, argv + optind);
	} else if (optind == argc) {
		check_all(NULL);
	} else {
		struct operand directory = operand_parse(argv[optind], WILDCARDS_LITERAL);

		check_all(&directory);
	}
}
