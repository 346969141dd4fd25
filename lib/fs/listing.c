/* A listing's entries, and filling in what the server left out of them. */
#include "fs/lister.h"

#include "base/error.h"
#include "fs/resolve.h"
#include "nfs/convert.h"

#include <stdlib.h>
#include <string.h>

struct listed *listing_get(const struct listing *listing, size_t index)
{
	return index < listing->entries.count ? (struct listed *)listing->entries.items + index
	                                      : NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct listed *)a)->name, ((const struct listed *)b)->name);
}

void listing_sort(struct listing *listing)
{
	vector_sort(&listing->entries, sizeof(struct listed), compare_names);
}

void listing_free(struct listing *listing)
{
	struct listed *entry;

	for (size_t i = 0; (entry = listing_get(listing, i)); i++) {
		nfsc_node_unref(entry->node);
		free(entry->target);
		free(entry->error);
	}
	free(listing->entries.items);
	arena_free(&listing->arena);
	*listing = (struct listing){0};
}

nfsc_attrs listed_attrs(const struct listed *entry)
{
	return entry->node ? entry->node->attrs : attrs_from_wire(&entry->attrs);
}

int listed_node(const struct listed *entry, nfsc_node *folder, nfsc_node **node, nfsc_error *error)
{
	nfsc_handle handle = {.size = entry->handle_size};
	nfsc_attrs attrs;

	if (entry->node) {
		*node = nfsc_node_ref(entry->node);
		return 0;
	}
	if (handle.size > 0)
		memcpy(handle.bytes, entry->handle, handle.size);
	attrs = attrs_from_wire(&entry->attrs);
	return node_new_child(folder, (struct component){entry->name, strlen(entry->name)}, &handle,
	                      &attrs, node, error);
}

bool error_ends_walk(const nfsc_error *error)
{
	return error->kind == NFSC_KIND_UNREACHABLE || error->code == ECANCELED ||
	       error->code == ENOMEM;
}

struct completion {
	const struct lister *lister;
	struct vector lacking; /* of pointers to entries */
	atomic_bool has_ended;
	nfsc_error end;
};

static bool lacks_attrs(const struct listed *entry)
{
	return !entry->node &&
	       (entry->handle_size == 0 || entry->attrs.type == 0 || entry->attrs.type > NF3FIFO);
}

static bool is_symlink(const struct listed *entry)
{
	return (entry->node ? entry->node->attrs.type : entry->attrs.type) == NFSC_TYPE_SYMLINK;
}

static int look_up(const struct lister *lister, struct listed *entry, uint32_t how,
                   nfsc_error *error)
{
	struct origin origin = {lister->node, entry->name, how};
	struct place place;
	int result = resolve(lister->client, origin, &place, error);

	if (result == -ESTALE) {
		origin.how |= RESOLVE_AFRESH;
		result = resolve(lister->client, origin, &place, error);
	}
	if (result == 0)
		node_replace(&entry->node, nfsc_node_ref(place.node));
	place_release(&place);
	return result;
}

static int read_target(const struct lister *lister, struct listed *entry, nfsc_error *error)
{
	nfsc_node *node = NULL;
	int result = listed_node(entry, lister->node, &node, error);

	if (result == 0)
		result = node_readlink(lister->client, node->mount, &node->handle, &entry->target,
		                       error);
	nfsc_node_unref(node);
	return result;
}

static int complete(const struct lister *lister, struct listed *entry, nfsc_error *error)
{
	int result = lacks_attrs(entry) ? look_up(lister, entry, NFSC_NOFOLLOW, error) : 0;

	if (result == 0 && is_symlink(entry) && (lister->flags & NFSC_WALK_FOLLOW))
		return look_up(lister, entry, 0, error) < 0
		               ? FAIL_WHILE(error, "cannot follow the symlink")
		               : 0;
	if (result == 0 && is_symlink(entry) && (lister->flags & NFSC_WALK_TARGETS) &&
	    (result = read_target(lister, entry, error)) == -ESTALE &&
	    (result = look_up(lister, entry, NFSC_NOFOLLOW, error)) == 0 && is_symlink(entry))
		result = read_target(lister, entry, error);
	entry->has_vanished = result == -ENOENT;
	return result < 0 ? FAIL_WHILE(error, "cannot examine") : 0;
}

static void complete_one(void *context, size_t index)
{
	struct completion *completion = context;
	struct listed *entry = ((struct listed **)completion->lacking.items)[index];
	nfsc_error error;

	if (completion->has_ended || complete(completion->lister, entry, &error) == 0)
		return;
	if (!error_ends_walk(&error) && !(entry->error = malloc(sizeof error)))
		fail_memory(&error);
	if (entry->error)
		*entry->error = error;
	else if (!atomic_exchange(&completion->has_ended, true))
		completion->end = error;
}

static bool needs_calls(const struct lister *lister, const struct listed *entry)
{
	return !(lister->flags & NFSC_WALK_NAMES_ONLY) &&
	       (lacks_attrs(entry) ||
	        ((lister->flags & (NFSC_WALK_FOLLOW | NFSC_WALK_TARGETS)) && is_symlink(entry)));
}

bool listing_is_complete(const struct lister *lister, const struct listing *listing)
{
	const struct listed *entry;

	for (size_t i = lister->page_first; (entry = listing_get(listing, i)); i++)
		if (needs_calls(lister, entry))
			return false;
	return true;
}

int listing_complete(const struct lister *lister, struct listing *listing, nfsc_error *error)
{
	bool any_vanished = false;
	struct completion completion = {.lister = lister};
	struct listed *entry, **slot;

	for (size_t i = lister->page_first;
	     (entry = listing_get(listing, i)) && !completion.has_ended; i++) {
		if (!needs_calls(lister, entry))
			continue;
		if ((slot = vector_add(&completion.lacking, sizeof(struct listed *))))
			*slot = entry;
		else
			completion.has_ended = fail_memory(&completion.end) < 0;
	}
	pool_for_each(&lister->client->session->pool, completion.lacking.count, complete_one,
	              &completion);
	for (size_t i = 0; i < completion.lacking.count; i++)
		any_vanished |= ((struct listed **)completion.lacking.items)[i]->has_vanished;
	free(completion.lacking.items);
	return completion.has_ended ? fail_again(error, &completion.end) : any_vanished;
}
