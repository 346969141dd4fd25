/* nfsls: lists directories, files and exports on NFS servers. */
#include "../common/ahead.h"
#include "../common/found.h"
#include "../common/item.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "../common/tool.h"
#include "acls.h"
#include "exports.h"
#include "order.h"
#include "printer.h"
#include "settings.h"

#include <stdlib.h>

/* An operand whose contents are to be listed. */
struct directory {
	struct item item;
	nfsc_node *node; /* NULL for a server's exports */
	size_t position;
};

struct listing {
	struct directory *directories;
	size_t count;
};

static bool means_exports(const struct remote *remote)
{
	return remote_is_host(remote) && !settings->recursive && !settings->directories_themselves;
}

/*
 * As in ls, an operand that is a symlink stands for a directory that it leads to,
 * except with -l.
 */
static void follow_to_directory(struct found *found, const struct remote *remote)
{
	struct found target = {0};
	nfsc_error error;

	if (found->attrs.type != NFSC_TYPE_SYMLINK || settings->format == FORMAT_LONG ||
	    settings->directories_themselves || remote->match)
		return;
	if (found_fetch(&target, remote, 0, &error) < 0) {
		/* A link that leads nowhere is shown as it is. */
		if (error.kind != NFSC_KIND_NOT_FOUND && error.kind != NFSC_KIND_FAILED)
			remote_report(remote, "", &error);
	} else if (target.attrs.type == NFSC_TYPE_DIRECTORY) {
		found_release(found);
		*found = target;
	} else {
		found_release(&target);
	}
}

static int find_operand(void *context, const struct remote *remote, void *found, nfsc_error *error)
{
	(void)context;
	if (means_exports(remote))
		return 0;
	int result = found_fetch(found, remote, settings->follow_links ? 0 : NFSC_NOFOLLOW, error);

	if (result < 0)
		return result;
	follow_to_directory(found, remote);
	return settings_show_targets() ? found_read_target(found, remote, error) : 0;
}

/* Shows a file, and puts a directory aside until the files are done. */
static bool take_operand(void *context, const struct remote *remote, void *result)
{
	struct listing *listing = context;
	struct found *found = result;
	const struct item item = item_of_operand(remote, found);
	bool entered = found->attrs.type == NFSC_TYPE_DIRECTORY &&
	               !settings->directories_themselves && (settings->recursive || !remote->match);

	if (entered || means_exports(remote)) {
		listing->directories = must_grow(listing->directories, listing->count,
		                                 sizeof *listing->directories);
		listing->directories[listing->count] = (struct directory){
			.item = item, .node = found->node, .position = listing->count};
		listing->count++;
		found->node = NULL;
		return true;
	}
	if (rules_choose_operand(item.path, &item.attrs))
		acls_add(&item, found->node, printer_keep);
	return true;
}

static nfsc_walk *new_walk(const struct remote *remote)
{
	const struct rules_top top = remote_top(remote);
	bool by_attrs = settings->order == ORDER_TIME || settings->order == ORDER_SIZE;
	uint32_t flags = 0;

	if (settings->recursive)
		flags |= NFSC_WALK_RECURSIVE;
	if (settings->follow_links)
		flags |= NFSC_WALK_FOLLOW;
	if (settings->order == ORDER_NAME && printer_streams())
		flags |= NFSC_WALK_SORTED;
	if (settings_show_targets())
		flags |= NFSC_WALK_TARGETS;
	else if (!by_attrs && !settings->colour && !settings->classify && !settings->fileids)
		flags |= NFSC_WALK_NAMES_ONLY;
	return rules_new_walk_below(flags, settings->recursive ? PARTIALS_SKIP : PARTIALS_KEEP,
	                            &top, 1);
}

/* What lies below a glob's match prints with its full path, as the match does. */
static void take_entry(const struct directory *directory, const nfsc_entry *entry)
{
	const struct remote *remote = directory->item.origin;
	char *full_path = remote->match ? must(path_join(directory->item.path, entry->path)) : NULL;
	struct item item = {.origin = remote,
	                    .path = full_path ? full_path : entry->path,
	                    .below = entry->path,
	                    .target = entry->target};

	if (entry->attrs)
		item.attrs = *entry->attrs;
	acls_add(&item, entry->node, printer_add);
	free(full_path);
}

/* False if the directory could not be listed to its end. */
static bool read_directory(const struct directory *directory)
{
	const struct remote *remote = directory->item.origin;
	nfsc_walk *walk = new_walk(remote);
	const nfsc_entry *entry;
	nfsc_error error;
	nfsc_dir *dir = nfsc_opendir(remote->client, directory->node, "", 0, walk, &error);
	int result = dir ? 1 : -1;

	while (dir && !printer_is_done() && (result = nfsc_readdir(dir, &entry, &error)) > 0) {
		if (*entry->name == '.' && !settings->dot_files)
			continue;
		if (entry->event == NFSC_ENTRY_ERROR)
			remote_report(remote, entry->path, entry->error);
		else
			take_entry(directory, entry);
	}
	acls_finish();
	if (result < 0)
		remote_report(remote, "", &error);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
	return result >= 0;
}

static int compare_directories(const void *a, const void *b)
{
	const struct directory *first = a;
	const struct directory *second = b;
	int order = order_compare(&first->item, &second->item);

	return order ? order : (first->position > second->position ? 1 : -1);
}

static void list_directories(struct listing *listing, bool several)
{
	bool sections = !settings_one_list();
	bool sorted_as_one =
		!sections && (settings->order == ORDER_TIME || settings->order == ORDER_SIZE);

	if (listing->count > 1 && settings->order != ORDER_NONE)
		qsort(listing->directories, listing->count, sizeof *listing->directories,
		      compare_directories);
	if (!sorted_as_one)
		printer_flush(false);
	for (size_t i = 0; i < listing->count && !printer_is_done(); i++) {
		const struct directory *directory = &listing->directories[i];
		const struct remote *remote = directory->item.origin;
		bool whole = false;

		if (sections && several)
			printer_heading(remote->text);
		if (remote->match &&
		    rules_choose_operand(directory->item.path, &directory->item.attrs))
			acls_add(&directory->item, directory->node, printer_add);
		if (directory->node)
			whole = read_directory(directory);
		else
			exports_print(remote);
		if (!sorted_as_one)
			printer_flush(sections && whole);
	}
	printer_flush(false);
}

static void list(struct remotes *operands)
{
	struct listing listing = {0};
	const struct ahead finding = {.fetch = find_operand,
	                              .use = take_operand,
	                              .release = found_release,
	                              .result_size = sizeof(struct found),
	                              .context = &listing};
	bool several = operands->count > 1;

	remote_expand_all(operands);
	ahead_run(&finding, operands);
	acls_finish();
	list_directories(&listing, several);
	for (size_t i = 0; i < listing.count; i++)
		nfsc_node_unref(listing.directories[i].node);
	free(listing.directories);
}

int main(int argc, char **argv)
{
	tool_start("nfsls");
	settings_parse(argc, argv);

	struct remotes operands = remote_parse_operands(argc, argv, WILDCARDS_EXPAND);
	const char *only = operands.count == 1 ? operands.items[0]->text : NULL;

	for (size_t i = 0; i < operands.count; i++)
		if (means_exports(operands.items[i]) && rules_given())
			report_usage("%s: a list of exports cannot be filtered: name a directory",
			             operands.items[i]->text);
	list(&operands);
	/* After a failure, nobody knows whether there is nothing. */
	if (settings->limit != NO_LIMIT && printer_is_unused() && report_exit_status() == 0)
		report_failure(NFSC_KIND_NOT_FOUND, only, "not found: no entry is left to list");
	free(operands.items);
	return tool_finish();
}
