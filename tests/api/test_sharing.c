/* Files that stay open: several of one handle, idle ones, and ones that outlast an outage. */
#include "api.h"

#include <pthread.h>

enum { APPENDERS = 4, LINES = 50 };
/* Together, either kind asks for more than the budget. */
enum { IDLE_READERS = 300, IDLE_WRITERS = 48 };

static void put(nfsc_file *file, const char *text)
{
	GIVES(nfsc_write(file, text, strlen(text), &why), strlen(text));
}

static void assert_stable(const char *name, const void *bytes, size_t size)
{
	fixture_command("now lose");
	fixture_assert_holds(name, bytes, size);
}

/* Leaves its read-ahead at 12 KiB. */
static nfsc_file *open_and_read_ahead(nfsc *client)
{
	const uint8_t *bytes = fixture_bytes(MIB, 1);
	fixture_put("file", bytes, MIB);
	nfsc_file *file = open_file(client, "file", NFSC_READ);
	for (size_t at = 0; at < 12 * KIB; at += 4 * KIB)
		assert_reads(file, bytes + at, 4 * KIB, at);
	return file;
}

START_TEST(an_idle_write_is_sent_and_committed)
{
	nfsc_file *file = create_file(client_with(NULL), "log", 0);
	put(file, "one line\n");
	fixture_wait_for("COMMIT", 1);
	assert_stable("log", "one line\n", 9);
	ck_assert_uint_eq(fixture_calls("WRITE", NULL), 1);
	nfsc_abandon(file);
}

START_TEST(an_idle_write_outlasts_a_stale_handle_and_a_restart)
{
	nfsc_file *file = create_file(client_with(NULL), "log", 0);
	fixture_fault("WRITE nth=1 status=STALE");
	fixture_fault("COMMIT nth=1 lose");
	put(file, "line");
	fixture_wait_for("WRITE", 3);
	fixture_assert_holds("log", "line", 4);
	OK(nfsc_close(file, &why));
}

START_TEST(the_later_write_wins_across_open_files)
{
	const uint32_t flags[] = {0, NFSC_FILE_SYNC, NFSC_DIRECT};
	nfsc *client = client_with(NULL);
	fixture_fault("COMMIT nth=1 lose");
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		nfsc_file *one = create_file(client, "file", NFSC_TRUNCATE);
		nfsc_file *two = create_file(client, "file", flags[i]);
		put(one, "first!");
		put(two, "later");
		assert_reads(one, "later!", 6, 0);
		OK(nfsc_close(two, &why));
		OK(nfsc_close(one, &why));
		assert_stable("file", "later!", 6);
	}
}

START_TEST(a_refusal_or_an_abandon_costs_no_other_file_its_writes)
{
	nfsc *client = client_with(NULL);
	nfsc_file *mine = create_file(client, "file", 0);
	nfsc_file *denied = open_file(view_with(client, "uid=4242,gid=4242"), "file",
	                              NFSC_WRITE | NFSC_UNCHECKED);
	nfsc_file *dropped = create_file(client, "file", 0);
	put(mine, "mine");
	put(denied, "evil");
	FAILS(nfsc_fsync(denied, &why), EACCES);
	put(mine, "too");
	GIVES(nfsc_pwrite(dropped, "t", 1, 4, &why), 1);
	nfsc_abandon(dropped);
	OK(nfsc_close(mine, &why));
	FAILS(nfsc_close(denied, &why), EACCES);
	assert_stable("file", "minetoo", 7);
}

START_TEST(a_view_reads_nothing_that_only_another_may)
{
	char byte;
	nfsc *client = client_with(NULL);
	nfsc_file *mine = open_and_read_ahead(client), *writer = create_file(client, "file", 0);
	set_mode(client, "file", 0600);
	nfsc_file *theirs = open_file(view_with(client, "uid=4242,gid=4242"), "file",
	                              NFSC_READ | NFSC_UNCHECKED);
	assert_reads(mine, fixture_bytes(MIB, 1) + 12 * KIB, 1, 12 * KIB);
	FAILS(nfsc_pread(theirs, &byte, 1, 12 * KIB + 1, &why), EACCES);
	put(writer, "secret");
	FAILS(nfsc_pread(theirs, &byte, 1, 0, &why), EACCES);
	OK(nfsc_close(writer, &why));
	nfsc_abandon(theirs);
	nfsc_abandon(mine);
}

static void *append_lines(void *file)
{
	for (int i = 0; i < LINES; i++)
		put(file, "line\n");
	OK(nfsc_close(file, &why));
	return NULL;
}

START_TEST(appenders_agree)
{
	nfsc *client = client_with(NULL);
	nfsc_file *files[APPENDERS];
	pthread_t threads[APPENDERS];
	char expected[4 + APPENDERS * LINES * 5] = "0123";
	for (size_t i = 0; i < APPENDERS; i++)
		files[i] = create_file(client, "log", NFSC_APPEND);
	for (size_t i = 0; i < APPENDERS; i++)
		GIVES(nfsc_write(files[i], expected + i, 1, &why), 1);
	for (size_t i = 0; i < APPENDERS; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, append_lines, files[i]), 0);
	for (size_t i = 0; i < APPENDERS; i++)
		pthread_join(threads[i], NULL);
	for (size_t at = 4; at < sizeof expected; at++)
		expected[at] = "line\n"[(at - 4) % 5];
	assert_stable("log", expected, sizeof expected);
}

START_TEST(an_append_asks_for_the_end_when_nothing_is_in_flight)
{
	nfsc_file *mine = create_file(client_with(NULL), "log", NFSC_APPEND);
	nfsc_file *theirs = create_file(client_with(NULL), "log", NFSC_APPEND);
	put(mine, "a");
	OK(nfsc_file_send(mine, &why));
	put(theirs, "b");
	OK(nfsc_close(theirs, &why));
	put(mine, "c");
	OK(nfsc_close(mine, &why));
	assert_stable("log", "abc", 3);
}

START_TEST(the_end_follows_a_truncation_of_unstable_writes_by_another_client)
{
	nfsc_file *mine = create_file(client_with(NULL), "log", NFSC_APPEND);
	put(mine, "abcdef");
	OK(nfsc_file_send(mine, &why));
	OK(nfsc_setattr(client_with(NULL), NULL, "log", 0,
	                &(nfsc_change){.set = NFSC_SET_SIZE, .size = 2}, &why));
	put(mine, "x");
	OK(nfsc_close(mine, &why));
	fixture_assert_holds("log", "abx", 3);
}

START_TEST(read_ahead_ends_with_a_change_of_our_own)
{
	char byte;
	nfsc *client = client_with(NULL);
	fixture_fault("seconds"); /* so that the times show no change */
	nfsc_file *reader = open_and_read_ahead(client), *writer = create_file(client, "file", 0);
	GIVES(nfsc_pwrite(writer, "new", 3, 12 * KIB, &why), 3);
	assert_reads(reader, "new", 3, 12 * KIB);
	OK(nfsc_close(writer, &why));
	assert_reads(reader, fixture_bytes(MIB, 1) + 12 * KIB + 3, 1, 12 * KIB + 3);
	fixture_fault("SETATTR bare");
	OK(nfsc_setattr(client, NULL, "file", 0, &(nfsc_change){.set = NFSC_SET_SIZE}, &why));
	GIVES(nfsc_pread(reader, &byte, 1, 12 * KIB + 4, &why), 0);
	OK(nfsc_close(reader, &why));
}

START_TEST(read_ahead_ends_with_a_change_seen_in_attributes)
{
	nfsc *client = client_with(NULL);
	nfsc_file *file = open_and_read_ahead(client);
	fixture_put("file", fixture_bytes(MIB + 1, 2), MIB + 1);
	ck_assert_uint_eq(attrs_of(client, "file").size, MIB + 1);
	assert_reads(file, fixture_bytes(MIB + 1, 2) + 12 * KIB, 100, 12 * KIB);
	OK(nfsc_close(file, &why));
}

START_TEST(read_ahead_ends_on_request)
{
	nfsc_file *file = open_and_read_ahead(client_with(NULL));
	fixture_put("file", fixture_bytes(MIB, 2), MIB);
	OK(nfsc_file_forget(file, &why));
	assert_reads(file, fixture_bytes(MIB, 2) + 12 * KIB, 100, 12 * KIB);
	OK(nfsc_close(file, &why));
}

/* Reading on keeps the file from being idle, and stays within what was read ahead. */
START_TEST(read_ahead_ends_with_age)
{
	const uint8_t *newer = fixture_bytes(MIB, 2);
	uint8_t bytes[16];
	size_t at = 12 * KIB;
	nfsc_file *file = open_and_read_ahead(client_with(NULL));
	fixture_put("file", newer, MIB);
	for (int step = 0; step < 31; step++, at += sizeof bytes) {
		GIVES(nfsc_pread(file, bytes, sizeof bytes, at, &why), sizeof bytes);
		usleep(100000);
	}
	assert_reads(file, newer + at, sizeof bytes, at);
	OK(nfsc_close(file, &why));
}

START_TEST(the_end_follows_a_truncation_by_path)
{
	nfsc *client = client_with(NULL);
	nfsc_file *file = create_file(client, "file", 0);
	GIVES(nfsc_write(file, fixture_bytes(1000, 1), 1000, &why), 1000);
	OK(nfsc_setattr(client, NULL, "file", 0, &(nfsc_change){.set = NFSC_SET_SIZE}, &why));
	GIVES(nfsc_pwrite(file, "0123456789", 10, 0, &why), 10);
	GIVES(nfsc_seek(file, 0, NFSC_SEEK_END, &why), 10);
	OK(nfsc_close(file, &why));
}

START_TEST(peek_and_send_wait_for_no_more_than_they_must)
{
	nfsc_attrs attrs;
	nfsc *client = client_with(NULL);
	nfsc_file *file = create_file(client, "file", 0),
		  *reader = open_file(client, "file", NFSC_READ);
	fixture_fault("COMMIT drop=call");
	put(file, "sent");
	OK(nfsc_file_send(file, &why));
	fixture_assert_holds("file", "sent", 4);
	ck_assert_str_eq(last_call("WRITE")->how, "unstable");
	fixture_fault("WRITE drop=call");
	put(file, "held");
	OK(nfsc_file_peek(reader, &attrs, &why));
	ck_assert(attrs.size == 8 && attrs.type == NFSC_TYPE_FILE);
	nfsc_abandon(file);
	nfsc_abandon(reader);
	MISUSE(nfsc_file_peek(NULL, &attrs, &why));
	MISUSE(nfsc_file_send(NULL, &why));
	MISUSE(nfsc_file_forget(NULL, &why));
}

START_TEST(a_size_that_rests_on_unstable_writes_cuts_no_read)
{
	const uint8_t *bytes = fixture_bytes(100, 1);
	fixture_put("file", bytes, 100);
	nfsc_file *file = create_file(client_with(NULL), "file", 0);
	GIVES(nfsc_pwrite(file, "x", 1, 5000, &why), 1);
	OK(nfsc_file_send(file, &why));
	assert_reads(file, bytes, 10, 0);
	fixture_command("now lose");
	assert_reads(file, "\0\0\0", 3, 1000);
	OK(nfsc_close(file, &why));
}

START_TEST(a_cancel_keeps_the_data)
{
	const uint8_t *bytes = fixture_bytes(64 * KIB + 1, 1);
	nfsc *client = client_with("wsize=32K");
	nfsc_file *file = create_file(client, "file", 0);
	fixture_fault("WRITE delay=100");
	GIVES(nfsc_write(file, bytes, 64 * KIB + 1, &why), 64 * KIB + 1);
	nfsc_cancel(client);
	FAILS(nfsc_fsync(file, &why), ECANCELED);
	nfsc_resume(client);
	OK(nfsc_close(file, &why));
	assert_stable("file", bytes, 64 * KIB + 1);
}

START_TEST(a_timeout_keeps_the_data)
{
	const uint8_t *bytes = fixture_bytes(8 * KIB, 1);
	nfsc_file *file = create_file(client_with(BRIEF "&wsize=4K"), "file", 0);
	fixture_fault("WRITE drop=call");
	GIVES(nfsc_write(file, bytes, 8 * KIB, &why), 8 * KIB);
	FAILS(nfsc_fsync(file, &why), ETIMEDOUT);
	fixture_command("clear");
	fixture_fault("COMMIT drop=call");
	FAILS(nfsc_fsync(file, &why), ETIMEDOUT);
	fixture_command("clear");
	OK(nfsc_close(file, &why));
	assert_stable("file", bytes, 8 * KIB);
}

/* Each reply takes 100 ms, so two calls that came closer together were in flight at once. */
static void assert_calls_overlapped(const char *name)
{
	const struct fixture_call *calls;
	size_t close_pairs = 0, count = fixture_calls(name, &calls);
	for (size_t i = 1; i < count; i++)
		close_pairs += strcmp(calls[i].name, "busy") == 0 &&
		               strcmp(calls[i - 1].name, "busy") == 0 &&
		               calls[i].time - calls[i - 1].time < 90;
	ck_assert_uint_gt(close_pairs, 2);
}

START_TEST(idle_readers_give_back_the_budget)
{
	nfsc *client = client_with("rsize=128K");
	nfsc_file *files[IDLE_READERS];
	const uint8_t *bytes = fixture_bytes(2 * MIB, 1);
	fixture_put("idle", bytes, MIB);
	fixture_put("busy", bytes, 2 * MIB);
	for (size_t i = 0; i < IDLE_READERS; i++)
		files[i] = open_file(client, "idle", NFSC_READ | NFSC_SEQUENTIAL);
	fixture_fault("READ name=busy delay=100");
	nfsc_file *busy = open_file(client, "busy", NFSC_READ);
	assert_reads(busy, bytes, 2 * MIB, 0);
	assert_calls_overlapped("READ");
	nfsc_abandon(busy);
	for (size_t i = 0; i < IDLE_READERS; i++) {
		assert_reads(files[i], bytes, 1, 0);
		nfsc_abandon(files[i]);
	}
}

START_TEST(idle_writers_give_back_the_budget)
{
	nfsc *client = client_with("wsize=128K");
	nfsc_file *files[IDLE_WRITERS];
	const uint8_t *bytes = fixture_bytes(2 * MIB, 1);
	for (size_t i = 0; i < IDLE_WRITERS; i++) {
		files[i] = create_file(client, "idle", 0);
		GIVES(nfsc_pwrite(files[i], bytes, MIB, i * MIB, &why), MIB);
	}
	fixture_fault("WRITE name=busy delay=100");
	nfsc_file *busy = create_file(client, "busy", 0);
	GIVES(nfsc_write(busy, bytes, 2 * MIB, &why), 2 * MIB);
	OK(nfsc_close(busy, &why));
	assert_calls_overlapped("WRITE");
	for (size_t i = 0; i < IDLE_WRITERS; i++)
		OK(nfsc_close(files[i], &why));
}

START_TEST(interleaved_streams_each_read_ahead)
{
	const size_t streams = 3, length = MIB, step = 4 * KIB;
	const uint8_t *bytes = fixture_bytes(streams * length, 1);
	fixture_put("file", bytes, streams * length);
	nfsc_file *file = open_file(client_with(NULL), "file", NFSC_READ);
	for (size_t at = 0; at < length; at += step)
		for (size_t i = 0; i < streams; i++)
			assert_reads(file, bytes + i * length + at, step, i * length + at);
	ck_assert_uint_lt(fixture_calls("READ", NULL), streams * length / step / 4);
	OK(nfsc_close(file, &why));
}

START_TEST(sequential_changes_no_permission)
{
	const uint32_t flags = NFSC_READ | NFSC_SEQUENTIAL;
	nfsc *client = client_with(NULL), *other = view_with(client, "uid=4242,gid=4242");
	make_tree(other, "own");
	make_tree(client, "program");
	set_mode(other, "own", 0200);
	FAILS(nfsc_open(other, NULL, "own", flags, 0, &why), EACCES);
	set_mode(client, "program", 0755);
	nfsc_node *node = MUST(nfsc_lookup(other, NULL, "program", 0, NULL, &why));
	fixture_forget_calls();
	OK(nfsc_close(open_file(other, "program", flags), &why));
	ck_assert_uint_eq(fixture_calls("ACCESS", NULL), 0);
	set_mode(client, "program", 0711);
	FAILS(nfsc_open(other, NULL, "program", flags, 0, &why), EACCES);
	FAILS(nfsc_open(other, node, "", flags, 0, &why), EACCES);
	nfsc_node_unref(node);
	for (uint32_t hint = 0; hint <= NFSC_SEQUENTIAL; hint += NFSC_SEQUENTIAL) {
		nfsc_file *file = open_file(other, "own", NFSC_READ | NFSC_UNCHECKED | hint);
		assert_reads(file, "own", 3, 0);
		OK(nfsc_close(file, &why));
	}
}

START_TEST(later_attributes_spare_the_check_its_call)
{
	char bytes[8];
	nfsc *client = client_with(NULL);
	for (int changes = 0; changes < 2; changes++) {
		fixture_put("file", "small", 5);
		nfsc_file *file = open_file(client, "file", NFSC_READ | NFSC_SEQUENTIAL);
		GIVES(nfsc_read(file, bytes, sizeof bytes, &why), 5);
		if (changes)
			fixture_put("file", "longer", 6);
		fixture_forget_calls();
		free(MUST(nfsc_get_acl(client, nfsc_file_node(file), "", 0, &why)));
		GIVES(nfsc_check_unchanged(file, &why), changes ? -ESTALE : 0);
		ck_assert_uint_eq(fixture_calls(NULL, NULL), 1);
		OK(nfsc_close(file, &why));
	}
}

START_TEST(attributes_from_before_a_read_confirm_nothing)
{
	nfsc *client = client_with(NULL);
	fixture_put("file", "small", 5);
	nfsc_file *file = open_file(client, "file", NFSC_READ);
	attrs_of(client, "file");
	fixture_fault("READ nth=1 stale-attributes run=printf SMALL >file; touch -d @5 file");
	assert_reads(file, "SMALL", 5, 0);
	FAILS(nfsc_check_unchanged(file, &why), ESTALE);
	OK(nfsc_close(file, &why));
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		an_idle_write_is_sent_and_committed,
		an_idle_write_outlasts_a_stale_handle_and_a_restart,
		the_later_write_wins_across_open_files,
		a_refusal_or_an_abandon_costs_no_other_file_its_writes,
		a_view_reads_nothing_that_only_another_may, appenders_agree,
		an_append_asks_for_the_end_when_nothing_is_in_flight,
		the_end_follows_a_truncation_of_unstable_writes_by_another_client,
		read_ahead_ends_with_a_change_of_our_own,
		read_ahead_ends_with_a_change_seen_in_attributes, read_ahead_ends_on_request,
		read_ahead_ends_with_age, the_end_follows_a_truncation_by_path,
		peek_and_send_wait_for_no_more_than_they_must,
		a_size_that_rests_on_unstable_writes_cuts_no_read, a_cancel_keeps_the_data,
		a_timeout_keeps_the_data, idle_readers_give_back_the_budget,
		idle_writers_give_back_the_budget, interleaved_streams_each_read_ahead,
		sequential_changes_no_permission, later_attributes_spare_the_check_its_call,
		attributes_from_before_a_read_confirm_nothing);
}
