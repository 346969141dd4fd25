/*
 * Record marking. The input is a limit (two bytes), four sizes for the reads in turn, and a stream.
 * However the stream is cut up, the reader must agree with a plain reading of the whole.
 */
#include "fuzz.h"

#include "base/macros.h"
#include "rpc/record.h"

#include <string.h>

enum { READ_SIZES = 4, EMPTY_FRAGMENTS_MAX = 1024 };
enum verdict { WHOLE, UNFINISHED, REFUSED };

struct stream {
	struct input rest;
	uint8_t read_sizes[READ_SIZES];
	size_t reads;
};

static enum verdict read_plainly(struct input *stream, size_t limit, uint8_t *record, size_t *size)
{
	uint32_t mark = 0;

	*size = 0;
	for (size_t empty = 0; !(mark & RECORD_LAST_FRAGMENT);) {
		size_t length;
		struct input fragment;

		mark = take_word(stream);
		length = mark & ~RECORD_LAST_FRAGMENT;
		if (stream->ran_out)
			return UNFINISHED;
		if (length > limit - *size || (length == 0 && ++empty > EMPTY_FRAGMENTS_MAX))
			return REFUSED;
		fragment = take_bytes(stream, length);
		memcpy(record + *size, fragment.bytes, fragment.size);
		*size += fragment.size;
	}
	return stream->ran_out ? UNFINISHED : WHOLE;
}

/* An odd read goes straight into the record if it can, as a large one does from a socket. */
static int read_once(struct record_reader *reader, struct stream *stream, nfsc_error *error)
{
	size_t wanted = 1U + stream->read_sizes[stream->reads++ % READ_SIZES];
	size_t size = LESSER(wanted, stream->rest.size);
	struct slice room = record_room(reader);

	if (wanted % 2 == 0 || room.size == 0)
		return record_feed(reader, stream->rest.bytes, size, error);
	size = LESSER(size, room.size);
	memcpy(room.bytes, stream->rest.bytes, size);
	record_filled(reader, size);
	return (int)size;
}

static enum verdict read_in_pieces(struct record_reader *reader, struct stream *stream,
                                   struct slice *record)
{
	while (!record_take(reader, record)) {
		nfsc_error error;
		int used;

		if (stream->rest.size == 0)
			return UNFINISHED;
		if ((used = read_once(reader, stream, &error)) < 0) {
			require_error(used, &error);
			return REFUSED;
		}
		REQUIRE(used > 0 && (size_t)used <= stream->rest.size);
		take_bytes(&stream->rest, (size_t)used);
	}
	return WHOLE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t expected[UINT16_MAX];
	struct input input = {data, size, false};
	size_t limit = (size_t)take_number(&input, 2), expected_size;
	struct stream stream = {0};
	struct record_reader reader;
	struct buffer_pool pool;
	enum verdict verdict;

	for (size_t i = 0; i < READ_SIZES; i++)
		stream.read_sizes[i] = (uint8_t)take_number(&input, 1);
	stream.rest = input;
	buffer_pool_init(&pool);
	record_reader_init(&reader, &pool, limit);
	do {
		struct slice record = {0};

		verdict = read_plainly(&input, limit, expected, &expected_size);
		REQUIRE(read_in_pieces(&reader, &stream, &record) == verdict);
		if (verdict == WHOLE) {
			REQUIRE(stream.rest.size == input.size && record.size == expected_size);
			REQUIRE(record.size == 0 ||
			        memcmp(record.bytes, expected, record.size) == 0);
		}
		slice_release(&record);
	} while (verdict == WHOLE);
	record_reader_destroy(&reader);
	buffer_pool_destroy(&pool);
	return 0;
}
