#include "passes.h"

#include "../common/times.h"
#include "flush.h"
#include "outcome.h"
#include "prune.h"
#include "settings.h"
#include "stage.h"
#include "start.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* A source that never holds still must get its deletions too; a large one, sooner. */
enum { PASSES_MIN = 3, PASSES_MAX = 10, FURTHER_SECONDS = 10 };

/* Hashes of all that was met, in a table with open addressing. 0 marks a free slot. */
static uint64_t *slots;
static size_t slot_count;
static size_t used_count;

static bool has_news;
static atomic_bool has_uncopied;

static uint64_t *slot_for(uint64_t *table, size_t size, uint64_t hash)
{
	size_t at = (size_t)(hash % size);

	while (table[at] && table[at] != hash)
		at = (at + 1) % size;
	return &table[at];
}

static bool make_room(void)
{
	size_t size = 2 * slot_count + 1023;
	uint64_t *table = outcome_need(calloc(size, sizeof *table));

	if (!table)
		return false;
	for (size_t i = 0; i < slot_count; i++)
		if (slots[i])
			*slot_for(table, size, slots[i]) = slots[i];
	free(slots);
	slots = table;
	slot_count = size;
	return true;
}

/* Returns whether it was there already. */
static bool add(uint64_t hash)
{
	if (4 * used_count >= 3 * slot_count && !make_room())
		return false;

	uint64_t *slot = slot_for(slots, slot_count, hash | 1);
	bool was_there = *slot != 0;

	*slot = hash | 1;
	used_count += !was_there;
	has_news |= !was_there;
	return was_there;
}

static uint64_t hash_path(const char *path)
{
	return XXH3_64bits(path, strlen(path));
}

/* If no directory's times have moved since the pass before, that pass has missed nothing. */
bool passes_note(const char *path, const nfsc_attrs *attrs)
{
	const uint64_t file[] = {attrs->type, attrs->fileid};
	const nfsc_time times[] = {attrs->mtime, attrs->ctime};

	if (!settings.prune)
		return false;

	uint64_t name = hash_path(path);

	add(name);
	if (attrs->type == NFSC_TYPE_DIRECTORY)
		add(XXH3_64bits_withSeed(times, sizeof times, name));
	return add(XXH3_64bits_withSeed(file, sizeof file, name));
}

bool passes_have_seen(const char *path)
{
	return slots && *slot_for(slots, slot_count, hash_path(path) | 1);
}

void passes_note_uncopied(void)
{
	has_uncopied = true;
}

void passes_finish(struct source *source)
{
	bool has_replaced = stage_settle_directories();
	double began = stopwatch();

	for (int pass = 1; source && !settings.dry_run && has_news && pass < PASSES_MAX &&
	                   (pass < PASSES_MIN || stopwatch() - began < FURTHER_SECONDS) &&
	                   prune_may_run() && (prune_is_due() || has_replaced);
	     pass++) {
		prune_forget();
		has_news = false;
		has_uncopied = false;
		start_again(source);
		stage_settle_directories();
	}
	flush_all();
	prune_close(source, &has_uncopied);
	free(slots);
}
