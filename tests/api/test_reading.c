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

START_TEST(a_small_file_is_checked_without_a_call)
{
	fixture_put("file", "small", 5);
	nfsc_file *file = open_file(client_with(NULL), "file", NFSC_READ | NFSC_SEQUENTIAL);
	assert_reads(file, "small", 5, 0);
	size_t calls = fixture_calls("nfs", NULL);
	OK(nfsc_check_unchanged(file, &why));
	ck_assert_uint_eq(fixture_calls("nfs", NULL), calls);
	OK(nfsc_close(file, &why));
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(a_read_is_short_only_at_the_end, direct_turns_off_read_ahead,
	                            a_small_file_is_checked_without_a_call);
}
