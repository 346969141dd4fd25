#include "unit.h"

#include "base/clock.h"
#include "client/cache.h"

#include <stdio.h>
#include <string.h>

static const struct view_settings ada = {
	.identity = {.uid = 1, .gid = 1, .group_count = 1, .groups = {4}}, .flavor = FLAVOR_SYS};
static const nfsc_handle directory = {1, {1}};
static struct cache cache;
static int64_t now;

/* The linker makes this the library's clock, which moves only when a test moves it. */
int64_t __wrap_clock_now(void);

int64_t __wrap_clock_now(void)
{
	return now;
}

static struct cache_key key_of(const struct view_settings *view, const char *name)
{
	return (struct cache_key){view, &directory, {name, strlen(name)}};
}

static void store(const char *name, uint64_t fileid, uint64_t generation)
{
	cache_store(&cache, key_of(&ada, name), generation,
	            &(struct proto_file){.handle = {1, {(uint8_t)fileid}}, .attrs.fileid = fileid});
}

/* The fileid, or 0. */
static uint64_t find(struct cache_key key)
{
	struct proto_file file;

	if (!cache_find(&cache, key, &file))
		return 0;
	EXPECT(file.handle.bytes[0] == (uint8_t)file.attrs.fileid, "the handle is another entry's");
	return file.attrs.fileid;
}

START_TEST(an_entry_serves_only_its_identity_and_its_directory)
{
	struct view_settings others[] = {ada, ada, ada, ada};

	others[0].identity.uid++;
	others[1].identity.gid++;
	others[2].identity.groups[0]++;
	others[3].flavor = FLAVOR_KRB5;
	cache_init(&cache);
	store("name", 7, cache.generation);
	ck_assert_uint_eq(find(key_of(&ada, "name")), 7);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		ck_assert_uint_eq(find(key_of(&others[i], "name")), 0);
	for (unsigned i = 0; i < 8 * CACHE_SLOTS; i++) {
		nfsc_handle other = {2, {(uint8_t)(i >> 8), (uint8_t)i}};

		EXPECT(!find((struct cache_key){&ada, &other, {"name", 4}}), "directory %u", i);
	}
	cache_destroy(&cache);
}

START_TEST(an_entry_grows_old)
{
	cache_init(&cache);
	store("name", 7, cache.generation);
	now += MILLISECOND;
	ck_assert_uint_eq(find(key_of(&ada, "name")), 7);
	now += 60 * SECOND;
	ck_assert_uint_eq(find(key_of(&ada, "name")), 0);
	cache_destroy(&cache);
}

START_TEST(a_look_up_that_a_change_overtook_is_not_kept)
{
	uint64_t before;

	cache_init(&cache);
	before = cache.generation;
	store("name", 7, before);
	cache_forget(&cache, &directory, (struct component){"name", 4});
	ck_assert_uint_eq(find(key_of(&ada, "name")), 0);
	store("name", 7, before);
	ck_assert_uint_eq(find(key_of(&ada, "name")), 0);
	store("name", 8, cache.generation);
	ck_assert_uint_eq(find(key_of(&ada, "name")), 8);
	cache_destroy(&cache);
}

START_TEST(a_full_cache_forgets_but_never_confuses)
{
	enum { NAMES = 4 * CACHE_SLOTS };
	size_t kept = 0;
	char name[16];

	cache_init(&cache);
	for (unsigned i = 1; i <= NAMES; i++) {
		snprintf(name, sizeof name, "%u", i);
		store(name, i, cache.generation);
	}
	for (unsigned i = 1; i <= NAMES; i++) {
		uint64_t found;

		snprintf(name, sizeof name, "%u", i);
		found = find(key_of(&ada, name));
		EXPECT(found == 0 || found == i, "%s is another's", name);
		kept += found != 0;
	}
	ck_assert(kept > CACHE_SLOTS / 2 && kept <= CACHE_SLOTS);
	cache_destroy(&cache);
}

void add_cache_tests(Suite *suite)
{
	UNIT_ADD(suite, an_entry_serves_only_its_identity_and_its_directory, an_entry_grows_old,
	         a_look_up_that_a_change_overtook_is_not_kept,
	         a_full_cache_forgets_but_never_confuses);
}
