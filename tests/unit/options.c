#include "unit.h"

#include "base/clock.h"
#include "client/client.h"
#include "config/option_table.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define OUR_KEYS                                                                                   \
	"export=/e,nfsport=1,mountport=2,rpcbindport=65535,uid=4294967295,gid=0,groups=4:24,"      \
	"resvport=no,srcaddr=::1,if=lo,timeout=0.5,nconnect=16,spread=yes,rsize=64K,wsize=4096,"   \
	"maxentries=9,readonly,sec=krb5i,xprtsec=mtls,cafile=a,cert=b,key=c,servername=d"
#define LIBNFS_KEYS                                                                                \
	"version=3,timeo=10,retrans=2,autoreconnect=-1,tcp-syncnt=3,readdir-buffer=8192,"          \
	"dircache=0,readahead=131072,pagecache=1,auto-traverse-mounts=0,debug=2"

static nfsc_options *options;

/* The options last until the next call. */
static const nfsc_options *parse(const char *list)
{
	nfsc_error error;

	nfsc_options_free(options);
	options = nfsc_options_new(NULL);
	ck_assert_msg(nfsc_options_parse(options, list, &error) == 0, "%s", error.message);
	return options;
}

static struct settings settings_of(const char *list)
{
	struct settings settings;

	ck_assert_int_eq(options_read(parse(list), &settings, NULL), 0);
	return settings;
}

START_TEST(the_defaults_are_the_documented_ones)
{
	struct settings got = settings_of("");

	ck_assert(got.view.identity.uid == geteuid() && got.view.identity.gid == getegid());
	ck_assert_int_eq(got.view.identity.group_count, LESSER(getgroups(0, NULL), 16));
	ck_assert(got.view.timeout == 60 * SECOND && got.view.flavor == FLAVOR_ANY);
	ck_assert(got.rpc.resvport == RESVPORT_AUTO && got.rpc.rpcbind_port == 111);
	ck_assert(!got.view.readonly && !got.rpc.spread && got.rpc.tls.mode == XPRTSEC_NONE);
	ck_assert(!got.export_path && !got.nfs_port && !got.mount_port);
}

START_TEST(each_key_reaches_its_setting)
{
	struct settings got = settings_of(OUR_KEYS);
	const struct auth_identity *who = &got.view.identity;
	const struct tls_settings *tls = &got.rpc.tls;

	ck_assert(got.nfs_port == 1 && got.mount_port == 2 && got.rpc.rpcbind_port == 65535);
	ck_assert(who->uid == UINT32_MAX && who->gid == 0);
	ck_assert(who->group_count == 2 && who->groups[0] == 4 && who->groups[1] == 24);
	ck_assert(got.rpc.resvport == RESVPORT_NO && got.rpc.connections == 16 && got.rpc.spread);
	ck_assert(got.read_size == 64 * KIB && got.write_size == 4096 && got.entries_max == 9);
	ck_assert(got.view.timeout == SECOND / 2 && got.view.readonly);
	ck_assert(got.view.flavor == FLAVOR_KRB5I && tls->mode == XPRTSEC_MTLS);
	ck_assert(*tls->ca_file == 'a' && *tls->certificate_file == 'b');
	ck_assert(*tls->key_file == 'c' && *tls->server_name == 'd');
	ck_assert_str_eq(got.export_path, "/e");
	ck_assert_str_eq(got.rpc.source_address, "::1");
	ck_assert_str_eq(got.rpc.interface, "lo");

	parse(OUR_KEYS "," LIBNFS_KEYS);
	for (size_t i = 0; i < OPTION_COUNT; i++)
		ck_assert_msg(nfsc_options_get(options, option_table[i].key), "%s has no test",
		              option_table[i].key);
}

START_TEST(options_are_read_as_people_type_them)
{
	struct settings got = settings_of(" Port = 7 ,, SEC=None,readonly=1,spread=0,groups=\r\n");

	ck_assert(got.nfs_port == 7 && got.view.flavor == FLAVOR_NONE);
	ck_assert(got.view.readonly && !got.rpc.spread && got.view.identity.group_count == 0);
	ck_assert(settings_of("resvport=1").rpc.resvport == RESVPORT_YES);
	ck_assert(!settings_of("readonly,readonly=NO").view.readonly);
}

START_TEST(libnfs_options_never_shorten_the_timeout)
{
	struct settings got = settings_of(LIBNFS_KEYS);

	ck_assert(got.view.timeout == 60 * SECOND && got.page_size == 8192);
	ck_assert_int_eq(settings_of("timeo=1200").view.timeout, 120 * SECOND);
	ck_assert_int_eq(settings_of("timeout=90,timeo=10").view.timeout, 90 * SECOND);
	ck_assert_int_eq(settings_of("timeout=0,timeo=10").view.timeout, 0);
	ck_assert_int_eq(nfsc_options_set(options, "readdir-buffer", "4096,65536", NULL), 0);
	ck_assert(options_read(options, &got, NULL) == 0 && got.page_size == 65536);
}

START_TEST(a_bad_option_is_named_and_changes_nothing)
{
	static const char *const items[] = {
		"nosuch",         "uid",
		"uid=",           "uid=-1",
		"uid=4294967296", "gid=1x",
		"nfsport=0",      "mountport=65536",
		"groups=4:",      "groups=4::5",
		"groups=:4",      "groups=1:2:3:4:5:6:7:8:9:10:11:12:13:14:15:16:17",
		"resvport=maybe", "readonly=auto",
		"timeout=-1",     "nconnect=0",
		"nconnect=17",    "rsize=0",
		"wsize=lots",     "maxentries=0",
		"sec=krb4",       "xprtsec=ssl",
		"export=",        "cafile=",
		"version=4.0",    "version=2"};
	nfsc_error error;

	parse("uid=7");
	for (size_t i = 0; i < COUNT_OF(items); i++) {
		ck_assert_msg(nfsc_options_parse(options, items[i], &error) < 0, "%s", items[i]);
		assert_usage_error(&error, items[i]);
	}
	ck_assert_pstr_eq(nfsc_options_get(options, "uid"), "7");
}

START_TEST(a_merge_overrides_only_what_was_set)
{
	nfsc_options *merged = nfsc_options_new(NULL);

	ck_assert_int_eq(nfsc_options_merge(merged, parse("uid=1,gid=1,port=1"), NULL), 0);
	ck_assert_int_eq(nfsc_options_merge(merged, parse("gid=2,nfsport=2"), NULL), 0);
	parse("");
	ck_assert_pstr_eq(nfsc_options_get(merged, "uid"), "1");
	ck_assert_pstr_eq(nfsc_options_get(merged, "gid"), "2");
	ck_assert_pstr_eq(nfsc_options_get(merged, "port"), "2");
	ck_assert_pstr_eq(nfsc_options_get(merged, "timeout"), NULL);
	nfsc_options_free(merged);
}

START_TEST(a_programs_options_beat_its_urls)
{
	nfsc *client = nfsc_new("nfs://127.0.0.1:7/?readonly=no&uid=1&gid=1&timeo=9000",
	                        parse("readonly,uid=2,port=8,timeout=5"), NULL);
	const struct settings *got;

	ck_assert_ptr_nonnull(client);
	got = &client->server->settings;
	ck_assert(got->view.readonly && got->view.identity.uid == 2 && got->view.identity.gid == 1);
	ck_assert(got->nfs_port == 8 && got->view.timeout == 5 * SECOND);
	nfsc_free(client);
}

START_TEST(a_view_gains_no_right_and_changes_no_connection)
{
	struct view_settings view = settings_of("readonly,uid=1,groups=4").view;
	nfsc_error error;

	ck_assert_int_eq(options_read_view(parse("readonly=no,uid=2,timeout=1"), &view, &error), 0);
	ck_assert(view.readonly && view.identity.uid == 2 && view.timeout == SECOND);
	ck_assert(view.identity.group_count == 0 && view.flavor == FLAVOR_SYS);
	ck_assert_int_eq(options_read_view(parse("xprtsec=none"), &view, &error), -EINVAL);
	assert_usage_error(&error, "xprtsec");
}

void add_options_tests(Suite *suite)
{
	UNIT_ADD(suite, the_defaults_are_the_documented_ones, each_key_reaches_its_setting,
	         options_are_read_as_people_type_them, libnfs_options_never_shorten_the_timeout,
	         a_bad_option_is_named_and_changes_nothing, a_merge_overrides_only_what_was_set,
	         a_programs_options_beat_its_urls, a_view_gains_no_right_and_changes_no_connection);
}
