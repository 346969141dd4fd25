/* What a client starts from and keeps, and what its views share. */
#include "api.h"

#include <poll.h>

START_TEST(a_client_starts_from_a_saved_handle_without_mount)
{
	nfsc *first = client_with(NULL);
	make_tree(first, "top/ top/sub/ top/sub/file top/link>sub/file other");
	nfsc_handle directory = handle_of(first, "top"), single = handle_of(first, "other");
	fixture_wait_for("UMNT", 1);
	fixture_forget_calls();
	nfsc *bare = client_of(fixture_url_at("127.0.0.1", "", NULL));
	nfsc_node *node = MUST(nfsc_node_from_handle(bare, &directory, &why));
	ck_assert(strcmp(nfsc_node_path(node), ".") == 0 && !nfsc_node_export(node));
	ck_assert_uint_eq(fixture_calls(NULL, NULL), 0);
	nfsc *view = MUST(nfsc_view_at(bare, node, NULL, &why));
	nfsc_node_unref(node);
	nfsc_file *file = open_file(view, "link", NFSC_READ);
	assert_reads(file, "top/sub/file", 12, 0);
	OK(nfsc_close(file, &why));
	make_tree(view, "new");
	OK(nfsc_rename(view, NULL, "new", NULL, "sub/new", 0, &why));
	nfsc_matches_free(MUST(nfsc_glob(view, NULL, "*/n*", 0, &why)));
	ck_assert_uint_eq(attrs_of(view, "../other").size, 5);
	FAILS(nfsc_lookup(view, NULL, "../other", NFSC_BENEATH, NULL, &why), EXDEV);
	FAILS(nfsc_rmdir(view, NULL, "", 0, &why), EBUSY);
	node = MUST(nfsc_node_from_handle(view, &single, &why));
	file = MUST(nfsc_open(view, node, "", NFSC_READ | NFSC_WRITE, 0, &why));
	GIVES(nfsc_write(file, "O", 1, &why), 1);
	OK(nfsc_close(file, &why));
	fixture_assert_holds("other", "Other", 5);
	ck_assert_uint_eq(fixture_calls("mount", NULL), 0);
	OK(nfsc_unlink(first, NULL, "other", 0, &why));
	FAILS(nfsc_open(view, node, "", NFSC_READ, 0, &why), ESTALE);
	nfsc_node_unref(node);
	nfsc_free(view);
}

START_TEST(views_have_identities_on_the_same_connections)
{
	nfsc *client = client_with("uid=1&gid=2&groups=3:4&nconnect=1");
	attrs_of(client, "");
	uint64_t connection = last_call("GETATTR")->connection;
	ck_assert_str_eq(last_call("GETATTR")->groups, "3:4");
	make_tree(view_with(client, "uid=5,gid=6"), "file");
	const struct fixture_call *call = last_call("WRITE");
	ck_assert(call->uid == 5 && call->gid == 6 && call->connection == connection);
	ck_assert_ptr_null(strchr(call->groups, '3'));
	ck_assert_uint_eq(attrs_of(view_with(client, "sec=none"), "file").uid, 5);
	ck_assert_uint_eq(last_call("LOOKUP")->flavor, 0);
	attrs_of(client, "file");
	ck_assert_uint_eq(last_call("LOOKUP")->uid, 1);
	ck_assert_uint_eq(fixture_calls("MNT", NULL), 1);
}

START_TEST(look_ups_are_cached_for_each_identity)
{
	nfsc *client = client_with("uid=0");
	make_tree(client, "shut/ shut/open/ shut/open/file");
	set_mode(client, "shut", 0700);
	fixture_forget_calls();
	for (int i = 0; i < 20; i++)
		attrs_of(client, "shut/open/file");
	ck_assert_uint_lt(fixture_calls("LOOKUP", NULL), 40);
	FAILS(nfsc_lookup(view_with(client, "uid=4242,gid=4242"), NULL, "shut/open/file", 0, NULL,
	                  &why),
	      EACCES);
}

static uint64_t size_when_opened(nfsc *client, const char *path)
{
	nfsc_file *file = open_file(client, path, NFSC_READ);
	uint64_t size = nfsc_file_attrs(file)->size;
	nfsc_abandon(file);
	return size;
}

START_TEST(a_directory_is_cached_briefly_and_a_file_never)
{
	nfsc *client = client_with(NULL);
	fixture_mkdir("d");
	fixture_put("d/file", "1", 1);
	ck_assert_uint_eq(size_when_opened(client, "d/file"), 1);
	fixture_put("d/file", "22", 2);
	ck_assert_uint_eq(size_when_opened(client, "d/file"), 2);

	ck_assert_int_eq(rename(fixture_path("d"), fixture_path("old")), 0);
	fixture_mkdir("d");
	fixture_put("d/file", "333", 3);
	poll(NULL, 0, 1050);
	ck_assert_uint_eq(size_when_opened(client, "d/file"), 3);
}

START_TEST(a_view_has_its_own_timeout)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "slow");
	fixture_fault("LOOKUP drop=call");
	FAILS(nfsc_lookup(view_with(client, "timeout=0.2"), NULL, "slow", 0, NULL, &why),
	      ETIMEDOUT);
	ck_assert_int_eq(why.kind, NFSC_KIND_UNREACHABLE);
	fixture_command("clear");
	fixture_fault("LOOKUP delay=300");
	ck_assert_uint_eq(attrs_of(client, "slow").size, 4);
}

START_TEST(neither_a_url_nor_a_view_lifts_readonly)
{
	nfsc_options *options = MUST(nfsc_options_new(&why));
	OK(nfsc_options_set(options, "readonly", NULL, &why));
	nfsc *client = MUST(nfsc_new(fixture_url("readonly=no"), options, &why));
	OK(nfsc_options_set(options, "nconnect", "2", &why));
	MISUSE(nfsc_view(client, options, &why));
	nfsc_options_free(options);
	FAILS(nfsc_mkdir(client, NULL, "new", 0, 0755, &why), EROFS);
	FAILS(nfsc_mkdir(view_with(client, "readonly=no"), NULL, "new", 0, 0755, &why), EROFS);
	ck_assert_uint_eq(fixture_calls("MKDIR", NULL), 0);
	nfsc_free(client);
}

START_TEST(exports_nest_and_have_directories_above_them)
{
	fixture_mkdir("one");
	fixture_mkdir("two");
	FIXTURE_SERVE("--export=/srv/one,dir=one", "--export=/srv/one/nested,dir=two");
	nfsc *client = client_of(fixture_url_at("127.0.0.1", "/srv", NULL));
	make_tree(client, "one/file one/nested/file");
	fixture_assert_holds("two/file", "one/nested/file", 15);
	nfsc_node *node = MUST(nfsc_lookup(client, NULL, "", 0, NULL, &why));
	ck_assert(nfsc_node_handle(node)->size == 0 && !nfsc_node_export(node));
	nfsc_node_unref(node);
	FAILS(nfsc_rename(client, NULL, "one/file", NULL, "one/nested/moved", 0, &why), EXDEV);
	FAILS(nfsc_setattr(client, NULL, "", 0, &(nfsc_change){.set = NFSC_SET_MODE}, &why),
	      EACCES);
	GIVES(nfsc_access(client, NULL, "", 0, NFSC_MAY_READ | NFSC_MAY_MODIFY, &why),
	      NFSC_MAY_READ);
	nfsc_matches *matches = MUST(nfsc_glob(client, NULL, "/*/o*/f*", 0, &why));
	ck_assert_str_eq(nfsc_matches_get(matches, 0)->path, "/srv/one/file");
	nfsc_matches_free(matches);
}

START_TEST(a_server_may_have_no_export_list)
{
	const nfsc_export *item;
	fixture_fault("EXPORT reject=PROC_UNAVAIL");
	FAILS(nfsc_get_export(client_with(NULL), 0, &item, &why), ENOTSUP);
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		a_client_starts_from_a_saved_handle_without_mount,
		views_have_identities_on_the_same_connections,
		look_ups_are_cached_for_each_identity,
		a_directory_is_cached_briefly_and_a_file_never, a_view_has_its_own_timeout,
		neither_a_url_nor_a_view_lifts_readonly,
		exports_nest_and_have_directories_above_them, a_server_may_have_no_export_list);
}
