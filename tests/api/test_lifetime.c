/* Cancelling, forking, exiting, and freeing in any order. */
#include "api.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>

static nfsc *client, *sibling;
static nfsc_file *file;
static nfsc_dir *dir;
static nfsc_attrs attrs;
static char byte;

struct blocked {
	const char *fault, *awaited;
	int64_t (*call)(void);
	int64_t result;
	pthread_t thread;
};

static int64_t stat_a_file(void)
{
	return nfsc_stat(client, NULL, "file", 0, &attrs, &why);
}

static int64_t read_a_byte(void)
{
	return nfsc_pread(file, &byte, 1, 0, &why);
}

static int64_t write_and_sync(void)
{
	return nfsc_write(file, "x", 1, &why) < 0 ? 1 : nfsc_fsync(file, &why);
}

static int64_t walk_all(void)
{
	const nfsc_entry *entry;
	int result;
	while ((result = nfsc_readdir(dir, &entry, &why)) > 0)
		continue;
	return result;
}

static nfsc_dir *open_tree(nfsc *owner)
{
	nfsc_walk *walk = MUST(nfsc_walk_new(NFSC_WALK_RECURSIVE, &why));
	nfsc_dir *tree = MUST(nfsc_opendir(owner, NULL, "", 0, walk, &why));
	nfsc_walk_free(walk);
	return tree;
}

static void *block(void *context)
{
	struct blocked *blocked = context;
	blocked->result = blocked->call();
	return NULL;
}

static void start(struct blocked *blocked)
{
	ck_assert_int_eq(pthread_create(&blocked->thread, NULL, block, blocked), 0);
}

static void assert_ends(struct blocked *blocked, int expected)
{
	ck_assert_int_eq(pthread_join(blocked->thread, NULL), 0);
	ck_assert_msg(blocked->result == expected, "%s: %d", blocked->fault, (int)blocked->result);
}

static void assert_cancels(struct blocked blocked)
{
	fixture_fault(blocked.fault);
	fixture_forget_calls();
	start(&blocked);
	fixture_wait_for(blocked.awaited, 1);
	nfsc_cancel(client);
	assert_ends(&blocked, -ECANCELED);
	FAILS(stat_a_file(), ECANCELED);
	fixture_command("clear");
	nfsc_resume(client);
}

START_TEST(another_thread_cancels_a_blocked_call)
{
	fixture_put("file", "f", 1);
	fixture_mkdir("sub");
	client = client_with("timeout=0");
	assert_cancels((struct blocked){"rpcbind drop=call", "rpcbind", .call = stat_a_file});
	fixture_command("now restart");
	assert_cancels((struct blocked){"MNT drop=call", "MNT", .call = stat_a_file});
	assert_cancels((struct blocked){"LOOKUP drop=call", "LOOKUP", .call = stat_a_file});
	assert_cancels((struct blocked){"LOOKUP status=JUKEBOX", "LOOKUP", .call = stat_a_file});
	file = create_file(client, "file", 0);
	assert_cancels((struct blocked){"READ drop=call", "READ", .call = read_a_byte});
	GIVES(read_a_byte(), 1);
	dir = open_tree(client);
	assert_cancels((struct blocked){"LIST drop=call", "READDIRPLUS", .call = walk_all});
	FAILS(walk_all(), ECANCELED);
	nfsc_closedir(dir);
	assert_cancels((struct blocked){"WRITE drop=call", "WRITE", .call = write_and_sync});
	fixture_command("now restart"); /* so that the dropped WRITE is sent again */
	OK(nfsc_close(file, &why));
	fixture_assert_holds("file", "x", 1);
	OK(stat_a_file());
}

START_TEST(views_are_cancelled_one_by_one)
{
	fixture_put("file", "f", 1);
	nfsc *parent = client_with(NULL);
	client = view_with(parent, "");
	file = open_file(client, "file", NFSC_READ);
	nfsc_cancel(client);
	FAILS(read_a_byte(), ECANCELED);
	attrs_of(parent, "file");
	nfsc_resume(client);
	nfsc_cancel(parent);
	GIVES(read_a_byte(), 1);
	OK(nfsc_close(file, &why));
}

static int64_t stat_through_sibling(void)
{
	return nfsc_stat(sibling, NULL, "file", 0, &(nfsc_attrs){0}, &why);
}

static void assert_cancelled_apart(bool began_the_mount)
{
	struct blocked cancelled = {"MNT drop=call", .call = stat_a_file};
	struct blocked spared = {cancelled.fault, .call = stat_through_sibling};
	sibling = client_with("timeout=0");
	client = view_with(sibling, "");
	fixture_fault(cancelled.fault);
	fixture_forget_calls();
	start(began_the_mount ? &cancelled : &spared);
	fixture_wait_for("MNT", 1);
	start(began_the_mount ? &spared : &cancelled);
	usleep(50000); /* nothing shows that it waits; if it is late, the test passes untried */
	nfsc_cancel(client);
	assert_ends(&cancelled, -ECANCELED);
	fixture_command("clear");
	fixture_command("now restart");
	assert_ends(&spared, 0);
}

START_TEST(views_that_wait_for_one_mount_are_cancelled_apart)
{
	fixture_put("file", "f", 1);
	assert_cancelled_apart(true);
	assert_cancelled_apart(false);
}

START_TEST(a_view_that_waits_for_anothers_writes_can_be_cancelled)
{
	nfsc *writer = client_with("timeout=0");
	client = view_with(writer, "");
	file = create_file(writer, "file", 0);
	GIVES(nfsc_write(file, "x", 1, &why), 1);
	assert_cancels((struct blocked){"WRITE drop=call", "WRITE", .call = stat_a_file});
	nfsc_abandon(file);
}

START_TEST(a_cancelled_writer_fails_no_other_views_stat)
{
	nfsc *writer = client_with(NULL);
	client = view_with(writer, "");
	file = create_file(writer, "file", 0);
	GIVES(nfsc_write(file, "x", 1, &why), 1);
	nfsc_cancel(writer);
	OK(stat_a_file());
	OK(nfsc_close(open_file(client, "file", NFSC_READ), &why));
	OK(nfsc_close(file, &why));
}

/* Check's assertions belong to this process, so the child answers with its status. */
static void assert_in_child(bool (*check)(void))
{
	int status;
	pid_t child = fork();
	if (child == 0)
		_exit(!check());
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
}

static bool client_works(void)
{
	bool works = stat_a_file() == 0;
	nfsc_free(client);
	return works;
}

START_TEST(an_unused_client_survives_a_fork)
{
	size_t threads = thread_count();
	fixture_put("file", "f", 1);
	client = client_with(NULL);
	ck_assert(thread_count() == threads && fixture_calls(NULL, NULL) == 0);
	assert_in_child(client_works);
	OK(stat_a_file());
}

static bool all_fails_at_once(void)
{
	nfsc_counters counters;
	bool fails = stat_a_file() == -ENOTCONN && strstr(why.message, "fork") &&
	             read_a_byte() == -ENOTCONN && walk_all() == -ENOTCONN &&
	             nfsc_write(file, "y", 1, &why) == -ENOTCONN &&
	             !nfsc_view(client, NULL, &why) &&
	             nfsc_get_counters(client, &counters, &why) == -ENOTCONN &&
	             nfsc_close(file, &why) == -ENOTCONN;
	nfsc_cancel(client);
	nfsc_closedir(dir);
	nfsc_free(client);
	return fails;
}

START_TEST(a_used_client_fails_in_the_child_and_sends_nothing)
{
	nfsc_counters before, after;
	client = client_with("nconnect=1");
	file = create_file(client, "file", 0);
	dir = open_tree(client);
	GIVES(nfsc_write(file, "x", 1, &why), 1);
	fixture_wait_for("UMNT", 1);
	size_t calls = fixture_calls(NULL, NULL);
	OK(nfsc_get_counters(client, &before, &why));
	assert_in_child(all_fails_at_once);
	ck_assert_uint_eq(fixture_calls(NULL, NULL), calls);
	nfsc_closedir(dir);
	OK(nfsc_close(file, &why));
	fixture_assert_holds("file", "x", 1);
	OK(nfsc_get_counters(client, &after, &why));
	ck_assert(after.connections == before.connections && after.retries == 0);
}

enum { CLIENT, VIEW, READER, WRITER, LISTING, NODE, MATCHES, OBJECTS };

/* The server answers none of the read-ahead, the write or the walk's second directory. */
static void make_busy_objects(void *objects[OBJECTS])
{
	const nfsc_entry *entry;
	objects[CLIENT] = MUST(nfsc_new(fixture_url("rsize=4K&wsize=4K"), NULL, &why));
	objects[VIEW] = MUST(nfsc_view(objects[CLIENT], NULL, &why));
	objects[READER] = open_file(objects[VIEW], "file", NFSC_READ | NFSC_SEQUENTIAL);
	GIVES(nfsc_read(objects[READER], &byte, 1, &why), 1);
	objects[WRITER] = create_file(objects[CLIENT], "new", 0);
	GIVES(nfsc_write(objects[WRITER], fixture_bytes(4 * KIB, 1), 4 * KIB, &why), 4 * KIB);
	objects[LISTING] = open_tree(objects[CLIENT]);
	GIVES(nfsc_readdir(objects[LISTING], &entry, &why), 1);
	objects[NODE] = nfsc_node_ref(entry->node);
	objects[MATCHES] = MUST(nfsc_glob(objects[VIEW], NULL, "*", 0, &why));
}

static void release(int kind, void *object)
{
	if (kind == CLIENT || kind == VIEW)
		nfsc_free(object);
	else if (kind == READER)
		OK(nfsc_close(object, &why));
	else if (kind == WRITER)
		nfsc_abandon(object);
	else if (kind == LISTING)
		nfsc_closedir(object);
	else if (kind == NODE)
		nfsc_node_unref(object);
	else
		nfsc_matches_free(object);
}

static void prepare_for_busy_objects(void)
{
	fixture_put("file", fixture_bytes(64 * KIB, 1), 64 * KIB);
	fixture_mkdir("sub");
	fixture_fault("READ from=1 drop=call");
	fixture_fault("WRITE drop=call");
	fixture_fault("LIST name=sub drop=call");
}

static void *wait_for_the_end(void *end)
{
	sem_wait(end);
	return NULL;
}

/* LeakSanitizer looks for the bytes. */
START_TEST(any_order_of_release_leaves_nothing)
{
	pthread_t first; /* with which a sanitizer starts a thread of its own */
	sem_t end;
	ck_assert(sem_init(&end, 0, 0) == 0 &&
	          pthread_create(&first, NULL, wait_for_the_end, &end) == 0);
	prepare_for_busy_objects();
	size_t threads = thread_count(), descriptors = descriptor_count();
	for (int order = 0; order < 3 * OBJECTS; order++) {
		void *objects[OBJECTS];
		make_busy_objects(objects);
		for (int i = 0; i < OBJECTS; i++) {
			int kind = (order + i * (1 + order / OBJECTS * 2)) % OBJECTS;
			release(kind, objects[kind]);
		}
		ck_assert_uint_eq(descriptor_count(), descriptors);
		assert_thread_count(threads);
	}
	ck_assert(sem_post(&end) == 0 && pthread_join(first, NULL) == 0);
}

START_TEST(files_and_listings_outlive_their_client)
{
	client = MUST(nfsc_new(fixture_url(NULL), NULL, &why));
	make_tree(client, "sub/ sub/inner");
	file = create_file(client, "file", 0);
	dir = open_tree(client);
	nfsc_free(client);
	OK(walk_all());
	nfsc_closedir(dir);
	OK(write_and_sync());
	OK(nfsc_close(file, &why));
	fixture_assert_holds("file", "x", 1);
}

static void *exit_now(void *context)
{
	(void)context;
	exit(EXIT_SUCCESS);
}

static bool exit_from_a_thread(void)
{
	static void *objects[OBJECTS];
	pthread_t thread;
	make_busy_objects(objects);
	if (pthread_create(&thread, NULL, exit_now, NULL) == 0)
		nfsc_fsync(objects[WRITER], &why);
	return false;
}

START_TEST(any_thread_may_exit_with_calls_in_flight)
{
	prepare_for_busy_objects();
	assert_in_child(exit_from_a_thread);
}

START_TEST(the_process_keeps_its_signals_and_its_children_get_no_descriptor)
{
	bool was_open[64];
	struct sigaction action;
	sigset_t only;
	for (int fd = 0; fd < (int)COUNT_OF(was_open); fd++)
		was_open[fd] = fcntl(fd, F_GETFD) >= 0;
	fixture_fault("WRITE nth=1 cut=before");
	file = create_file(client_with(NULL), "file", 0);
	GIVES(nfsc_write(file, fixture_bytes(4 * MIB, 1), 4 * MIB, &why), 4 * MIB);
	OK(nfsc_close(file, &why));
	nfsc_loop *loop = MUST(nfsc_loop_new(0, &why));
	for (int fd = 0; fd < (int)COUNT_OF(was_open); fd++)
		ck_assert_msg(was_open[fd] || fcntl(fd, F_GETFD) != 0, "%d would be inherited", fd);
	nfsc_loop_free(loop);
	ck_assert(sigaction(SIGPIPE, NULL, &action) == 0 &&
	          (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));
	/* If a thread of the library's took this signal, it would end the process. */
	sigemptyset(&only);
	sigaddset(&only, SIGUSR2);
	ck_assert(pthread_sigmask(SIG_BLOCK, &only, NULL) == 0 && kill(getpid(), SIGUSR2) == 0);
	ck_assert_int_eq(sigwaitinfo(&only, NULL), SIGUSR2);
}

START_TEST(a_failed_call_leaves_the_client_working)
{
	const char *const faults[] = {"LOOKUP truncate=30", "LOOKUP huge", "LOOKUP raw=00000000",
	                              "LOOKUP reject=GARBAGE_ARGS"};
	fixture_put("file", "f", 1);
	client = client_with(NULL);
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		fixture_fault(faults[i]);
		ck_assert_int_lt(
			nfsc_stat(view_with(client, "timeout=0.3"), NULL, "file", 0, &attrs, &why),
			0);
		fixture_command("clear");
		OK(stat_a_file());
	}
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(
		another_thread_cancels_a_blocked_call, views_are_cancelled_one_by_one,
		views_that_wait_for_one_mount_are_cancelled_apart,
		a_view_that_waits_for_anothers_writes_can_be_cancelled,
		a_cancelled_writer_fails_no_other_views_stat, an_unused_client_survives_a_fork,
		a_used_client_fails_in_the_child_and_sends_nothing,
		any_order_of_release_leaves_nothing, files_and_listings_outlive_their_client,
		any_thread_may_exit_with_calls_in_flight,
		the_process_keeps_its_signals_and_its_children_get_no_descriptor,
		a_failed_call_leaves_the_client_working);
}
