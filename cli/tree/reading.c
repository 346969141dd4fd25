#include "reading.h"

#include "../common/failure.h"
#include "../common/times.h"
#include "precision.h"

#include <errno.h>
#include <stdlib.h>
#include <xxhash.h>
#ifdef HAVE_XXH_X86DISPATCH_H
#include <xxh_x86dispatch.h>
#endif

enum {
	/* How far a file may outrun a size that its server has cached. */
	OUTRUN_MAX = 1 << 30,
	/* The longest tick of a kernel's clock, in nanoseconds. */
	TICK = 10000000,
	/* The same for a clock of whole seconds, with room for a server's that is behind. */
	COARSE_TICK_SECONDS = 2 * MINUTE,
	/* The bytes of holes that make it worth the round trips to find one extent. */
	HOLES_PER_EXTENT = 1 << 20,
};

/* One call of a tree's read_to. */
struct delivery {
	struct reading *reading;
	nfsc_sink_fn *sink;
	void *context;
	bool has_more; /* than the end allows */
};

static uint64_t lesser(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static int fail_changed(nfsc_error *error)
{
	return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE, "cannot read: the file changed meanwhile");
}

int reading_begin(struct reading *reading, struct tree_file *file, uint64_t start, uint64_t size,
                  nfsc_error *error)
{
	*reading = (struct reading){.file = file,
	                            .start = start,
	                            .offset = start,
	                            .limit = start + lesser(size, INT64_MAX - start),
	                            .end = file->stream ? INT64_MAX : file->attrs.size};
	if (file->stream)
		return 0;
	reading->hash = XXH3_createState();
	if (!reading->hash)
		return nfsc_error_set(error, ENOMEM, "cannot read");
	XXH3_128bits_reset(reading->hash);
	return 0;
}

void reading_end(struct reading *reading)
{
	XXH3_freeState(reading->hash);
	reading->hash = NULL;
	data_map_free(&reading->map);
}

static uint64_t left_of(const struct reading *reading)
{
	return reading->end - lesser(reading->offset, reading->end);
}

static void take(struct reading *reading, const void *bytes, size_t size)
{
	if (reading->hash)
		XXH3_128bits_update(reading->hash, bytes, size);
	reading->offset += size;
}

/*
 * For bytes past the end. Unless they were appended since the opening, the size was an old one from
 * a server's cache, and stopping there would cut the file short.
 */
static int move_end(struct reading *reading, nfsc_error *error)
{
	struct tree_file *file = reading->file;
	nfsc_attrs now;

	if (reading->end > file->attrs.size)
		return fail_changed(error);
	if (file->tree->fstat(file, &now, error) < 0)
		return -error->code;
	reading->end_is_final = now.size > reading->end;
	if (!reading->end_is_final)
		reading->end += OUTRUN_MAX;
	else if (file->tree->client && (time_compare(now.ctime, file->opened_at) < 0 ||
	                                time_compare(now.ctime, time_now()) > 0))
		reading->end = now.size;
	return 0;
}

static int deliver(void *context, const void *bytes, size_t size)
{
	struct delivery *delivery = context;
	size_t kept = (size_t)lesser(size, left_of(delivery->reading));
	int result =
		kept > 0 && delivery->sink ? delivery->sink(delivery->context, bytes, kept) : 0;

	delivery->has_more |= kept < size;
	take(delivery->reading, bytes, kept);
	return result;
}

/* One byte past the end is asked for, to see whether there is one. */
static uint64_t size_to_ask(const struct reading *reading, uint64_t size)
{
	return lesser(lesser(size, reading->limit - reading->offset),
	              left_of(reading) + !reading->end_is_final);
}

int64_t reading_to(struct reading *reading, nfsc_sink_fn *sink, void *context, uint64_t size,
                   nfsc_error *error)
{
	struct tree_file *file = reading->file;
	uint64_t from = reading->offset;

	for (;;) {
		struct delivery delivery = {.reading = reading, .sink = sink, .context = context};
		uint64_t wanted = size_to_ask(reading, size - (reading->offset - from));

		if (wanted > 0 && file->tree->read_to(file, deliver, &delivery, wanted,
		                                      reading->offset, error) < 0)
			return -error->code;
		if (!delivery.has_more)
			return (int64_t)(reading->offset - from);
		if (move_end(reading, error) < 0)
			return -error->code;
	}
}

int64_t reading_into(struct reading *reading, void *buffer, size_t size, nfsc_error *error)
{
	struct tree_file *file = reading->file;
	int64_t count = file->tree->read(file, buffer, (size_t)size_to_ask(reading, size),
	                                 reading->offset, error);

	if (count < 0 || ((uint64_t)count > left_of(reading) && move_end(reading, error) < 0))
		return -error->code;
	size = (size_t)lesser((uint64_t)count, left_of(reading));
	take(reading, buffer, size);
	return (int64_t)size;
}

/* As a tree's find_data. Where there are many extents, reading the holes is quicker. */
static uint64_t find_remote_data(struct data_map *map, struct tree_file *file, uint64_t *offset)
{
	const nfsc_attrs *attrs = &file->attrs;

	if (map->state == MAP_UNASKED)
		data_map_fetch(map, tree_remote_file(file), attrs,
		               (attrs->size - lesser(attrs->used, attrs->size)) / HOLES_PER_EXTENT);
	if (map->state != MAP_TRUSTED || *offset >= attrs->size)
		return UINT64_MAX;

	const struct extent *extent = data_map_find(map, *offset);

	*offset = extent ? GREATER(*offset, extent->start) : attrs->size;
	return extent ? extent->end - *offset : UINT64_MAX;
}

uint64_t reading_skip_hole(struct reading *reading)
{
	struct tree_file *file = reading->file;
	uint64_t start = reading->offset;

	if (!(file->tree->client || file->tree->find_data) || file->stream || left_of(reading) == 0)
		return UINT64_MAX;

	uint64_t length = file->tree->client ? find_remote_data(&reading->map, file, &start)
	                                     : file->tree->find_data(file, &start);
	uint64_t hole[] = {reading->offset, lesser(start, lesser(reading->end, reading->limit))};

	reading->skips_holes = true;
	if (hole[1] > hole[0])
		XXH3_128bits_update(reading->hash, hole, sizeof hole);
	reading->offset = hole[1];
	return length;
}

int reading_data_to(struct reading *reading, nfsc_sink_fn *sink, void *context, nfsc_error *error)
{
	for (;;) {
		uint64_t length = reading_skip_hole(reading);
		int64_t count = reading_to(reading, sink, context, length, error);

		if (count < 0 || (uint64_t)count < length)
			return count < 0 ? (int)count : 0;
	}
}

/* Two readings that agree show that each byte was the same at the moment between them. */
static int read_again(const struct reading *first, nfsc_error *error)
{
	struct reading second;
	int64_t count = reading_begin(&second, first->file, first->start, UINT64_MAX, error);

	second.end = first->offset;
	second.end_is_final = true;
	if (count == 0)
		count = first->skips_holes ? reading_data_to(&second, NULL, NULL, error)
		                           : reading_to(&second, NULL, NULL, UINT64_MAX, error);
	if (count >= 0 &&
	    !XXH128_isEqual(XXH3_128bits_digest(first->hash), XXH3_128bits_digest(second.hash)))
		count = fail_changed(error);
	reading_end(&second);
	return count < 0 ? (int)count : 0;
}

/* A file that was written within the clock's present tick can be written again at the same time. */
bool reading_times_can_hide_change(const nfsc_attrs *attrs, nfsc_time seen_at)
{
	int64_t seconds = seen_at.seconds - attrs->ctime.seconds;

	/* Such files in /proc never read alike twice. */
	if (attrs->size == 0 || seconds > COARSE_TICK_SECONDS)
		return false;
	return seconds < 0 || precision_needed(attrs->ctime) >= TICK ||
	       seconds * NANOSECONDS + seen_at.nanoseconds - attrs->ctime.nanoseconds < TICK;
}

/* Whether the change may have been an append, or one to the attributes alone. */
static bool may_be_untouched(const struct reading *reading)
{
	const nfsc_attrs *before = &reading->file->attrs;
	nfsc_attrs now;

	if (reading->offset < lesser(before->size, reading->limit) ||
	    reading->file->tree->fstat(reading->file, &now, NULL) < 0)
		return false;
	return now.size > before->size ||
	       (now.size == before->size && time_compare(now.mtime, before->mtime) == 0);
}

int reading_confirm(struct reading *reading, enum second_reading second, nfsc_error *error)
{
	struct tree_file *file = reading->file;

	if (file->stream)
		return 0;

	int result = file->tree->check_unchanged(file, error);

	if (result < 0 && (error->kind != NFSC_KIND_CHANGED || !may_be_untouched(reading)))
		return result;
	if (result < 0 || second == SECOND_READING_ALWAYS ||
	    reading_times_can_hide_change(&file->attrs, file->opened_at))
		return read_again(reading, error);
	return 0;
}

int reading_pass(struct tree_file *file, nfsc_sink_fn *sink, void *context, uint64_t size,
                 uint64_t start, nfsc_error *error)
{
	struct reading reading;
	bool is_whole = reading_begin(&reading, file, start, size, error) == 0 &&
	                reading_to(&reading, sink, context, UINT64_MAX, error) >= 0 &&
	                reading_confirm(&reading, SECOND_READING_IF_NEEDED, error) == 0;

	reading_end(&reading);
	return is_whole ? 0 : -error->code;
}
