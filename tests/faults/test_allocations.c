/*
 * Fails each allocation of a job in turn, and each thread creation. The job must give the right
 * result or an error that names the shortage, and leave nothing behind.
 */
#include "fixture.h"
#include "shortage.h"

#include <errno.h>
#include <nfsclient.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 40000, WRITE_SIZE = 3000, WAIT_MS = 20000 };

/* Returns 0, or less with the error. A wrong result is an error too, with the code EDOM. */
typedef int job_fn(nfsc *client, nfsc_error *error);

static const uint8_t *contents;

static int expect(bool is_right, nfsc_error *error)
{
	return is_right ? 0 : nfsc_error_set(error, EDOM, "the result is wrong");
}

static int expect_contents(int64_t size, const uint8_t *bytes, nfsc_error *error)
{
	return size < 0 ? -1 : expect(size == SIZE && memcmp(bytes, contents, SIZE) == 0, error);
}

static int fetch(nfsc *client, nfsc_error *error)
{
	uint8_t bytes[SIZE + 1];
	nfsc_file *file = nfsc_open(client, NULL, "link", NFSC_READ | NFSC_SEQUENTIAL, 0, error);
	int result;

	if (!file)
		return -1;
	result = expect_contents(nfsc_read(file, bytes, sizeof bytes, error), bytes, error);
	return nfsc_close(file, error) < 0 ? -1 : result;
}

/* The length of the paths and targets with a space after each, whatever their order. */
static int weigh_entries(nfsc_dir *dir, nfsc_error *error)
{
	const nfsc_entry *entry;
	size_t weight = 0;
	int result;

	while ((result = nfsc_readdir(dir, &entry, error)) > 0) {
		if (entry->event == NFSC_ENTRY_ERROR) {
			*error = *entry->error;
			return -1;
		}
		weight += strlen(entry->path) + 1 + (entry->target ? strlen(entry->target) + 1 : 0);
	}
	return result < 0 ? -1 : (int)weight;
}

static int walk_with(nfsc *client, uint32_t flags, const char *all_paths, nfsc_error *error)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE | flags, error);
	nfsc_dir *dir = NULL;
	int weight = -1;

	if (walk && nfsc_walk_exclude(walk, "*.o", error) == 0 &&
	    (dir = nfsc_opendir(client, NULL, "", 0, walk, error)))
		weight = weigh_entries(dir, error);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
	return weight < 0 ? -1 : expect((size_t)weight == strlen(all_paths), error);
}

static int walk(nfsc *client, nfsc_error *error)
{
	return walk_with(client, NFSC_WALK_TARGETS, "a a/file b b/file link a/file ", error);
}

static int walk_sorted(nfsc *client, nfsc_error *error)
{
	return walk_with(client, NFSC_WALK_SORTED | NFSC_WALK_FOLLOW | NFSC_WALK_LEAVE,
	                 "a a/file a b b/file b link ", error);
}

static int glob(nfsc *client, nfsc_error *error)
{
	nfsc_matches *matches = nfsc_glob(client, NULL, "[ab]/f*", 0, error);
	const nfsc_entry *match;
	char paths[64] = "";
	int result = matches ? 0 : -1;

	for (size_t i = 0; (match = nfsc_matches_get(matches, i)); i++) {
		if (match->event == NFSC_ENTRY_ERROR) {
			*error = *match->error;
			result = -1;
		}
		snprintf(paths + strlen(paths), sizeof paths - strlen(paths), "%s ", match->path);
	}
	nfsc_matches_free(matches);
	return result < 0 ? -1 : expect(strcmp(paths, "a/file b/file ") == 0, error);
}

/* The last write replaces bytes that the first ones got wrong. */
static int write_contents(nfsc_file *file, nfsc_error *error)
{
	if (nfsc_write(file, contents, WRITE_SIZE, error) < 0 ||
	    nfsc_write(file, contents + 1, WRITE_SIZE, error) < 0 ||
	    nfsc_write(file, contents + WRITE_SIZE + WRITE_SIZE, SIZE - 2 * WRITE_SIZE, error) < 0)
		return -1;
	return nfsc_pwrite(file, contents + WRITE_SIZE, WRITE_SIZE, WRITE_SIZE, error) < 0 ? -1 : 0;
}

static int upload(nfsc *client, nfsc_error *error)
{
	nfsc_file *file = nfsc_open(client, NULL, "partial",
	                            NFSC_WRITE | NFSC_CREATE | NFSC_EXCLUSIVE, 0644, error);

	if (!file || write_contents(file, error) < 0) {
		nfsc_abandon(file);
		return -1;
	}
	if (nfsc_close(file, error) < 0)
		return -1;
	return nfsc_rename(client, NULL, "partial", NULL, "new", 0, error);
}

struct completion {
	int count;
	int64_t result;
	nfsc_error *error;
};

static void complete(void *context, int64_t result, const nfsc_error *error)
{
	struct completion *completion = context;

	completion->count++;
	completion->result = result;
	if (error)
		*completion->error = *error;
}

static int read_in_loop(nfsc *client, nfsc_error *error)
{
	uint8_t bytes[SIZE + 1];
	const nfsc_iovec halves[] = {{bytes, SIZE / 2}, {bytes + SIZE / 2, SIZE / 2 + 1}};
	struct completion done = {.error = error};
	nfsc_file *file = nfsc_open(client, NULL, "a/file", NFSC_READ, 0, error);
	nfsc_loop *loop = file ? nfsc_loop_new(0, error) : NULL;
	bool has_started =
		loop && nfsc_loop_read(loop, file, halves, 2, 0, complete, &done, error) > 0;

	while (has_started && done.count == 0 &&
	       poll(&(struct pollfd){nfsc_loop_fd(loop), POLLIN, 0}, 1, WAIT_MS) == 1)
		nfsc_loop_dispatch(loop, NULL);
	nfsc_loop_free(loop);
	nfsc_close(file, NULL);
	if (expect(done.count == has_started, error) < 0 || !has_started)
		return -1;
	return expect_contents(done.result, bytes, error);
}

static void make_tree(void)
{
	contents = fixture_bytes(SIZE, 1);
	fixture_mkdir("a");
	fixture_mkdir("b");
	fixture_put("a/file", contents, SIZE);
	fixture_put("b/file", "", 0);
	fixture_put("b/left-out.o", "", 0);
	ck_assert_int_eq(symlink("a/file", fixture_path("link")), 0);
}

/* Returns whether the job asked for enough to meet the shortage. */
static bool run_short(job_fn *job, struct shortage shortage)
{
	const char *url = fixture_url("resvport=no&rsize=16K&wsize=16K&timeout=20");
	int cause = shortage.resource == MEMORY ? ENOMEM : EAGAIN, result;
	struct balance left;
	nfsc_error error;
	nfsc *client;

	shortage_begin(shortage);
	client = nfsc_new(url, NULL, &error);
	result = client ? job(client, &error) : -1;
	nfsc_free(client);
	left = shortage_end();

	ck_assert_msg(result == 0 || (left.refusals > 0 && error.code == cause),
	              "request %ld of resource %d: %s", shortage.first, shortage.resource,
	              error.message);
	ck_assert_msg(
		!left.blocks && !left.threads && !left.descriptors,
		"request %ld of resource %d leaves %ld blocks, %ld threads and %ld descriptors",
		shortage.first, shortage.resource, left.blocks, left.threads, left.descriptors);
	if (job == upload && result == 0)
		fixture_assert_holds("new", contents, SIZE);
	unlink(fixture_path("partial"));
	unlink(fixture_path("new"));
	return left.refusals > 0;
}

/* The fault, which is set anew for each run, takes the job through its recovery too. */
static void starve(job_fn *job, const char *fault)
{
	make_tree();
	for (int kind = 0; kind < 4; kind++) {
		struct shortage shortage = {kind / 2 ? THREADS : MEMORY, -1, kind % 2};

		do {
			shortage.first++;
			fixture_command("clear");
			fixture_fault(fault);
		} while (run_short(job, shortage));
		ck_assert_int_gt(shortage.first, 1);
		ck_assert_uint_gt(fixture_hits(0), 0);
	}
}

START_TEST(a_fetch_survives_each_shortage)
{
	starve(fetch, "READ nth=2 status=STALE");
}

START_TEST(a_walk_survives_each_shortage)
{
	starve(walk, "LIST page=3");
}

START_TEST(a_sorted_walk_survives_each_shortage)
{
	starve(walk_sorted, "LIST bare");
}

START_TEST(a_glob_survives_each_shortage)
{
	starve(glob, "LIST page=3");
}

START_TEST(an_upload_survives_each_shortage)
{
	starve(upload, "COMMIT nth=1 lose");
}

START_TEST(a_read_in_a_loop_survives_each_shortage)
{
	starve(read_in_loop, "READ nth=2 status=STALE");
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(a_fetch_survives_each_shortage, a_walk_survives_each_shortage,
	                            a_sorted_walk_survives_each_shortage,
	                            a_glob_survives_each_shortage, an_upload_survives_each_shortage,
	                            a_read_in_a_loop_survives_each_shortage);
}
