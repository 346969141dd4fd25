/* Reading directories. What a listing says of each entry fills the cache. */
#include "base/arena.h"
#include "base/vector.h"
#include "handle.h"
#include "hidden.h"
#include "mount.h"
#include "operations.h"
#include "pruner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The library fetches entries ahead, so they may be as old as the listing. */
#define FILL_AGE_MAX (30 * SECOND)

/* An entry that has been given. The kernel may come back to any, by its index. */
struct given {
	const char *name;
	uint64_t number;
	mode_t mode;
};

/* The kernel makes one request at a time on it. */
struct listing {
	LIST_ENTRY(listing) link; /* under the table's lock */
	nfsc *client;
	struct observation observation;
	nfsc_dir *dir;
	const nfsc_entry *next; /* read, and not yet given */
	bool has_ended;
	struct vector given;
	struct arena names;
};

/* A reply that is being filled. */
struct page {
	fuse_req_t fuse;
	char *bytes;
	size_t size, used;
};

static LIST_HEAD(, listing) all = LIST_HEAD_INITIALIZER(all);

static struct listing *listing_of(const struct fuse_file_info *info)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives back what it was given. */
	return (struct listing *)(uintptr_t)info->fh;
}

static int read_next(struct request *request, struct listing *listing)
{
	int result = listing->next || listing->has_ended
	                     ? 0
	                     : nfsc_readdir(listing->dir, &listing->next, &request->error);

	if (result < 0)
		listing->next = NULL;
	else if (result == 0 && !listing->next)
		listing->has_ended = true;
	return LESSER(result, 0);
}

static void clear(struct listing *listing)
{
	nfsc_closedir(listing->dir);
	free(listing->given.items);
	arena_free(&listing->names);
	listing->dir = NULL;
	listing->next = NULL;
	listing->has_ended = false;
	listing->given = (struct vector){0};
	listing->names = (struct arena){0};
}

/* It reads the first entry, which shows whether the directory may be read. */
static int start(struct request *request, struct listing *listing)
{
	int result = hidden_await_directory(request);

	clear(listing);
	if (result < 0)
		return result;
	listing->observation.started_at = clock_now();
	listing->dir = nfsc_opendir(listing->client, request->node, "", 0, NULL, &request->error);
	return listing->dir ? read_next(request, listing) : request_result(request, NULL);
}

static void free_listing(struct listing *listing)
{
	table_lock();
	LIST_REMOVE(listing, link);
	table_unlock();
	clear(listing);
	nfsc_free(listing->client);
	free(listing);
}

void serve_opendir(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info)
{
	struct request request;
	struct listing *listing;
	int result = -ENOMEM;

	if (!request_begin(&request, fuse, id, WAIT_PLAIN))
		return;
	if ((listing = calloc(1, sizeof *listing))) {
		table_lock();
		LIST_INSERT_HEAD(&all, listing, link);
		table_unlock();
		listing->observation = request.observation;
		if ((listing->client = nfsc_view(request.client, NULL, NULL)))
			result = start(&request, listing);
	}
	info->fh = (uintptr_t)listing;
	if (result == 0)
		fuse_reply_open(request_take(&request), info);
	else if (listing)
		free_listing(listing);
	request_end(&request, result);
}

void serve_releasedir(fuse_req_t fuse, fuse_ino_t id, struct fuse_file_info *info)
{
	(void)id;
	fuse_reply_err(fuse, 0);
	free_listing(listing_of(info));
}

void listings_close_all(void)
{
	for (struct listing *listing = LIST_FIRST(&all), *next; listing; listing = next) {
		next = LIST_NEXT(listing, link);
		free_listing(listing);
	}
}

static bool remember(struct listing *listing, const char *name, const struct stat *status)
{
	const char *copy = arena_copy(&listing->names, name, strlen(name));
	struct given *given = copy ? vector_add(&listing->given, sizeof *given) : NULL;

	if (given)
		*given = (struct given){
			.name = copy, .number = status->st_ino, .mode = status->st_mode};
	return given != NULL;
}

static bool remember_dots(struct request *request, struct listing *listing)
{
	struct stat own, above;
	const struct name *name;

	table_lock();
	own = inode_stat(request->inode);
	name = LIST_FIRST(&request->inode->names);
	above = name ? inode_stat(name->parent) : own;
	table_unlock();
	return remember(listing, ".", &own) && remember(listing, "..", &above);
}

/* Starts afresh for rewinddir, and where the directory was opened some time before it is read. */
static int prepare(struct request *request, struct listing *listing, off_t offset)
{
	int64_t started_at = listing->observation.started_at;
	int result = 0;
	bool is_outdated;

	table_lock();
	is_outdated = request->inode->changed_at >= started_at ||
	              clock_now() - started_at > GREATER(mount.settings.cache_time, SECOND);
	table_unlock();
	if (!listing->dir || (offset == 0 && (listing->given.count > 0 || is_outdated)))
		result = start(request, listing);
	if (result == 0 && listing->given.count == 0 && !remember_dots(request, listing)) {
		clear(listing);
		result = -ENOMEM;
	}
	return result;
}

/*
 * With the lock. What this mount has changed or learnt since the listing began must
 * not be undone.
 */
static bool may_fill_cache(const struct request *request, const struct listing *listing)
{
	int64_t started_at = listing->observation.started_at;
	const struct inode *known = table_find(listing->next->node, listing->next->attrs);

	return mount.settings.cache_time > 0 && clock_now() - started_at < FILL_AGE_MAX &&
	       request->inode->changed_at < started_at &&
	       (!known || (known->changed_at < started_at && !handles_write(known)));
}

static void fill_cache(const struct request *request, const struct listing *listing,
                       struct fuse_entry_param *entry)
{
	const nfsc_entry *next = listing->next;
	struct inode *inode;

	table_lock();
	if (!pruner_is_behind() && may_fill_cache(request, listing) &&
	    (inode = table_enter(request->inode, next->name, next->node, next->attrs,
	                         listing->observation)))
		*entry = table_entry(inode);
	pruner_check();
	table_unlock();
}

static bool has_room(const struct page *page, const char *name)
{
	return fuse_add_direntry_plus(page->fuse, NULL, 0, name, NULL, 0) <=
	       page->size - page->used;
}

static void add(struct page *page, const char *name, const struct fuse_entry_param *entry,
                size_t index)
{
	page->used +=
		fuse_add_direntry_plus(page->fuse, page->bytes + page->used,
	                               page->size - page->used, name, entry, (off_t)index + 1);
}

/* Takes the library's next entry, and gives it if it is `wanted`. Returns 0 if there is no more. */
static int add_new(struct request *request, struct listing *listing, struct page *page,
                   size_t wanted)
{
	/*
	 * An entry that could not be examined has only a name. Programs skip one whose
	 * number is 0.
	 */
	struct fuse_entry_param entry = {.attr.st_ino = UINT32_MAX};
	int result = read_next(request, listing);
	const nfsc_entry *next = listing->next;
	size_t index = listing->given.count;

	if (!next || !has_room(page, next->name))
		return result;
	if (next->attrs)
		entry.attr = stat_of(next->node, next->attrs);
	if (!remember(listing, next->name, &entry.attr))
		return -ENOMEM;
	if (index == wanted && next->attrs)
		fill_cache(request, listing, &entry);
	if (index == wanted)
		add(page, next->name, &entry, index);
	listing->next = NULL;
	return 1;
}

static int add_again(const struct listing *listing, struct page *page, size_t index)
{
	const struct given *given = (const struct given *)listing->given.items + index;

	if (!has_room(page, given->name))
		return 0;
	add(page, given->name,
	    &(struct fuse_entry_param){.attr = {.st_ino = given->number, .st_mode = given->mode}},
	    index);
	return 1;
}

/* A failure after some entries comes again with the next request. */
static int fill_page(struct request *request, struct listing *listing, struct page *page,
                     size_t index)
{
	int result = 1;

	while (result > 0) {
		size_t before = page->used;

		result = index < listing->given.count ? add_again(listing, page, index)
		                                      : add_new(request, listing, page, index);
		index += page->used > before;
	}
	return page->used > 0 ? 0 : result;
}

void serve_readdirplus(fuse_req_t fuse, fuse_ino_t id, size_t size, off_t offset,
                       struct fuse_file_info *info)
{
	struct page page = {.fuse = fuse, .size = size};
	struct listing *listing = listing_of(info);
	struct request request;
	int result;

	if (!request_begin_on_open(&request, fuse, id, WAIT_PLAIN))
		return;
	if (!(page.bytes = malloc(size)))
		result = -ENOMEM;
	else if ((result = prepare(&request, listing, offset)) == 0)
		result = fill_page(&request, listing, &page, (size_t)offset);
	if (result == 0)
		fuse_reply_buf(request_take(&request), page.bytes, page.used);
	free(page.bytes);
	request_end(&request, result);
}
