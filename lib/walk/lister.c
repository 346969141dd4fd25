#include "walk/lister.h"

#include "base/clock.h"
#include "base/error.h"
#include "names/resolve.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"
#include "walk/gaps.h"

#include <poll.h>
#include <string.h>

#define PAGE_SIZE_MIN ((uint32_t)(4 * KIB))
enum { PASSES_MAX = 64, FRUITLESS_PASSES_MAX = 6, RESTART_PAUSE_MS = 20 };

/* What reading a page comes to, beside 0 and a failure. */
enum { MUST_RESTART = 1 };

void lister_init(struct lister *lister, nfsc *client, nfsc_node *node, uint32_t flags)
{
	*lister = (struct lister){client, nfsc_node_ref(node), flags, .page_size = FLOW_PAGE_FIRST,
	                          .pass = 1};
}

/* One lister of a server at a time has large pages, which bounds our memory and the server's. */
static void set_page_size(struct lister *lister, uint32_t size)
{
	atomic_bool *is_taken = &lister->client->server->has_large_pages;
	bool was_large = lister->page_size > FLOW_PAGE_FIRST, is_large = size > FLOW_PAGE_FIRST;

	if (is_large && !was_large && atomic_exchange(is_taken, true))
		return;
	if (was_large && !is_large)
		*is_taken = false;
	lister->page_size = size;
}

void lister_destroy(struct lister *lister)
{
	set_page_size(lister, FLOW_PAGE_FIRST);
	nfs_call_drop(&lister->next_page);
	node_replace(&lister->node, NULL);
	set_free(&lister->seen);
}

bool lister_has_restarted(const struct lister *lister)
{
	return lister->pass > 1;
}

struct way {
	const struct lister *lister;
	struct listing *listing;
	atomic_bool has_ended;
	nfsc_error end;
};

/* An export may be one file. If it cannot be mounted, entering it says why. */
static void find_export_type(void *context, size_t index)
{
	struct way *way = context;
	struct listed *entry = listing_get(way->listing, index);
	const struct lister *lister = way->lister;
	struct origin origin = {.at = lister->node, .path = entry->name, .how = NFSC_NOFOLLOW};
	struct place place;
	nfsc_error error;

	if (way->has_ended)
		return;
	if (resolve(lister->client, origin, &place, &error) < 0) {
		if (error_ends_walk(&error) && !atomic_exchange(&way->has_ended, true))
			way->end = error;
	} else if (!node_is_directory(place.node)) {
		entry->node = nfsc_node_ref(place.node);
	}
	place_release(&place);
}

/* Only a recursive walk, which is about to mount the exports anyway, learns their types. */
static int find_export_types(const struct lister *lister, struct listing *listing,
                             nfsc_error *error)
{
	struct way way = {.lister = lister, .listing = listing};

	if (lister->flags & NFSC_WALK_RECURSIVE)
		pool_for_each(&lister->client->server->pool, listing->entries.count,
		              find_export_type, &way);
	return way.has_ended ? fail_again(error, &way.end) : 0;
}

/* A directory above the exports holds the way to them. */
static int list_the_way(struct lister *lister, struct listing *listing, nfsc_error *error)
{
	const struct exports *exports = lister->client->server->mounts.exports;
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
		if (!(entry = listing_add(listing,
		                          (struct xdr_text){name.name, (u_int)name.length})))
			return fail_memory(error);
		entry->attrs =
			(fattr3){.type = NF3DIR, .mode = lister->node->attrs.mode, .nlink = 2};
	}
	return find_export_types(lister, listing, error);
}

static bool wants_plus(const struct lister *lister)
{
	return !(lister->flags & NFSC_WALK_NAMES_ONLY) && !lister->node->mount->lacks_readdirplus;
}

static READDIR3args arguments_for(const struct lister *lister, uint64_t cookie, uint64_t verifier)
{
	uint32_t given = lister->client->server->settings.page_size;

	return (READDIR3args){lister->node->handle, cookie, verifier,
	                      given ? GREATER(given, PAGE_SIZE_MIN) : lister->page_size};
}

/* NULL without memory. */
static struct nfs_call *send_for(struct lister *lister, uint64_t cookie, struct event *event)
{
	READDIR3args plain = arguments_for(lister, cookie, lister->verifier);
	struct nfs_route route = client_route(lister->client, lister->node->mount);

	/* READDIR's arguments are the first part of READDIRPLUS's. */
	return nfs_call_new(
		&route, &(struct nfs_request){wants_plus(lister) ? NFS_READDIRPLUS : NFS_READDIR,
	                                      &(READDIRPLUS3args){plain, plain.count},
	                                      .expected = plain.count, .event = event});
}

bool lister_send_first(struct lister *lister, struct event *event)
{
	const nfsc_node *node = lister->node;

	if (lister->has_begun || !node->mount || mounts_start_at(&node->server->mounts, node->path))
		return false;
	lister->next_page = send_for(lister, 0, event);
	return lister->has_begun = lister->next_page != NULL;
}

bool lister_page_has_come(struct lister *lister)
{
	return nfs_is_done(lister->next_page);
}

/* 1 if it was seen in an earlier pass, 2 if in this one. */
static int see(struct lister *lister, const void *key, size_t size, nfsc_error *error)
{
	uint16_t *mark = set_mark(&lister->seen, key, size), before;

	if (!mark)
		return fail_memory(error);
	before = *mark;
	*mark = lister->pass;
	return before == lister->pass ? 2 : before != 0;
}

static bool is_dot(struct xdr_text name)
{
	return name.size <= 2 && memcmp(name.bytes, "..", name.size) == 0;
}

static int take_entry(struct lister *lister, struct listing *listing, const entryplus3 *wire,
                      nfsc_error *error)
{
	const nfsc_handle *handle = &wire->object.post_op_fh3_u.handle;
	struct xdr_text name = wire->entry.name;
	struct listed *entry;
	int result;

	if ((result = see(lister, name.bytes, name.size, error)) != 0 || is_dot(name))
		return result == 2 ? MUST_RESTART : LESSER(result, 0);
	if (++lister->count > lister->client->server->settings.entries_max) {
		error_format(error, EOVERFLOW, "it has more than the limit of %zu entries",
		             lister->count - 1);
		error_hint(error, "the option maxentries raises the limit");
		return -EOVERFLOW;
	}
	if (!(entry = listing_add(listing, name)))
		return fail_memory(error);
	if (!wire->attrs.present || !wire->object.present)
		return 0;
	entry->attrs = wire->attrs.post_op_attr_u.attrs;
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
	return result == 2 || lister->cookie == 0 ? MUST_RESTART : LESSER(result, 0);
}

/* Sends for the next page before this one is taken apart, so that the server is never idle. */
static void send_ahead(struct lister *lister, struct nfs_call *call)
{
	const struct rpc_outcome *outcome = &call->rpc.outcome;
	int64_t round_trip;
	uint64_t cookie;

	if (!nfs_peek_cookie(call, &cookie))
		return;
	round_trip = rpc_service_round_trip(call->server->nfs);
	set_page_size(lister, flow_next_page(lister->page_size, outcome->results.size,
	                                     outcome->latency - round_trip));
	lister->next_page = send_for(lister, cookie, NULL);
}

static int take_page(struct lister *lister, struct listing *listing, struct nfs_call *call,
                     nfsc_error *error)
{
	READDIR3resok reply;
	entryplus3 entry;
	bool eof = false;
	int result = nfs_finish(call, &reply, error);

	if (result < 0)
		return nfs_error_is(error, NFS3ERR_BAD_COOKIE) ? MUST_RESTART : result;
	lister->verifier = reply.verifier;
	send_ahead(lister, call);
	while ((result = nfs_next_entry(call, &entry, &eof, error)) > 0) {
		if ((result = take_entry(lister, listing, &entry, error)) != 0)
			return result;
		lister->cookie = entry.entry.cookie;
	}
	lister->is_done = eof;
	return result < 0 || eof ? result : check_cookie(lister, error);
}

static int restart(struct lister *lister, nfsc_error *error)
{
	lister->fruitless_passes =
		lister->count > lister->count_before_pass ? 0 : lister->fruitless_passes + 1;
	if (lister->pass == PASSES_MAX || lister->fruitless_passes == FRUITLESS_PASSES_MAX)
		return FAIL(error, EAGAIN,
		            "the listing keeps starting over: the folder changes too fast, or "
		            "the server repeats itself");
	log_line(&lister->client->server->settings.rpc.log, NFSC_LOG_INFO,
	         "%s: starting the listing again", lister->node->path);
	poll(NULL, 0, RESTART_PAUSE_MS * (int)lister->fruitless_passes);
	lister->pass++;
	lister->count_before_pass = lister->count;
	lister->cookie = lister->verifier = 0;
	return 0;
}

/* Never splices two directories: once names have been given, only the same one will do. */
static int find_again(struct lister *lister, nfsc_error *error)
{
	nfsc_node *found = NULL;
	int result = resolve_again(lister->client, lister->node, &found, error);

	lister->was_stale = true;
	if (result == 0 && node_is_directory(found) &&
	    (lister->count == 0 || !fileids_differ(&found->attrs, &lister->node->attrs) ||
	     !found->parent)) {
		node_replace(&lister->node, found);
		return lister->count > 0 || lister->cookie != 0 ? restart(lister, error) : 0;
	}
	nfsc_node_unref(found);
	if (result < 0 && result != -ENOENT && result != -ENOTDIR)
		return result;
	return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE,
	               "the folder was removed or replaced meanwhile");
}

static struct page latest_page(const struct lister *lister)
{
	return (struct page){lister->client,
	                     lister->node,
	                     lister->flags,
	                     lister->page_first,
	                     arguments_for(lister, lister->page_cookie, lister->page_verifier),
	                     lister->cookie};
}

static int read_page(struct lister *lister, struct listing *listing, nfsc_error *error)
{
	struct nfs_call *call = lister->next_page;
	bool plus;
	int result;

	lister->page_first = listing->entries.count;
	lister->page_cookie = lister->cookie;
	lister->page_verifier = lister->verifier;
	if (!call && !(call = send_for(lister, lister->cookie, NULL)))
		return fail_memory(error);
	lister->next_page = NULL;
	plus = call->procedure == NFS_READDIRPLUS;
	result = take_page(lister, listing, call, error);
	nfs_call_drop(&call);
	if (result != 0)
		nfs_call_drop(&lister->next_page);
	if (result == -ENOTSUP && plus) {
		lister->node->mount->lacks_readdirplus = true;
		return 0;
	}
	if (result == -ESTALE && !lister->was_stale)
		return find_again(lister, error);
	lister->was_stale = false;
	return result == MUST_RESTART ? restart(lister, error) : result;
}

/* The directory may be where an export starts, which is mounted only now. */
static int begin(struct lister *lister, nfsc_error *error)
{
	struct place place;
	int result = resolve(lister->client, (struct origin){lister->node, "", NFSC_NOFOLLOW},
	                     &place, error);

	lister->has_begun = true;
	if (result == 0)
		node_replace(&lister->node, nfsc_node_ref(place.node));
	place_release(&place);
	return result;
}

int lister_next_page(struct lister *lister, struct listing *listing, bool may_block,
                     nfsc_error *error)
{
	int result = lister->has_begun ? 0 : begin(lister, error);
	struct listed *entry;
	struct page page;

	if (result < 0)
		return result;
	if (!lister->node->mount)
		return list_the_way(lister, listing, error);
	if (!may_block && !nfs_has_succeeded(lister->next_page))
		return 1;
	if (!lister->is_incomplete)
		result = read_page(lister, listing, error);
	page = latest_page(lister);
	lister->is_incomplete = result == 0 && gaps_exist(&page, listing);
	if (lister->is_incomplete && !may_block)
		return 1;
	if (lister->is_incomplete)
		result = gaps_fill(&page, listing, error);
	lister->is_incomplete = false;
	/* What a failed page holds may be incomplete, so none of it is given. */
	for (size_t i = lister->page_first; result < 0 && (entry = listing_get(listing, i)); i++)
		entry->has_vanished = true;
	return result;
}
