#include "choice.h"

#include "../common/partial_name.h"
#include "../common/path.h"

#include <stdlib.h>

static bool has(void *context, const char *below)
{
	const struct tree_item *top = context;
	nfsc_error ignored;
	struct tree_node *node = top->tree->lookup(place_at(top->tree, top->node, below),
	                                           NFSC_NOFOLLOW, NULL, &ignored);

	top->tree->unref(node);
	return node != NULL;
}

void choice_init(struct choice *choice, enum partials partials, const struct operand *operands,
                 const struct tree_item *tops, size_t count)
{
	struct rules_top described[CHOICE_TOPS_MAX] = {0};
	char *paths[CHOICE_TOPS_MAX];

	rules_limit_only_files();
	choice->top_count = count;
	choice->is_snapshot = rules_is_snapshot;
	for (size_t i = 0; i < count; i++) {
		choice->tops[i] = tops[i];
		paths[i] = tops[i].tree->real_path(tops[i].node);
		described[i] = (struct rules_top){.path = paths[i] ? paths[i] : "/",
		                                  .typed = operands[i].text,
		                                  .has = has,
		                                  .context = &choice->tops[i]};
	}
	choice->rules = rules_new_walk_below(NFSC_WALK_RECURSIVE | NFSC_WALK_SNAPSHOTS, partials,
	                                     described, count);
	for (size_t i = 0; i < count; i++)
		free(paths[i]);
}

void choice_free(struct choice *choice)
{
	nfsc_walk_free(choice->rules);
}

bool choice_skips_snapshots(const struct choice *choice, const char *path, const nfsc_attrs *attrs)
{
	if (!attrs || !choice->is_snapshot(path, attrs) ||
	    !nfsc_walk_judge(choice->rules, path, attrs))
		return false;
	for (size_t i = 0; i < choice->top_count; i++) {
		const struct tree_item *top = &choice->tops[i];

		if (!top->tree->client &&
		    tree_local_is_ordinary(place_at(top->tree, top->node, path)))
			return false;
	}
	return true;
}

int choice_judge(void *choice, const char *path, const nfsc_attrs *attrs)
{
	if (attrs && (is_open_elsewhere(path_name(path), attrs) ||
	              choice_skips_snapshots(choice, path, attrs)))
		return 0;
	return nfsc_walk_judge(((struct choice *)choice)->rules, path, attrs);
}
