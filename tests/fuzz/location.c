/*
 * What people type: the one text is read as a location, as a list of options and as a size. No
 * client is made, so nothing is ever connected to.
 */
#include "fuzz.h"

#include "base/path.h"
#include "config/location.h"
#include "config/option_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool same(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static void require_usage_error(const nfsc_error *error)
{
	require_error(-EINVAL, error);
	REQUIRE(error->kind == NFSC_KIND_USAGE);
}

static void require_same_options(const nfsc_options *a, const nfsc_options *b)
{
	for (size_t i = 0; i < OPTION_COUNT; i++)
		REQUIRE(same(nfsc_options_get(a, option_table[i].key),
		             nfsc_options_get(b, option_table[i].key)));
}

/* A pattern is the path with some of its characters behind a backslash. */
static void require_pattern_of(const char *path, const char *pattern)
{
	for (; *pattern; pattern++, path++) {
		pattern += *pattern == '\\';
		REQUIRE(*pattern == *path);
	}
	REQUIRE(!*path);
}

/* A printed URL is plain ASCII, names the same thing literally, and prints as itself. */
static void require_round_trip(const nfsc_location *location)
{
	char *url = nfsc_location_url(location, NULL, NULL), *again;
	nfsc_location *copy = nfsc_location_parse(url, NULL);

	REQUIRE(url && copy);
	for (const char *byte = url; *byte; byte++)
		REQUIRE(*byte > ' ' && *byte < 0x7f);
	REQUIRE(same(copy->host, location->host) && same(copy->user, location->user));
	REQUIRE(same(copy->path, location->path) && !copy->pattern);
	require_same_options(copy->options, location->options);
	again = nfsc_location_url(copy, NULL, NULL);
	REQUIRE(same(url, again));
	free(again);
	nfsc_location_free(copy);
	free(url);
}

static void try_location(const char *text)
{
	nfsc_error error;
	nfsc_location *location = nfsc_location_parse(text, &error);

	if (!location) {
		require_usage_error(&error);
		return;
	}
	REQUIRE(nfsc_is_location(text) && location->host[0]);
	REQUIRE(!location->path[0] || location->path[0] == '/');
	if (location->pattern)
		require_pattern_of(location->path, location->pattern);
	/* Encoding can take a longer one past the limit. */
	if (strlen(text) <= PATH_LIMIT)
		require_round_trip(location);
	nfsc_location_free(location);
}

static void try_options(const char *text)
{
	nfsc_options *options = nfsc_options_new(NULL), *copy = nfsc_options_new(NULL);
	struct settings settings;
	nfsc_error error;

	if (nfsc_options_parse(options, text, &error) < 0)
		require_usage_error(&error);
	for (size_t i = 0; i < OPTION_COUNT; i++) {
		const char *value = nfsc_options_get(options, option_table[i].key);

		REQUIRE(!value || nfsc_options_set(copy, option_table[i].key, value, NULL) == 0);
	}
	require_same_options(options, copy);
	REQUIRE(options_read(options, &settings, &error) == 0);
	REQUIRE(settings.view.timeout >= 0 && settings.rpc.rpcbind_port > 0);
	REQUIRE(settings.view.identity.group_count <= AUTH_GROUPS_MAX);
	REQUIRE(settings.rpc.connections <= RPC_CONNECTIONS_MAX && settings.entries_max > 0);
	nfsc_options_free(copy);
	nfsc_options_free(options);
}

static void try_size(const char *text)
{
	static const char units[] = "kKmMgGtTpP";
	const char *unit = strpbrk(text, units);
	unsigned shift = unit ? 10 * (1 + (unsigned)(strchr(units, *unit) - units) / 2) : 0;
	uint64_t size = 1, whole = strtoull(text, NULL, 10);
	nfsc_error error;

	if (nfsc_parse_size(text, &size, &error) < 0) {
		require_usage_error(&error);
		REQUIRE(size == 1);
	} else if (strchr(text, '.')) {
		/* Enough nines round up. */
		REQUIRE(size <= INT64_MAX && size >> shift >= whole && size >> shift <= whole + 1);
	} else {
		REQUIRE(size <= INT64_MAX && size >> shift == whole && size == whole << shift);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = take_text(&(struct input){data, size, false});

	try_location(text);
	try_options(text);
	try_size(text);
	free(text);
	return 0;
}
