#include "unit.h"

#include "rpc/record.h"

#include <errno.h>
#include <string.h>

enum { LIMIT = 40000, RECORDS = 3, SEEDS = 200 };

static struct buffer_pool pool;
static struct record_reader reader;

static void open_reader(void)
{
	buffer_pool_init(&pool);
	record_reader_init(&reader, &pool, LIMIT);
}

static void close_reader(void)
{
	record_reader_destroy(&reader);
	buffer_pool_destroy(&pool);
}

/* Small sizes are as likely as large ones. */
static size_t random_size(uint64_t *seed, size_t most)
{
	size_t size = random_below(seed, (size_t)2 << random_below(seed, 17));

	return LESSER(size, most);
}

/* Some fragments are empty, the last one too. Returns the size with the marks. */
static size_t add_record(uint64_t *seed, uint8_t *stream, const uint8_t *bytes, size_t size)
{
	size_t used = 0;

	for (uint32_t last = 0; !last;) {
		size_t length = random_size(seed, size);

		size -= length;
		last = size == 0 && random_below(seed, 2) ? RECORD_LAST_FRAGMENT : 0;
		used += PUT_WORDS(stream + used, last | (uint32_t)length);
		memcpy(stream + used, bytes, length);
		used += length;
		bytes += length;
	}
	return used;
}

/* Reads as a socket would: into the record itself, or through a buffer. */
static size_t read_some(uint64_t *seed, const uint8_t *stream, size_t size)
{
	struct slice room = record_room(&reader);
	int used;

	size = 1 + random_size(seed, size - 1);
	if (room.size > 0 && random_below(seed, 2)) {
		size = LESSER(size, room.size);
		memcpy(room.bytes, stream, size);
		record_filled(&reader, size);
		return size;
	}
	used = record_feed(&reader, stream, size, NULL);
	EXPECT(used > 0 && (size_t)used <= size, "%d of %zu bytes were taken", used, size);
	return (size_t)used;
}

static void check_stream(unsigned number, const uint8_t *bytes)
{
	static uint8_t stream[2 * RECORDS * LIMIT];
	size_t sizes[RECORDS], ends[RECORDS], end = 0, at = 0;
	uint64_t seed = number;

	for (size_t i = 0; i < RECORDS; i++) {
		sizes[i] = random_size(&seed, LIMIT);
		ends[i] = end += add_record(&seed, stream + end, bytes + i, sizes[i]);
	}
	for (size_t i = 0; i < RECORDS; i++) {
		struct slice record;

		while (!record_take(&reader, &record)) {
			EXPECT(at < ends[i], "seed %u: record %zu is late", number, i);
			at += read_some(&seed, stream + at, end - at);
		}
		EXPECT(at == ends[i] && record.size == sizes[i] &&
		               (record.size == 0 || memcmp(record.bytes, bytes + i, sizes[i]) == 0),
		       "seed %u: record %zu differs", number, i);
		slice_release(&record);
	}
}

START_TEST(records_survive_any_fragmentation)
{
	static uint8_t bytes[LIMIT + RECORDS];
	uint64_t seed = 0;

	for (size_t i = 0; i < sizeof bytes; i++)
		bytes[i] = (uint8_t)random_below(&seed, 256);
	open_reader();
	for (unsigned number = 0; number < SEEDS; number++)
		check_stream(number, bytes);
	close_reader();
}

static int feed_mark(uint32_t mark)
{
	uint8_t bytes[RECORD_MARK_SIZE];

	return record_feed(&reader, bytes, PUT_WORDS(bytes, mark), NULL);
}

START_TEST(a_record_over_the_limit_is_refused_by_its_mark)
{
	open_reader();
	ck_assert_int_eq(feed_mark(UINT32_MAX), -EPROTO);
	ck_assert_ptr_null(reader.record.buffer);
	close_reader();

	open_reader();
	ck_assert_int_eq(feed_mark(1), RECORD_MARK_SIZE);
	ck_assert_int_eq(record_feed(&reader, (const uint8_t *)"x", 1, NULL), 1);
	ck_assert_int_eq(feed_mark(RECORD_LAST_FRAGMENT | LIMIT), -EPROTO);
	close_reader();
}

START_TEST(empty_fragments_cannot_go_on_for_ever)
{
	int result = 0;

	open_reader();
	for (size_t i = 0; i < LIMIT && result >= 0; i++)
		result = feed_mark(0);
	ck_assert_int_eq(result, -EPROTO);
	close_reader();
}

void add_record_tests(Suite *suite)
{
	UNIT_ADD(suite, records_survive_any_fragmentation,
	         a_record_over_the_limit_is_refused_by_its_mark,
	         empty_fragments_cannot_go_on_for_ever);
}
