#include "walk/lister.h"

#include "base/error.h"
#include "names/resolve.h"
#include "names/stale.h"
#include "proto/exports.h"
#include "walk/page.h"

#include <assert.h>
#include <poll.h>
#include <string.h>

#define PAGE_SIZE_MIN ((uint32_t)(4 * KIB))
enum { PASSES_MAX = 64, FRUITLESS_PASSES_MAX = 6, RESTART_PAUSE_MS = 20 };

/* A result of reading a page, beside 0 and a failure. */
enum { MUST_RESTART = 1 };
enum seen { SEEN_NEVER, SEEN_IN_EARLIER_PASS, SEEN_IN_THIS_PASS };

void lister_init(struct lister *lister, nfsc *client, nfsc_node *node, uint32_t flags)
{
	*lister = (struct lister){.client = client,
	                          .node = nfsc_node_ref(node),
	                          .flags = flags,
	                          .page_size = PAGE_SIZE_FIRST,
	                          .pass = 1};
}

/* One lister of a server at a time has large pages, which bounds our memory and the server's. */
static void set_page_size(struct lister *lister, uint32_t size)
{
	atomic_bool *is_taken = &lister->client->server->has_large_pages;
	bool was_large = lister->page_size > PAGE_SIZE_FIRST, is_large = size > PAGE_SIZE_FIRST;

	if (is_large && !was_large && atomic_exchange(is_taken, true))
		return;
	if (was_large && !is_large)
		*is_taken = false;
	lister->page_size = size;
}

void lister_destroy(struct lister *lister)
{
	set_page_size(lister, PAGE_SIZE_FIRST);
	proto_drop(&lister->next_page);
	node_replace(&lister->node, NULL);
	set_free(&lister->seen);
}

/* A directory above the exports holds the next component of each export's path. */
static int list_above_exports(struct lister *lister, struct listing *listing, nfsc_error *error)
{
	const struct exports *exports = server_backend(lister->client->server)->exports;
	const char *path = lister->node->path;
	const struct export_item *item;

	lister->is_done = true;
	for (size_t i = 0; (item = exports_get(exports, i)); i++) {
		const char *below = item->public.path + strlen(path);
		struct component name;
		struct listed *entry;
		uint16_t *mark;

		if (!path_holds(path, item->public.path) || (name = path_next(&below)).length == 0)
			continue;
		if (!(mark = set_mark(&lister->seen, name.name, name.length)))
			return fail_memory(error);
		if ((*mark)++ > 0)
			continue;
		if (!(entry = listing_add(listing, name)))
			return fail_memory(error);
		listed_set_attrs(entry, &(nfsc_attrs){.type = NFSC_TYPE_DIRECTORY,
		                                      .mode = lister->node->attrs.mode,
		                                      .nlink = 2});
	}
	return 0;
}

static struct proto_list request_for(const struct lister *lister, uint64_t cookie,
                                     uint64_t verifier)
{
	uint32_t given = lister->client->server->settings.page_size;

	return (struct proto_list){.handle = &lister->node->handle,
	                           .cookie = cookie,
	                           .verifier = verifier,
	                           .size = given ? GREATER(given, PAGE_SIZE_MIN)
	                                         : lister->page_size,
	                           .names_only = lister->flags & NFSC_WALK_NAMES_ONLY};
}

/* NULL without memory. */
static struct proto_call *send_for(struct lister *lister, uint64_t cookie, struct event *event)
{
	struct proto_route route = client_route(lister->client, lister->node->mount);
	struct proto_list request = request_for(lister, cookie, lister->verifier);

	request.event = event;
	return route.ops->start_list(&route, &request);
}

bool lister_send_first(struct lister *lister, struct event *event)
{
	const nfsc_node *node = lister->node;

	if (lister->has_begun || !node->mount || server_is_root(node->server, node->path))
		return false;
	lister->next_page = send_for(lister, 0, event);
	return lister->has_begun = lister->next_page != NULL;
}

bool lister_page_has_come(struct lister *lister)
{
	return lister->next_page->ops->advance(lister->next_page) != PROTO_PENDING;
}

/* Marks a name or cookie as seen now. Returns an enum seen for the time before, or a failure. */
static int see(struct lister *lister, const void *key, size_t size, nfsc_error *error)
{
	uint16_t *mark = set_mark(&lister->seen, key, size), before;

	if (!mark)
		return fail_memory(error);
	before = *mark;
	*mark = lister->pass;
	if (before == 0)
		return SEEN_NEVER;
	return before == lister->pass ? SEEN_IN_THIS_PASS : SEEN_IN_EARLIER_PASS;
}

static bool is_dot(struct component name)
{
	return name.length <= 2 && memcmp(name.name, "..", name.length) == 0;
}

static int take_entry(struct lister *lister, struct listing *listing,
                      const struct proto_entry *given, nfsc_error *error)
{
	const nfsc_handle *handle = &given->handle;
	struct component name = given->name;
	struct listed *entry;
	int result;

	if ((result = see(lister, name.name, name.length, error)) != SEEN_NEVER || is_dot(name))
		return result == SEEN_IN_THIS_PASS ? MUST_RESTART : LESSER(result, 0);
	if (++lister->count > lister->client->server->settings.entries_max) {
		error_format(error, EOVERFLOW, "it has more than the limit of %zu entries",
		             lister->count - 1);
		error_hint(error, "the option maxentries raises the limit");
		return -EOVERFLOW;
	}
	if (!(entry = listing_add(listing, name)))
		return fail_memory(error);
	if (given->attrs.type == 0 || handle->size == 0)
		return 0;
	listed_set_attrs(entry, &given->attrs);
	if (!(entry->handle = (uint8_t *)arena_copy(&listing->arena, handle->bytes, handle->size)))
		return fail_memory(error);
	entry->handle_size = (uint8_t)handle->size;
	return 0;
}

/* A cookie's key starts with a slash, as no name does. */
static int check_cookie(struct lister *lister, nfsc_error *error)
{
	char key[1 + sizeof lister->cookie] = "/";
	int result;

	memcpy(key + 1, &lister->cookie, sizeof lister->cookie);
	result = see(lister, key, sizeof key, error);
	return result == SEEN_IN_THIS_PASS || lister->cookie == 0 ? MUST_RESTART
	                                                          : LESSER(result, 0);
}

static int take_page(struct lister *lister, struct listing *listing, struct proto_call *call,
                     nfsc_error *error)
{
	struct proto_page page;
	struct proto_entry entry;
	int result = call->ops->finish_list(call, &page, error);

	if (result < 0)
		return client_failure(lister->client, error) == PROTO_BAD_COOKIE ? MUST_RESTART
		                                                                 : result;
	lister->verifier = page.verifier;
	/* The next page is asked for before this one is decoded, so the server is never idle. */
	if (page.has_next_cookie) {
		struct proto_route route = client_route(lister->client, NULL);
		int64_t busy = page.latency - proto_round_trip(&route);

		set_page_size(lister, page_next_size(lister->page_size, page.size, busy));
		lister->next_page = send_for(lister, page.next_cookie, NULL);
	}
	while ((result = call->ops->next_entry(call, &entry, error)) > 0) {
		if ((result = take_entry(lister, listing, &entry, error)) != 0)
			return result;
		lister->cookie = entry.cookie;
	}
	lister->is_done = entry.eof;
	return result < 0 || entry.eof ? result : check_cookie(lister, error);
}

static int restart(struct lister *lister, nfsc_error *error)
{
	lister->fruitless_passes =
		lister->count > lister->count_before_pass ? 0 : lister->fruitless_passes + 1;
	if (lister->pass == PASSES_MAX || lister->fruitless_passes == FRUITLESS_PASSES_MAX)
		return FAIL(error, EAGAIN,
		            "the listing keeps starting over: the directory changes too fast, or "
		            "the server repeats itself");
	log_line(&lister->client->server->settings.rpc.log, NFSC_LOG_INFO,
	         "%s: starting the listing again", lister->node->path);
	poll(NULL, 0, RESTART_PAUSE_MS * (int)lister->fruitless_passes);
	lister->pass++;
	lister->count_before_pass = lister->count;
	lister->cookie = lister->verifier = 0;
	return 0;
}

static int find_again(struct lister *lister, nfsc_error *error)
{
	int result = node_renew(lister->client, lister->node, error);

	if (result < 0)
		return result;
	lister->was_stale = true;
	node_replace(&lister->node, nfsc_node_ref(node_latest(lister->node)));
	return lister->count > 0 || lister->cookie != 0 ? restart(lister, error) : 0;
}

static int read_page(struct lister *lister, struct listing *listing, nfsc_error *error)
{
	struct proto_call *call = lister->next_page;
	int result;

	lister->page_cookie = lister->cookie;
	lister->page_verifier = lister->verifier;
	if (!call && !(call = send_for(lister, lister->cookie, NULL)))
		return fail_memory(error);
	lister->next_page = NULL;
	result = take_page(lister, listing, call, error);
	proto_drop(&call);
	if (result != 0)
		proto_drop(&lister->next_page);
	if (result == -ESTALE && !lister->was_stale)
		return find_again(lister, error);
	lister->was_stale = false;
	return result == MUST_RESTART ? restart(lister, error) : result;
}

int lister_next_page(struct lister *lister, struct listing *listing, bool may_block,
                     nfsc_error *error)
{
	int result = 0;
	struct listed *entry;
	struct page page;

	/* The directory may be where an export starts, which is mounted only now. */
	if (!lister->has_begun)
		result = node_find(lister->client, lister->node, "", NFSC_NOFOLLOW, &lister->node,
		                   error);
	if (result < 0)
		return result == -EINTR ? LISTER_WOULD_BLOCK : result;
	lister->has_begun = true;
	assert(may_block || lister->next_page);
	if (!may_block && lister->next_page->ops->advance(lister->next_page) != PROTO_SUCCEEDED)
		return LISTER_WOULD_BLOCK;
	if (!lister->is_incomplete) {
		lister->page_first = listing->entries.count;
		result = lister->node->mount ? read_page(lister, listing, error)
		                             : list_above_exports(lister, listing, error);
	}
	page = (struct page){
		.client = lister->client,
		.directory = lister->node,
		.flags = lister->flags,
		.first = lister->page_first,
		.request = request_for(lister, lister->page_cookie, lister->page_verifier),
		.last_cookie = lister->cookie};
	lister->is_incomplete = result == 0 && !page_is_complete(&page, listing);
	if (lister->is_incomplete && !may_block)
		return LISTER_WOULD_BLOCK;
	if (lister->is_incomplete)
		result = page_complete(&page, listing, error);
	if (result == -EINTR)
		return LISTER_WOULD_BLOCK;
	lister->is_incomplete = false;
	/* What a failed page holds may be incomplete, so none of it is given. */
	for (size_t i = lister->page_first; result < 0 && (entry = listing_get(listing, i)); i++)
		entry->has_vanished = true;
	return result;
}
