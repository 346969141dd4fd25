/* What a node stands for, and what programs need that keep nodes, listings and clients for long. */
#include "api.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static nfsc *client;
static nfsc_attrs attrs;
static const nfsc_entry *entry;
static nfsc_interrupt *interrupt;

static void begin(const char *tree)
{
	client = client_with("uid=0&gid=0");
	make_tree(client, tree);
}

static nfsc_node *hold(const char *path)
{
	return MUST(nfsc_lookup(client, NULL, path, NFSC_NOFOLLOW, NULL, &why));
}

static void raise_interrupt(int number)
{
	(void)number;
	nfsc_interrupt_raise(interrupt); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void *signal_when_blocked(void *thread)
{
	fixture_wait_for("ACCESS", 1);
	pthread_kill(*(pthread_t *)thread, SIGUSR1);
	return NULL;
}

START_TEST(a_node_never_becomes_another_file)
{
	begin("file next other");
	nfsc_node *node = hold("file");
	OK(nfsc_rename(client_with(NULL), NULL, "next", NULL, "file", 0, &why));
	FAILS(nfsc_setattr(client, node, "", 0, &(nfsc_change){.set = NFSC_SET_SIZE}, &why),
	      ESTALE);
	FAILS(nfsc_open(client, node, "", NFSC_WRITE | NFSC_TRUNCATE, 0, &why), ESTALE);
	FAILS(nfsc_unlink(client, node, "", 0, &why), ESTALE);
	FAILS(nfsc_rename(client, node, "", NULL, "new", 0, &why), ESTALE);
	FAILS(nfsc_rename(client, NULL, "other", node, "", 0, &why), ESTALE);
	fixture_command("now restart=handles");
	FAILS(nfsc_stat(client, node, "", 0, &attrs, &why), ESTALE);
	fixture_assert_holds("file", "next", 4);
	nfsc_node_unref(node);
}

START_TEST(an_unchecked_removal_is_one_call)
{
	begin("file");
	nfsc_node *node = hold("file");
	fixture_forget_calls();
	OK(nfsc_unlink(client, node, "", NFSC_UNCHECKED, &why));
	ck_assert(fixture_calls("nfs", NULL) == 1 && fixture_calls("REMOVE", NULL) == 1);
	nfsc_node_unref(node);
}

START_TEST(a_symlink_in_a_directorys_place_is_not_followed)
{
	begin("d/ elsewhere/ elsewhere/file");
	nfsc_node *node = hold("d");
	OK(nfsc_rmdir(client, NULL, "d", 0, &why));
	make_tree(client, "d>elsewhere");
	FAILS(nfsc_unlink(client, node, "file", 0, &why), ESTALE);
	FAILS(nfsc_opendir(client, node, "", 0, NULL, &why), ESTALE);
	nfsc_node_unref(node);
}

START_TEST(a_node_outlives_renewed_handles_but_not_its_file)
{
	begin("a/ a/b/ a/c/");
	nfsc_node *kept = hold("a/b"), *lost = hold("a/c");
	OK(nfsc_rmdir(client, NULL, "a/c", 0, &why));
	make_tree(client, "a/b/file a/c/");
	fixture_fault("nfs fileid=7 name=c");
	FAILS(nfsc_stat(client, lost, "", 0, &attrs, &why), ESTALE);
	fixture_command("now restart=handles");
	OK(nfsc_stat(client, kept, "file", 0, &attrs, &why));
	fixture_forget_calls();
	OK(nfsc_stat(client, kept, "file", 0, &attrs, &why));
	ck_assert_uint_eq(fixture_calls("nfs", NULL), 1);
	nfsc_node_unref(kept);
	nfsc_node_unref(lost);
}

START_TEST(dot_dot_is_the_present_parent)
{
	begin("p/ p/c/ q/ q/who");
	nfsc_node *node = hold("p/c");
	OK(nfsc_rename(client, NULL, "p/c", NULL, "q/c", 0, &why));
	OK(nfsc_stat(client, node, "../who", 0, &attrs, &why));
	GIVES_TEXT(nfsc_realpath(client, node, "../../p", 0, &why), remote_path("p"));
	nfsc_node_unref(node);
}

START_TEST(a_nodes_path_does_not_count_against_the_limit)
{
	char name[251] = "";
	begin("d/");
	nfsc_node *node = hold("d");
	memset(name, 'n', sizeof name - 1);
	for (int i = 0; i < 70; i++) {
		nfsc_node *next = MUST(nfsc_make(
			client, node, name, 0,
			&(nfsc_model){.type = NFSC_TYPE_DIRECTORY, .mode = 0755}, NULL, &why));
		nfsc_node_unref(node);
		node = next;
	}
	ck_assert_uint_gt(strlen(nfsc_node_path(node)), 16384);
	OK(nfsc_rmdir(client, node, "", 0, &why));
	nfsc_node_unref(node);
}

START_TEST(changes_give_what_the_server_sent)
{
	begin("d/ file");
	nfsc_node *at = hold("d"), *file = hold("file");
	const nfsc_model models[] = {{.type = NFSC_TYPE_DIRECTORY, .mode = 0750},
	                             {.type = NFSC_TYPE_SYMLINK, .target = "x"},
	                             {.type = NFSC_TYPE_FIFO, .mode = 0600},
	                             {.source = file}};
	for (size_t i = 0; i < 2 * COUNT_OF(models); i++) {
		const nfsc_model *model = &models[i % COUNT_OF(models)];
		char name[] = {(char)('a' + i), 0};
		if (i == COUNT_OF(models))
			fixture_fault("nfs bare");
		fixture_forget_calls();
		nfsc_node *made = MUST(nfsc_make(client, at, name, 0, model, &attrs, &why));
		ck_assert(i >= COUNT_OF(models) || fixture_calls("nfs", NULL) == 1);
		ck_assert_uint_eq(attrs.type, model->source ? NFSC_TYPE_FILE : model->type);
		FAILS(nfsc_make(client, at, name, 0, model, NULL, &why), EEXIST);
		OK(nfsc_update(client, made, "", NFSC_NOFOLLOW,
		               &(nfsc_change){NFSC_SET_MTIME, .mtime = {9 + (int)i, 0}}, &attrs,
		               &why));
		ck_assert_int_eq(attrs.mtime.seconds, 9 + (int)i);
		nfsc_node_unref(made);
	}
	MISUSE(nfsc_make(client, at, "z", 0, &(nfsc_model){.type = NFSC_TYPE_FILE}, NULL, &why));
	nfsc_node_unref(at);
	nfsc_node_unref(file);
}

START_TEST(a_listing_goes_back_and_forth)
{
	int64_t told[6];
	char names[5];
	begin("a b c d e");
	fixture_fault("LIST page=3");
	nfsc_dir *dir = MUST(nfsc_opendir(client, NULL, "", 0, NULL, &why));
	for (size_t i = 0; i < 5; i++) {
		told[i] = nfsc_telldir(dir, &why);
		GIVES(nfsc_readdir(dir, &entry, &why), 1);
		names[i] = entry->name[0];
	}
	told[5] = nfsc_telldir(dir, &why);
	GIVES(nfsc_readdir(dir, &entry, &why), 0);
	make_tree(client, "f");
	for (size_t i = 0; i < 10; i++) {
		size_t from = 1 + i * 3 % 5;
		OK(nfsc_seekdir(dir, told[from], &why));
		GIVES(nfsc_readdir(dir, &entry, &why), from < 5);
		ck_assert(from == 5 || entry->name[0] == names[from]);
	}
	MISUSE(nfsc_seekdir(dir, told[5] + 1, &why));
	OK(nfsc_seekdir(dir, 0, &why));
	for (size_t i = 0; i <= 6; i++)
		GIVES(nfsc_readdir(dir, &entry, &why), i < 6);
	nfsc_closedir(dir);
}

START_TEST(a_view_calls_as_its_ids)
{
	const uint32_t groups[20] = {7, 8};
	begin("file");
	nfsc *view = MUST(nfsc_view_as(client, 5, 6, groups, COUNT_OF(groups), &why));
	attrs_of(view, "file");
	ck_assert(last_call("LOOKUP")->uid == 5 && last_call("LOOKUP")->gid == 6);
	ck_assert_str_eq(last_call("LOOKUP")->groups, "7:8:0:0:0:0:0:0:0:0:0:0:0:0:0:0");
	MISUSE(nfsc_view_as(client, 5, 6, NULL, 1, &why));
	nfsc_free(view);
}

START_TEST(a_clone_has_the_location_and_identity)
{
	begin("d/ d/file");
	nfsc_node *node = hold("d");
	nfsc *view = MUST(nfsc_view_at(view_with(client, "uid=5"), node, NULL, &why));
	nfsc *clone = MUST(nfsc_clone(view, &why));
	uint64_t connection = last_call("LOOKUP")->connection;
	ck_assert_uint_eq(attrs_of(clone, "file").size, strlen("d/file"));
	ck_assert(last_call("LOOKUP")->uid == 5 && last_call("LOOKUP")->connection != connection);
	nfsc_free(clone);
	nfsc_free(view);
	nfsc_node_unref(node);
}

START_TEST(a_child_clones_its_client_and_closes_the_sockets)
{
	int status;
	begin("file");
	pid_t child = fork();
	if (child == 0) {
		size_t before = descriptor_count();
		nfsc *clone = nfsc_clone(client, NULL);
		nfsc_free(client);
		_exit(!clone || descriptor_count() >= before);
	}
	ck_assert(waitpid(child, &status, 0) == child && status == 0);
	ck_assert_uint_eq(attrs_of(client, "file").size, 4);
}

START_TEST(a_signal_handler_interrupts_one_call)
{
	pthread_t self = pthread_self(), thread;
	begin("file");
	nfsc_dir *dir = MUST(nfsc_opendir(client, NULL, "", 0, NULL, &why));
	nfsc_interrupt_watch(interrupt = MUST(nfsc_interrupt_new(&why)));
	signal(SIGUSR1, raise_interrupt);
	fixture_fault("ACCESS drop=call");
	fixture_forget_calls();
	ck_assert_int_eq(pthread_create(&thread, NULL, signal_when_blocked, &self), 0);
	FAILS(nfsc_access(client, NULL, "file", 0, NFSC_MAY_READ, &why), EINTR);
	pthread_join(thread, NULL);
	FAILS(nfsc_readdir(dir, &entry, &why), EINTR);
	nfsc_interrupt_watch(NULL);
	GIVES(nfsc_readdir(dir, &entry, &why), 1);
	nfsc_closedir(dir);
	nfsc_interrupt_free(interrupt);
}

START_TEST(the_export_list_is_fetched_again)
{
	const nfsc_export *old, *item;
	fixture_fault("EXPORT nth=1 exports=/old");
	client = client_with(NULL);
	GIVES(nfsc_get_export(client, 0, &old, &why), 1);
	for (int i = 0; i < 1000 && nfsc_get_export(client, 0, &item, &why) > 0 && item == old; i++)
		usleep(20000);
	GIVES(nfsc_get_export(client, 0, &item, &why), 1);
	ck_assert_str_eq(item->path, "/export");
	ck_assert_str_eq(old->path, "/old");
}

static void *sync_after_lookup(void *file)
{
	fixture_wait_for("LOOKUP", 1);
	OK(nfsc_fsync(file, &why));
	return NULL;
}

START_TEST(a_stat_counts_a_write_that_another_thread_commits)
{
	client = client_with(NULL);
	nfsc_file *file = create_file(client, "f", 0);
	GIVES(nfsc_pwrite(file, "x", 1, 5000, &why), 1);
	pthread_t thread;
	fixture_forget_calls();
	fixture_fault("LOOKUP,GETATTR nth=1 delay=500");
	ck_assert_int_eq(pthread_create(&thread, NULL, sync_after_lookup, file), 0);
	ck_assert_uint_eq(attrs_of(client, "f").size, 5001);
	pthread_join(thread, NULL);
	OK(nfsc_close(file, &why));
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		a_node_never_becomes_another_file, an_unchecked_removal_is_one_call,
		a_symlink_in_a_directorys_place_is_not_followed,
		a_node_outlives_renewed_handles_but_not_its_file, dot_dot_is_the_present_parent,
		a_nodes_path_does_not_count_against_the_limit, changes_give_what_the_server_sent,
		a_listing_goes_back_and_forth, a_view_calls_as_its_ids,
		a_clone_has_the_location_and_identity,
		a_child_clones_its_client_and_closes_the_sockets,
		a_signal_handler_interrupts_one_call, the_export_list_is_fetched_again,
		a_stat_counts_a_write_that_another_thread_commits);
}
