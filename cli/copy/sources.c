#include "start.h"

#include "../common/failure.h"
#include "../common/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool source_is_directory(const struct source *source)
{
	return source->root.attrs.type == NFSC_TYPE_DIRECTORY;
}

static int take_name(struct source *source, nfsc_error *error)
{
	char *path = path_trim(source->operand.place.name);

	if (!path)
		return outcome_no_memory(error);

	const char *name = path_name(path);

	source->inside = *name != '/' && !path_is_dots(name) && !source->copier->settings.has_paths;
	source->name = source->inside ? strdup(name) : NULL;
	free(path);
	return source->inside && !source->name ? outcome_no_memory(error) : 0;
}

/* As in cp, -r copies a symlink itself. But DEST cannot mirror one. */
static uint32_t lookup_flags(struct copier *copier)
{
	if (copier->settings.no_follow && !copier->settings.has_paths)
		return NFSC_NOFOLLOW;

	bool follow = copier->settings.follow || !copier->settings.recursive ||
	              copier->settings.has_paths ||
	              (settings_mirror(&copier->settings) && copier->settings.no_target_directory);

	return follow ? 0 : NFSC_NOFOLLOW;
}

static int find(struct source *source, nfsc_error *error)
{
	struct copier *copier = source->copier;
	struct tree_item *root = &source->root;

	source->stream = operand_is_stream(&source->operand);
	if (!source->stream) {
		root->node =
			operand_lookup(&source->operand, lookup_flags(copier), &root->attrs, error);
		if (!root->node)
			return -error->code;
		source->stream = root->attrs.type != NFSC_TYPE_FILE &&
		                 root->attrs.type != NFSC_TYPE_SYMLINK &&
		                 !source_is_directory(source) && !copier->settings.recursive;
	}
	if (source->stream && root->tree->client)
		return failure_refuse(error, "cannot read",
		                      "it is a special file, which only -r copies");
	if (source->stream)
		root->attrs = (nfsc_attrs){.type = NFSC_TYPE_FILE, .mode = 0666};
	if (source_is_directory(source) && !copier->settings.recursive &&
	    !copier->settings.has_paths)
		return FAIL_AS(error, NFSC_KIND_FAILED, EISDIR,
		               "cannot copy: it is a directory, and -r was not given");
	return settings_compare_times(&copier->settings) && !source->stream
	               ? precision_learn(&source->precision, root, error)
	               : 0;
}

static int check_usage(const struct source *source)
{
	struct copier *copier = source->copier;
	const struct operand *operand = &source->operand;
	bool is_directory = source_is_directory(source);

	if (!is_directory && (copier->settings.prune || copier->settings.has_paths))
		return outcome_misuse(copier, operand, "SOURCE must be a directory for %s",
		                      copier->settings.prune ? "--delete" : "--files-from");
	if (is_directory && copier->settings.expected)
		return outcome_misuse(copier, operand, "--expect is for one file, not a directory");
	if (is_directory && settings_mirror(&copier->settings) && source->name &&
	    !copier->settings.no_target_directory)
		return outcome_misuse(copier, operand,
		                      "a second run would copy this directory into the first one's "
		                      "copy; end its path with /. or give -T");
	if (source->stream && copier->settings.removes_sources)
		return outcome_misuse(copier, operand,
		                      "--remove-source-files needs a file, not a stream");
	if (source->stream && copier->settings.resume)
		return outcome_misuse(copier, operand,
		                      "--resume needs a file that can be read again");
	return 0;
}

int sources_find(struct copier *copier, struct sources *sources, const struct operands *operands)
{
	nfsc_error error;

	sources->items = outcome_need(copier, calloc(operands->count + 1, sizeof *sources->items));
	for (size_t i = 0; sources->items && i < operands->count && !copier_is_stopped(copier);
	     i++) {
		struct source *source = &sources->items[sources->count++];

		source->copier = copier;
		source->operand = operands->items[i];
		source->root.tree = source->operand.place.tree;
		if (take_name(source, &error) < 0 || find(source, &error) < 0) {
			outcome_fail(copier, source, "", AT_NAME, &error);
			source->root.attrs.type = 0;
		} else if (check_usage(source) < 0) {
			return -EINVAL;
		}
		sources->has_directory |= source_is_directory(source);
	}
	return 0;
}

void sources_free(struct sources *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		struct source *source = &sources->items[i];

		source->root.tree->unref(source->root.node);
		ancestry_free(&source->ancestry);
		choice_free(&source->choice);
		choice_free(&source->spared);
		free(source->name);
	}
	free(sources->items);
}
