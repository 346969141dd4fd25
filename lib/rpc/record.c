#include "rpc/record.h"

#include "base/error.h"

#include <string.h>

enum { EMPTY_FRAGMENTS_MAX = 1024 };

void record_reader_init(struct record_reader *reader, struct buffer_pool *pool, size_t limit)
{
	*reader = (struct record_reader){.pool = pool, .limit = limit};
}

void record_reader_destroy(struct record_reader *reader)
{
	slice_release(&reader->record);
}

static bool is_last_fragment(const struct record_reader *reader)
{
	return reader->mark & RECORD_LAST_FRAGMENT;
}

/* Doubles while more fragments may come, so that many small ones take linear time. */
static int make_room(struct record_reader *reader, nfsc_error *error)
{
	struct slice *record = &reader->record, larger;
	size_t needed = record->size + reader->fragment_left;

	if (record->buffer && needed <= record->buffer->capacity)
		return 0;
	if (slice_allocate(&larger, reader->pool,
	                   is_last_fragment(reader) ? needed : LESSER(2 * needed, reader->limit)) <
	    0)
		return fail_memory(error);
	larger.size = record->size;
	if (record->size > 0)
		memcpy(larger.bytes, record->bytes, record->size);
	slice_release(record);
	*record = larger;
	return 0;
}

static int begin_fragment(struct record_reader *reader, nfsc_error *error)
{
	reader->fragment_left = reader->mark & ~RECORD_LAST_FRAGMENT;
	if (reader->fragment_left > reader->limit - reader->record.size)
		return FAIL_MALFORMED(error, "a record of %zu bytes, over the limit of %zu",
		                      reader->record.size + reader->fragment_left, reader->limit);
	if (reader->fragment_left == 0 && ++reader->empty_fragments > EMPTY_FRAGMENTS_MAX)
		return FAIL_MALFORMED(error, "a record of endless empty fragments");
	return make_room(reader, error);
}

static bool is_whole(const struct record_reader *reader)
{
	return reader->mark_size == RECORD_MARK_SIZE && reader->fragment_left == 0;
}

int record_feed(struct record_reader *reader, const uint8_t *bytes, size_t size, nfsc_error *error)
{
	size_t used = 0;

	while (used < size && !is_whole(reader)) {
		size_t piece;

		if (reader->mark_size < RECORD_MARK_SIZE) {
			int result = 0;

			reader->mark = reader->mark << 8 | bytes[used++];
			if (++reader->mark_size < RECORD_MARK_SIZE)
				continue;
			if ((result = begin_fragment(reader, error)) < 0)
				return result;
		}
		piece = LESSER(size - used, reader->fragment_left);
		memcpy(reader->record.bytes + reader->record.size, bytes + used, piece);
		record_filled(reader, piece);
		used += piece;
	}
	return (int)used;
}

struct slice record_room(const struct record_reader *reader)
{
	if (!reader->record.buffer)
		return (struct slice){0};
	return (struct slice){.bytes = reader->record.bytes + reader->record.size,
	                      .size = reader->fragment_left};
}

void record_filled(struct record_reader *reader, size_t size)
{
	reader->record.size += size;
	reader->fragment_left -= size;
	if (reader->fragment_left == 0 && !is_last_fragment(reader))
		reader->mark_size = 0;
}

bool record_take(struct record_reader *reader, struct slice *record)
{
	if (!is_whole(reader))
		return false;
	*record = reader->record;
	record_reader_init(reader, reader->pool, reader->limit);
	return true;
}
