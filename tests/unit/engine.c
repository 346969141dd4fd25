/* The RPC engine on the real clock, with the test itself as its server and its resolver. */
#include "rpc/engine.h"

#include <arpa/inet.h>
#include <check.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DESCRIPTORS_MAX = 256, TIMEOUT_SECONDS = 60 };

static const struct rpc_program program = {.name = "test", .number = 0x20000000, .version = 1};
static struct rpc_settings settings;
static struct rpc_engine *engine;
static struct rpc_service *service;
static struct rpc_caller patient;
static struct interrupt *interrupt;
static struct event happened;
static int listener, peer;

int __real_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                       struct addrinfo **found);
int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                       struct addrinfo **found);

/* The linker makes this the library's resolver, which never answers for a name. */
int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                       struct addrinfo **found)
{
	if (hints->ai_flags & AI_NUMERICHOST)
		return __real_getaddrinfo(host, port, hints, found);
	event_raise(&happened);
	for (;;)
		pause();
}

static void start_engine(struct rpc_sequencer *sequencer)
{
	union address address = {
		.v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};

	listener = socket(AF_INET, SOCK_STREAM, 0);
	ck_assert(bind(listener, &address.any, sizeof address.v4) == 0 && listen(listener, 8) == 0);
	ck_assert_int_eq(getsockname(listener, &address.any, &(socklen_t){sizeof address}), 0);
	peer = -1;
	settings = (struct rpc_settings){.host = "127.0.0.1", .connections = 1};
	event_init(&happened);
	ck_assert(interrupt = interrupt_new());
	ck_assert(engine = rpc_engine_new(&settings));
	service = rpc_service_new(engine,
	                          &(struct rpc_service_settings){.sequencer = sequencer,
	                                                         .program = &program,
	                                                         .port = address_port(&address),
	                                                         .carries_data = true});
	ck_assert(service);
}

static void stop_engine(void)
{
	rpc_engine_free(engine);
	interrupt_free(interrupt);
}

static void start(struct rpc_call *call, const struct rpc_caller *caller)
{
	const struct rpc_request request = {.service = service,
	                                    .caller = caller,
	                                    .program = &program,
	                                    .name = "TEST",
	                                    .procedure = 1,
	                                    .is_change = true,
	                                    .is_sequenced = true};

	rpc_call_start(call, &request, NULL, NULL);
}

static int finish(struct rpc_call *call)
{
	int result = rpc_call_wait(call, NULL);

	rpc_call_release(call);
	return result;
}

/* Returns the XID of the next call, which has no arguments. */
static uint32_t receive(void)
{
	uint32_t words[11];

	if (peer < 0)
		peer = accept(listener, NULL, NULL);
	ck_assert_int_eq(recv(peer, words, sizeof words, MSG_WAITALL), sizeof words);
	return ntohl(words[1]);
}

static void answer(uint32_t xid)
{
	const uint32_t words[7] = {htonl(0x80000018), htonl(xid), htonl(REPLY)};

	ck_assert_int_eq(send(peer, words, sizeof words, MSG_NOSIGNAL), sizeof words);
}

static void call_once(void)
{
	struct rpc_call call;

	start(&call, &patient);
	answer(receive());
	ck_assert_int_eq(finish(&call), 0);
}

static uint64_t count_connections(void)
{
	nfsc_counters counters;

	rpc_engine_count(engine, &counters);
	return counters.connections;
}

static void raise_interrupt(int number)
{
	(void)number;
	interrupt_raise(interrupt);
}

/* By a signal, shortly, when this thread is most likely waiting. */
static void interrupt_soon(void)
{
	interrupt_watch(interrupt);
	sigaction(SIGALRM,
	          &(struct sigaction){.sa_handler = raise_interrupt, .sa_flags = SA_RESTART}, NULL);
	ualarm(50000, 0);
}

START_TEST(an_interrupt_ends_only_the_call_that_is_waited_for)
{
	struct rpc_call awaited, other;
	uint32_t xid;

	start_engine(NULL);
	start(&other, &patient);
	xid = receive();
	start(&awaited, &patient);
	interrupt_soon();
	ck_assert_int_eq(finish(&awaited), -EINTR);
	ck_assert(awaited.outcome.sent && !rpc_call_is_done(&other));
	answer(xid);
	while (!rpc_call_is_done(&other))
		sched_yield();
	ck_assert(interrupt_is_pending());
	ck_assert_int_eq(finish(&other), 0);
	stop_engine();
}

START_TEST(an_interrupt_ends_a_wait_for_an_event_and_lasts_until_it_is_watched_anew)
{
	start_engine(NULL);
	interrupt_soon();
	event_wait(&happened, 0);
	event_wait(&happened, 0);
	interrupt_block();
	ck_assert(!interrupt_is_pending());
	call_once();
	interrupt_unblock();
	ck_assert(interrupt_is_pending());
	interrupt_watch(interrupt);
	ck_assert(!interrupt_is_pending());
	for (int i = 0; i < 100; i++)
		call_once();
	stop_engine();
}

static void fire(struct rpc_timer *timer)
{
	(void)timer;
	event_raise(&happened);
}

START_TEST(a_timer_fires_once_at_its_earliest_time_unless_it_is_cancelled)
{
	struct rpc_timer timer = {.fire = fire}, cancelled = {.fire = fire};
	int64_t at;

	start_engine(NULL);
	call_once();
	interrupt_watch(interrupt);
	rpc_timer_cancel(engine, &cancelled);
	rpc_timer_set(engine, &cancelled, clock_now() + 3600 * SECOND);
	rpc_timer_cancel(engine, &cancelled);
	at = clock_now() + 50 * MILLISECOND;
	rpc_timer_set(engine, &timer, at + 3600 * SECOND);
	rpc_timer_set(engine, &timer, at);
	event_wait(&happened, 0);
	ck_assert_int_ge(clock_now(), at);
	engine_lock(engine);
	ck_assert_int_eq(timer_next(engine), INT64_MAX);
	engine_unlock(engine);
	stop_engine();
	ck_assert_uint_eq(event_count(&happened), 1);
}

START_TEST(a_short_timeout_leaves_the_connection_to_a_patient_caller)
{
	const struct rpc_caller hasty = {.timeout = 600 * MILLISECOND};
	struct rpc_call slow, brief;
	uint32_t xid;

	start_engine(NULL);
	start(&slow, &patient);
	xid = receive();
	start(&brief, &hasty);
	ck_assert_int_eq(finish(&brief), -ETIMEDOUT);
	ck_assert_uint_eq(count_connections(), 1);
	answer(xid);
	ck_assert_int_eq(finish(&slow), 0);
	ck_assert(!slow.outcome.replayed);
	stop_engine();
}

START_TEST(freeing_does_not_wait_for_the_resolver)
{
	struct rpc_call call;

	start_engine(NULL);
	settings.host = "server.invalid";
	start(&call, &patient);
	event_wait(&happened, 0);
	ck_assert(!rpc_call_is_done(&call));
	rpc_call_release(&call);
	stop_engine();
}

static int count_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < DESCRIPTORS_MAX; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

/* The socket and the ends of two pipes go, and those that take their numbers stay. */
static bool closes_only_what_it_inherited(void)
{
	int before = count_descriptors();

	rpc_engine_close_inherited(engine);
	if (count_descriptors() != before - 5)
		return false;
	for (int i = 0; i < 5; i++)
		if (socket(AF_INET, SOCK_STREAM, 0) < 0)
			return false;
	rpc_engine_close_inherited(engine);
	return count_descriptors() == before;
}

START_TEST(a_child_closes_its_descriptors_and_the_parent_goes_on)
{
	pid_t child;
	int status;

	start_engine(NULL);
	call_once();
	engine_lock(engine);
	if ((child = fork()) == 0)
		_exit(!closes_only_what_it_inherited());
	engine_unlock(engine);
	ck_assert(waitpid(child, &status, 0) == child && status == 0);
	rpc_engine_close_inherited(engine);
	call_once();
	ck_assert_uint_eq(count_connections(), 1);
	stop_engine();
}

static void take_the_lock(void *lines, int level, const char *line)
{
	(void)level, (void)line;
	count_connections();
	++*(atomic_int *)lines;
}

START_TEST(the_log_gets_each_line_with_no_lock_held)
{
	atomic_int lines = 0;

	start_engine(NULL);
	settings.log =
		(struct log){.level = NFSC_LOG_TRACE, .write = take_the_lock, .context = &lines};
	call_once();
	call_once();
	stop_engine();
	ck_assert_int_eq(lines, 1 + 2 * 2);
}

/* A sequencer with one slot, which has the first reply sent again. */
static struct rpc_call *slot, *needing_no_slot;
static int answers, ends, strays;

static int admit(struct rpc_sequencer *sequencer, struct rpc_call *call, nfsc_error *error)
{
	(void)sequencer, (void)error;
	if (call == needing_no_slot)
		return ADMIT_NOW;
	slot = slot ? slot : call;
	return slot == call ? ADMIT_NOW : ADMIT_NO_SLOT;
}

static enum rpc_verdict judge(struct rpc_sequencer *sequencer, struct rpc_call *call,
                              struct slice results)
{
	(void)sequencer, (void)call, (void)results;
	return answers++ == 0 ? RPC_AGAIN : RPC_ACCEPT;
}

static void end(struct rpc_sequencer *sequencer, struct rpc_call *call)
{
	(void)sequencer;
	slot = slot == call ? NULL : slot;
	ends++;
}

static void stray(struct rpc_sequencer *sequencer, uint32_t xid)
{
	(void)sequencer, (void)xid;
	strays++;
}

static struct rpc_sequencer one_slot = {
	.admit = admit, .answer = judge, .end = end, .stray = stray};

START_TEST(a_sequencer_gives_each_call_its_turn)
{
	struct rpc_call first, second;
	uint32_t xid, next;

	start_engine(&one_slot);
	start(&first, &patient);
	xid = receive();
	start(&second, &patient);
	ck_assert_int_eq(second.tracking.state, CALL_WAITING);
	rpc_call_release(&first);
	next = receive();
	answer(xid);
	answer(next);
	ck_assert_uint_ne(xid = receive(), next);
	answer(xid);
	ck_assert_int_eq(finish(&second), 0);
	stop_engine();
	ck_assert(answers == 2 && ends == 2 && strays == 1);
}

START_TEST(calls_that_lack_a_slot_hold_up_none_that_needs_none)
{
	static struct rpc_call calls[4];

	needing_no_slot = &calls[3];
	start_engine(&one_slot);
	start(&calls[0], &patient);
	receive();
	for (int i = 1; i < 4; i++)
		start(&calls[i], &patient);
	ck_assert_uint_eq(receive(), needing_no_slot->tracking.xid);
	for (int i = 0; i < 2; i++) {
		rpc_call_release(&calls[i]);
		ck_assert_uint_eq(receive(), calls[i + 1].tracking.xid);
	}
	rpc_call_release(&calls[2]);
	rpc_call_release(&calls[3]);
	stop_engine();
}

int main(void)
{
	Suite *suite = suite_create("engine");
	TCase *tcase = tcase_create("engine");
	SRunner *runner = srunner_create(suite);
	int failed;

	tcase_set_timeout(tcase, TIMEOUT_SECONDS);
	tcase_add_test(tcase, an_interrupt_ends_only_the_call_that_is_waited_for);
	tcase_add_test(tcase,
	               an_interrupt_ends_a_wait_for_an_event_and_lasts_until_it_is_watched_anew);
	tcase_add_test(tcase, a_timer_fires_once_at_its_earliest_time_unless_it_is_cancelled);
	tcase_add_test(tcase, a_short_timeout_leaves_the_connection_to_a_patient_caller);
	tcase_add_test(tcase, freeing_does_not_wait_for_the_resolver);
	tcase_add_test(tcase, a_child_closes_its_descriptors_and_the_parent_goes_on);
	tcase_add_test(tcase, the_log_gets_each_line_with_no_lock_held);
	tcase_add_test(tcase, a_sequencer_gives_each_call_its_turn);
	tcase_add_test(tcase, calls_that_lack_a_slot_hold_up_none_that_needs_none);
	suite_add_tcase(suite, tcase);
	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
