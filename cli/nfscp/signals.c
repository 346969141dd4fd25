#include "signals.h"

#include "../common/report.h"
#include "../common/servers.h"
#include "../tree/tree.h"
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
	STEP_MS = 10,
	GRACE_MS = 1000,        /* for calls to finish before they are cancelled */
	RESUME_GRACE_MS = 5000, /* the same, when what was written is worth committing */
	CLEAN_UP_MS = 10000,
	SUMMARY_MS = 300,
};

static struct copier *_Atomic running;
static atomic_int caught;
static sem_t wake;
static pthread_t watcher;

int signals_caught(void)
{
	return caught;
}

/*
 * A handler, not sigwait: when Ctrl-C also ends the producer of standard input, it has run before
 * the end of that input is seen, so half a dump is never taken for a whole one.
 */
static void on_signal(int number)
{
	int code = errno;

	if (number == SIGPIPE) /* which ends a tool with no message */
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	atomic_compare_exchange_strong(&caught, &(int){0}, number);
	if (running)
		copier_stop(running);
	sem_post(&wake);
	errno = code;
}

static void die_of_signal(void)
{
	signal(caught, SIG_DFL);
	raise(caught);
	_exit(128 + caught);
}

static void wait_for_clean_up(int milliseconds)
{
	for (; !copier_may_exit(running) && milliseconds > 0; milliseconds -= STEP_MS)
		poll(NULL, 0, STEP_MS);
}

/* The main thread usually gets to signals_close first, but it may be stuck on a full pipe. */
static void *watch(void *unused)
{
	while (sem_wait(&wake) < 0)
		continue;
	if (!caught)
		return unused;
	tree_local_cancel();
	wait_for_clean_up(settings.resume ? RESUME_GRACE_MS : GRACE_MS);
	servers_cancel();
	wait_for_clean_up(CLEAN_UP_MS);
	poll(NULL, 0, SUMMARY_MS);
	die_of_signal();
	return unused;
}

void signals_open(struct copier *copier)
{
	static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
	struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
	struct sigaction old;
	nfsc_error error;
	int code = sem_init(&wake, 0, 0) < 0 ? errno : pthread_create(&watcher, NULL, watch, NULL);

	if (code != 0) {
		nfsc_error_set(&error, code, "cannot start a thread");
		report_fatal(NULL, &error);
	}
	running = copier;
	signal(SIGXFSZ, SIG_IGN); /* the write then fails, and is cleaned up after */
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
}

void signals_close(void)
{
	fflush(stdout);
	if (caught)
		die_of_signal();
	sem_post(&wake);
	pthread_join(watcher, NULL);
	running = NULL;
}
