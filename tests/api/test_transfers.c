/* What reading and writing promise about the calls behind them. */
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

START_TEST(direct_turns_off_read_ahead_and_write_behind)
{
	fixture_put("file", fixture_bytes(64 * KIB, 1), 64 * KIB);
	ck_assert_uint_eq(fetched_for_ten_reads(NFSC_DIRECT), 1000);
	ck_assert_uint_gt(fetched_for_ten_reads(0), 1000);
	nfsc_file *file = create_file(client_with(NULL), "new", NFSC_DIRECT);
	GIVES(nfsc_write(file, "now", 3, &why), 3);
	fixture_assert_holds("new", "now", 3);
	OK(nfsc_close(file, &why));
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

START_TEST(the_caller_chooses_the_stability)
{
	const struct fixture_call *calls;
	nfsc *client = client_with(NULL);
	for (int whole = 0; whole < 2; whole++) {
		nfsc_file *file =
			create_file(client, "file", whole ? NFSC_FILE_SYNC : NFSC_DATA_SYNC);
		fixture_forget_calls();
		GIVES(nfsc_write(file, &"ab"[whole], 1, &why), 1);
		fixture_command("now lose");
		fixture_assert_holds("file", &"ab"[whole], 1);
		ck_assert_uint_eq(fixture_calls("WRITE", &calls), 1);
		ck_assert_str_eq(calls->how, whole ? "file_sync" : "data_sync");
		OK(nfsc_close(file, &why));
	}
}

START_TEST(what_a_restart_lost_is_sent_again)
{
	const uint8_t *bytes = fixture_bytes(MIB, 1);
	const struct fixture_call *calls;
	nfsc_file *file = create_file(client_with("wsize=64K"), "file", 0);
	fixture_fault("COMMIT nth=1 restart");
	GIVES(nfsc_write(file, bytes, MIB, &why), MIB);
	OK(nfsc_fsync(file, &why));
	fixture_command("now lose");
	fixture_assert_holds("file", bytes, MIB);
	ck_assert_uint_gt(fixture_calls("WRITE", &calls), 16);
	ck_assert_str_eq(calls->how, "unstable");
	OK(nfsc_close(file, &why));
}

START_TEST(a_failed_background_write_fails_all_that_follows)
{
	nfsc *client = client_with("wsize=4K");
	nfsc_file *file = create_file(client, "file", 0);
	fixture_fault("WRITE nth=1 delay=100 status=NOSPC");
	int64_t result = nfsc_write(file, fixture_bytes(4 * KIB, 1), 4 * KIB, &why);
	ck_assert(result == 4 * KIB || result == -ENOSPC);
	FAILS(nfsc_fsync(file, &why), ENOSPC);
	FAILS(nfsc_write(file, "x", 1, &why), ENOSPC);
	FAILS(nfsc_fsync(file, &why), ENOSPC);
	FAILS(nfsc_close(file, &why), ENOSPC);
	ck_assert_int_eq(why.kind, NFSC_KIND_NO_SPACE);
	make_tree(client, "another");
}

START_TEST(close_fails_if_the_commit_does)
{
	nfsc_file *file = create_file(client_with("wsize=4K"), "file", 0);
	fixture_fault("COMMIT status=IO");
	GIVES(nfsc_write(file, fixture_bytes(64 * KIB, 1), 64 * KIB, &why), 64 * KIB);
	FAILS(nfsc_close(file, &why), EIO);
}

static int64_t count_zeros(void *context, void *buffer, size_t size)
{
	*(size_t *)context += size;
	memset(buffer, 0, size);
	return (int64_t)size;
}

START_TEST(a_writer_holds_a_bounded_amount)
{
	size_t taken = 0;
	nfsc_file *file = create_file(client_with("timeout=0.5"), "file", 0);
	fixture_fault("WRITE drop=call");
	FAILS(nfsc_pwrite_from(file, count_zeros, &taken, 256 * MIB, 0, &why), ETIMEDOUT);
	ck_assert_uint_le(taken, 64 * MIB);
	nfsc_abandon(file);
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		a_read_is_short_only_at_the_end, direct_turns_off_read_ahead_and_write_behind,
		a_small_file_is_checked_without_a_call, the_caller_chooses_the_stability,
		what_a_restart_lost_is_sent_again, a_failed_background_write_fails_all_that_follows,
		close_fails_if_the_commit_does, a_writer_holds_a_bounded_amount);
}
