/*
 * READDIR and READDIRPLUS. Entries come in the order of their names' hashes. A cookie is that
 * hash, with an epoch in its low bits and its bytes swapped, so that cookies do not rise.
 */
#include "server.h"

#include <byteswap.h>
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EPOCH_MASK = 0xfff, PAGE_END_SIZE = 8 };

/* A directory's names when its listing last began. */
struct listing {
	struct dirent **entries;
	int count;
};

struct page {
	const struct call *call;
	struct buffer *out;
	bool plus;
	size_t size_limit;
	uint64_t count, epoch;
};

static uint64_t removals, rewinds;

void listings_note_removal(void)
{
	removals++;
}

static uint64_t hash(const char *name)
{
	uint64_t value = 14695981039346656037U;
	for (; *name; name++)
		value = (value ^ (unsigned char)*name) * 1099511628211U;
	return (value ^ value >> 32) * 0x9e3779b97f4a7c15U | EPOCH_MASK;
}

static int by_hash(const struct dirent **left, const struct dirent **right)
{
	uint64_t a = hash((*left)->d_name), b = hash((*right)->d_name);
	return (a > b) - (a < b);
}

static status read_directory(struct node *node)
{
	if (!node->listing)
		node->listing = need(calloc(1, sizeof *node->listing));
	struct listing *listing = node->listing;
	for (int i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
	listing->entries = NULL;
	listing->count = scandir(node_path(node), &listing->entries, NULL, by_hash);
	return status_of(listing->count);
}

static int first_after(const struct listing *listing, uint64_t position)
{
	int low = 0, high = listing->count;
	while (low < high) {
		int middle = low + (high - low) / 2;
		if (hash(listing->entries[middle]->d_name) <= position)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void put_name(struct buffer *out, const struct call *call, const char *name)
{
	const struct value *alias = &call->plan.words[DO_ALIAS];
	size_t size = strlen(name);
	if (alias->text && strncmp(alias->text, name, size) == 0 && alias->text[size] == ':')
		put_opaque(out, alias->text + size + 1, alias->size - size - 1);
	else
		put_string(out, name);
}

/* Returns whether it fitted. */
static bool put_entry(struct page *page, const char *name, const struct object *object)
{
	const struct call *call = page->call;
	struct buffer *out = page->out;
	size_t start = out->size;
	put32(out, true);
	put64(out, fileid_of(call, object));
	put_name(out, call, name);
	put64(out, bswap_64(hash(name) ^ page->epoch));
	if (page->plus && may(call, &call->object, MAY_EXECUTE)) {
		put_post_op(out, call, object);
		put_optional_handle(out, call, object);
	} else if (page->plus) {
		put_zeros(out, 8);
	}
	if (out->size + PAGE_END_SIZE > page->size_limit ||
	    page->count >= plan_number(&call->plan, DO_PAGE, UINT64_MAX)) {
		out->size = start;
		return false;
	}
	page->count++;
	return true;
}

/* Returns whether the listing ended. */
static bool put_entries(struct page *page, uint64_t position)
{
	const struct object *directory = &page->call->object;
	const struct listing *listing = directory->node->listing;
	for (int i = first_after(listing, position); i < listing->count; i++) {
		const char *name = listing->entries[i]->d_name;
		struct object child;
		if (object_child(page->call, directory, name, &child) == STATUS_OK &&
		    !put_entry(page, name, &child))
			return false;
		nodes_trim();
	}
	return true;
}

/* They are FIFOs, so that a walk has nothing to enter or to read. */
static void put_invented_entries(struct page *page)
{
	static uint64_t invented;
	char name[32];
	size_t type_offset;
	for (;;) {
		type_offset = page->out->size + 4 + 8 + 4 + 16 + 8 + 4;
		snprintf(name, sizeof name, "%016" PRIx64, ++invented);
		if (!put_entry(page, name, &page->call->object))
			return;
		if (type_offset + 4 < page->out->size)
			set32(page->out, type_offset, NF3FIFO);
	}
}

static uint64_t verifier_of(const struct stat *directory)
{
	return (uint64_t)directory->st_mtim.tv_sec << 32 | (uint64_t)directory->st_mtim.tv_nsec;
}

/* Where the page starts; a cookie from another epoch starts again. */
static uint64_t position_of(struct page *page)
{
	const struct plan *plan = &page->call->plan;
	uint64_t cookie = bswap_64(page->call->offset);
	rewinds += plan_has(plan, DO_REWIND);
	page->epoch = (rewinds + (plan_has(plan, DO_FICKLE) ? removals : 0)) & EPOCH_MASK;
	bool outdated = (~cookie & EPOCH_MASK) != page->epoch;
	if (!cookie || plan_is(plan, DO_ENDLESS, "same") ||
	    (outdated && (plan_has(plan, DO_REWIND) || plan_has(plan, DO_FICKLE))))
		return 0;
	return cookie | EPOCH_MASK;
}

static status list(const struct call *call, struct buffer *out, bool plus)
{
	const struct plan *plan = &call->plan;
	const struct object *directory = &call->object;
	size_t room =
		smaller(call->count, TRANSFER_MAX) + (size_t)plan_number(plan, DO_OVERSHOOT, 0);
	struct page page = {.call = call, .out = out, .plus = plus, .size_limit = out->size + room};
	uint64_t position = position_of(&page);
	status result = check_directory(call, directory, MAY_READ);
	if (result == STATUS_OK && call->offset && plan_has(plan, DO_CHECK_VERIFIER) &&
	    call->verifier != verifier_of(&directory->stat))
		return STATUS_BAD_COOKIE;
	if (result == STATUS_OK && (!position || !directory->node->listing))
		result = read_directory(directory->node);
	if (result != STATUS_OK)
		return result;
	put_post_op(out, call, directory);
	put64(out, verifier_of(&directory->stat));
	bool ended = true;
	if (plan_is(plan, DO_ENDLESS, "fresh"))
		put_invented_entries(&page);
	else if (!plan_is(plan, DO_ENDLESS, "empty"))
		ended = put_entries(&page, position);
	put32(out, false);
	put32(out, ended && !plan_has(plan, DO_ENDLESS));
	return ended || page.count ? STATUS_OK : STATUS_TOOSMALL;
}

status nfs_readdir(struct call *call, struct buffer *out)
{
	return list(call, out, false);
}

status nfs_readdirplus(struct call *call, struct buffer *out)
{
	return list(call, out, true);
}
