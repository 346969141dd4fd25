#include "unit.h"

#include "base/path.h"

#include <string.h>

START_TEST(components_ignore_any_number_of_slashes)
{
	const char *path = "//a/..///b c//";

	ck_assert(component_is(path_next(&path), "a"));
	ck_assert(component_is(path_next(&path), "..") && !path_is_spent(path));
	ck_assert(component_is(path_next(&path), "b c") && path_is_spent(path));
	ck_assert_uint_eq(path_next(&path).length, 0);
	ck_assert(!component_is((struct component){"..", 1}, ".."));
}

START_TEST(a_prefix_is_made_of_whole_components)
{
	ck_assert(path_holds("/", "/") && path_holds("/", "/a"));
	ck_assert(path_holds("/export", "/export") && path_holds("/export", "/export/a"));
	ck_assert(!path_holds("/export", "/export2") && !path_holds("/export/a", "/export"));
}

START_TEST(joining_puts_one_slash_between)
{
	static const char *const cases[][2] = {
		{"", "b"}, {"/", "/b"}, {"/a", "/a/b"}, {"a/", "a/b"}};
	char out[8];

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		path_append(out, cases[i][0], (struct component){"bc", 1});
		ck_assert_str_eq(out, cases[i][1]);
		ck_assert_uint_lt(strlen(out), path_join_size(cases[i][0], 1));
	}
}

START_TEST(extending_drops_dots_and_stops_at_a_parent)
{
	char clean[32] = "/";

	ck_assert(path_is_spent(path_extend(clean, "//a/./.../")));
	ck_assert_str_eq(clean, "/a/...");
	ck_assert_str_eq(path_extend(clean, "..b/../c"), "/../c");
	ck_assert_str_eq(clean, "/a/.../..b");
}

void add_path_tests(Suite *suite)
{
	UNIT_ADD(suite, components_ignore_any_number_of_slashes,
	         a_prefix_is_made_of_whole_components, joining_puts_one_slash_between,
	         extending_drops_dots_and_stops_at_a_parent);
}
