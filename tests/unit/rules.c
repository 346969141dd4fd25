#include "unit.h"

#include "walk/rules.h"
#include "walk/wildcard.h"

#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

enum { BOTH = NFSC_REPORT | NFSC_ENTER };

/* A path that ends with a slash is a directory. */
static int judge(const nfsc_walk *walk, const char *path)
{
	bool is_directory = path[strlen(path) - 1] == '/';
	char bare[64];

	snprintf(bare, sizeof bare, "%.*s", (int)strlen(path) - is_directory, path);
	return nfsc_walk_judge(walk, bare,
	                       &(nfsc_attrs){is_directory ? NFSC_TYPE_DIRECTORY : NFSC_TYPE_FILE,
	                                     .mtime = {100, 5}});
}

START_TEST(globs_mean_what_they_do_in_gitignore)
{
	/* A glob, a path that it matches, and one that it does not. */
	static const char *const cases[][3] = {
		{"core", "a/b/core", "score"},
		{"core", "a/core/", "Core"},
		{"*.o", "a/.hidden.o", "a.oo"},
		{"build/", "a/build/", "a/build"},
		{"/build", "build", "a/build"},
		{"./build", "build", "a/build"},
		{"doc/a", "doc/a", "x/doc/a"},
		{"doc/a/", "doc/a/", "doc/a"},
		{"doc/*.c", "doc/a.c", "doc/x/a.c"},
		{"/a?b", "a.b", "a/b"},
		{"**/logs", "logs", "blogs"},
		{"**/a/b", "x/y/a/b", "x/a/y/b"},
		{"a/**", "a/x/y", "a/"},
		{"a/**/b", "a/b", "a/xb"},
		{"a/**/b", "a/x/y/b", "x/a/b"},
		{"[a-c]x", "bx", "dx"},
		{"/a[!b]c", "axc", "a/c"},
		{"[^a]", "b", "a"},
		{"[]a]", "]", "b"},
		{"[[:digit:]]", "7", "d"},
		{"\\*\\[a]", "*[a]", "xa"},
		{"\\!a", "!a", "a"},
		{"?", "é", "ab"},
		{"*??", "é€", "€"},
		{"[à-ü]", "é", "\xe9"},
		{"[!é]", "è", "é"},
		{"??", "\xe2\x82", "\xf0\x9f\x98\x80"},
		{"\xc3*", "\xc3z", "é"},
		{"[[.-.][=a=]]", "-", "="},
		{"[a", "[a", "a"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		nfsc_walk *walk = nfsc_walk_new(0, NULL);

		ck_assert_int_eq(nfsc_walk_exclude(walk, cases[i][0], NULL), 0);
		ck_assert_msg(!judge(walk, cases[i][1]), "%s misses %s", cases[i][0], cases[i][1]);
		ck_assert_msg(judge(walk, cases[i][2]), "%s matches %s", cases[i][0], cases[i][2]);
		nfsc_walk_free(walk);
	}
}

/* Makes a glob, and a regular expression with the same meaning. */
static void make_glob(uint64_t *seed, char *glob, char *expression)
{
	static const char *const tokens[][2] = {
		{"a", "a"},        {"b", "b"},       {"/", "/"},       {"?", "[^/]"},
		{"[!a]", "[^a/]"}, {"*a", "[^/]*a"}, {"*/", "[^/]*/"}, {"a/**/", "a/(.*/)?"},
		{"**b", ".*b"}};
	static const char *const endings[][2] = {{"", "$"}, {"*", "[^/]*$"}, {"**", ".*$"}};
	size_t pick;

	expression = stpcpy(expression, "^");
	for (size_t count = random_below(seed, 5); count > 0; count--) {
		pick = random_below(seed, COUNT_OF(tokens));
		glob = stpcpy(glob, tokens[pick][0]);
		expression = stpcpy(expression, tokens[pick][1]);
	}
	pick = random_below(seed, COUNT_OF(endings));
	stpcpy(glob, endings[pick][0]);
	stpcpy(expression, endings[pick][1]);
}

START_TEST(wildcards_agree_with_regular_expressions)
{
	uint64_t seed = 1;
	size_t matched = 0;

	for (size_t round = 0; round < 300; round++) {
		char glob[64], expression[64];
		regex_t regex;

		make_glob(&seed, glob, expression);
		EXPECT(regcomp(&regex, expression, REG_EXTENDED | REG_NOSUB) == 0, "%s",
		       expression);
		for (size_t i = 0; i < 80; i++) {
			char text[9] = "";
			bool matches;

			for (size_t j = 0; j < i % sizeof text; j++)
				text[j] = "ab/"[random_below(&seed, 3)];
			matches = wildcard_matches(glob, (struct component){text, strlen(text)});
			EXPECT(matches == !regexec(&regex, text, 0, NULL, 0), "%s on %s", glob,
			       text);
			matched += matches;
		}
		regfree(&regex);
	}
	ck_assert_uint_gt(matched, 1000);
}

START_TEST(a_glob_that_would_backtrack_for_ever_ends)
{
	char glob[200] = "", text[1000];

	for (size_t i = 0; i + 2 < sizeof glob; i++)
		glob[i] = "*a"[i % 2];
	glob[sizeof glob - 2] = 'b';
	ck_assert(!wildcard_matches(
		glob, (struct component){memset(text, 'a', sizeof text), sizeof text}));
}

START_TEST(exclusion_wins_and_includes_never_stop_the_walk)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE, NULL), *copy;

	ck_assert(nfsc_walk_exclude(walk, "old*", NULL) == 0);
	ck_assert(nfsc_walk_include(walk, "*.c", NULL) == 0 &&
	          nfsc_walk_include(walk, "doc/", NULL) == 0);
	copy = rules_copy(walk, NULL);
	nfsc_walk_free(walk);
	ck_assert_int_eq(judge(copy, "src/"), NFSC_ENTER);
	ck_assert_int_eq(judge(copy, "src/a.c"), NFSC_REPORT);
	ck_assert_int_eq(judge(copy, "src/a.h"), 0);
	ck_assert_int_eq(judge(copy, "src/old.c"), 0);
	ck_assert_int_eq(judge(copy, "doc/"), BOTH);
	ck_assert_int_eq(judge(copy, "doc/x/y.txt"), NFSC_REPORT);
	ck_assert_int_eq(judge(copy, "doc/older/"), 0);
	nfsc_walk_free(copy);
}

START_TEST(the_last_glob_that_matches_decides)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE, NULL), *copy;

	nfsc_walk_exclude(walk, "*.log", NULL);
	nfsc_walk_exclude(walk, "!keep*", NULL);
	nfsc_walk_exclude(walk, "keep2.log", NULL);
	nfsc_walk_include(walk, "doc/", NULL);
	nfsc_walk_include(walk, "!old/", NULL);
	nfsc_walk_include(walk, "*.c", NULL);
	ck_assert_int_eq(nfsc_walk_exclude(walk, "!", NULL), -EINVAL);
	copy = rules_copy(walk, NULL);
	nfsc_walk_free(walk);
	ck_assert(judge(copy, "doc/a.log") == 0 && judge(copy, "doc/keep2.log") == 0);
	ck_assert(judge(copy, "doc/keep.log") == NFSC_REPORT && judge(copy, "keep.log") == 0);
	ck_assert(judge(copy, "doc/old/") == NFSC_ENTER && judge(copy, "doc/old/a") == 0);
	ck_assert_int_eq(judge(copy, "doc/old/a.c"), NFSC_REPORT);
	nfsc_walk_free(copy);
}

START_TEST(depth_and_snapshot_directories_stop_the_walk)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE, NULL);
	nfsc_walk *all = nfsc_walk_new(NFSC_WALK_RECURSIVE | NFSC_WALK_SNAPSHOTS, NULL);

	ck_assert(judge(walk, "a/.snapshot/") == NFSC_REPORT &&
	          judge(walk, ".zfs/") == NFSC_REPORT);
	ck_assert(judge(walk, ".snapshots/") == BOTH && judge(all, ".snapshot/") == BOTH);
	ck_assert_int_eq(nfsc_walk_max_depth(walk, 2, NULL), 0);
	ck_assert(judge(walk, "a/") == BOTH && judge(walk, "a/b/") == NFSC_REPORT);
	ck_assert_int_eq(judge(walk, "a/b/c"), 0);
	nfsc_walk_free(all);
	nfsc_walk_free(walk);
}

START_TEST(types_and_times_only_narrow_the_report)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE, NULL);

	nfsc_walk_newer(walk, (nfsc_time){100, 4}, NULL);
	nfsc_walk_older(walk, (nfsc_time){100, 6}, NULL);
	nfsc_walk_type(walk, NFSC_TYPE_FILE, NULL);
	ck_assert(judge(walk, "a") == NFSC_REPORT && judge(walk, "a/") == NFSC_ENTER);
	nfsc_walk_type(walk, NFSC_TYPE_DIRECTORY, NULL);
	ck_assert(judge(walk, "a") == NFSC_REPORT && judge(walk, "a/") == BOTH);
	nfsc_walk_older(walk, (nfsc_time){100, 5}, NULL);
	ck_assert(judge(walk, "a") == 0 && judge(walk, "a/") == NFSC_ENTER);
	ck_assert_int_eq(nfsc_walk_judge(walk, "unexamined", NULL), NFSC_REPORT);
	nfsc_walk_free(walk);
}

static int give_verdict(void *verdict, const char *path, const nfsc_attrs *attrs)
{
	(void)path, (void)attrs;
	return *(int *)verdict;
}

START_TEST(a_filter_can_only_narrow_the_verdict)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE, NULL);
	int verdict = BOTH;

	nfsc_walk_filter(walk, give_verdict, &verdict, NULL);
	ck_assert_int_eq(judge(walk, "a"), NFSC_REPORT);
	verdict = NFSC_ENTER;
	ck_assert(judge(walk, "a") == 0 && judge(walk, "a/") == NFSC_ENTER);
	ck_assert(nfsc_walk_include(walk, "", NULL) == -EINVAL &&
	          nfsc_walk_exclude(walk, "/", NULL) == -EINVAL);
	nfsc_walk_free(walk);
}

void add_rules_tests(Suite *suite)
{
	UNIT_ADD(suite, globs_mean_what_they_do_in_gitignore,
	         wildcards_agree_with_regular_expressions,
	         a_glob_that_would_backtrack_for_ever_ends,
	         exclusion_wins_and_includes_never_stop_the_walk,
	         the_last_glob_that_matches_decides, depth_and_snapshot_directories_stop_the_walk,
	         types_and_times_only_narrow_the_report, a_filter_can_only_narrow_the_verdict);
}
