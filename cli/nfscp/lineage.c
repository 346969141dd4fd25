#include "lineage.h"

#include "../common/memory.h"

#include <stdlib.h>
#include <string.h>

/* On a server the path tells, which also ends the climb if the fileids are nonsense. */
static bool is_top(const struct tree_item *folder, const struct tree_item *below)
{
	const nfsc_node *node = (const nfsc_node *)folder->node;

	if (!folder->tree->client)
		return below && tree_item_is_same(folder, below);
	return nfsc_node_handle(node)->size == 0 ||
	       (below && strlen(nfsc_node_path(node)) >=
	                         strlen(nfsc_node_path((const nfsc_node *)below->node)));
}

int lineage_trace(struct lineage *lineage, struct tree *tree, struct tree_node *folder,
                  nfsc_error *error)
{
	struct place next = place_of(tree, folder);

	for (;;) {
		const struct tree_item *below =
			lineage->count ? &lineage->folders[lineage->count - 1] : NULL;
		struct tree_item found = {.tree = tree};

		found.node = tree->lookup(next, 0, &found.attrs, error);
		if (!found.node) {
			bool barred = error->kind == NFSC_KIND_DENIED ||
			              error->kind == NFSC_KIND_NOT_FOUND;

			return below && barred ? 0 : -error->code;
		}
		if (is_top(&found, below)) {
			tree->unref(found.node);
			return 0;
		}
		lineage->folders = must_grow(lineage->folders, lineage->count, sizeof found);
		lineage->folders[lineage->count++] = found;
		next = (struct place){tree, found.node, ".."};
	}
}

bool lineage_holds(const struct lineage *lineage, const struct tree_item *folder)
{
	for (size_t i = 0; i < lineage->count; i++)
		if (tree_item_is_same(&lineage->folders[i], folder))
			return true;
	return false;
}

void lineage_free(struct lineage *lineage)
{
	for (size_t i = 0; i < lineage->count; i++)
		lineage->folders[i].tree->unref(lineage->folders[i].node);
	free(lineage->folders);
}
