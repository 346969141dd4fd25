/* Misuse gets an error, never a crash, and sends nothing. */
#include "api.h"

#include <nfsclient/nfs3.h>

#define UNKNOWN_FLAG (UINT32_C(1) << 31)

static nfsc_attrs attrs;
static char byte;

START_TEST(what_releases_or_only_lends_takes_null)
{
	nfsc_free(NULL);
	nfsc_cancel(NULL);
	nfsc_resume(NULL);
	nfsc_options_free(NULL);
	nfsc_location_free(NULL);
	nfsc_node_unref(NULL);
	nfsc_abandon(NULL);
	nfsc_walk_free(NULL);
	nfsc_closedir(NULL);
	nfsc_matches_free(NULL);
	nfsc_loop_free(NULL);
	OK(nfsc_close(NULL, &why));
	ck_assert(!nfsc_options_get(NULL, "uid") && !nfsc_is_location(NULL));
	ck_assert(!nfsc_location_host(NULL) && !nfsc_location_path(NULL));
	ck_assert(!nfsc_location_pattern(NULL) && !nfsc_location_options(NULL));
	ck_assert(!nfsc_node_ref(NULL) && !nfsc_node_path(NULL) && !nfsc_node_handle(NULL));
	ck_assert(!nfsc_node_export(NULL) && !nfsc_file_node(NULL) && !nfsc_file_attrs(NULL));
	ck_assert(!nfsc_matches_get(NULL, 0) && !nfsc_walk_judge(NULL, "name", NULL));
	ck_assert_int_eq(nfsc_loop_fd(NULL), -EINVAL);
	ck_assert_uint_eq(nfsc_escape(NULL, 0, NULL), 0);
	ck_assert_str_eq(nfsc_version(), PACKAGE_VERSION);
	ck_assert_int_eq(nfsc_error_set(NULL, EDOM, NULL), -EDOM);
}

START_TEST(options_and_locations)
{
	nfsc_options *options = MUST(nfsc_options_new(&why));
	nfsc_location *location = MUST(nfsc_location_parse("host:/path", &why));
	MISUSE(nfsc_options_set(NULL, "uid", "1", &why));
	MISUSE(nfsc_options_set(options, NULL, "1", &why));
	MISUSE(nfsc_options_set(options, "uid", NULL, &why));
	MISUSE(nfsc_options_set(options, "colour", "red", &why));
	MISUSE(nfsc_options_parse(NULL, "", &why));
	MISUSE(nfsc_options_parse(options, NULL, &why));
	MISUSE(nfsc_options_merge(NULL, options, &why));
	MISUSE(nfsc_options_merge(options, NULL, &why));
	MISUSE(nfsc_options_set_log(NULL, NFSC_LOG_INFO, NULL, NULL, &why));
	MISUSE(nfsc_options_set_log(options, NFSC_LOG_TRACE + 1, NULL, NULL, &why));
	ck_assert_ptr_null(nfsc_options_get(options, NULL));
	MISUSE(nfsc_parse_size(NULL, &attrs.size, &why));
	MISUSE(nfsc_parse_size("1", NULL, &why));
	MISUSE(nfsc_location_parse(NULL, &why));
	MISUSE(nfsc_location_url(NULL, "/", &why));
	MISUSE(nfsc_location_url(location, "relative", &why));
	nfsc_location_free(location);
	nfsc_options_free(options);
}

START_TEST(clients)
{
	nfsc *client = client_with(NULL);
	const nfsc_export *item;
	MISUSE(nfsc_new(NULL, NULL, &why));
	MISUSE(nfsc_new("local/path", NULL, &why));
	MISUSE(nfsc_view(NULL, NULL, &why));
	MISUSE(nfsc_view_at(NULL, NULL, NULL, &why));
	MISUSE(nfsc_get_counters(NULL, &(nfsc_counters){0}, &why));
	MISUSE(nfsc_get_counters(client, NULL, &why));
	MISUSE(nfsc_get_connections(NULL, NULL, 0, &why));
	MISUSE(nfsc_get_connections(client, NULL, 1, &why));
	MISUSE(nfsc_diagnose(NULL, 0, &(nfsc_step){0}, &why));
	MISUSE(nfsc_diagnose(client, 0, NULL, &why));
	MISUSE(nfsc_get_export(NULL, 0, &item, &why));
	MISUSE(nfsc_get_export(client, 0, NULL, &why));
	MISUSE(nfsc_node_from_handle(NULL, &(nfsc_handle){.size = 1}, &why));
	MISUSE(nfsc_node_from_handle(client, NULL, &why));
	MISUSE(nfsc_node_from_handle(client, &(nfsc_handle){.size = 0}, &why));
	MISUSE(nfsc_node_from_handle(client, &(nfsc_handle){.size = NFSC_HANDLE_MAX + 1}, &why));
	ck_assert_uint_eq(fixture_calls(NULL, NULL), 0);
}

/* Every function that takes a path and flags, with one of these four wrong. */
static void misuse_path(nfsc *client, nfsc_node *at, const char *path, uint32_t flags)
{
	MISUSE(nfsc_lookup(client, at, path, flags, NULL, &why));
	MISUSE(nfsc_stat(client, at, path, flags, &attrs, &why));
	MISUSE(nfsc_access(client, at, path, flags, NFSC_MAY_READ, &why));
	MISUSE(nfsc_setattr(client, at, path, flags, &(nfsc_change){0}, &why));
	MISUSE(nfsc_realpath(client, at, path, flags, &why));
	MISUSE(nfsc_readlink(client, at, path, flags, &why));
	MISUSE(nfsc_mkdir(client, at, path, flags, 0, &why));
	MISUSE(nfsc_symlink(client, at, path, flags, "target", &why));
	MISUSE(nfsc_mknod(client, at, path, flags, &(nfsc_attrs){.type = NFSC_TYPE_FIFO}, &why));
	MISUSE(nfsc_unlink(client, at, path, flags, &why));
	MISUSE(nfsc_rmdir(client, at, path, flags, &why));
	MISUSE(nfsc_rename(client, at, path, NULL, "name", flags, &why));
	MISUSE(nfsc_rename(client, NULL, "name", at, path, flags, &why));
	MISUSE(nfsc_link(client, at, path, NULL, "name", flags, &why));
	MISUSE(nfsc_link(client, NULL, "name", at, path, flags, &why));
	MISUSE(nfsc_get_space(client, at, path, flags, &(nfsc_space){0}, &why));
	MISUSE(nfsc_get_limits(client, at, path, flags, &(nfsc_limits){0}, &why));
	MISUSE(nfsc_get_pathconf(client, at, path, flags, &(nfsc_pathconf){0}, &why));
	MISUSE(nfsc_open(client, at, path, flags | NFSC_READ, 0, &why));
	MISUSE(nfsc_glob(client, at, path, flags, &why));
	MISUSE(nfsc_opendir(client, at, path, flags, NULL, &why));
}

START_TEST(paths)
{
	nfsc *client = client_with(NULL);
	nfsc_node *foreign =
		MUST(nfsc_node_from_handle(client_with(NULL), &(nfsc_handle){.size = 1}, &why));
	misuse_path(NULL, NULL, "name", 0);
	misuse_path(client, NULL, NULL, 0);
	misuse_path(client, NULL, "name", UNKNOWN_FLAG);
	misuse_path(client, foreign, "name", 0);
	MISUSE(nfsc_view_at(client, foreign, NULL, &why));
	nfsc_node_unref(foreign);
	MISUSE(nfsc_stat(client, NULL, "", 0, NULL, &why));
	MISUSE(nfsc_stat(client, NULL, "", NFSC_PARENTS, &attrs, &why));
	MISUSE(nfsc_access(client, NULL, "", 0, NFSC_MAY_EXECUTE << 1, &why));
	MISUSE(nfsc_setattr(client, NULL, "", 0, NULL, &why));
	MISUSE(nfsc_mkdir(client, NULL, "name", 0, 010000, &why));
	MISUSE(nfsc_symlink(client, NULL, "name", 0, NULL, &why));
	MISUSE(nfsc_mknod(client, NULL, "name", 0, NULL, &why));
	MISUSE(nfsc_mknod(client, NULL, "name", 0, &(nfsc_attrs){.type = NFSC_TYPE_FILE}, &why));
	MISUSE(nfsc_get_space(client, NULL, "", 0, NULL, &why));
	MISUSE(nfsc_get_limits(client, NULL, "", 0, NULL, &why));
	MISUSE(nfsc_get_pathconf(client, NULL, "", 0, NULL, &why));
	MISUSE(nfsc_open(client, NULL, "name", 0, 0, &why));
	MISUSE(nfsc_open(client, NULL, "name", NFSC_READ | NFSC_TRUNCATE, 0, &why));
	MISUSE(nfsc_open(client, NULL, "name", NFSC_WRITE | NFSC_EXCLUSIVE, 0, &why));
	MISUSE(nfsc_open(client, NULL, "name", NFSC_WRITE | NFSC_CREATE, 010000, &why));
	ck_assert_uint_eq(fixture_calls(NULL, NULL), 0);
}

START_TEST(changes_that_make_no_sense)
{
	const nfsc_change changes[] = {{.set = UNKNOWN_FLAG},
	                               {NFSC_SET_MODE, .mode = 010000},
	                               {.set = NFSC_SET_MTIME | NFSC_SET_MTIME_NOW},
	                               {NFSC_SET_ATIME, .atime = {0, 1000000000}},
	                               {NFSC_SET_MTIME, .mtime = {0, -1}}};
	nfsc *client = client_with(NULL);
	for (size_t i = 0; i < COUNT_OF(changes); i++)
		MISUSE(nfsc_setattr(client, NULL, "", 0, &changes[i], &why));
	ck_assert_uint_eq(fixture_calls("SETATTR", NULL), 0);
}

static int sink(void *context, const void *bytes, size_t size)
{
	ck_abort_msg("%p was given %zu bytes at %p", context, size, bytes);
	return 0;
}

static int64_t greedy_source(void *context, void *buffer, size_t size)
{
	(void)context, (void)buffer;
	return (int64_t)size + 1;
}

static void never_done(void *context, int64_t result, const nfsc_error *error)
{
	ck_abort_msg("%p completed with %d and %p", context, (int)result, (const void *)error);
}

/* Each way to read one and write the other fails so; the last two are for a bad offset too. */
static void misuse_files(nfsc_file *from, nfsc_file *to, void *buffer, uint64_t offset, int code)
{
	nfsc_loop *loop = MUST(nfsc_loop_new(0, &why));
	nfsc_iovec vector = {buffer, 1};
	FAILS(nfsc_pread(from, buffer, 1, offset, &why), code);
	FAILS(nfsc_preadv(from, &vector, 1, offset, &why), code);
	FAILS(nfsc_pwrite(to, buffer, 1, offset, &why), code);
	FAILS(nfsc_pwritev(to, &vector, 1, offset, &why), code);
	FAILS(nfsc_loop_read(loop, from, &vector, 1, offset, never_done, NULL, &why), code);
	FAILS(nfsc_loop_write(loop, to, &vector, 1, offset, never_done, NULL, &why), code);
	nfsc_loop_free(loop);
	FAILS(nfsc_pread_to(from, buffer ? sink : NULL, NULL, 1, offset, &why), code);
	FAILS(nfsc_pwrite_from(to, buffer ? greedy_source : NULL, NULL, 1, offset, &why), code);
	if (offset > 0)
		return;
	FAILS(nfsc_read(from, buffer, 1, &why), code);
	FAILS(nfsc_readv(from, &vector, 1, &why), code);
	FAILS(nfsc_write(to, buffer, 1, &why), code);
	FAILS(nfsc_writev(to, &vector, 1, &why), code);
	ck_assert_int_eq(why.kind, NFSC_KIND_USAGE);
}

START_TEST(files)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "file");
	nfsc_file *reader = open_file(client, "file", NFSC_READ);
	nfsc_file *writer = open_file(client, "file", NFSC_WRITE);
	misuse_files(NULL, NULL, &byte, 0, EINVAL);
	misuse_files(reader, writer, NULL, 0, EINVAL);
	misuse_files(writer, reader, &byte, 0, EBADF);
	misuse_files(reader, writer, &byte, UINT64_MAX, EOVERFLOW);
	FAILS(nfsc_pwrite(writer, "xy", 2, INT64_MAX - 1, &why), EOVERFLOW);
	MISUSE(nfsc_readv(reader, NULL, 1, &why));
	FAILS(nfsc_pwrite_from(writer, greedy_source, NULL, 1, 0, &why), EINVAL);
	MISUSE(nfsc_seek(NULL, 0, NFSC_SEEK_SET, &why));
	MISUSE(nfsc_seek(reader, 0, NFSC_SEEK_HOLE + 1, &why));
	MISUSE(nfsc_seek(reader, INT64_MIN, NFSC_SEEK_CURRENT, &why));
	FAILS(nfsc_seek(reader, INT64_MAX, NFSC_SEEK_END, &why), EOVERFLOW);
	GIVES(nfsc_seek(reader, 0, NFSC_SEEK_CURRENT, &why), 0);
	MISUSE(nfsc_fsync(NULL, &why));
	MISUSE(nfsc_ftruncate(NULL, 0, &why));
	FAILS(nfsc_ftruncate(reader, 0, &why), EBADF);
	MISUSE(nfsc_ftruncate(writer, UINT64_MAX, &why));
	MISUSE(nfsc_fsetattr(NULL, &(nfsc_change){0}, &why));
	MISUSE(nfsc_fsetattr(writer, NULL, &why));
	MISUSE(nfsc_fstat(NULL, &attrs, &why));
	MISUSE(nfsc_fstat(reader, NULL, &why));
	MISUSE(nfsc_check_unchanged(NULL, &why));
	OK(nfsc_close(reader, &why));
	OK(nfsc_close(writer, &why));
	fixture_assert_holds("file", "file", 4);
}

static int64_t idle_job(void *context, nfsc_error *error)
{
	return nfsc_error_set(error, EDOM, context);
}

START_TEST(walks_and_loops)
{
	nfsc_walk *walk = MUST(nfsc_walk_new(0, &why));
	nfsc_dir *dir = MUST(nfsc_opendir(client_with(NULL), NULL, "", 0, NULL, &why));
	nfsc_loop *loop = MUST(nfsc_loop_new(0, &why));
	const nfsc_entry *entry;
	MISUSE(nfsc_walk_new(UNKNOWN_FLAG, &why));
	MISUSE(nfsc_walk_include(NULL, "*", &why));
	MISUSE(nfsc_walk_include(walk, "/", &why));
	MISUSE(nfsc_walk_exclude(walk, NULL, &why));
	MISUSE(nfsc_walk_type(NULL, NFSC_TYPE_FILE, &why));
	MISUSE(nfsc_walk_type(walk, NFSC_TYPE_FIFO + 1, &why));
	MISUSE(nfsc_walk_max_depth(NULL, 1, &why));
	MISUSE(nfsc_walk_newer(NULL, attrs.mtime, &why));
	MISUSE(nfsc_walk_older(NULL, attrs.mtime, &why));
	MISUSE(nfsc_walk_filter(NULL, NULL, NULL, &why));
	ck_assert_int_eq(nfsc_walk_judge(walk, NULL, NULL), 0);
	MISUSE(nfsc_readdir(NULL, &entry, &why));
	MISUSE(nfsc_readdir(dir, NULL, &why));
	MISUSE(nfsc_loop_new(UINT32_MAX, &why));
	MISUSE(nfsc_loop_dispatch(NULL, &why));
	MISUSE(nfsc_loop_submit(NULL, idle_job, never_done, NULL, &why));
	MISUSE(nfsc_loop_submit(loop, NULL, never_done, NULL, &why));
	MISUSE(nfsc_loop_submit(loop, idle_job, NULL, NULL, &why));
	MISUSE(nfsc_loop_read(NULL, NULL, NULL, 0, 0, never_done, NULL, &why));
	MISUSE(nfsc_loop_write(loop, NULL, NULL, 0, 0, NULL, NULL, &why));
	MISUSE(nfsc_loop_cancel(NULL, 1, &why));
	MISUSE(nfsc_loop_cancel(loop, 0, &why));
	MISUSE(nfsc_loop_cancel(loop, 1, &why));
	nfsc_loop_free(loop);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
}

static int skip_entry(void *context, const nfsc_nfs3_entry *entry)
{
	return context == entry;
}

/* Every procedure that takes a handle, with one of these four wrong. */
static void misuse_handle(nfsc *client, const nfsc_handle *handle, uint32_t flags, void *reply)
{
	const nfsc_nfs3_page page = {.maxcount = 4096};
	MISUSE(nfsc_nfs3_getattr(client, handle, flags, reply, &why));
	MISUSE(nfsc_nfs3_setattr(client, handle, flags, &(nfsc_change){0}, reply, &why));
	MISUSE(nfsc_nfs3_lookup(client, handle, "n", flags, reply, &why));
	MISUSE(nfsc_nfs3_access(client, handle, flags, 0, reply, &why));
	MISUSE(nfsc_nfs3_readlink(client, handle, flags, reply, &why));
	MISUSE(nfsc_nfs3_read(client, handle, flags, &byte, 1, 0, reply, &why));
	MISUSE(nfsc_nfs3_write(client, handle, flags, &byte, 1, 0, 0, reply, &why));
	MISUSE(nfsc_nfs3_create(client, handle, "n", flags, 0, NULL, 0, reply, &why));
	MISUSE(nfsc_nfs3_mkdir(client, handle, "n", flags, NULL, reply, &why));
	MISUSE(nfsc_nfs3_symlink(client, handle, "n", flags, "t", NULL, reply, &why));
	MISUSE(nfsc_nfs3_mknod(client, handle, "n", flags, NFSC_TYPE_FIFO, 0, 0, NULL, reply,
	                       &why));
	MISUSE(nfsc_nfs3_remove(client, handle, "n", flags, reply, &why));
	MISUSE(nfsc_nfs3_rmdir(client, handle, "n", flags, reply, &why));
	MISUSE(nfsc_nfs3_rename(client, handle, "n", handle, "m", flags, reply, &why));
	MISUSE(nfsc_nfs3_link(client, handle, handle, "n", flags, reply, &why));
	MISUSE(nfsc_nfs3_readdir(client, handle, flags, &page, skip_entry, NULL, reply, &why));
	MISUSE(nfsc_nfs3_readdirplus(client, handle, flags, &page, skip_entry, NULL, reply, &why));
	MISUSE(nfsc_nfs3_fsstat(client, handle, flags, reply, &why));
	MISUSE(nfsc_nfs3_fsinfo(client, handle, flags, reply, &why));
	MISUSE(nfsc_nfs3_pathconf(client, handle, flags, reply, &why));
	MISUSE(nfsc_nfs3_commit(client, handle, flags, 0, 0, reply, &why));
}

START_TEST(procedures)
{
	const nfsc_handle good = {.size = 8}, huge = {.size = NFSC_HANDLE_MAX};
	nfsc *client = client_with(NULL);
	void *reply = MUST(malloc(sizeof(nfsc_nfs3_readlink_reply))); /* the largest */
	misuse_handle(NULL, &good, 0, reply);
	misuse_handle(client, NULL, 0, reply);
	misuse_handle(client, &huge, 0, reply);
	misuse_handle(client, &good, UNKNOWN_FLAG, reply);
	misuse_handle(client, &good, 0, NULL);
	MISUSE(nfsc_nfs3_null(NULL, 0, reply, &why));
	MISUSE(nfsc_nfs3_setattr(client, &good, 0, NULL, reply, &why));
	MISUSE(nfsc_nfs3_lookup(client, &good, NULL, 0, reply, &why));
	MISUSE(nfsc_nfs3_access(client, &good, 0, UNKNOWN_FLAG, reply, &why));
	MISUSE(nfsc_nfs3_read(client, &good, 0, NULL, 1, 0, reply, &why));
	MISUSE(nfsc_nfs3_read(client, &good, 0, &byte, MIB + 1, 0, reply, &why));
	MISUSE(nfsc_nfs3_write(client, &good, 0, &byte, MIB + 1, 0, 0, reply, &why));
	MISUSE(nfsc_nfs3_write(client, &good, 0, &byte, 1, 0, 3, reply, &why));
	MISUSE(nfsc_nfs3_create(client, &good, "n", 0, 3, NULL, 0, reply, &why));
	MISUSE(nfsc_nfs3_mkdir(client, &good, "n", 0, &(nfsc_change){.set = NFSC_SET_IF_CTIME},
	                       reply, &why));
	MISUSE(nfsc_nfs3_symlink(client, &good, "n", 0, NULL, NULL, reply, &why));
	MISUSE(nfsc_nfs3_mknod(client, &good, "n", 0, NFSC_TYPE_FILE, 0, 0, NULL, reply, &why));
	MISUSE(nfsc_nfs3_readdir(client, &good, 0, NULL, skip_entry, NULL, reply, &why));
	MISUSE(nfsc_nfs3_readdir(client, &good, 0, &(nfsc_nfs3_page){0}, NULL, NULL, reply, &why));
	free(reply);
	ck_assert_uint_eq(fixture_calls(NULL, NULL), 0);
}

START_TEST(the_error_may_be_null)
{
	nfsc *client = client_with("readonly");
	ck_assert(!nfsc_new("nfs://", NULL, NULL) && !nfsc_new("nfs://host/?uid=x", NULL, NULL));
	ck_assert(!nfsc_open(client, NULL, "absent", NFSC_READ, 0, NULL));
	ck_assert(!nfsc_open(client, NULL, "absent", NFSC_WRITE, 0, NULL));
	ck_assert(!nfsc_glob(client, NULL, "*", 0, NULL));
	ck_assert_int_eq(nfsc_mkdir(client, NULL, "a/b", NFSC_PARENTS, 0, NULL), -EROFS);
	ck_assert_int_eq(nfsc_rename(client, NULL, "a", NULL, "b", 0, NULL), -ENOENT);
	fixture_fault("LIST status=IO");
	ck_assert(!nfsc_opendir(client, NULL, "", 0, NULL, NULL));
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(what_releases_or_only_lends_takes_null, options_and_locations,
	                            clients, paths, changes_that_make_no_sense, files,
	                            walks_and_loops, procedures, the_error_may_be_null);
}
