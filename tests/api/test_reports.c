/*
 * What a client tells about its own calls: its log, counters, connections, replays
 * and diagnosis.
 */
#include "api.h"

#include <nfsclient/nfs3.h>
#include <stdatomic.h>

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
		fixture_fault("GETATTR nth=2 cut=before");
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
	return FIXTURE_RUN_SCRIPTED(the_log_has_two_levels, counters_total_a_client_and_its_views,
	                            connections_show_both_their_ends,
	                            the_protocol_api_tells_of_replays_and_can_try_once,
	                            diagnose_names_the_step_that_fails_and_changes_nothing);
}
