#include "walk/gaps.h"

#include "base/error.h"
#include "names/resolve.h"
#include "nfs3/status.h"

#include <stdlib.h>

struct filling {
	const struct page *page;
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

static int look_up(const struct page *page, struct listed *entry, uint32_t how, nfsc_error *error)
{
	struct origin origin = {page->directory, entry->name, how};
	struct place place;
	int result = resolve(page->client, origin, &place, error);

	if (result == -ESTALE) {
		origin.how |= RESOLVE_AFRESH;
		result = resolve(page->client, origin, &place, error);
	}
	if (result == 0)
		node_replace(&entry->node, nfsc_node_ref(place.node));
	place_release(&place);
	return result;
}

static int read_target(const struct page *page, struct listed *entry, nfsc_error *error)
{
	nfsc_node *node = NULL;
	int result = listed_node(entry, page->directory, &node, error);

	if (result == 0)
		result = node_readlink(page->client, node->mount, &node->handle, &entry->target,
		                       error);
	nfsc_node_unref(node);
	return result;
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
	entry->has_vanished = result == -ENOENT;
	return result < 0 ? FAIL_WHILE(error, "cannot examine") : 0;
}

static void fill_one(void *context, size_t index)
{
	struct filling *filling = context;
	struct listed *entry = ((struct listed **)filling->lacking.items)[index];
	nfsc_error error;

	if (filling->has_ended || fill(filling->page, entry, &error) == 0)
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
	return !(page->flags & NFSC_WALK_NAMES_ONLY) &&
	       (lacks_attrs(entry) ||
	        ((page->flags & (NFSC_WALK_FOLLOW | NFSC_WALK_TARGETS)) && is_symlink(entry)));
}

bool gaps_exist(const struct page *page, const struct listing *listing)
{
	const struct listed *entry;

	for (size_t i = page->first; (entry = listing_get(listing, i)); i++)
		if (needs_calls(page, entry))
			return true;
	return false;
}

/* Returns 1 if any entry has vanished. */
static int fill_all(const struct page *page, struct listing *listing, nfsc_error *error)
{
	bool any_vanished = false;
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
	for (size_t i = 0; i < filling.lacking.count; i++)
		any_vanished |= ((struct listed **)filling.lacking.items)[i]->has_vanished;
	free(filling.lacking.items);
	return filling.has_ended ? fail_again(error, &filling.end) : any_vanished;
}

/* NULL stands for every name. */
static void mark_present(const struct page *page, struct listing *listing,
                         const struct xdr_text *name)
{
	struct listed *entry;

	for (size_t i = page->first; (entry = listing_get(listing, i)); i++)
		if (entry->has_vanished &&
		    (!name ||
		     component_is((struct component){name->bytes, name->size}, entry->name)))
			entry->has_vanished = false;
}

/* Reads names from the arguments' cookie on. Returns 1 while the page has more of them. */
static int reread_some(const struct page *page, struct listing *listing, READDIR3args *arguments,
                       nfsc_error *error)
{
	struct nfs_route route = client_route(page->client, page->directory->mount);
	bool eof = false, has_reached_end = false;
	struct nfs_call call;
	entryplus3 wire;
	int result;

	nfs_start(&call, &route,
	          &(struct nfs_request){NFS_READDIR, arguments, .expected = arguments->count});
	result = nfs_finish(&call, NULL, error);
	while (result >= 0 && (result = nfs_next_entry(&call, &wire, &eof, error)) > 0) {
		mark_present(page, listing, &wire.entry.name);
		arguments->cookie = wire.entry.cookie;
		has_reached_end |= wire.entry.cookie == page->last_cookie;
	}
	nfs_release(&call);
	return result < 0 ? result : !eof && !has_reached_end;
}

/* A name that cannot be looked up has gone, unless its page still has it; then it is an error. */
static int confirm_vanished(const struct page *page, struct listing *listing, nfsc_error *error)
{
	/* READDIR's pages may be smaller than READDIRPLUS's, but each has a name, "." perhaps. */
	size_t calls_left = listing->entries.count - page->first + 3;
	READDIR3args arguments = page->arguments;
	int result = 1;

	while (result > 0 && calls_left-- > 0)
		result = reread_some(page, listing, &arguments, error);
	/* A cookie that has gone bad shows that the directory did change. */
	if (result < 0 && !nfs_error_is(error, NFS3ERR_BAD_COOKIE))
		mark_present(page, listing, NULL);
	return result < 0 && error_ends_walk(error) ? result : 0;
}

int gaps_fill(const struct page *page, struct listing *listing, nfsc_error *error)
{
	int result = fill_all(page, listing, error);

	return result > 0 ? confirm_vanished(page, listing, error) : result;
}
