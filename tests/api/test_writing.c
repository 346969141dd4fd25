/* What writing promises about the calls behind it. NFSC_TEST_SEED picks other chaos. */
#include "api.h"

#include <fcntl.h>

enum { PIECE = 4096, SIZE = 16 * PIECE, STEPS = 150 };

static nfsc *client;

static nfsc_file *create(void)
{
	client = client_with("wsize=4K&rsize=4K&timeout=4.5");
	return create_file(client, "file", 0);
}

static void close_and_expect(nfsc_file *file, const char *name, const void *bytes, size_t size)
{
	OK(nfsc_close(file, &why));
	fixture_command("now lose");
	fixture_assert_holds(name, bytes, size);
}

START_TEST(direct_turns_off_write_behind)
{
	nfsc_file *file = create_file(client_with(NULL), "new", NFSC_DIRECT);
	GIVES(nfsc_write(file, "now", 3, &why), 3);
	fixture_assert_holds("new", "now", 3);
	OK(nfsc_close(file, &why));
}

START_TEST(the_caller_chooses_the_stability)
{
	const struct fixture_call *calls;
	client = client_with(NULL);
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
	client = client_with("wsize=4K");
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
	nfsc_file *file = create_file(client_with(BRIEF), "file", 0);
	fixture_fault("WRITE drop=call");
	FAILS(nfsc_pwrite_from(file, count_zeros, &taken, 256 * MIB, 0, &why), ETIMEDOUT);
	ck_assert_uint_le(taken, 64 * MIB);
	nfsc_abandon(file);
}

START_TEST(a_slow_write_is_not_overtaken_by_one_that_overlaps_it)
{
	nfsc_file *file = create();
	const uint8_t *newer = fixture_bytes(PIECE, 2);

	fixture_fault("WRITE nth=1 hold=150");
	GIVES(nfsc_pwrite(file, fixture_bytes(PIECE, 1), PIECE, 0, &why), PIECE);
	GIVES(nfsc_pwrite(file, newer, PIECE, 0, &why), PIECE);
	fixture_wait_for("WRITE", 2);
	close_and_expect(file, "file", newer, PIECE);
}

START_TEST(a_resend_carries_the_newest_bytes)
{
	nfsc_file *file = create();
	uint8_t bytes[SIZE];

	memcpy(bytes, fixture_bytes(SIZE, 1), SIZE);
	GIVES(nfsc_pwrite(file, bytes, SIZE, 0, &why), SIZE);
	memset(bytes + 100, 'x', PIECE);
	GIVES(nfsc_pwrite(file, bytes + 100, PIECE, 100, &why), PIECE);
	fixture_fault("COMMIT nth=1 lose");
	close_and_expect(file, "file", bytes, SIZE);
	ck_assert_uint_eq(fixture_hits(0), 1);
}

/* The server loses all that is unstable just after the change; the file is never flushed. */
static void expect_stable(nfsc_file *file, const char *name)
{
	fixture_command("now lose");
	fixture_assert_holds(name, fixture_bytes(SIZE, 1), SIZE);
	nfsc_abandon(file);
}

static nfsc_file *create_unstable(void)
{
	nfsc_file *file = create();

	GIVES(nfsc_write(file, fixture_bytes(SIZE, 1), SIZE, &why), SIZE);
	return file;
}

START_TEST(rename_waits_until_writes_are_stable)
{
	nfsc_file *file = create_unstable();

	OK(nfsc_rename(client, NULL, "file", NULL, "new", 0, &why));
	expect_stable(file, "new");
}

START_TEST(link_waits_until_writes_are_stable)
{
	nfsc_file *file = create_unstable();

	OK(nfsc_link(client, NULL, "file", NULL, "new", 0, &why));
	expect_stable(file, "new");
}

START_TEST(setattr_waits_until_writes_are_stable)
{
	nfsc_file *file = create_unstable();
	const nfsc_change change = {.set = NFSC_SET_MODE, .mode = 0600};

	OK(nfsc_setattr(client, NULL, "file", 0, &change, &why));
	expect_stable(file, "file");
}

struct model {
	uint8_t bytes[2 * SIZE];
	size_t size;
};

static void compare(nfsc_file *file, const struct model *model, size_t size, size_t offset)
{
	size_t left = offset < model->size ? model->size - offset : 0;
	uint8_t bytes[SIZE];
	size_t expected = size < left ? size : left;

	GIVES(nfsc_pread(file, bytes, size, offset, &why), expected);
	ck_assert_mem_eq(bytes, model->bytes + offset, expected);
}

static void take_step(nfsc_file *file, struct model *model, uint32_t step)
{
	const uint8_t *dice = fixture_bytes(SIZE, step);
	size_t offset = (size_t)dice[0] << 8 | dice[1], size = 1 + (size_t)dice[2] * 40;

	if (dice[3] < 8) {
		OK(nfsc_ftruncate(file, offset, &why));
		memset(model->bytes + offset, 0, sizeof model->bytes - offset);
		model->size = offset;
	} else if (dice[3] < 48) {
		compare(file, model, size, offset);
	} else {
		GIVES(nfsc_pwrite(file, dice, size, offset, &why), size);
		memcpy(model->bytes + offset, dice, size);
		model->size = offset + size > model->size ? offset + size : model->size;
	}
}

START_TEST(random_overlapping_writes_outlast_chaos)
{
	static struct model model;
	unsigned seed = setting("NFSC_TEST_SEED", 1);
	char option[32];

	snprintf(option, sizeof option, "--seed=%u", seed);
	FIXTURE_SERVE(option);
	nfsc_file *file = create();

	fixture_fault("chaos=5");
	fixture_fault("WRITE chance=20 jitter=5");
	fixture_fault("COMMIT chance=30 lose");
	for (uint32_t step = 0; step < STEPS; step++)
		take_step(file, &model, seed * STEPS + step);
	close_and_expect(file, "file", model.bytes, model.size);
}

START_TEST(an_original_is_one_regular_file_and_comes_before_the_writes)
{
	nfsc_file *file = create(), *other = create_file(client, "other", 0);
	FILE *original = MUST(tmpfile());
	ck_assert_int_eq(pwrite(fileno(original), "bytes", 5, 0), 5);
	int directory = open("/", O_RDONLY | O_CLOEXEC);
	MISUSE(nfsc_file_set_original(NULL, fileno(original), &why));
	MISUSE(nfsc_file_set_original(file, directory, &why));
	FAILS(nfsc_file_set_original(file, -1, &why), EBADF);
	GIVES(nfsc_write(other, "bytes", 5, &why), 5);
	MISUSE(nfsc_file_set_original(other, fileno(original), &why));
	OK(nfsc_file_set_original(file, fileno(original), &why));
	MISUSE(nfsc_file_set_original(file, fileno(original), &why));
	ck_assert(fclose(original) == 0 && close(directory) == 0);
	GIVES(nfsc_write(file, "bytes", 5, &why), 5);
	nfsc_abandon(other);
	close_and_expect(file, "file", "bytes", 5);
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		direct_turns_off_write_behind, the_caller_chooses_the_stability,
		what_a_restart_lost_is_sent_again, a_failed_background_write_fails_all_that_follows,
		close_fails_if_the_commit_does, a_writer_holds_a_bounded_amount,
		a_slow_write_is_not_overtaken_by_one_that_overlaps_it,
		a_resend_carries_the_newest_bytes, rename_waits_until_writes_are_stable,
		link_waits_until_writes_are_stable, setattr_waits_until_writes_are_stable,
		an_original_is_one_regular_file_and_comes_before_the_writes,
		random_overlapping_writes_outlast_chaos);
}
