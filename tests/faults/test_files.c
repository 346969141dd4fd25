/* The rules for open files and cached names that no tool can show. */
#include "fixture.h"

#include <nfsclient.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE = 4096, SIZE = 16 * PIECE, STEPS = 150 };

static nfsc_error error;
static nfsc *client;

#define MUST(condition) ck_assert_msg(condition, "%s: %s", #condition, error.message)

static nfsc_file *create(void)
{
	MUST(client = nfsc_new(fixture_url("wsize=4096&rsize=4096&timeout=4.5"), NULL, &error));
	nfsc_file *file =
		nfsc_open(client, NULL, "file", NFSC_READ | NFSC_WRITE | NFSC_CREATE, 0644, &error);

	MUST(file);
	return file;
}

static void close_and_expect(nfsc_file *file, const char *name, const void *bytes, size_t size)
{
	MUST(nfsc_close(file, &error) == 0);
	nfsc_free(client);
	fixture_command("now lose");
	fixture_assert_holds(name, bytes, size);
}

START_TEST(a_slow_write_is_not_overtaken_by_one_that_overlaps_it)
{
	nfsc_file *file = create();
	const uint8_t *newer = fixture_bytes(PIECE, 2);

	fixture_fault("WRITE nth=1 hold=150");
	MUST(nfsc_pwrite(file, fixture_bytes(PIECE, 1), PIECE, 0, &error) == PIECE);
	MUST(nfsc_pwrite(file, newer, PIECE, 0, &error) == PIECE);
	fixture_wait_for("WRITE", 2);
	close_and_expect(file, "file", newer, PIECE);
}
END_TEST

START_TEST(a_resend_carries_the_newest_bytes)
{
	nfsc_file *file = create();
	uint8_t bytes[SIZE];

	memcpy(bytes, fixture_bytes(SIZE, 1), SIZE);
	MUST(nfsc_pwrite(file, bytes, SIZE, 0, &error) == SIZE);
	memset(bytes + 100, 'x', PIECE);
	MUST(nfsc_pwrite(file, bytes + 100, PIECE, 100, &error) == PIECE);
	fixture_fault("COMMIT nth=1 lose");
	close_and_expect(file, "file", bytes, SIZE);
	ck_assert_uint_eq(fixture_hits(0), 1);
}
END_TEST

/* The server loses all that is unstable just after the change; the file is never flushed. */
static void expect_stable(nfsc_file *file, const char *name)
{
	fixture_command("now lose");
	fixture_assert_holds(name, fixture_bytes(SIZE, 1), SIZE);
	nfsc_abandon(file);
	nfsc_free(client);
}

static nfsc_file *create_unstable(void)
{
	nfsc_file *file = create();

	MUST(nfsc_write(file, fixture_bytes(SIZE, 1), SIZE, &error) == SIZE);
	return file;
}

START_TEST(rename_waits_until_writes_are_stable)
{
	nfsc_file *file = create_unstable();

	MUST(nfsc_rename(client, NULL, "file", NULL, "new", 0, &error) == 0);
	expect_stable(file, "new");
}
END_TEST

START_TEST(link_waits_until_writes_are_stable)
{
	nfsc_file *file = create_unstable();

	MUST(nfsc_link(client, NULL, "file", NULL, "new", 0, &error) == 0);
	expect_stable(file, "new");
}
END_TEST

START_TEST(setattr_waits_until_writes_are_stable)
{
	nfsc_file *file = create_unstable();
	const nfsc_change change = {.set = NFSC_SET_MODE, .mode = 0600};

	MUST(nfsc_setattr(client, NULL, "file", 0, &change, &error) == 0);
	expect_stable(file, "file");
}
END_TEST

static uint64_t size_when_opened(const char *path)
{
	nfsc_file *file = nfsc_open(client, NULL, path, NFSC_READ, 0, &error);

	MUST(file);
	uint64_t size = nfsc_file_attrs(file)->size;

	nfsc_abandon(file);
	return size;
}

START_TEST(a_folder_is_cached_briefly_and_a_file_never)
{
	MUST(client = nfsc_new(fixture_url(NULL), NULL, &error));
	fixture_mkdir("d");
	fixture_put("d/file", "1", 1);
	ck_assert_uint_eq(size_when_opened("d/file"), 1);
	fixture_put("d/file", "22", 2);
	ck_assert_uint_eq(size_when_opened("d/file"), 2);

	ck_assert_int_eq(rename(fixture_path("d"), fixture_path("old")), 0);
	fixture_mkdir("d");
	fixture_put("d/file", "333", 3);
	poll(NULL, 0, 1050);
	ck_assert_uint_eq(size_when_opened("d/file"), 3);
	nfsc_free(client);
}
END_TEST

struct model {
	uint8_t bytes[2 * SIZE];
	size_t size;
};

static void compare(nfsc_file *file, const struct model *model, size_t size, size_t offset)
{
	size_t left = offset < model->size ? model->size - offset : 0;
	uint8_t bytes[SIZE];
	int64_t got = nfsc_pread(file, bytes, size, offset, &error);

	MUST(got == (int64_t)(size < left ? size : left));
	ck_assert_mem_eq(bytes, model->bytes + offset, (size_t)got);
}

static void take_step(nfsc_file *file, struct model *model, uint32_t step)
{
	const uint8_t *dice = fixture_bytes(SIZE, step);
	size_t offset = (size_t)dice[0] << 8 | dice[1], size = 1 + (size_t)dice[2] * 40;

	if (dice[3] < 8) {
		MUST(nfsc_ftruncate(file, offset, &error) == 0);
		memset(model->bytes + offset, 0, sizeof model->bytes - offset);
		model->size = offset;
	} else if (dice[3] < 48) {
		compare(file, model, size, offset);
	} else {
		MUST(nfsc_pwrite(file, dice, size, offset, &error) == (int64_t)size);
		memcpy(model->bytes + offset, dice, size);
		model->size = offset + size > model->size ? offset + size : model->size;
	}
}

START_TEST(random_overlapping_writes_outlast_chaos)
{
	static struct model model;
	const char *chosen = getenv("CHAOS_SEEDS");
	const char *seed = chosen && !strchr(chosen, '-') ? chosen : "1";

	FIXTURE_SERVE("--seed", seed);
	nfsc_file *file = create();

	fixture_fault("chaos=5");
	fixture_fault("WRITE chance=20 jitter=5");
	fixture_fault("COMMIT chance=30 lose");
	for (uint32_t step = 0; step < STEPS; step++)
		take_step(file, &model, (uint32_t)strtoul(seed, NULL, 10) * STEPS + step);
	close_and_expect(file, "file", model.bytes, model.size);
}
END_TEST

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		a_slow_write_is_not_overtaken_by_one_that_overlaps_it,
		a_resend_carries_the_newest_bytes, rename_waits_until_writes_are_stable,
		link_waits_until_writes_are_stable, setattr_waits_until_writes_are_stable,
		a_folder_is_cached_briefly_and_a_file_never,
		random_overlapping_writes_outlast_chaos);
}
