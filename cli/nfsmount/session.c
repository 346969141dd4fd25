#include "session.h"

#include "../common/failure.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "base/pool.h"
#include "handle.h"
#include "mount.h"
#include "operations.h"
#include "pruner.h"
#include "watcher.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { IDLE_THREADS_MAX = 32, LOG_LINE_MAX = 1024 };

/* Breaks the main thread out of libfuse's loop. */
#define STOP_SIGNAL SIGUSR1

static sigset_t ending_signals;
static pthread_t main_thread;
static atomic_bool loop_has_ended;

/*
 * The library reads ahead, and does that best for reads that come in order. A read that the kernel
 * makes in the reader's name can also be interrupted. Appends must arrive in order too.
 */
static void negotiate(void *context, struct fuse_conn_info *connection)
{
	(void)context;
	connection->want &=
		~(unsigned)(FUSE_CAP_ASYNC_READ | FUSE_CAP_ASYNC_DIO | FUSE_CAP_READDIRPLUS_AUTO);
	/* This bounds reads too, so that one of the library's replies serves each with no copy. */
	connection->max_write = TRANSFER_MAX;
	connection->want |= connection->capable & FUSE_CAP_PARALLEL_DIROPS;
	if (mount.settings.has_local_locks)
		connection->want &= ~(unsigned)(FUSE_CAP_POSIX_LOCKS | FUSE_CAP_FLOCK_LOCKS);
}

static const struct fuse_lowlevel_ops operations = {
	.init = negotiate,
	.lookup = serve_lookup,
	.forget = serve_forget,
	.mknod = serve_mknod,
	.mkdir = serve_mkdir,
	.symlink = serve_symlink,
	.link = serve_link,
	.unlink = serve_unlink,
	.rmdir = serve_rmdir,
	.rename = serve_rename,
	.getattr = serve_getattr,
	.setattr = serve_setattr,
	.readlink = serve_readlink,
	.access = serve_access,
	.statfs = serve_statfs,
	.open = serve_open,
	.create = serve_create,
	.flush = serve_flush,
	.fsync = serve_fsync,
	.release = serve_release,
	.read = serve_read,
	.write = serve_write,
	.lseek = serve_lseek,
	.fallocate = serve_fallocate,
	.copy_file_range = serve_copy_file_range,
	.opendir = serve_opendir,
	.readdirplus = serve_readdirplus,
	.releasedir = serve_releasedir,
	.getlk = serve_getlk,
	.setlk = serve_setlk,
	.flock = serve_flock,
	.getxattr = serve_getxattr,
	.listxattr = serve_listxattr,
	.setxattr = serve_setxattr,
	.removexattr = serve_removexattr,
};

PRINTF_LIKE(2, 0)
static void log_for_libfuse(enum fuse_log_level level, const char *format, va_list arguments)
{
	char line[LOG_LINE_MAX];

	(void)level;
	vsnprintf(line, sizeof line, format, arguments);
	line[strcspn(line, "\n")] = '\0';
	report_note(NULL, "%s", line);
}

/* For free(). */
static char *options_for_kernel(void)
{
	const struct settings *settings = &mount.settings;
	char *name = NULL, *options = NULL;
	bool is_made = asprintf(&name, "fsname=%s", settings->source) >= 0;

	name = must(is_made ? name : NULL);
	is_made = asprintf(&options, "-osubtype=nfsmount,%s,%s,%s%s%s%s%s",
	                   settings->is_read_only ? "ro" : "rw",
	                   settings->allows_set_id ? "suid" : "nosuid",
	                   settings->allows_devices ? "dev" : "nodev",
	                   settings->is_noexec ? ",noexec" : "", settings->is_sync ? ",sync" : "",
	                   settings->allows_others ? ",allow_other" : "",
	                   settings->kernel_checks_modes || settings->allows_devices
	                           ? ",default_permissions"
	                           : "") >= 0 &&
	          fuse_opt_add_opt_escaped(&options, name) == 0;
	free(name);
	return must(is_made ? options : NULL);
}

/* libfuse or fusermount3 has said what failed. */
static void explain_failure(void)
{
	int code = access("/dev/fuse", R_OK | W_OK) < 0 ? errno : 0;
	bool is_denied = code == EACCES || access(mount.settings.directory, W_OK) < 0;
	nfsc_error error;

	error_format(&error, is_denied ? EACCES : EIO, "cannot mount through FUSE");
	if (code != 0)
		error_hint(&error, "this user needs to read and write /dev/fuse; a container also "
		                   "needs --device /dev/fuse --cap-add SYS_ADMIN");
	else if (mount.settings.allows_others && geteuid() != 0)
		error_hint(&error,
		           "without root, allow_other needs user_allow_other in /etc/fuse.conf");
	else
		error_hint(&error,
		           "without root, it needs fusermount3 and a directory of your own; "
		           "a container needs --cap-add SYS_ADMIN");
	report_error(mount.settings.directory, &error);
}

static void stop_loop(int number)
{
	(void)number;
	fuse_session_exit(mount.session);
}

/* From here on a signal must not end the process at once, which would leave a dead mount. */
static void block_ending_signals(void)
{
	sigemptyset(&ending_signals);
	sigaddset(&ending_signals, SIGTERM);
	sigaddset(&ending_signals, SIGINT);
	sigaddset(&ending_signals, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &ending_signals, NULL);
}

bool session_mount(void)
{
	char *words[] = {(char *)report_tool(), options_for_kernel(), NULL};
	struct fuse_args arguments = FUSE_ARGS_INIT(2, words);

	fuse_set_log_func(log_for_libfuse);
	block_ending_signals();
	mount.session = fuse_session_new(&arguments, &operations, sizeof operations, NULL);
	fuse_opt_free_args(&arguments);
	free(words[1]);
	if (mount.session && fuse_session_mount(mount.session, mount.settings.directory) == 0)
		return true;
	explain_failure();
	if (mount.session)
		fuse_session_destroy(mount.session);
	return false;
}

/* What needs the kernel's help is done while its requests are still answered. */
static void *await_signal(void *unused)
{
	int number;

	sigwait(&ending_signals, &number);
	watcher_note_ending();
	pruner_stop();
	if (!loop_has_ended)
		handles_collect_pages();
	/* A signal that comes just before libfuse waits does not wake it. */
	while (!loop_has_ended) {
		pthread_kill(main_thread, STOP_SIGNAL);
		nanosleep(&(struct timespec){.tv_nsec = 10 * MILLISECOND}, NULL);
	}
	return unused;
}

static int run_loop(void)
{
	struct fuse_loop_config *config = fuse_loop_cfg_create();
	int result;

	if (!config)
		return -ENOMEM;
	fuse_loop_cfg_set_max_threads(config, REQUESTS_MAX);
	fuse_loop_cfg_set_idle_threads(config, IDLE_THREADS_MAX);
	result = fuse_session_loop_mt(mount.session, config);
	fuse_loop_cfg_destroy(config);
	return result;
}

void session_serve(void)
{
	struct sigaction stopping = {.sa_handler = stop_loop};
	pthread_t signal_thread;
	int result;

	main_thread = pthread_self();
	sigaction(STOP_SIGNAL, &stopping, NULL);
	if ((result = watcher_start()) == 0 && (result = pruner_start()) == 0 &&
	    (result = thread_start(&signal_thread, 0, await_signal, NULL)) == 0) {
		result = run_loop();
		loop_has_ended = true;
		pthread_kill(signal_thread, SIGHUP);
		pthread_join(signal_thread, NULL);
	}
	signal(STOP_SIGNAL, SIG_IGN);
	if (result < 0)
		report_errno(mount.settings.directory, -result, "cannot serve the mount");
	pruner_stop();
	listings_close_all();
	handles_close_all();
	watcher_stop();
}

void session_unmount(void)
{
	fuse_session_unmount(mount.session);
	fuse_session_destroy(mount.session);
}
