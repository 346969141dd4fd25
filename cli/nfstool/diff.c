/* nfstool diff: merges two sorted walks, and lists what differs. */
#include "../common/acl_text.h"
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/ordered.h"
#include "../common/output.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "../tree/access.h"
#include "../tree/choice.h"
#include "../tree/content.h"
#include "../tree/identity.h"
#include "../tree/missing.h"
#include "../tree/operand.h"
#include "../tree/xattrs.h"
#include "base/arena.h"
#include "commands.h"
#include "difference.h"
#include "progress.h"

#include <stdlib.h>
#include <string.h>

enum { FLAG_CONTENT = FLAG_OWN, FLAG_JSON };

static const struct option flags[] = {
	{"content", no_argument, NULL, FLAG_CONTENT},
	{"dereference", no_argument, NULL, 'L'},
	{"json", no_argument, NULL, FLAG_JSON},
	{0},
};

static const struct syntax syntax = {
	.command = "diff",
	.letters = "Lr",
	.flags = flags,
	.help = "Usage: nfstool diff [--content] A B\n"
		"Lists what differs between two trees, local or remote, in names, types, sizes,\n"
		"modes, ACLs, owners, modification times, links and extended attributes.\n"
		"Exits with 6 if any does.\n\n"
		"      --content           compare the files' bytes too\n"
		"  -L, --dereference       follow symlinks\n"
		"  -r                      changes nothing: whole trees are always compared\n"
		"      --json              print one JSON object for each difference\n",
	.examples = "  nfstool diff --content nfs://old/projects nfs://new/projects\n"
		    "  nfstool diff --exclude '*.o' src nfs://filer/backup/src\n",
	.walks = true,
};

struct side {
	struct operand operand;
	struct tree_item root;
	struct tree_walk *walk;
	struct tree_entry entry;
	bool has_entry;
	struct file_set linked; /* each with the path of its first name */
};

/* A path, and what each side has there; the node is NULL for nothing. */
struct pair {
	char *path;
	struct tree_item found[2];
	nfsc_acl *acls[2];
	bool xattrs_differ;
	int failed;
};

static struct side sides[2];
static struct choice choice;
static struct arena first_names; /* of the files that have several */
static struct ordered *pairs;
static struct precision precisions[2];
static bool by_content;
static bool follow;
static char *skipped; /* nothing at or below this path is compared */

static void report_failure_at(int index, const char *path, nfsc_error *error)
{
	const struct side *side = &sides[index];

	missing_explain(side->root.tree, side->root.node, path, error);
	operand_report(&side->operand, path, error);
}

/* A file's first name, or NULL if this is it. Names outside the trees do not count. */
static const char *earlier_name(struct side *side, const struct tree_item *found, const char *path)
{
	enum identity identity;

	if (found->attrs.nlink < 2 || found->attrs.type == NFSC_TYPE_DIRECTORY)
		return NULL;

	char *first = file_set_find(&side->linked, sighting_of(found), &identity);
	char *name = first ? first : must(arena_copy(&first_names, path, strlen(path)));

	if (identity != IDENTITY_SAME && !file_set_add(&side->linked, sighting_of(found), name))
		must(NULL);
	return first;
}

static void compare_acls(const struct pair *pair)
{
	char *texts[2];

	if (access_acls_equal(pair->acls[0], pair->acls[1]))
		return;
	for (int i = 0; i < 2; i++)
		texts[i] = must(pair->acls[i] ? acl_short_text(pair->acls[i]) : strdup("none"));
	difference_print(pair->path, "acl", texts[0], texts[1]);
	free(texts[0]);
	free(texts[1]);
}

static void compare_links(const struct pair *pair)
{
	const char *a = earlier_name(&sides[0], &pair->found[0], pair->path);
	const char *b = earlier_name(&sides[1], &pair->found[1], pair->path);

	if (strcmp(a ? a : "", b ? b : "") != 0)
		difference_print(pair->path, "link", a ? a : "none", b ? b : "none");
}

static void report_pair(void *context, int64_t content_differs, nfsc_error *error)
{
	struct pair *pair = context;
	const struct tree_item *found = pair->found;

	progress_count(found[0].attrs.type == NFSC_TYPE_FILE ? found[0].attrs.size : 0);
	if (found[0].node && found[1].node) {
		difference_print_attrs(pair->path, &found[0].attrs, &found[1].attrs, precisions);
		if (content_differs >= 0)
			compare_acls(pair);
		if (pair->xattrs_differ)
			difference_print(pair->path, "xattrs", NULL, NULL);
		compare_links(pair);
	} else {
		difference_print_only(pair->path, found[1].node != NULL);
	}
	if (content_differs < 0)
		report_failure_at(pair->failed, pair->path, error);
	if (content_differs > 0)
		difference_print(pair->path,
		                 found[0].attrs.type == NFSC_TYPE_FILE ? "content" : "target", NULL,
		                 NULL);
	for (int i = 0; i < 2; i++) {
		sides[i].root.tree->unref(found[i].node);
		free(pair->acls[i]);
	}
	free(pair->path);
	free(pair);
}

/* They count only where both sides show them. */
static int compare_xattrs(struct pair *pair, const struct place places[2], nfsc_error *error)
{
	struct xattrs xattrs[2] = {{0}, {0}};
	int result = 0;

	if (!xattrs_exist_in(places[0].tree) || !xattrs_exist_in(places[1].tree))
		return 0;
	for (int i = 0; i < 2 && result == 0; i++)
		if ((result = xattrs_read(places[i], &xattrs[i], error)) < 0)
			pair->failed = i;
	pair->xattrs_differ =
		xattrs[0].are_known && xattrs[1].are_known && !xattrs_equal(&xattrs[0], &xattrs[1]);
	xattrs_free(&xattrs[0]);
	xattrs_free(&xattrs[1]);
	return result;
}

static int64_t compare_content(void *context, nfsc_error *error)
{
	struct pair *pair = context;
	const struct tree_item *found = pair->found;
	struct place places[2] = {place_of(found[0].tree, found[0].node),
	                          place_of(found[1].tree, found[1].node)};

	uint32_t type = found[0].attrs.type;

	for (pair->failed = 0; pair->failed < 2 && type != NFSC_TYPE_SYMLINK; pair->failed++)
		if (access_read_acl(places[pair->failed], &pair->acls[pair->failed], error) < 0)
			return -error->code;
	if (xattrs_apply_to(type) && compare_xattrs(pair, places, error) < 0)
		return -error->code;
	if (type != NFSC_TYPE_SYMLINK &&
	    (type != NFSC_TYPE_FILE || !by_content || found[0].attrs.size != found[1].attrs.size))
		return 0;
	return content_differs(type, places, &pair->failed, error);
}

static void add_pair(const char *path, const struct tree_item found[2])
{
	bool reads = found[0].attrs.type == found[1].attrs.type;
	struct pair *pair = must(malloc(sizeof *pair));

	*pair = (struct pair){.path = must(strdup(path)), .found = {found[0], found[1]}};
	for (int i = 0; i < 2; i++)
		if (found[i].node)
			found[i].tree->ref(found[i].node);
	ordered_add(pairs, reads ? compare_content : NULL, pair);
}

static void skip(const char *path)
{
	free(skipped);
	skipped = must(strdup(path));
}

/* `entries` holds NULL for a side that lacks the path. */
static void compare_entries(const char *path, const struct tree_entry *entries[2])
{
	struct tree_item found[2] = {{0}, {0}};
	int verdict = 0;

	if (skipped && (strcmp(path, skipped) == 0 || path_is_below(path, skipped)))
		return;
	for (int i = 0; i < 2; i++) {
		if (entries[i] && entries[i]->event == NFSC_ENTRY_ERROR) {
			nfsc_error error = *entries[i]->error;

			report_failure_at(i, path, &error);
			skip(path);
			return;
		}
		if (entries[i]) {
			found[i] = (struct tree_item){.tree = sides[i].root.tree,
			                              .node = entries[i]->node,
			                              .attrs = *entries[i]->attrs};
			precision_note(&precisions[i], entries[i]->attrs);
			verdict |= choice_judge(&choice, path, entries[i]->attrs);
		}
	}
	if (!(verdict & NFSC_REPORT))
		return;
	add_pair(path, found);
	if (found[0].attrs.type != found[1].attrs.type)
		skip(path);
}

/* An entry is compared if the rules choose it on either side, so both walks give it. */
static int enter_by_rules(void *context, const char *path, const nfsc_attrs *attrs)
{
	return choice_judge(context, path, attrs) | (attrs ? NFSC_REPORT : 0);
}

static bool advance(struct side *side)
{
	nfsc_error error;
	int result = side->walk->next(side->walk, &side->entry, &error);

	side->has_entry = result > 0;
	if (result < 0)
		operand_report(&side->operand, "", &error);
	return result >= 0;
}

static void merge_walks(void)
{
	bool going = advance(&sides[0]) && advance(&sides[1]);

	while (going && (sides[0].has_entry || sides[1].has_entry) && output_ok()) {
		int order = sides[0].has_entry && sides[1].has_entry
		                    ? path_compare(sides[0].entry.path, sides[1].entry.path)
		                    : sides[1].has_entry - sides[0].has_entry;
		const struct tree_entry *entries[2] = {order <= 0 ? &sides[0].entry : NULL,
		                                       order >= 0 ? &sides[1].entry : NULL};

		compare_entries(sides[order > 0].entry.path, entries);
		going = (order > 0 || advance(&sides[0])) && (order < 0 || advance(&sides[1]));
	}
}

static bool start_walk(struct side *side)
{
	uint32_t how = NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED | (follow ? NFSC_WALK_FOLLOW : 0);
	struct tree *tree = side->root.tree;
	nfsc_error error;

	side->walk =
		tree->walk(place_of(tree, side->root.node), how, enter_by_rules, &choice, &error);
	if (!side->walk)
		operand_report(&side->operand, "", &error);
	return side->walk != NULL;
}

static bool find_root(struct side *side)
{
	struct operands matches = {0};
	struct tree_item *root = &side->root;
	nfsc_error error;

	operand_expand(&side->operand, &matches);
	if (matches.count > 1)
		report_failure(NFSC_KIND_USAGE, side->operand.text,
		               "it matches %zu names, and one is needed", matches.count);
	if (matches.count == 1)
		side->operand = matches.items[0];
	free(matches.items);
	if (matches.count != 1)
		return false;
	root->tree = side->operand.place.tree;
	root->node = operand_lookup(&side->operand, 0, &root->attrs, &error);

	if (root->node && precision_learn(&precisions[side - sides], root, &error) == 0)
		return true;
	operand_report(&side->operand, "", &error);
	return false;
}

static void compare_trees(void)
{
	bool directories = sides[0].root.attrs.type == NFSC_TYPE_DIRECTORY &&
	                   sides[1].root.attrs.type == NFSC_TYPE_DIRECTORY;

	choice_init(&choice, PARTIALS_SKIP, (struct operand[]){sides[0].operand, sides[1].operand},
	            (struct tree_item[]){sides[0].root, sides[1].root}, 2);
	progress_start("compared");
	pairs = content_queue(report_pair);
	/* The rules choose among entries, and the top directories are none. */
	if (!directories || !(rules_have(RULE_INCLUDE) || rules_narrowing_flag()))
		add_pair("", (struct tree_item[2]){sides[0].root, sides[1].root});
	if (directories && start_walk(&sides[0]) && start_walk(&sides[1]))
		merge_walks();
	ordered_free(pairs);
}

void command_diff(int argc, char **argv)
{
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		by_content |= flag == FLAG_CONTENT;
		follow |= flag == 'L';
		if (flag == FLAG_JSON)
			difference_use_json();
	}
	if (argc - optind != 2)
		report_usage("two trees are needed, each a location or a local path");
	for (int i = 0; i < 2; i++)
		sides[i].operand = operand_parse(argv[optind + i], WILDCARDS_EXPAND);

	bool has_a = find_root(&sides[0]);

	if (find_root(&sides[1]) && has_a)
		compare_trees();
	for (int i = 0; i < 2; i++) {
		if (sides[i].walk)
			sides[i].walk->end(sides[i].walk);
		sides[i].operand.place.tree->unref(sides[i].root.node);
		file_set_free(&sides[i].linked);
	}
	arena_free(&first_names);
	free(skipped);
	choice_free(&choice);
	missing_forget();
}
