/* nfstool lock: runs a command while it holds a lock on a file. */
#include "../common/flags.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/servers.h"
#include "../common/times.h"
#include "../common/tool.h"
#include "commands.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): not in every unistd.h */

/* As a shell has them. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NO_COMMAND = 127, STATUS_SIGNAL = 128 };
enum { NAP_NS = 100000000, SECONDS_TO_END = 2 };

struct job {
	const struct remote *remote;
	uint32_t kind;
	double wait; /* in seconds */
	nfsc_file *file;
	sigset_t awaited, old_mask;
	pid_t child;
	bool has_group;
};

static const struct option flags[] = {
	{"nonblock", no_argument, NULL, 'n'},
	{"shared", no_argument, NULL, 's'},
	{"wait", required_argument, NULL, 'w'},
	{0},
};

static const struct syntax syntax = {
	.command = "lock",
	.letters = "nsw:",
	.flags = flags,
	.stops_at_first_operand = true,
	.help = "Usage: nfstool lock [FLAG...] LOCATION COMMAND [ARGUMENT...]\n"
		"Run a command while holding a lock on a file, which is created. Needs NFSv4.\n\n"
		"  -s, --shared            keep out only exclusive locks\n"
		"  -n, --nonblock          fail with status 1 if the lock is taken\n"
		"  -w, --wait SECONDS      the same, if it is still taken after so long\n",
	.examples = "  nfstool lock nfs://filer/builds/.lock make publish\n"
		    "  nfstool lock -n nfs://filer/jobs/nightly.lock ./nightly.sh\n",
};

static double parse_seconds(const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || !(seconds >= 0))
		report_usage("--wait: '%s' is not a number of seconds, such as 30 or 0.5", text);
	return seconds;
}

/* Left to itself, a client keeps to NFSv3 wherever that serves the path. */
static const struct remote *parse_for_locking(const char *text)
{
	nfsc_error error;
	nfsc_location *location = nfsc_location_parse(text, &error);

	if (!location)
		report_fatal(text, &error);
	const char *version = servers_option(location, "version");

	if (!version || strcasecmp(version, "auto") == 0)
		servers_parse_options("version=4");
	nfsc_location_free(location);
	return remote_parse(text, WILDCARDS_LITERAL);
}

/* A shared lock on a file that exists needs no right to write. */
static nfsc_file *open_file(const struct job *job, nfsc_error *error)
{
	const struct remote *remote = job->remote;
	uint32_t access = job->kind == NFSC_LOCK_SHARED ? NFSC_READ : NFSC_WRITE;
	nfsc_file *file = nfsc_open(remote->client, NULL, remote->path, access, 0, error);

	if (file || error->code != ENOENT)
		return file;
	return nfsc_open(remote->client, NULL, remote->path, access | NFSC_WRITE | NFSC_CREATE,
	                 0666 & ~tool_umask(), error);
}

/* From here on a signal is taken by await_signal, so that the lock is always given back. */
static void hold_signals(struct job *job)
{
	static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	struct sigaction action;

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&job->awaited);
	sigaddset(&job->awaited, SIGCHLD);
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&job->awaited, endings[i]);
	pthread_sigmask(SIG_BLOCK, &job->awaited, &job->old_mask);
}

/* Waits a moment. Returns a signal that asks the tool to end, or 0. */
static int await_signal(const struct job *job, siginfo_t *info)
{
	int number = sigtimedwait(&job->awaited, info, &(struct timespec){.tv_nsec = NAP_NS});

	return number < 0 || number == SIGCHLD ? 0 : number;
}

/* Returns 0 with the lock held, or else the exit status. */
static int acquire(struct job *job)
{
	double deadline = stopwatch() + job->wait;
	nfsc_error error;
	siginfo_t info;
	int result;

	while ((result = nfsc_lock(job->file, job->kind, 0, 0, &error)) == -EAGAIN &&
	       stopwatch() < deadline) {
		int number = await_signal(job, &info);

		if (number)
			return STATUS_SIGNAL + number;
	}
	if (result == -EAGAIN)
		report_failure(NFSC_KIND_FAILED, job->remote->text,
		               "cannot lock: another program holds the lock");
	else if (result < 0)
		remote_report(job->remote, "", &error);
	return report_exit_status();
}

/* Returns an errno value. Only the foreground group may use a terminal, so there it stays in it. */
static int spawn(struct job *job, char **command)
{
	int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	posix_spawnattr_t attributes;
	int code;

	job->has_group = terminal < 0;
	if (terminal >= 0)
		close(terminal);
	if ((code = posix_spawnattr_init(&attributes)) != 0)
		return code;
	posix_spawnattr_setsigmask(&attributes, &job->old_mask);
	posix_spawnattr_setflags(&attributes,
	                         job->has_group ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP
	                                        : POSIX_SPAWN_SETSIGMASK);
	code = posix_spawnp(&job->child, command[0], NULL, &attributes, command, environ);
	posix_spawnattr_destroy(&attributes);
	return code;
}

static void signal_command(const struct job *job, int number)
{
	kill(job->has_group ? -job->child : job->child, number);
}

/* It is left to be reaped, so that no other process can get its id. */
static bool has_ended(const struct job *job)
{
	siginfo_t info = {0};

	return waitid(P_PID, (id_t)job->child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
	       info.si_pid != 0;
}

static void end_command(const struct job *job)
{
	double deadline = stopwatch() + SECONDS_TO_END;
	siginfo_t info;

	signal_command(job, SIGTERM);
	while (!has_ended(job) && stopwatch() < deadline)
		await_signal(job, &info);
	signal_command(job, SIGKILL);
}

/* Waits for the command to end, and ends it if the lock cannot be relied on. */
static int watch(const struct job *job, nfsc_error *error)
{
	siginfo_t info;
	int result;

	while ((result = nfsc_check_locks(job->file, error)) == 0 && !has_ended(job)) {
		int number = await_signal(job, &info);

		/* What a terminal sends has reached the command too. */
		if (number && (job->has_group || info.si_code == SI_USER))
			signal_command(job, number);
	}
	if (result < 0)
		end_command(job);
	return result;
}

/* Returns the exit status. */
static int run(struct job *job, char **command)
{
	int code = spawn(job, command);
	nfsc_error error;
	int status;

	if (code != 0) {
		report_errno(command[0], code, "cannot run");
		return code == ENOENT ? STATUS_NO_COMMAND : STATUS_CANNOT_RUN;
	}
	int result = watch(job, &error);

	if (waitpid(job->child, &status, 0) < 0)
		report_errno(command[0], errno, "cannot wait");
	else if (result < 0 || nfsc_lock(job->file, NFSC_UNLOCKED, 0, 0, &error) < 0)
		remote_report(job->remote, "", &error);
	else
		return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL + WTERMSIG(status);
	return report_exit_status();
}

void command_lock(int argc, char **argv)
{
	struct job job = {.kind = NFSC_LOCK_EXCLUSIVE, .wait = INFINITY};
	nfsc_error error;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 's')
			job.kind = NFSC_LOCK_SHARED;
		else
			job.wait = flag == 'w' ? parse_seconds(optarg) : 0;
	}
	if (argc - optind < 2)
		report_usage("a location and a command are needed");
	char **command = argv + optind + 1;

	if (command[1] && strcmp(command[0], "--") == 0)
		command++;
	if (command[0][0] == '-')
		report_usage("'%s' is no command: flags go before the location, and a line for the "
		             "shell after sh -c",
		             command[0]);
	job.remote = parse_for_locking(argv[optind]);
	if (!(job.file = open_file(&job, &error))) {
		remote_report(job.remote, "", &error);
		return;
	}
	hold_signals(&job);
	int status = acquire(&job);

	if (status == 0)
		status = run(&job, command);
	nfsc_abandon(job.file);
	tool_finish();
	exit(status);
}
