#include "census.h"

#include "../common/memory.h"
#include "../common/times.h"
#include "base/macros.h"
#include "progress.h"
#include "seen.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Names such as core.12345 give a tree as many extensions as files. */
enum { KEYS_KEPT = 32768 };

const struct class size_classes[CLASSES] = {
	{.key = "0", .start = 0},
	{.key = "1-4K", .start = 1},
	{.key = "4K-64K", .start = INT64_C(1) << 12},
	{.key = "64K-1M", .start = INT64_C(1) << 16},
	{.key = "1M-16M", .start = INT64_C(1) << 20},
	{.key = "16M-256M", .start = INT64_C(1) << 24},
	{.key = "256M-4G", .start = INT64_C(1) << 28},
	{.key = "4G+", .start = INT64_C(1) << 32},
};
const struct class age_classes[CLASSES] = {
	{.key = "0-1d", .start = 0},
	{.key = "1d-7d", .start = DAY},
	{.key = "7d-30d", .start = INT64_C(7) * DAY},
	{.key = "30d-90d", .start = INT64_C(30) * DAY},
	{.key = "90d-1y", .start = INT64_C(90) * DAY},
	{.key = "1y-2y", .start = INT64_C(365) * DAY},
	{.key = "2y-5y", .start = INT64_C(2) * 365 * DAY},
	{.key = "5y+", .start = INT64_C(5) * 365 * DAY},
};

/* One that the walk has not left yet. */
struct directory {
	const char *path;
	size_t length;
	struct sum sum;
};

struct taker {
	struct census *census;
	const char *host;
	int64_t now;
	struct seen seen;
	void *directories; /* a search tree */
};

static int compare_directories(const void *a, const void *b)
{
	const struct directory *first = a, *second = b;

	if (first->length != second->length)
		return first->length < second->length ? -1 : 1;
	return memcmp(first->path, second->path, first->length);
}

static void add_to_parent(struct taker *taker, const char *path, struct sum added)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return;
	struct directory model = {.path = path, .length = (size_t)(slash - path), .sum = added};
	struct directory **known = tfind(&model, &taker->directories, compare_directories);

	if (known) {
		sum_add(&(*known)->sum, added);
		return;
	}
	struct directory *directory = must(malloc(sizeof *directory + model.length));

	*directory = model;
	directory->path = memcpy(directory + 1, path, model.length);
	must(tsearch(directory, &taker->directories, compare_directories));
}

static void leave(struct taker *taker, const char *path)
{
	struct directory model = {.path = path, .length = strlen(path)};
	struct directory **known = tfind(&model, &taker->directories, compare_directories);

	if (!known)
		return;
	struct directory *directory = *known;

	tdelete(directory, &taker->directories, compare_directories);
	if (tally_wants(&taker->census->directories, directory->sum.size))
		tally_add(&taker->census->directories, path, directory->sum);
	add_to_parent(taker, path, directory->sum);
	free(directory);
}

static size_t class_of(const struct class *classes, int64_t value)
{
	size_t index = 0;

	while (index + 1 < CLASSES && value >= classes[index + 1].start)
		index++;
	return index;
}

static void count(struct taker *taker, const nfsc_entry *entry)
{
	const nfsc_attrs *attrs = entry->attrs;
	struct census *census = taker->census;
	struct sum file = {.files = 1, .size = attrs->size, .used = attrs->used};
	const char *dot = strrchr(entry->name + strspn(entry->name, "."), '.');
	int64_t age = taker->now - LESSER(GREATER(rules_time(attrs).seconds, 0), taker->now);
	char uid[sizeof "4294967295"];

	if (attrs->nlink > 1 && seen_before(&taker->seen, taker->host, entry->node, attrs, true))
		return;
	snprintf(uid, sizeof uid, "%" PRIu32, attrs->uid);
	sum_add(&census->total, file);
	sum_add(&census->sizes[class_of(size_classes,
	                                (int64_t)LESSER(file.size, (uint64_t)INT64_MAX))],
	        file);
	sum_add(&census->ages[class_of(age_classes, age)], file);
	tally_add(&census->owners, uid, file);
	tally_add(&census->extensions, dot ? dot + 1 : "", file);
	if (tally_wants(&census->files, file.size))
		tally_add(&census->files, entry->path, file);
	add_to_parent(taker, entry->path, file);
	progress_count(file.size);
}

bool census_take(struct census *census, const struct remote *remote, size_t limit)
{
	const struct rules_top top = remote_top(remote);
	nfsc_walk *walk =
		rules_new_walk_below(NFSC_WALK_RECURSIVE | NFSC_WALK_LEAVE, PARTIALS_KEEP, &top, 1);
	struct taker taker = {.census = census,
	                      .host = nfsc_location_host(remote->location),
	                      .now = time_now().seconds};
	nfsc_error error;
	nfsc_dir *dir = nfsc_opendir(remote->client, NULL, remote->path, 0, walk, &error);
	const nfsc_entry *entry;
	int result = -1;

	*census = (struct census){.owners.capacity = KEYS_KEPT,
	                          .extensions.capacity = KEYS_KEPT,
	                          .directories.capacity = limit,
	                          .files.capacity = limit};
	while (dir && (result = nfsc_readdir(dir, &entry, &error)) > 0) {
		if (entry->event == NFSC_ENTRY_ERROR)
			remote_report(remote, entry->path, entry->error);
		else if (entry->event == NFSC_ENTRY_LEFT)
			leave(&taker, entry->path);
		else if (entry->attrs->type != NFSC_TYPE_DIRECTORY)
			count(&taker, entry);
	}
	if (result < 0)
		remote_report(remote, "", &error);
	tdestroy(taker.directories, free);
	seen_free(&taker.seen);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
	return result == 0;
}

void census_free(struct census *census)
{
	tally_free(&census->owners);
	tally_free(&census->extensions);
	tally_free(&census->directories);
	tally_free(&census->files);
}
