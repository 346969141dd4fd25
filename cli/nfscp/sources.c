#include "sources.h"

#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/report.h"
#include "destination.h"
#include "halt.h"
#include "outcome.h"
#include "settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool source_is_folder(const struct source *source)
{
	return source->root.attrs.type == NFSC_TYPE_DIRECTORY;
}

static char *name_of(const struct operand *operand)
{
	char *path = must(path_trim(operand->place.name));
	const char *name = path_name(path);
	bool contents = *name == '/' || path_is_dots(name) || flags_files_from();
	char *copy = contents ? NULL : must(strdup(name));

	free(path);
	return copy;
}

/* As in cp, -r copies a symlink itself. But DEST cannot mirror one. */
static uint32_t lookup_flags(void)
{
	bool follow = settings.follow || !settings.recursive || flags_files_from() ||
	              (settings_mirror() && settings.no_target_folder);

	return follow ? 0 : NFSC_NOFOLLOW;
}

static int find(struct source *source, nfsc_error *error)
{
	struct tree_item *root = &source->root;

	source->stream = operand_is_stream(&source->operand);
	if (!source->stream) {
		root->node = operand_lookup(&source->operand, lookup_flags(), &root->attrs, error);
		if (!root->node)
			return -error->code;
		source->stream = root->attrs.type != NFSC_TYPE_FILE && !source_is_folder(source) &&
		                 !settings.recursive;
	}
	if (source->stream && root->tree->client)
		return failure_refuse(error, "cannot read",
		                      "it is a special file, which only -r copies");
	if (source->stream)
		root->attrs = (nfsc_attrs){.type = NFSC_TYPE_FILE, .mode = 0666};
	if (source_is_folder(source) && !settings.recursive && !flags_files_from())
		return failure_set(error, NFSC_KIND_FAILED, EISDIR,
		                   "cannot copy: it is a folder, and -r was not given");
	return settings.sync && !source->stream ? precision_learn(&source->precision, root, error)
	                                        : 0;
}

static void check_usage(const struct source *source)
{
	const char *text = source->operand.text;

	if (!source_is_folder(source) && (settings.prune || flags_files_from()))
		report_usage("%s: SOURCE must be a folder for %s", text,
		             settings.prune ? "--delete" : "--files-from");
	if (source_is_folder(source) && settings.expected)
		report_usage("%s: --expect is for one file, not a folder", text);
	if (source_is_folder(source) && settings_mirror() && source->name &&
	    !settings.no_target_folder)
		report_usage(
			"%s: a second run would copy this folder into the first one's copy; end "
			"its path with /. or give -T",
			text);
	if (source->stream && settings.resume)
		report_usage("%s: --resume needs a file that can be read again", text);
}

static void check_count(const struct sources *sources)
{
	const char *flag = settings.prune              ? "--delete"
	                   : flags_files_from()        ? "--files-from"
	                   : settings.expected         ? "--expect"
	                   : settings.no_target_folder ? "-T"
	                                               : NULL;

	if (sources->several && flag)
		report_usage("%s takes only one SOURCE", flag);
	if (sources->several && destination.stream)
		report_usage("only one SOURCE can go to standard output; nfscat joins several");
}

void sources_find(struct sources *sources, const struct operands *operands)
{
	static struct operands expanded; /* static, so that a usage error leaks nothing */
	nfsc_error error;

	sources->several = operands->count > 1;
	check_count(sources);
	for (size_t i = 0; i < operands->count; i++)
		operand_expand(&operands->items[i], &expanded);
	sources->several |= expanded.count > 1;
	check_count(sources);
	sources->items = must(calloc(expanded.count + 1, sizeof *sources->items));
	for (size_t i = 0; i < expanded.count && !halted(); i++) {
		struct source *source = &sources->items[sources->count++];

		source->operand = expanded.items[i];
		source->root.tree = source->operand.place.tree;
		source->name = name_of(&source->operand);
		source->inside = source->name != NULL;
		if (find(source, &error) == 0) {
			check_usage(source);
			sources->has_folder |= source_is_folder(source);
		} else {
			outcome_fail(source, "", AT_NAME, &error);
			source->root.attrs.type = 0;
		}
	}
	free(expanded.items);
}

void sources_free(struct sources *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		struct source *source = &sources->items[i];

		source->root.tree->unref(source->root.node);
		lineage_free(&source->lineage);
		choice_free(&source->choice);
		choice_free(&source->spared);
		free(source->name);
	}
	free(sources->items);
}
