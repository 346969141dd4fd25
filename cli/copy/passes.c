
#include "../common/times.h"
#include "prune.h"
#include "stage.h"
#include "start.h"
#include "transfer/flush.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* The passes are bounded, so that a source that keeps changing still gets its deletions. */
enum { PASSES_MIN = 3, PASSES_MAX = 10, FURTHER_SECONDS = 10 };

static uint64_t *slot_for(uint64_t *table, size_t size, uint64_t hash)
{
	size_t at = (size_t)(hash % size);

	while (table[at] && table[at] != hash)
		at = (at + 1) % size;
	return &table[at];
}

static bool make_room(struct copier *copier)
{
	size_t size = 2 * copier->passes.slot_count + 1023;
	uint64_t *table = outcome_need(copier, calloc(size, sizeof *table));

	if (!table)
		return false;
	for (size_t i = 0; i < copier->passes.slot_count; i++)
		if (copier->passes.slots[i])
			*slot_for(table, size, copier->passes.slots[i]) = copier->passes.slots[i];
	free(copier->passes.slots);
	copier->passes.slots = table;
	copier->passes.slot_count = size;
	return true;
}

/* Returns whether it was there already. */
static bool add(struct copier *copier, uint64_t hash)
{
	if (4 * copier->passes.used_count >= 3 * copier->passes.slot_count && !make_room(copier))
		return false;

	uint64_t *slot = slot_for(copier->passes.slots, copier->passes.slot_count, hash | 1);
	bool was_there = *slot != 0;

	*slot = hash | 1;
	copier->passes.used_count += !was_there;
	copier->passes.found_new |= !was_there;
	return was_there;
}

static uint64_t hash_path(const char *path)
{
	return XXH3_64bits(path, strlen(path));
}

/* If no directory's times have moved since the pass before, that pass has missed nothing. */
bool passes_note(struct copier *copier, const char *path, const nfsc_attrs *attrs)
{
	const uint64_t file[] = {attrs->type, attrs->fileid};
	const nfsc_time times[] = {attrs->mtime, attrs->ctime};

	if (!copier->settings.prune)
		return false;

	uint64_t name = hash_path(path);

	add(copier, name);
	if (attrs->type == NFSC_TYPE_DIRECTORY)
		add(copier, XXH3_64bits_withSeed(times, sizeof times, name));
	return add(copier, XXH3_64bits_withSeed(file, sizeof file, name));
}

bool passes_have_seen(struct copier *copier, const char *path)
{
	return copier->passes.slots &&
	       *slot_for(copier->passes.slots, copier->passes.slot_count, hash_path(path) | 1);
}

void passes_finish(struct copier *copier, struct source *source)
{
	bool has_replaced = stage_settle_directories(copier);
	double began = stopwatch();

	for (int pass = 1;
	     source && !copier->settings.dry_run && copier->passes.found_new && pass < PASSES_MAX &&
	     (pass < PASSES_MIN || stopwatch() - began < FURTHER_SECONDS) &&
	     prune_may_run(copier) && (prune_is_due(copier) || has_replaced);
	     pass++) {
		prune_forget(copier);
		copier->passes.found_new = false;
		copier->passes.has_uncopied = false;
		start_again(source);
		stage_settle_directories(copier);
	}
	flush_all(copier);
	prune_close(copier, source);
	free(copier->passes.slots);
}

void passes_finish_ahead(struct copier *copier, struct source *source)
{
	passes_finish(copier, source);
	copier->passes.slots = NULL;
	copier->passes.slot_count = copier->passes.used_count = 0;
	copier->prune.is_ahead = false;
	copier->prune.has_run_ahead = true;
	if (!copier_is_stopped(copier) && !source->root.tree->lost)
		start_again(source);
}
