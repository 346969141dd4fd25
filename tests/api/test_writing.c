/* Writes that overlap, or that the server has yet to make stable. NFSC_TEST_SEED picks the chaos.
 */
#include "api.h"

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

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		a_slow_write_is_not_overtaken_by_one_that_overlaps_it,
		a_resend_carries_the_newest_bytes, rename_waits_until_writes_are_stable,
		link_waits_until_writes_are_stable, setattr_waits_until_writes_are_stable,
		random_overlapping_writes_outlast_chaos);
}
