#include "walk/page.h"

#include "base/clock.h"
#include "base/error.h"
#include "names/stale.h"

#include <stdlib.h>

/* A server may stall its other clients while it makes a page, so none should take longer. */
#define PAGE_TIME_MAX (20 * MILLISECOND)

struct filling {
	const struct page *page;
	struct vector lacking; /* of pointers to entries */
	atomic_bool has_ended;
	nfsc_error end;
};

uint32_t page_next_size(uint32_t asked, size_t received, int64_t busy)
{
	if (busy > PAGE_TIME_MAX)
		return PAGE_SIZE_FIRST;
	if (2 * busy > PAGE_TIME_MAX || received <= asked / 2)
		return asked;
	return (uint32_t)LESSER(2 * (size_t)asked, PROTO_TRANSFER_MAX);
}

static bool lacks_attrs(const struct listed *entry)
{
	return !entry->node && entry->type == 0;
}

static bool is_symlink(const struct listed *entry)
{
	return (entry->node ? entry->node->attrs.type : entry->type) == NFSC_TYPE_SYMLINK;
}

static int look_up(const struct page *page, struct listed *entry, uint32_t how, nfsc_error *error)
{
	return node_find(page->client, page->directory, entry->name, how, &entry->node, error);
}

static int read_target(const struct page *page, struct listed *entry, nfsc_error *error)
{
	nfsc_node *node = NULL;
	int result = listed_node(entry, page->directory, &node, error);

	if (result == 0) {
		struct proto_route route = client_route(page->client, node->mount);

		result = route.ops->readlink(&route, &node->handle, &entry->target, error);
	}
	nfsc_node_unref(node);
	return result;
}

/* An export may be one file. If it cannot be mounted, entering it says why. */
static int find_export_type(const struct page *page, struct listed *entry, nfsc_error *error)
{
	int result = look_up(page, entry, NFSC_NOFOLLOW, error);

	if (result == 0 && node_is_directory(entry->node))
		node_replace(&entry->node, NULL);
	return result < 0 && error_ends_walk(error) ? result : 0;
}

static int fill(const struct page *page, struct listed *entry, nfsc_error *error)
{
	int result = lacks_attrs(entry) ? look_up(page, entry, NFSC_NOFOLLOW, error) : 0;

	if (result == 0 && is_symlink(entry) && (page->flags & NFSC_WALK_FOLLOW))
		return look_up(page, entry, 0, error) < 0
		               ? FAIL_WHILE(error, "cannot follow the symlink")
		               : 0;
	if (result == 0 && is_symlink(entry) && (page->flags & NFSC_WALK_TARGETS) &&
	    (result = read_target(page, entry, error)) == -ESTALE &&
	    (result = look_up(page, entry, NFSC_NOFOLLOW, error)) == 0 && is_symlink(entry))
		result = read_target(page, entry, error);
	entry->has_vanished = result < 0 && error->kind == NFSC_KIND_NOT_FOUND;
	return result < 0 ? FAIL_WHILE(error, "cannot examine") : 0;
}

static void fill_one(void *context, size_t index)
{
	struct filling *filling = context;
	const struct page *page = filling->page;
	struct listed *entry = ((struct listed **)filling->lacking.items)[index];
	nfsc_error error;

	if (filling->has_ended ||
	    (page->directory->mount ? fill : find_export_type)(page, entry, &error) == 0)
		return;
	if (!error_ends_walk(&error) && !(entry->error = malloc(sizeof error)))
		fail_memory(&error);
	if (entry->error)
		*entry->error = error;
	else if (!atomic_exchange(&filling->has_ended, true))
		filling->end = error;
}

static bool needs_calls(const struct page *page, const struct listed *entry)
{
	if (entry->error || entry->target)
		return false;
	/* Only a recursive walk, which will mount the exports anyway, learns their types. */
	if (!page->directory->mount)
		return page->flags & NFSC_WALK_RECURSIVE;
	return !(page->flags & NFSC_WALK_NAMES_ONLY) &&
	       (lacks_attrs(entry) ||
	        ((page->flags & (NFSC_WALK_FOLLOW | NFSC_WALK_TARGETS)) && is_symlink(entry)));
}

bool page_is_complete(const struct page *page, const struct listing *listing)
{
	const struct listed *entry;

	for (size_t i = page->first; (entry = listing_get(listing, i)); i++)
		if (needs_calls(page, entry))
			return false;
	return true;
}

/* NULL stands for every name. */
static void mark_present(const struct page *page, struct listing *listing,
                         const struct component *name)
{
	struct listed *entry;

	for (size_t i = page->first; (entry = listing_get(listing, i)); i++)
		if (entry->has_vanished && (!name || component_is(*name, entry->name)))
			entry->has_vanished = false;
}

/* A name that cannot be looked up has gone, unless its page still has it; then it is an error. */
static int confirm_vanished(const struct page *page, struct listing *listing, nfsc_error *error)
{
	struct proto_route route = client_route(page->client, page->directory->mount);
	/* These pages may be smaller than the first one, but each has a name, "." perhaps. */
	size_t calls_left = listing->entries.count - page->first + 3;
	struct proto_list request = page->request;
	struct proto_entry entry = {0};
	bool has_seen_last = false;
	int result = 0;

	request.names_only = true;
	while (result == 0 && !entry.eof && !has_seen_last && calls_left-- > 0) {
		struct proto_call *call = route.ops->start_list(&route, &request);
		struct proto_page reply;

		result = call ? route.ops->finish_list(call, &reply, error) : fail_memory(error);
		while (result >= 0 && (result = route.ops->next_entry(call, &entry, error)) > 0) {
			mark_present(page, listing, &entry.name);
			request.cookie = entry.cookie;
			has_seen_last |= entry.cookie == page->last_cookie;
		}
		proto_drop(&call);
	}
	/* A cookie that has gone bad shows that the directory did change. */
	if (result < 0 && client_failure(page->client, error) != PROTO_BAD_COOKIE)
		mark_present(page, listing, NULL);
	return result < 0 && error_ends_walk(error) ? result : 0;
}

int page_complete(const struct page *page, struct listing *listing, nfsc_error *error)
{
	struct filling filling = {.page = page};
	struct listed *entry, **slot;

	for (size_t i = page->first; (entry = listing_get(listing, i)) && !filling.has_ended; i++) {
		if (!needs_calls(page, entry))
			continue;
		if ((slot = vector_add(&filling.lacking, sizeof(struct listed *))))
			*slot = entry;
		else
			filling.has_ended = fail_memory(&filling.end) < 0;
	}
	pool_for_each(&page->client->server->pool, filling.lacking.count, fill_one, &filling);
	free(filling.lacking.items);
	if (filling.has_ended)
		return fail_again(error, &filling.end);
	for (size_t i = page->first; (entry = listing_get(listing, i)); i++)
		if (entry->has_vanished)
			return confirm_vanished(page, listing, error);
	return 0;
}
