/* Servers whose word is not the result, and exports that are not what the list suggests. */
#include "api.h"

#include <sys/stat.h>

static int change(nfsc *client, const char *path, nfsc_change wanted)
{
	return nfsc_setattr(client, NULL, path, 0, &wanted, &why);
}

START_TEST(an_acl_takes_one_call_and_its_absence_none)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "file");
	nfsc_node *node = MUST(nfsc_lookup(client, NULL, "file", 0, NULL, &why));
	fixture_forget_calls();
	free(MUST(nfsc_get_acl(client, node, "", 0, &why)));
	ck_assert_uint_eq(fixture_calls(NULL, NULL), 1);
	fixture_fault("no-acl");
	for (int i = 0; i < 2; i++) {
		FAILS(nfsc_get_acl(client, node, "", 0, &why), ENOTSUP);
		ck_assert_int_eq(why.kind, NFSC_KIND_FAILED);
	}
	ck_assert_uint_eq(fixture_calls(NULL, NULL), 2);
	nfsc_node_unref(node);
}

START_TEST(a_mode_or_owner_that_did_not_take_fails)
{
	nfsc *client = client_with("uid=0&gid=0");
	make_tree(client, "file");
	fixture_fault("fixed-mode=0644 ignore-owner");
	for (int is_bare = 0; is_bare < 2; is_bare++) {
		FAILS(change(client, "file", (nfsc_change){.set = NFSC_SET_MODE, .mode = 0600}),
		      EPERM);
		ck_assert_int_eq(why.kind, NFSC_KIND_DENIED);
		HOLDS(why.message, "now 0644");
		FAILS(change(client, "file", (nfsc_change){.set = NFSC_SET_UID, .uid = 4242}),
		      EPERM);
		FAILS(change(client, "file", (nfsc_change){.set = NFSC_SET_GID, .gid = 4242}),
		      EPERM);
		OK(change(client, "file", (nfsc_change){.set = NFSC_SET_MODE, .mode = 0644}));
		fixture_fault("bare");
	}
}

START_TEST(an_exclusive_create_outlasts_a_lost_mode)
{
	static const char *const faults[] = {"fixed-mode=0644", "refuse-mode"};
	nfsc *client = client_with(NULL);
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		fixture_command("clear");
		fixture_fault(faults[i]);
		OK(nfsc_close(
			MUST(nfsc_open(client, NULL, faults[i],
		                       NFSC_WRITE | NFSC_CREATE | NFSC_EXCLUSIVE, 0600, &why)),
			&why));
		nfsc_attrs attrs = attrs_of(client, faults[i]);
		ck_assert_int_lt(llabs(attrs.mtime.seconds - attrs.ctime.seconds), 60);
	}
}

START_TEST(a_removal_checks_the_type)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "file empty/ full/ full/file link>empty");
	fixture_fault("any-type");
	FAILS(nfsc_rmdir(client, NULL, "file", 0, &why), ENOTDIR);
	FAILS(nfsc_rmdir(client, NULL, "link", 0, &why), ENOTDIR);
	FAILS(nfsc_unlink(client, NULL, "empty", 0, &why), EISDIR);
	FAILS(nfsc_rmdir(client, NULL, "full", 0, &why), ENOTEMPTY);
	fixture_fault("RMDIR status=IO");
	FAILS(nfsc_rmdir(client, NULL, "empty", 0, &why), EIO);
}

START_TEST(a_name_that_would_be_cut_is_refused)
{
	char name[102] = "";
	nfsc *client = client_with(NULL);
	fixture_fault("name-max=100");
	OK(nfsc_mkdir(client, NULL, memset(name, 'n', 30), 0, 0755, &why));
	ck_assert_uint_eq(fixture_calls("PATHCONF", NULL), 0);
	OK(nfsc_mkdir(client, NULL, memset(name, 'n', 100), 0, 0755, &why));
	FAILS(nfsc_rmdir(client, NULL, memset(name, 'n', 101), 0, &why), ENAMETOOLONG);
	ck_assert_uint_eq(fixture_calls("PATHCONF", NULL), 1);
}

START_TEST(a_named_user_is_never_replaced)
{
	static const char *const options[] = {NULL, "sec=sys", "sec=none"};
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		nfsc *client = client_of(fixture_url_at("alice@127.0.0.1", "/export", options[i]));
		fixture_forget_calls();
		FAILS(nfsc_mkdir(client, NULL, "made", 0, 0755, &why), EACCES);
		HOLDS(why.hint, "uid=");
		ck_assert_uint_eq(fixture_calls("nfs", NULL), 0);
		attrs_of(view_with(client, "uid=0"), "");
	}
}

static void assert_export(nfsc *client, const char *path, const char *export)
{
	nfsc_node *node = MUST(nfsc_lookup(client, NULL, path, 0, NULL, &why));

	ck_assert_str_eq(nfsc_node_export(node), export);
	nfsc_node_unref(node);
}

START_TEST(an_export_for_other_hosts_is_no_boundary)
{
	fixture_mkdir("refused");
	fixture_mkdir("granted");
	fixture_mkdir("ours");
	fixture_mkdir("other");
	fixture_put("granted/file", "x", 1);
	FIXTURE_SERVE("--export", "/export", "--export", "/export/refused,dir=refused,other-hosts",
	              "--export", "/export/granted,dir=granted,other-hosts=linux", "--export",
	              "/export/ours,dir=other,clients=127.0.0.1");
	nfsc *client = client_of(fixture_url_at("127.0.0.1", "/", NULL));
	assert_export(client, "/export/granted/file", "/export");
	assert_export(client, "/export/refused", "/export");
	assert_export(client, "/export/ours", "/export/ours");
}

START_TEST(an_export_may_be_one_file)
{
	const nfsc_entry *entry;
	fixture_put("file", "alone", 5);
	FIXTURE_SERVE("--export", "/one,dir=file");
	nfsc *client = client_of(fixture_url_at("127.0.0.1", "/", "uid=0"));
	nfsc_file *file = open_file(client, "one", NFSC_READ | NFSC_SEQUENTIAL);
	assert_reads(file, "alone", 5, 0);
	OK(nfsc_close(file, &why));
	OK(change(client, "one", (nfsc_change){.set = NFSC_SET_SIZE, .size = 2}));
	FAILS(nfsc_opendir(client, NULL, "one", 0, NULL, &why), ENOTDIR);
	nfsc_walk *walk = MUST(nfsc_walk_new(NFSC_WALK_RECURSIVE, &why));
	nfsc_dir *dir = MUST(nfsc_opendir(client, NULL, "", 0, walk, &why));
	GIVES(nfsc_readdir(dir, &entry, &why), 1);
	ck_assert_uint_eq(entry->attrs->type, NFSC_TYPE_FILE);
	ck_assert_uint_eq(entry->attrs->size, 2);
	GIVES(nfsc_readdir(dir, &entry, &why), 0);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
}

START_TEST(root_squash_is_blamed_only_where_it_can_be_the_cause)
{
	nfsc *client = client_with("uid=0&gid=0");
	fixture_put("file", "x", 1);
	ck_assert_int_eq(chmod(fixture_path(""), 0755), 0);
	fixture_fault("MKDIR name=denied status=ACCES");
	FAILS(nfsc_mkdir(client, NULL, "denied", 0, 0755, &why), EACCES);
	HOLDS(why.hint, "squash");
	FAILS(nfsc_open(client_of(fixture_readonly_url()), NULL, "file", NFSC_WRITE, 0, &why),
	      EACCES);
	ck_assert_str_eq(why.hint, "the export is read-only for this client");
	OK(nfsc_mkdir(client, NULL, "roots", 0, 0755, &why));
	FAILS(nfsc_mkdir(client, NULL, "denied", 0, 0755, &why), EACCES);
	ck_assert_ptr_null(strstr(why.hint, "squash"));
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		an_acl_takes_one_call_and_its_absence_none, a_mode_or_owner_that_did_not_take_fails,
		an_exclusive_create_outlasts_a_lost_mode, a_removal_checks_the_type,
		a_name_that_would_be_cut_is_refused, a_named_user_is_never_replaced,
		an_export_for_other_hosts_is_no_boundary, an_export_may_be_one_file,
		root_squash_is_blamed_only_where_it_can_be_the_cause);
}
