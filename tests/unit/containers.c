#include "unit.h"

#include "base/buffer.h"
#include "base/set.h"
#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

static int compare_sizes(const void *a, const void *b)
{
	size_t first = *(const size_t *)a, second = *(const size_t *)b;

	return (first > second) - (first < second);
}

START_TEST(a_vector_grows_with_zeroed_items_and_sorts)
{
	enum { COUNT = 1000, STRIDE = 7 };
	struct vector vector = {0};

	vector_sort(&vector, sizeof(size_t), compare_sizes);
	for (size_t i = 0; i < COUNT; i++) {
		size_t *item = vector_add(&vector, sizeof *item);

		EXPECT(item && *item == 0, "item %zu", i);
		*item = i * STRIDE % COUNT;
	}
	vector_sort(&vector, sizeof(size_t), compare_sizes);
	ck_assert_uint_eq(vector.count, COUNT);
	for (size_t i = 0; i < COUNT; i++)
		EXPECT(((size_t *)vector.items)[i] == i, "item %zu", i);
	free(vector.items);
}

START_TEST(what_an_arena_gives_is_aligned_and_apart)
{
	struct arena arena = {0};
	uint8_t *blocks[200];
	size_t sizes[COUNT_OF(blocks)];
	uint64_t seed = 1;

	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		sizes[i] = random_below(&seed, i % 50 == 0 ? 200 * KIB : 300);
		blocks[i] = arena_allocate(&arena, sizes[i]);
		EXPECT(blocks[i] && (uintptr_t)blocks[i] % sizeof(void *) == 0, "block %zu", i);
		memset(blocks[i], (int)i, sizes[i]);
	}
	ck_assert_str_eq(arena_copy(&arena, "abcdef", 3), "abc");
	for (size_t i = 0; i < COUNT_OF(blocks); i++)
		for (size_t j = 0; j < sizes[i]; j++)
			EXPECT(blocks[i][j] == i, "block %zu was overwritten", i);
	arena_free(&arena);
}

START_TEST(a_set_keeps_each_keys_mark_as_it_grows)
{
	static const char zeros[3];
	uint16_t counts[5000] = {0};
	struct set set = {0};
	uint64_t seed = 1;

	for (size_t size = 0; size < sizeof zeros; size++)
		ck_assert_uint_eq((*set_mark(&set, zeros, size))++, 0);
	for (size_t i = 0; i < 4 * COUNT_OF(counts); i++) {
		size_t key = random_below(&seed, COUNT_OF(counts));

		EXPECT((*set_mark(&set, &key, sizeof key))++ == counts[key]++, "key %zu", key);
	}
	set_free(&set);
}

START_TEST(a_buffer_is_used_again_only_after_its_last_slice)
{
	struct slice first, shared, other;
	struct buffer_pool pool;
	struct buffer *buffer;

	buffer_pool_init(&pool);
	ck_assert_int_eq(slice_allocate(&first, &pool, MIB), 0);
	buffer = first.buffer;
	shared = slice_share(first);
	slice_skip(&shared, 10);
	ck_assert(shared.bytes == first.bytes + 10 && shared.size == MIB - 10);
	slice_release(&first);
	slice_release(&first);
	ck_assert_int_eq(slice_allocate(&other, &pool, MIB), 0);
	ck_assert_ptr_ne(other.buffer, buffer);
	slice_release(&shared);
	ck_assert_int_eq(slice_allocate(&first, &pool, MIB), 0);
	ck_assert_ptr_eq(first.buffer, buffer);
	slice_release(&first);
	slice_release(&other);
	buffer_pool_destroy(&pool);
}

START_TEST(buffers_fit_and_their_spares_are_bounded)
{
	struct slice slices[200];
	struct buffer_pool pool;
	uint64_t seed = 1;

	buffer_pool_init(&pool);
	for (size_t i = 0; i < COUNT_OF(slices); i++) {
		size_t size = random_below(&seed, (size_t)1 << i % 23);

		EXPECT(slice_allocate(&slices[0], &pool, size) == 0, "%zu bytes", size);
		EXPECT(slices[0].size == size && slices[0].buffer->capacity >= size, "%zu bytes",
		       size);
		slice_release(&slices[0]);
	}
	for (size_t i = 0; i < COUNT_OF(slices); i++)
		ck_assert_int_eq(slice_allocate(&slices[i], &pool, MIB), 0);
	for (size_t i = 0; i < COUNT_OF(slices); i++)
		slice_release(&slices[i]);
	ck_assert_uint_lt(pool.spare_bytes, 96 * MIB);
	buffer_pool_drain(&pool);
	ck_assert_uint_eq(pool.spare_bytes, 0);
	buffer_pool_destroy(&pool);
}

void add_containers_tests(Suite *suite)
{
	UNIT_ADD(suite, a_vector_grows_with_zeroed_items_and_sorts,
	         what_an_arena_gives_is_aligned_and_apart, a_set_keeps_each_keys_mark_as_it_grows,
	         a_buffer_is_used_again_only_after_its_last_slice,
	         buffers_fit_and_their_spares_are_bounded);
}
