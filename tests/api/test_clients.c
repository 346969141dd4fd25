/* Saved handles, views, and what a client tells about itself. */
#include "api.h"

#include <nfsclient/nfs3.h>
#include <stdatomic.h>

static const struct fixture_call *last_call(const char *name)
{
	const struct fixture_call *calls;
	size_t count = fixture_calls(name, &calls);
	ck_assert_msg(count > 0, "no %s came", name);
	return &calls[count - 1];
}

START_TEST(a_client_starts_from_a_saved_handle_without_mount)
{
	nfsc *first = client_with(NULL);
	make_tree(first, "top/ top/sub/ top/sub/file top/link>sub/file other");
	nfsc_handle folder = handle_of(first, "top"), single = handle_of(first, "other");
	fixture_wait_for("UMNT", 1);
	fixture_forget_calls();
	nfsc *bare = client_of(fixture_url_at("127.0.0.1", "", NULL));
	nfsc_node *node = MUST(nfsc_node_from_handle(bare, &folder, &why));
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

START_TEST(exports_nest_and_have_folders_above_them)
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

static void count_line(void *context, int level, const char *line)
{
	if (line[0] && !strchr(line, '\n'))
		((atomic_int *)context)[level]++;
}

START_TEST(the_log_has_two_levels)
{
	for (int level = 0; level <= NFSC_LOG_TRACE; level++) {
		atomic_int lines[NFSC_LOG_TRACE + 1] = {0};
		nfsc_options *options = MUST(nfsc_options_new(&why));
		OK(nfsc_options_set_log(options, level, count_line, lines, &why));
		nfsc *client = MUST(nfsc_new(fixture_url(NULL), options, &why));
		nfsc_options_free(options);
		for (int i = 0; i < 20; i++)
			attrs_of(client, "");
		nfsc_free(client);
		ck_assert((lines[NFSC_LOG_INFO] > 0) == (level > 0) && lines[NFSC_LOG_INFO] < 20);
		ck_assert(level == NFSC_LOG_TRACE ? lines[level] >= 20
		                                  : lines[NFSC_LOG_TRACE] == 0);
	}
}

START_TEST(counters_total_a_client_and_its_views)
{
	nfsc *client = client_with(NULL);
	nfsc_counters before, after;
	OK(nfsc_get_counters(client, &before, &why));
	ck_assert(before.calls == 0 && before.connections == 0 && before.rtt_mean_ns == 0);
	attrs_of(client, "");
	OK(nfsc_get_counters(client, &before, &why));
	fixture_fault("WRITE nth=1 cut=before");
	nfsc_file *file = create_file(view_with(client, "uid=7"), "file", 0);
	GIVES(nfsc_write(file, fixture_bytes(9000, 1), 9000, &why), 9000);
	assert_reads(file, fixture_bytes(9000, 1), 9000, 0);
	OK(nfsc_close(file, &why));
	OK(nfsc_get_counters(client, &after, &why));
	ck_assert(after.calls >= before.calls + 4 && after.retries == before.retries + 1);
	ck_assert_uint_gt(after.connections, before.connections);
	ck_assert(after.bytes_sent > 18000 && after.bytes_received > 9000);
	ck_assert(after.rtt_min_ns > 0 && after.rtt_min_ns <= after.rtt_mean_ns);
}

START_TEST(connections_show_both_their_ends)
{
	nfsc *client = client_with("srcaddr=127.0.0.9&nconnect=1");
	nfsc_connection all[8] = {0}, *found = all;
	GIVES(nfsc_get_connections(client, NULL, 0, &why), 0);
	attrs_of(client, "");
	ck_assert_int_ge(nfsc_get_connections(client, NULL, 0, &why), 1);
	int count = nfsc_get_connections(client, all, COUNT_OF(all) - 1, &why);
	while (found < all + count && strcmp(found->service, "NFS") != 0)
		found++;
	ck_assert_str_eq(found->local_address, "127.0.0.9");
	ck_assert_str_eq(found->remote_address, "127.0.0.1");
	ck_assert_uint_eq(found->local_port, last_call("GETATTR")->port);
	ck_assert_uint_eq(found->remote_port, fixture_port("nfsport"));
}

START_TEST(the_protocol_api_tells_of_replays_and_can_try_once)
{
	nfsc *client = client_with(NULL);
	nfsc_handle root = handle_of(client, "");
	nfsc_nfs3_create_reply made;
	nfsc_nfs3_attrs_reply got;
	fixture_fault("MKDIR times=2 cut=after");
	ck_assert_int_lt(
		nfsc_nfs3_mkdir(client, &root, "a", NFSC_NFS3_SINGLE_TRY, NULL, &made, &why), 0);
	ck_assert(!made.head.answered && why.outcome_unknown && fixture_calls("MKDIR", NULL) == 1);
	FAILS(nfsc_nfs3_mkdir(client, &root, "b", 0, NULL, &made, &why), EEXIST);
	ck_assert(made.head.answered && made.head.replayed);
	fixture_fault("GETATTR times=2 status=JUKEBOX");
	FAILS(nfsc_nfs3_getattr(client, &root, NFSC_NFS3_SINGLE_TRY, &got, &why), EAGAIN);
	ck_assert(got.head.answered && got.head.status == 10008);
	OK(nfsc_nfs3_getattr(client, &root, 0, &got, &why));
	fixture_fault("MKDIR bare");
	OK(nfsc_nfs3_mkdir(client, &root, "c", 0, NULL, &made, &why));
	ck_assert(made.handle.size == 0 && made.attrs.type == 0 && !made.dir_wcc.has_before);
}

/* The name of the first step that fails, or "". */
static const char *diagnosis(const char *path, const char *options)
{
	nfsc *client = client_of(fixture_url_at("127.0.0.1", path, options));
	static nfsc_step step;
	int result;
	for (size_t i = 0; (result = nfsc_diagnose(client, i, &step, &why)) > 0; i++)
		ck_assert(step.name[0] && step.detail[0]);
	fixture_command("clear");
	return result < 0 ? step.name : "";
}

START_TEST(diagnose_names_the_step_that_fails_and_changes_nothing)
{
	static const char *const cases[][4] = {
		{"", "/export", NULL, NULL},
		{"", "/", NULL, NULL},
		{"rpcbind", "/export", "timeout=0.3", "rpcbind drop=call"},
		{"mountd", "/export", NULL, "mount reject=PROG_UNAVAIL"},
		{"export", "/absent", NULL, NULL},
		{"source port", "/tooweak", "resvport=no", NULL},
		{"security flavour", "/export", "sec=none", "nfs flavor=0 reject=AUTH_TOOWEAK"},
		{"NFS", "/export", NULL, "nfs reject=PROG_UNAVAIL"},
		{"path", "/export/absent", NULL, NULL},
		{"access", "/export/file", "uid=4242&gid=4242", NULL}};
	nfsc *client = client_with(NULL);
	make_tree(client, "file");
	set_mode(client, "file", 0600);
	fixture_forget_calls();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		if (cases[i][3])
			fixture_fault(cases[i][3]);
		ck_assert_str_eq(diagnosis(cases[i][1], cases[i][2]), cases[i][0]);
	}
	ck_assert_uint_eq(fixture_calls("CREATE", NULL) + fixture_calls("SETATTR", NULL), 0);
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		a_client_starts_from_a_saved_handle_without_mount,
		views_have_identities_on_the_same_connections,
		look_ups_are_cached_for_each_identity, a_view_has_its_own_timeout,
		neither_a_url_nor_a_view_lifts_readonly, exports_nest_and_have_folders_above_them,
		a_server_may_have_no_export_list, the_log_has_two_levels,
		counters_total_a_client_and_its_views, connections_show_both_their_ends,
		the_protocol_api_tells_of_replays_and_can_try_once,
		diagnose_names_the_step_that_fails_and_changes_nothing);
}
