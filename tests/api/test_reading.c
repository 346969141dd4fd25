/* What reading promises about the calls behind it. */
#include "api.h"

START_TEST(a_read_is_short_only_at_the_end)
{
	const uint8_t *bytes = fixture_bytes(100 * KIB, 1);
	fixture_put("file", bytes, 100 * KIB);
	fixture_fault("READ short=1000");
	nfsc_file *file = open_file(client_with(NULL), "file", NFSC_READ);
	assert_reads(file, bytes + 1, 100 * KIB - 1, 1);
	OK(nfsc_close(file, &why));
}

static uint64_t fetched_for_ten_reads(uint32_t flags)
{
	const struct fixture_call *calls;
	uint64_t total = 0;
	char bytes[100];
	nfsc *client = client_with(NULL);
	fixture_forget_calls();
	nfsc_file *file = open_file(client, "file", NFSC_READ | flags);
	for (int i = 0; i < 10; i++)
		GIVES(nfsc_read(file, bytes, sizeof bytes, &why), sizeof bytes);
	OK(nfsc_close(file, &why));
	for (size_t i = fixture_calls("READ", &calls); i > 0; i--)
		total += calls[i - 1].count;
	return total;
}

START_TEST(direct_turns_off_read_ahead)
{
	fixture_put("file", fixture_bytes(64 * KIB, 1), 64 * KIB);
	ck_assert_uint_eq(fetched_for_ten_reads(NFSC_DIRECT), 1000);
	ck_assert_uint_gt(fetched_for_ten_reads(0), 1000);
}

START_TEST(a_small_file_takes_one_read_and_one_check)
{
	char bytes[6];
	fixture_put("file", "small", 5);
	nfsc_file *file = open_file(client_with(NULL), "file", NFSC_READ | NFSC_SEQUENTIAL);
	GIVES(nfsc_read(file, bytes, sizeof bytes, &why), 5);
	ck_assert_uint_eq(fixture_calls("READ", NULL), 1);
	ck_assert_uint_eq(fixture_calls("GETATTR", NULL), 0);
	OK(nfsc_check_unchanged(file, &why));
	ck_assert_uint_eq(fixture_calls("GETATTR", NULL), 1);
	fixture_put("file", "longer", 6);
	FAILS(nfsc_check_unchanged(file, &why), ESTALE);
	OK(nfsc_close(file, &why));
}

START_TEST(asking_for_a_byte_more_than_there_is_costs_no_call)
{
	static char bytes[64 * KIB + 1];
	const struct fixture_call *calls;
	fixture_put("file", bytes, 64 * KIB);
	nfsc_file *file = open_file(client_with("rsize=16k"), "file", NFSC_READ | NFSC_SEQUENTIAL);
	GIVES(nfsc_read(file, bytes, sizeof bytes, &why), 64 * KIB);
	ck_assert_uint_eq(fixture_calls("GETATTR", NULL), 0);
	for (size_t i = fixture_calls("READ", &calls); i > 0; i--)
		ck_assert_uint_lt(calls[i - 1].offset, 64 * KIB - 1);
	OK(nfsc_close(file, &why));
}

/* Reads in steps that end exactly at the size that the server claims. */
static void assert_read_whole(size_t size, size_t claimed, uint32_t flags)
{
	static uint8_t got[200 * KIB];
	const uint8_t *bytes = fixture_bytes(size, 1);
	size_t done = 0, step = claimed > 0 ? claimed : 5000;
	char rule[32];
	int64_t count;
	fixture_put("file", bytes, size);
	fixture_command("clear");
	snprintf(rule, sizeof rule, "size=%zu", claimed);
	fixture_fault(rule);
	nfsc_file *file = open_file(client_with("rsize=16k"), "file", NFSC_READ | flags);
	while ((count = nfsc_read(file, got + done, step, &why)) > 0)
		done += (size_t)count;
	ck_assert_int_eq(count, 0);
	ck_assert_msg(done == size, "%zu of %zu, claimed %zu, flags %x", done, size, claimed,
	              flags);
	ck_assert_mem_eq(got, bytes, size);
	FAILS(nfsc_check_unchanged(file, &why), ESTALE);
	ck_assert_int_eq(why.kind, NFSC_KIND_CHANGED);
	OK(nfsc_close(file, &why));
}

START_TEST(an_outdated_size_cuts_nothing)
{
	static const uint32_t flags[] = {0, NFSC_SEQUENTIAL, NFSC_DIRECT};
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		assert_read_whole(28, 9, flags[i]);
		assert_read_whole(28, 0, flags[i]);
		assert_read_whole(100 * KIB, 0, flags[i]);
		assert_read_whole(100 * KIB, 16 * KIB, flags[i]);
		assert_read_whole(32 * KIB + 1, 32 * KIB, flags[i]);
	}
}

START_TEST(a_fileid_of_zero_is_no_change)
{
	fixture_put("file", "small", 5);
	fixture_fault("LOOKUP fileid=0");
	nfsc_file *file = open_file(client_with(NULL), "file", NFSC_READ | NFSC_SEQUENTIAL);
	assert_reads(file, "small", 5, 0);
	OK(nfsc_check_unchanged(file, &why));
	OK(nfsc_close(file, &why));
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(a_read_is_short_only_at_the_end, direct_turns_off_read_ahead,
	                            a_small_file_takes_one_read_and_one_check,
	                            asking_for_a_byte_more_than_there_is_costs_no_call,
	                            an_outdated_size_cuts_nothing, a_fileid_of_zero_is_no_change);
}
