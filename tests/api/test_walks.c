/* Listings, walks and globs, on any server. */
#include "api.h"

#include <pthread.h>

#define TREE "a/ a/x.c a/y.h a/sub/ a/sub/z.c b/ b/x.c B .dot link>a"

static nfsc *client;
static nfsc_walk *walk;
static char listed[4096];

static void begin(const char *tree)
{
	client = client_with("uid=0&gid=0");
	make_tree(client, tree);
}

static void plan(uint32_t flags)
{
	nfsc_walk_free(walk);
	walk = MUST(nfsc_walk_new(NFSC_WALK_SORTED | flags, &why));
}

/*
 * "PATH" or "PATH>TARGET" for what was found, "-PATH" for a directory left, "!PATH"
 * for an error.
 */
static void note(const nfsc_entry *entry)
{
	static const char *const marks[] = {
		[NFSC_ENTRY_FOUND] = "", [NFSC_ENTRY_LEFT] = "-", [NFSC_ENTRY_ERROR] = "!"};
	size_t used = strlen(listed);
	ck_assert((entry->event == NFSC_ENTRY_ERROR) == (entry->error != NULL));
	ck_assert(!entry->attrs == !entry->node);
	snprintf(listed + used, sizeof listed - used, "%s%s%s%s%s", used ? " " : "",
	         marks[entry->event], entry->path, entry->target ? ">" : "",
	         entry->target ? entry->target : "");
}

static const char *walked(const char *path)
{
	nfsc_dir *dir = MUST(nfsc_opendir(client, NULL, path, 0, walk, &why));
	const nfsc_entry *entry;
	listed[0] = '\0';
	while (nfsc_readdir(dir, &entry, &why) > 0)
		note(entry);
	GIVES(nfsc_readdir(dir, &entry, &why), 0);
	nfsc_closedir(dir);
	return listed;
}

static const char *expanded(const char *pattern)
{
	nfsc_matches *matches = MUST(nfsc_glob(client, NULL, pattern, 0, &why));
	listed[0] = '\0';
	for (size_t i = 0; nfsc_matches_get(matches, i); i++)
		note(nfsc_matches_get(matches, i));
	nfsc_matches_free(matches);
	return listed;
}

START_TEST(an_entry_describes_itself_and_its_node_can_be_kept)
{
	const nfsc_entry *entry;
	begin("a/ a/sub/ a/sub/file");
	plan(NFSC_WALK_RECURSIVE);
	nfsc_dir *dir = MUST(nfsc_opendir(client, NULL, "a", 0, walk, &why));
	plan(0); /* the listing has its own copy */
	GIVES(nfsc_readdir(dir, &entry, &why), 1);
	ck_assert(entry->depth == 1 && entry->attrs->type == NFSC_TYPE_DIRECTORY);
	GIVES(nfsc_readdir(dir, &entry, &why), 1);
	ck_assert(entry->depth == 2 && entry->attrs->size == 10);
	ck_assert(strcmp(entry->path, "sub/file") == 0 && strcmp(entry->name, "file") == 0);
	nfsc_node *node = nfsc_node_ref(entry->node);
	nfsc_closedir(dir);
	ck_assert_str_eq(nfsc_node_path(node), remote_path("a/sub/file"));
	nfsc_file *file = MUST(nfsc_open(client, node, "", NFSC_READ, 0, &why));
	nfsc_node_unref(node);
	assert_reads(file, "a/sub/file", 10, 0);
	OK(nfsc_close(file, &why));
}

START_TEST(opendir_names_what_is_wrong)
{
	begin("file shut/ empty/");
	set_mode(client, "shut", 0700);
	ck_assert_str_eq(walked("empty"), "");
	FAILS(nfsc_opendir(client, NULL, "absent", 0, NULL, &why), ENOENT);
	FAILS(nfsc_opendir(client, NULL, "file", 0, NULL, &why), ENOTDIR);
	FAILS(nfsc_opendir(view_with(client, "uid=4242,gid=4242"), NULL, "shut", 0, NULL, &why),
	      EACCES);
}

START_TEST(opendir_takes_the_flags_of_a_path)
{
	begin("a/ link>a");
	FAILS(nfsc_opendir(client, NULL, "link", NFSC_NOFOLLOW, NULL, &why), ENOTDIR);
	FAILS(nfsc_opendir(client, NULL, "a/../..", NFSC_BENEATH, NULL, &why), EXDEV);
	nfsc_closedir(MUST(nfsc_opendir(client, NULL, "link", NFSC_BENEATH, NULL, &why)));
	plan(NFSC_WALK_FOLLOW);
	FAILS(nfsc_opendir(client, NULL, "a", NFSC_BENEATH, walk, &why), EINVAL);
}

START_TEST(each_flag)
{
	begin(TREE " b/.snapshot/ b/.snapshot/old b/.zfs/ b/.zfs/old");
	plan(0);
	ck_assert_str_eq(walked(""), ".dot B a b link");
	ck_assert_str_eq(walked("link"), "sub x.c y.h");
	plan(NFSC_WALK_TARGETS);
	ck_assert_str_eq(walked(""), ".dot B a b link>a");
	plan(NFSC_WALK_RECURSIVE);
	ck_assert_str_eq(walked(""),
	                 ".dot B a a/sub a/sub/z.c a/x.c a/y.h b b/.snapshot b/.zfs b/x.c link");
	ck_assert_str_eq(walked("b/.zfs"), "old");
	plan(NFSC_WALK_RECURSIVE | NFSC_WALK_SNAPSHOTS);
	ck_assert_str_eq(walked("b"), ".snapshot .snapshot/old .zfs .zfs/old x.c");
	plan(NFSC_WALK_RECURSIVE | NFSC_WALK_LEAVE);
	ck_assert_str_eq(walked("a"), "sub sub/z.c -sub x.c y.h");
	OK(nfsc_walk_type(walk, NFSC_TYPE_FILE, &why));
	ck_assert_str_eq(walked("a"), "sub/z.c -sub x.c y.h");
}

START_TEST(names_only_yields_to_a_rule_that_needs_more)
{
	const nfsc_entry *entry;
	begin("file directory/");
	plan(NFSC_WALK_NAMES_ONLY);
	nfsc_dir *dir = MUST(nfsc_opendir(client, NULL, "", 0, walk, &why));
	GIVES(nfsc_readdir(dir, &entry, &why), 1);
	ck_assert(strcmp(entry->name, "file") == 0 || strcmp(entry->name, "directory") == 0);
	ck_assert(!entry->attrs && !entry->node);
	nfsc_closedir(dir);
	OK(nfsc_walk_exclude(walk, "*i*/", &why));
	ck_assert_str_eq(walked(""), "file");
}

START_TEST(following_reports_loops_and_broken_links)
{
	begin("a/ a/back>.. a/file broken>absent link>a");
	plan(NFSC_WALK_RECURSIVE | NFSC_WALK_FOLLOW);
	ck_assert_str_eq(walked(""), "a !a/back a/file !broken link !link/back link/file");
}

START_TEST(an_unreadable_directory_is_an_entry_and_the_walk_goes_on)
{
	begin("a/ a/hidden b/ b/file");
	set_mode(client, "a", 0700);
	client = view_with(client, "uid=4242,gid=4242");
	plan(NFSC_WALK_RECURSIVE | NFSC_WALK_LEAVE);
	ck_assert_str_eq(walked(""), "a !a -a b b/file -b");
	ck_assert_str_eq(expanded("*/*"), "!a b/file");
}

START_TEST(include_and_exclude)
{
	static const struct {
		const char *include, *exclude, *expected;
	} cases[] = {{"*.c", NULL, "a/sub/z.c a/x.c b/x.c"},
	             {"*.c", "sub", "a/x.c b/x.c"},
	             {"a/*.[ch]", "y.?", "a/x.c"},
	             {"a/**/*.c", NULL, "a/sub/z.c a/x.c"},
	             {"sub/", NULL, "a/sub a/sub/z.c"},
	             {"./b", NULL, "b b/x.c"},
	             {"/x.c", NULL, ""},
	             {NULL, "*/", ".dot B link"}};
	begin(TREE);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		plan(NFSC_WALK_RECURSIVE);
		if (cases[i].include)
			OK(nfsc_walk_include(walk, cases[i].include, &why));
		if (cases[i].exclude)
			OK(nfsc_walk_exclude(walk, cases[i].exclude, &why));
		ck_assert_str_eq(walked(""), cases[i].expected);
	}
}

START_TEST(types_depths_and_ages)
{
	begin(TREE);
	plan(NFSC_WALK_RECURSIVE);
	OK(nfsc_walk_type(walk, NFSC_TYPE_DIRECTORY, &why));
	OK(nfsc_walk_type(walk, NFSC_TYPE_SYMLINK, &why));
	ck_assert_str_eq(walked(""), "a a/sub b link");
	OK(nfsc_walk_max_depth(walk, 1, &why));
	ck_assert_str_eq(walked(""), "a b link");
	OK(nfsc_walk_max_depth(walk, 0, &why));
	ck_assert_str_eq(walked(""), "");
	OK(nfsc_setattr(client, NULL, "a/sub/z.c", 0,
	                &(nfsc_change){NFSC_SET_MTIME, .mtime = {50, 5}}, &why));
	plan(NFSC_WALK_RECURSIVE);
	OK(nfsc_walk_older(walk, (nfsc_time){50, 6}, &why));
	OK(nfsc_walk_newer(walk, (nfsc_time){50, 4}, &why));
	ck_assert_str_eq(walked(""), "a/sub/z.c");
	OK(nfsc_walk_newer(walk, (nfsc_time){50, 5}, &why));
	ck_assert_str_eq(walked(""), "");
}

static int hide_a_and_prune_sub(void *context, const char *path, const nfsc_attrs *attrs)
{
	ck_assert(pthread_equal(pthread_self(), *(pthread_t *)context) && attrs);
	if (strcmp(path, "a") == 0)
		return NFSC_ENTER;
	return strcmp(path, "a/sub") == 0 ? NFSC_REPORT : NFSC_REPORT | NFSC_ENTER;
}

START_TEST(a_filter_narrows_on_the_callers_thread)
{
	const nfsc_attrs directory = {.type = NFSC_TYPE_DIRECTORY};
	pthread_t self = pthread_self();
	begin(TREE);
	plan(NFSC_WALK_RECURSIVE);
	OK(nfsc_walk_filter(walk, hide_a_and_prune_sub, &self, &why));
	OK(nfsc_walk_exclude(walk, "b", &why));
	ck_assert_str_eq(walked(""), ".dot B a/sub a/x.c a/y.h link");
	ck_assert_int_eq(nfsc_walk_judge(walk, "a", &directory), NFSC_ENTER);
	ck_assert_int_eq(nfsc_walk_judge(walk, "b", &directory), 0);
	ck_assert_int_eq(nfsc_walk_judge(walk, "c", &directory), NFSC_REPORT | NFSC_ENTER);
}

enum { FANOUT = 3, DIRECTORIES = 120 };

/* Directory N is in directory (N - 1) / FANOUT, and 0 is the top. */
static void make_numbered_directories(void)
{
	static char paths[DIRECTORIES + 1][32] = {"."};
	for (int i = 1; i <= DIRECTORIES; i++) {
		char path[sizeof *paths];
		snprintf(path, sizeof path, "%.20s/%d", paths[(i - 1) / FANOUT], i);
		fixture_mkdir(memcpy(paths[i], path, sizeof path));
	}
}

START_TEST(unsorted_entries_come_between_their_directories_two_events)
{
	uint32_t state[DIRECTORIES + 1] = {NFSC_ENTRY_FOUND}, events = 0;
	const nfsc_entry *entry;
	make_numbered_directories();
	walk = MUST(nfsc_walk_new(NFSC_WALK_RECURSIVE | NFSC_WALK_LEAVE, &why));
	nfsc_dir *dir = MUST(nfsc_opendir(client_with(NULL), NULL, "", 0, walk, &why));
	for (; nfsc_readdir(dir, &entry, &why) > 0; events++) {
		long number = strtol(entry->name, NULL, 10);
		ck_assert_uint_eq(state[(number - 1) / FANOUT], NFSC_ENTRY_FOUND);
		ck_assert_uint_eq(++state[number], entry->event);
	}
	ck_assert_uint_eq(events, DIRECTORIES + DIRECTORIES);
	nfsc_closedir(dir);
}

START_TEST(a_long_listing_gives_each_name_once)
{
	uint32_t seen[200] = {0};
	const nfsc_entry *entry;
	char name[64];
	for (size_t i = 0; i < COUNT_OF(seen); i++) {
		snprintf(name, sizeof name, "%050zu", i);
		fixture_mkdir(name);
	}
	nfsc_dir *dir =
		MUST(nfsc_opendir(client_with("readdir-buffer=4096"), NULL, "", 0, NULL, &why));
	while (nfsc_readdir(dir, &entry, &why) > 0)
		seen[strtoul(entry->name, NULL, 10)]++;
	nfsc_closedir(dir);
	for (size_t i = 0; i < COUNT_OF(seen); i++)
		ck_assert_uint_eq(seen[i], 1);
	FAILS(nfsc_opendir(client_with("maxentries=10"), NULL, "", 0, NULL, &why), EOVERFLOW);
}

START_TEST(globs_expand_as_a_shell_does)
{
	static const char *const cases[][2] = {
		{"*", "B a b link"},      {".*", ".dot"},
		{"?/x.c", "a/x.c b/x.c"}, {"*/", "a b link"},
		{"a/*.[!c]", "a/y.h"},    {"*/sub/*", "a/sub/z.c link/sub/z.c"},
		{"a/x.c", "a/x.c"},       {"l*/x\\.c", "link/x.c"},
		{"b/../[A-B]", "b/../B"}, {"b/[x].c", "b/[x].c"},
		{"b/\\[*", "b/[x].c"}};
	begin(TREE " b/[x].c");
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		ck_assert_str_eq(expanded(cases[i][0]), cases[i][1]);
	ck_assert_str_eq(expanded(remote_path("a/y*")), remote_path("a/y.h"));
	FAILS(nfsc_glob(client_with("maxentries=7"), NULL, "*/*", 0, &why), E2BIG);
	FAILS(nfsc_glob(client, NULL, "*.none", 0, &why), ENOENT);
	FAILS(nfsc_glob(client, NULL, "absent/*", 0, &why), ENOENT);
	FAILS(nfsc_glob(client, NULL, "\\*", 0, &why), ENOENT);
	nfsc_matches *matches = MUST(nfsc_glob(client, NULL, "l*", 0, &why));
	ck_assert_uint_eq(nfsc_matches_get(matches, 0)->attrs->type, NFSC_TYPE_SYMLINK);
	nfsc_matches_free(matches);
}

int main(void)
{
	return FIXTURE_RUN(an_entry_describes_itself_and_its_node_can_be_kept,
	                   opendir_names_what_is_wrong, opendir_takes_the_flags_of_a_path,
	                   each_flag, names_only_yields_to_a_rule_that_needs_more,
	                   following_reports_loops_and_broken_links,
	                   an_unreadable_directory_is_an_entry_and_the_walk_goes_on,
	                   include_and_exclude, types_depths_and_ages,
	                   a_filter_narrows_on_the_callers_thread,
	                   unsorted_entries_come_between_their_directories_two_events,
	                   a_long_listing_gives_each_name_once, globs_expand_as_a_shell_does);
}
