/* Resolving paths, and the operations on them, on any server. */
#include "api.h"

#include <time.h>

static nfsc *client;
static nfsc_attrs attrs;

static void begin(const char *tree)
{
	client = client_with("uid=0&gid=0");
	make_tree(client, tree);
}

static int change(const char *path, nfsc_change wanted)
{
	return nfsc_setattr(client, NULL, path, 0, &wanted, &why);
}

START_TEST(stat_follows_and_lstat_does_not)
{
	begin("file link>file broken>absent loop>loop");
	OK(nfsc_stat(client, NULL, "link", 0, &attrs, &why));
	ck_assert(attrs.type == NFSC_TYPE_FILE && attrs.mode == 0644 && attrs.size == 4);
	ck_assert_uint_eq(attrs_of(client, "link").type, NFSC_TYPE_SYMLINK);
	ck_assert_uint_eq(attrs_of(client, "broken").size, strlen("absent"));
	FAILS(nfsc_stat(client, NULL, "broken", 0, &attrs, &why), ENOENT);
	FAILS(nfsc_stat(client, NULL, "loop", 0, &attrs, &why), ELOOP);
	FAILS(nfsc_stat(client, NULL, "file/below", 0, &attrs, &why), ENOTDIR);
	FAILS(nfsc_stat(client, NULL, "link/", NFSC_NOFOLLOW, &attrs, &why), ENOTDIR);
	FAILS(nfsc_readlink(client, NULL, "file", 0, &why), EINVAL);
}

START_TEST(paths_resolve_as_posix_says)
{
	begin("a/ a/b/ a/b/file deep>a/b a/up>..");
	OK(nfsc_symlink(client, NULL, "absolute", 0, remote_path("a/b"), &why));
	GIVES_TEXT(nfsc_realpath(client, NULL, "deep/..", 0, &why), remote_path("a"));
	GIVES_TEXT(nfsc_realpath(client, NULL, "./a//up/deep/./file", 0, &why),
	           remote_path("a/b/file"));
	GIVES_TEXT(nfsc_realpath(client, NULL, "absolute/file", 0, &why), remote_path("a/b/file"));
	GIVES_TEXT(nfsc_realpath(client, NULL, "deep", NFSC_NOFOLLOW, &why), remote_path("deep"));
	GIVES_TEXT(nfsc_realpath(client, NULL, "", 0, &why), fixture_remote_path());
	GIVES_TEXT(nfsc_realpath(client, NULL, "../../../../../..", 0, &why), "/");
	FAILS(nfsc_realpath(client, NULL, "absent/..", 0, &why), ENOENT);
	nfsc_node *at = MUST(nfsc_lookup(client, NULL, "deep", 0, &attrs, &why));
	ck_assert_uint_eq(attrs.type, NFSC_TYPE_DIRECTORY);
	ck_assert(strstr(nfsc_node_path(at), nfsc_node_export(at)) == nfsc_node_path(at));
	GIVES_TEXT(nfsc_realpath(client, at, "", 0, &why), remote_path("a/b"));
	GIVES_TEXT(nfsc_realpath(client, at, "../b/file", 0, &why), remote_path("a/b/file"));
	GIVES_TEXT(nfsc_realpath(client, at, remote_path("a"), 0, &why), remote_path("a"));
	nfsc_node_unref(at);
}

START_TEST(forty_symlinks_are_the_limit)
{
	char item[16];
	begin("0");
	for (int i = 1; i <= 41; i++) {
		snprintf(item, sizeof item, "%d>%d", i, i - 1);
		make_tree(client, item);
	}
	OK(nfsc_stat(client, NULL, "40", 0, &attrs, &why));
	FAILS(nfsc_stat(client, NULL, "41", 0, &attrs, &why), ELOOP);
}

START_TEST(beneath_never_leaves_the_node)
{
	const char *const escapes[] = {"..",       "../in/file", "out", "sub/../../secret",
	                               "absolute", "/"};
	begin("secret in/ in/file in/sub/ in/sub/up>../file in/out>../secret");
	OK(nfsc_symlink(client, NULL, "in/absolute", 0, remote_path("in/file"), &why));
	nfsc_node *at = MUST(nfsc_lookup(client, NULL, "in", 0, NULL, &why));
	OK(nfsc_stat(client, at, "sub/up", NFSC_BENEATH, &attrs, &why));
	OK(nfsc_stat(client, at, "out", NFSC_BENEATH | NFSC_NOFOLLOW, &attrs, &why));
	for (size_t i = 0; i < COUNT_OF(escapes); i++) {
		FAILS(nfsc_stat(client, at, escapes[i], NFSC_BENEATH, &attrs, &why), EXDEV);
		FAILS(nfsc_open(client, at, escapes[i], NFSC_BENEATH | NFSC_WRITE | NFSC_CREATE, 0,
		                &why),
		      EXDEV);
	}
	FAILS(nfsc_stat(client, NULL, "..", NFSC_BENEATH, &attrs, &why), EXDEV);
	FAILS(nfsc_unlink(client, at, "../secret", NFSC_BENEATH, &why), EXDEV);
	FAILS(nfsc_rename(client, at, "file", at, "../moved", NFSC_BENEATH, &why), EXDEV);
	FAILS(nfsc_link(client, at, "../secret", at, "mine", NFSC_BENEATH, &why), EXDEV);
	FAILS(nfsc_mkdir(client, at, "x/../../y", NFSC_BENEATH | NFSC_PARENTS, 0755, &why), EXDEV);
	FAILS(nfsc_glob(client, at, "../*", NFSC_BENEATH, &why), EXDEV);
	nfsc_node_unref(at);
}

START_TEST(names_are_bytes_of_bounded_length)
{
	static char name[20000];
	begin("%41*?\xff\n");
	ck_assert_uint_eq(attrs_of(client, "%41*?\xff\n").type, NFSC_TYPE_FILE);
	FAILS(nfsc_stat(client, NULL, "*", 0, &attrs, &why), ENOENT);
	OK(nfsc_mkdir(client, NULL, memset(name, 'n', 255), 0, 0755, &why));
	FAILS(nfsc_mkdir(client, NULL, memset(name, 'n', 1100), 0, 0755, &why), ENAMETOOLONG);
	FAILS(nfsc_stat(client, NULL, memset(name, '/', sizeof name - 1), 0, &attrs, &why),
	      ENAMETOOLONG);
	FAILS(nfsc_symlink(client, NULL, "link", 0, name, &why), ENAMETOOLONG);
}

START_TEST(access_tells_each_of_six_rights)
{
	const uint32_t writing = NFSC_MAY_MODIFY | NFSC_MAY_EXTEND,
		       on_file = NFSC_MAY_READ | writing | NFSC_MAY_EXECUTE,
		       on_directory = NFSC_MAY_READ | writing | NFSC_MAY_LOOKUP | NFSC_MAY_DELETE;
	begin("file directory/");
	nfsc *other = view_with(client, "uid=4242,gid=4242");
	GIVES(nfsc_access(other, NULL, "file", 0, on_file, &why), NFSC_MAY_READ);
	GIVES(nfsc_access(other, NULL, "directory", 0, on_directory, &why),
	      NFSC_MAY_READ | NFSC_MAY_LOOKUP);
	set_mode(client, "file", 0777);
	set_mode(client, "directory", 0777);
	GIVES(nfsc_access(other, NULL, "file", 0, on_file, &why), on_file);
	GIVES(nfsc_access(other, NULL, "directory", 0, on_directory, &why), on_directory);
	GIVES(nfsc_access(other, NULL, "file", 0, NFSC_MAY_EXTEND, &why), NFSC_MAY_EXTEND);
	GIVES(nfsc_access(view_with(other, "readonly"), NULL, "file", 0, writing, &why), 0);
	FAILS(nfsc_access(other, NULL, "absent", 0, on_file, &why), ENOENT);
}

START_TEST(owner_mode_size_and_times_change_together)
{
	begin("file directory/");
	OK(change("file", (nfsc_change){NFSC_SET_MODE | NFSC_SET_UID | NFSC_SET_GID |
	                                        NFSC_SET_SIZE | NFSC_SET_MTIME,
	                                04750, 4242, 4243, 9, .mtime = {4000000000, 123456789}}));
	attrs = attrs_of(client, "file");
	ck_assert(attrs.mode == 04750 && attrs.uid == 4242 && attrs.gid == 4243 && attrs.size == 9);
	ck_assert(attrs.mtime.seconds == 4000000000 && attrs.mtime.nanoseconds == 123456789);
	FAILS(change("directory", (nfsc_change){.set = NFSC_SET_SIZE}), EISDIR);
	FAILS(change("absent", (nfsc_change){.set = NFSC_SET_MODE}), ENOENT);
	client = view_with(client, "uid=4242,gid=4242");
	FAILS(change("file", (nfsc_change){NFSC_SET_UID, .uid = 4243}), EPERM);
	FAILS(change("directory", (nfsc_change){.set = NFSC_SET_MODE}), EPERM);
}

START_TEST(each_time_is_left_given_or_the_servers)
{
	begin("file");
	OK(change("file", (nfsc_change){NFSC_SET_ATIME | NFSC_SET_MTIME, .atime = {10, 0},
	                                .mtime = {20, 0}}));
	OK(change("file", (nfsc_change){.set = NFSC_SET_ATIME_NOW}));
	attrs = attrs_of(client, "file");
	ck_assert(llabs(attrs.atime.seconds - time(NULL)) < 600 && attrs.mtime.seconds == 20);
	OK(change("file", (nfsc_change){NFSC_SET_ATIME | NFSC_SET_MTIME_NOW, .atime = {30, 0}}));
	if (nfsc_get_version(client, NULL) == 3) {
		FAILS(change("file", (nfsc_change){NFSC_SET_ATIME, .atime = {-1, 0}}), EOVERFLOW);
		FAILS(change("file", (nfsc_change){NFSC_SET_ATIME, .atime = {1LL << 32, 0}}),
		      EOVERFLOW);
	}
	attrs = attrs_of(client, "file");
	ck_assert(llabs(attrs.mtime.seconds - time(NULL)) < 600 && attrs.atime.seconds == 30);
}

START_TEST(the_ctime_guard_holds_a_change_back)
{
	nfsc_change guarded = {NFSC_SET_MODE | NFSC_SET_IF_CTIME, 0600, .if_ctime = {1, 0}};
	begin("file");
	FAILS(change("file", guarded), EAGAIN);
	ck_assert_uint_eq(attrs_of(client, "file").mode, 0644);
	guarded.if_ctime = attrs_of(client, "file").ctime;
	OK(change("file", guarded));
	ck_assert_uint_eq(attrs_of(client, "file").mode, 0600);
}

START_TEST(mkdir_with_and_without_parents)
{
	begin("file broken>absent");
	OK(nfsc_mkdir(client, NULL, "open/", 0, 0777, &why));
	ck_assert_uint_eq(attrs_of(client, "open").mode, 0777);
	FAILS(nfsc_mkdir(client, NULL, "open", 0, 0777, &why), EEXIST);
	FAILS(nfsc_mkdir(client, NULL, "a/b", 0, 0777, &why), ENOENT);
	OK(nfsc_mkdir(client, NULL, "a//b/./c/", NFSC_PARENTS, 0555, &why));
	ck_assert(attrs_of(client, "a/b").mode == 0755 && attrs_of(client, "a/b/c").mode == 0555);
	OK(nfsc_mkdir(client, NULL, "a/b", NFSC_PARENTS, 0755, &why));
	OK(nfsc_mkdir(client_of(fixture_readonly_url()), NULL, "a/b", NFSC_PARENTS, 0755, &why));
	FAILS(nfsc_mkdir(client, NULL, "file", NFSC_PARENTS, 0755, &why), EEXIST);
	FAILS(nfsc_mkdir(client, NULL, "broken", NFSC_PARENTS, 0755, &why), EEXIST);
	FAILS(nfsc_mkdir(client, NULL, "file/a", NFSC_PARENTS, 0755, &why), ENOTDIR);
	FAILS(nfsc_mkdir(view_with(client, "uid=4242,gid=4242"), NULL, "a/x", 0, 0755, &why),
	      EACCES);
}

START_TEST(unlink_and_rmdir_act_on_the_name)
{
	begin("directory/ directory/file link>directory");
	FAILS(nfsc_unlink(client, NULL, "directory", 0, &why), EISDIR);
	FAILS(nfsc_unlink(client, NULL, "directory/file/", 0, &why), ENOTDIR);
	FAILS(nfsc_rmdir(client, NULL, "directory", 0, &why), ENOTEMPTY);
	FAILS(nfsc_rmdir(client, NULL, "directory/.", 0, &why), EINVAL);
	FAILS(nfsc_rmdir(client, NULL, "link", 0, &why), ENOTDIR);
	OK(nfsc_unlink(client, NULL, "link", 0, &why));
	nfsc_node *node = MUST(nfsc_lookup(client, NULL, "directory/file", 0, NULL, &why));
	FAILS(nfsc_rmdir(client, NULL, nfsc_node_export(node), 0, &why), EBUSY);
	OK(nfsc_unlink(client, node, "", 0, &why));
	nfsc_node_unref(node);
	FAILS(nfsc_unlink(client, NULL, "directory/file", 0, &why), ENOENT);
	OK(nfsc_rmdir(client, NULL, "directory/", 0, &why));
	FAILS(nfsc_rmdir(client, NULL, "directory", 0, &why), ENOENT);
}

START_TEST(rename_replaces)
{
	begin("one two a/ a/file b/ full/ full/file");
	OK(nfsc_rename(client, NULL, "one", NULL, "two", 0, &why));
	fixture_assert_holds("two", "one", 3);
	FAILS(nfsc_rename(client, NULL, "one", NULL, "two", 0, &why), ENOENT);
	FAILS(nfsc_rename(client, NULL, "two", NULL, "new/", 0, &why), ENOTDIR);
	FAILS(nfsc_rename(client, NULL, "a", NULL, "a/inner", 0, &why), EINVAL);
	FAILS(nfsc_rename(client, NULL, "a", NULL, "full", 0, &why), ENOTEMPTY);
	OK(nfsc_rename(client, NULL, "a", NULL, "b", 0, &why));
	FAILS(nfsc_stat(client, NULL, "a/file", 0, &attrs, &why), ENOENT);
	ck_assert_uint_eq(attrs_of(client, "b/file").size, strlen("a/file"));
}

START_TEST(an_export_is_the_same_however_it_was_entered)
{
	make_tree(client_with(NULL), "directory/ file");
	client = client_with(NULL);
	FAILS(nfsc_lookup(client, NULL, "directory/absent", 0, NULL, &why), ENOENT);
	nfsc_node *directory = MUST(nfsc_lookup(client, NULL, "directory", 0, NULL, &why));
	usleep(1100 * 1000); /* for the cache of look-ups */
	attrs_of(client, "file");
	OK(nfsc_rename(client, NULL, "file", directory, "moved", 0, &why));
	nfsc_node_unref(directory);
}

START_TEST(links_and_special_files)
{
	nfsc_attrs model = {NFSC_TYPE_SOCKET, .mode = 0666};
	begin("file directory/ link>file");
	OK(nfsc_link(client, NULL, "file", NULL, "directory/twin", 0, &why));
	ck_assert_uint_eq(attrs_of(client, "file").nlink, 2);
	OK(nfsc_link(client, NULL, "link", NULL, "link2", 0, &why));
	GIVES_TEXT(nfsc_readlink(client, NULL, "link2", 0, &why), "file");
	FAILS(nfsc_link(client, NULL, "file", NULL, "link", 0, &why), EEXIST);
	FAILS(nfsc_link(client, NULL, "file", NULL, "new/", 0, &why), ENOENT);
	FAILS(nfsc_link(client, NULL, "directory", NULL, "new", 0, &why), EPERM);
	FAILS(nfsc_link(client, NULL, "absent", NULL, "new", 0, &why), ENOENT);
	FAILS(nfsc_symlink(client, NULL, "link", 0, "other", &why), EEXIST);
	FAILS(nfsc_symlink(client, NULL, "new", 0, "", &why), ENOENT);
	OK(nfsc_mknod(client, NULL, "socket", 0, &model, &why));
	attrs = attrs_of(client, "socket");
	ck_assert(attrs.type == NFSC_TYPE_SOCKET && attrs.mode == 0666);
	FAILS(nfsc_mknod(client, NULL, "socket", 0, &model, &why), EEXIST);
	/* Only a server with the privilege can make one. */
	model = (nfsc_attrs){NFSC_TYPE_CHAR, .mode = 0600, .major = 1, .minor = 3};
	if (nfsc_mknod(client, NULL, "device", 0, &model, &why) < 0) {
		ck_assert_int_eq(why.code, EPERM);
		return;
	}
	attrs = attrs_of(client, "device");
	ck_assert(attrs.type == NFSC_TYPE_CHAR && attrs.major == 1 && attrs.minor == 3);
}

START_TEST(the_file_system_and_its_exports_are_described)
{
	const nfsc_export *item;
	nfsc_pathconf rules;
	nfsc_limits limits;
	nfsc_space space;
	const char *previous = "";
	size_t holders = 0;
	begin("file");
	OK(nfsc_get_space(client, NULL, "file", 0, &space, &why));
	ck_assert(space.total_bytes > space.free_bytes &&
	          space.free_bytes >= space.available_bytes);
	OK(nfsc_get_limits(client, NULL, "", 0, &limits, &why));
	ck_assert(limits.write_max >= 4096 && limits.file_size_max > UINT32_MAX);
	OK(nfsc_get_pathconf(client, NULL, "", 0, &rules, &why));
	ck_assert(rules.name_max >= 255 && rules.link_max > 1 && !rules.case_insensitive);
	FAILS(nfsc_get_space(client, NULL, "absent", 0, &space, &why), ENOENT);
	for (size_t i = 0; nfsc_get_export(client, i, &item, &why) > 0;
	     previous = item->path, i++) {
		ck_assert_str_lt(previous, item->path);
		ck_assert_ptr_nonnull(item->clients);
		holders += strncmp(fixture_remote_path(), item->path, strlen(item->path)) == 0;
	}
	ck_assert_uint_ge(holders, 1);
	GIVES(nfsc_get_export(client, SIZE_MAX, &item, &why), 0);
}

int main(void)
{
	return FIXTURE_RUN(stat_follows_and_lstat_does_not, paths_resolve_as_posix_says,
	                   forty_symlinks_are_the_limit, beneath_never_leaves_the_node,
	                   names_are_bytes_of_bounded_length, access_tells_each_of_six_rights,
	                   owner_mode_size_and_times_change_together,
	                   each_time_is_left_given_or_the_servers,
	                   the_ctime_guard_holds_a_change_back, mkdir_with_and_without_parents,
	                   unlink_and_rmdir_act_on_the_name, rename_replaces,
	                   an_export_is_the_same_however_it_was_entered, links_and_special_files,
	                   the_file_system_and_its_exports_are_described);
}
