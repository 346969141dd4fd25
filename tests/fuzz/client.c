/*
 * A whole client finds an export, walks it, globs, reads and writes. The input is a byte of walk
 * flags, and edits to the server's replies: see client_server.c.
 *
 * Whatever the server says, each step ends, with a result in order or a proper error. Unless it
 * has lied, a success is the right one; and unless it has also refused, there is no error.
 */
#include "client.h"

#include "base/macros.h"

#include <stdio.h>
#include <string.h>

/* A lying server's tree may have no end. */
enum { DEPTH_MAX = 3, ENTRIES_MAX = 200 };

static bool succeeded(int64_t result, const nfsc_error *error)
{
	if (result >= 0)
		return true;
	if (server_harm() == HARM_NONE)
		fprintf(stderr, "%s\n", error->message);
	require_error(result, error);
	REQUIRE(server_harm() != HARM_NONE);
	return false;
}

static bool was_made(const void *object, const nfsc_error *error)
{
	return succeeded(object ? 0 : -error->code, error) && object;
}

static bool is_trusted(void)
{
	return server_harm() != HARM_LIES;
}

static void require_contents(const uint8_t *bytes, size_t size)
{
	REQUIRE(size == FILE_SIZE);
	for (size_t i = 0; i < size; i++)
		REQUIRE(bytes[i] == file_byte(i));
}

/* No name from the server leads out of the directory. */
static void require_below(const nfsc_entry *entry)
{
	const char *slash = strrchr(entry->path, '/');
	uint32_t depth = 1;

	REQUIRE(strcmp(entry->name, slash ? slash + 1 : entry->path) == 0);
	REQUIRE(entry->name[0] && strcmp(entry->name, ".") != 0 && strcmp(entry->name, "..") != 0);
	for (const char *byte = entry->path; *byte; byte++)
		depth += *byte == '/';
	REQUIRE(entry->path[0] != '/' && depth == entry->depth && depth <= DEPTH_MAX);
}

/* Returns a bit that stands for the entry, if it is one of the sound server's. */
static unsigned note_entry(const nfsc_entry *entry, unsigned seen)
{
	static const char *const paths[] = {"file", "link", "sub", "sub/deep"};
	unsigned bit = 0;

	require_below(entry);
	if (entry->event == NFSC_ENTRY_ERROR)
		succeeded(-entry->error->code, entry->error);
	if (entry->event != NFSC_ENTRY_FOUND)
		return entry->event == NFSC_ENTRY_ERROR ? 1U << COUNT_OF(paths) : 0;
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		bit |= (unsigned)(strcmp(entry->path, paths[i]) == 0) << i;
	REQUIRE(!(seen & bit) && (bit || !is_trusted()));
	REQUIRE(entry->attrs && entry->node);
	return bit;
}

static void walk_tree(nfsc *client, uint32_t flags)
{
	nfsc_walk *walk = nfsc_walk_new(flags | NFSC_WALK_RECURSIVE, NULL);
	const nfsc_entry *entry;
	unsigned seen = 0;
	nfsc_error error;
	nfsc_dir *dir;
	int result = 1;

	REQUIRE(nfsc_walk_max_depth(walk, DEPTH_MAX, NULL) == 0);
	dir = nfsc_opendir(client, NULL, "", 0, walk, &error);
	nfsc_walk_free(walk);
	if (!was_made(dir, &error))
		return;
	for (int i = 0; i < ENTRIES_MAX && (result = nfsc_readdir(dir, &entry, &error)) > 0; i++)
		seen |= note_entry(entry, seen);
	/* All four entries, or an error among them. */
	if (succeeded(result, &error) && is_trusted())
		REQUIRE(result == 0 && seen >= 15);
	nfsc_closedir(dir);
}

static void expand_glob(nfsc *client)
{
	nfsc_error error;
	nfsc_matches *matches = nfsc_glob(client, NULL, "s*/d[e]*", 0, &error);
	const nfsc_entry *match = nfsc_matches_get(matches, 0);

	if (!was_made(matches, &error))
		return;
	REQUIRE(match);
	if (match->event == NFSC_ENTRY_ERROR)
		succeeded(-match->error->code, match->error);
	else if (is_trusted())
		REQUIRE(strcmp(match->path, "sub/deep") == 0);
	nfsc_matches_free(matches);
}

static void fetch(nfsc *client, const char *path, uint32_t flags)
{
	uint8_t bytes[FILE_SIZE + 1];
	nfsc_error error;
	nfsc_file *file = nfsc_open(client, NULL, path, NFSC_READ | flags, 0, &error);
	int64_t size;

	if (!was_made(file, &error))
		return;
	size = nfsc_read(file, bytes, sizeof bytes, &error);
	REQUIRE(size <= (int64_t)sizeof bytes);
	if (succeeded(size, &error) && is_trusted())
		require_contents(bytes, (size_t)size);
	succeeded(nfsc_check_unchanged(file, &error), &error);
	succeeded(nfsc_close(file, &error), &error);
}

static bool upload(nfsc *client)
{
	uint8_t bytes[FILE_SIZE];
	nfsc_error error;
	nfsc_file *file = nfsc_open(client, NULL, "new", NFSC_WRITE | NFSC_CREATE | NFSC_EXCLUSIVE,
	                            0644, &error);
	int64_t written;

	if (!was_made(file, &error))
		return false;
	for (size_t i = 0; i < sizeof bytes; i++)
		bytes[i] = file_byte(i);
	written = nfsc_write(file, bytes, sizeof bytes, &error);
	REQUIRE(!succeeded(written, &error) || written == sizeof bytes);
	if (!succeeded(nfsc_close(file, &error), &error))
		return false;
	REQUIRE(written >= 0);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {data, size, false};
	uint32_t walk_flags = (uint32_t)take_number(&input, 1) % (2 * NFSC_WALK_SNAPSHOTS);
	unsigned port = server_start(input);
	const struct files *files;
	bool is_uploaded;
	char url[160];
	nfsc *client;

	/* With both ports and the flavour given, nothing that the server says leads elsewhere. */
	snprintf(url, sizeof url,
	         "nfs://127.0.0.1:%u/export?mountport=%u&sec=sys&resvport=no&maxentries=100", port,
	         port);
	REQUIRE((client = nfsc_new(url, NULL, NULL)));
	walk_tree(client, walk_flags);
	expand_glob(client);
	fetch(client, "link", 0);
	fetch(client, "sub/deep", NFSC_SEQUENTIAL);
	is_uploaded = upload(client);
	nfsc_free(client);
	files = server_stop();
	if (is_uploaded && is_trusted())
		require_contents(files->stable.bytes, files->stable.size);
	return 0;
}
