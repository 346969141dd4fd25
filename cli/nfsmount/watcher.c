#include "watcher.h"

#include "../common/report.h"
#include "base/pool.h"
#include "handle.h"
#include "mount.h"
#include "signals.h"

#include <errno.h>
#include <unistd.h>

#define TICK (50 * MILLISECOND)
/* A call that a signal such as SIGALRM meets has this long to finish. */
#define SIGNAL_GRACE SECOND
#define OUTAGE_AFTER (2 * SECOND)
/* How long an ending mount waits for a silent server, while it holds writes. */
#define FLUSH_WAIT (10 * SECOND)
/* Attempts to reconnect move less than this in a second. */
#define PROGRESS_MIN (4 * KIB)

static struct {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	pthread_t thread;
	TAILQ_HEAD(, wait) waits;
	bool is_running, is_asleep, must_stop;
	int64_t ending_at, given_up_at;
	uint64_t bytes; /* on the wire, as of `sampled_at` */
	int64_t sampled_at, progress_at;
} watcher = {.lock = PTHREAD_MUTEX_INITIALIZER, .waits = TAILQ_HEAD_INITIALIZER(watcher.waits)};

static void sample_progress(int64_t now)
{
	nfsc_counters counters = {0};

	nfsc_get_counters(mount.client, &counters, NULL);

	uint64_t bytes = counters.bytes_sent + counters.bytes_received;

	if (bytes - watcher.bytes >= PROGRESS_MIN)
		watcher.progress_at = now;
	if (watcher.progress_at == now || now - watcher.sampled_at >= SECOND) {
		watcher.bytes = bytes;
		watcher.sampled_at = now;
	}
}

static int64_t silent_since(int64_t start, int64_t now)
{
	return now - GREATER(start, watcher.progress_at);
}

static bool is_signalled(struct wait *wait, int64_t now)
{
	enum pending pending = signals_pending(wait->thread);

	if (pending == PENDING_UNKNOWN && fuse_req_interrupted(wait->fuse))
		pending = PENDING_OTHER;
	if (pending >= PENDING_OTHER && wait->signalled_at == 0)
		wait->signalled_at = now;
	return pending == PENDING_END ||
	       (pending == PENDING_OTHER && now - wait->signalled_at >= SIGNAL_GRACE);
}

static bool must_end(struct wait *wait, int64_t now)
{
	bool is_outage = silent_since(wait->began_at, now) >= OUTAGE_AFTER;

	if (watcher.given_up_at != 0)
		return true;
	if (now - wait->began_at < TICK)
		return false;
	/* The kernel starts a wait for a lock again, unless the program wants to see EINTR. */
	if (wait->kind == WAIT_FOR_LOCK && (watcher.ending_at || fuse_req_interrupted(wait->fuse)))
		return true;
	if (is_outage && (wait->kind == WAIT_BRIEFLY || signals_is_exiting(wait->thread)))
		return true;
	return is_signalled(wait, now);
}

static void let_go(struct wait *wait)
{
	fuse_reply_err(wait->fuse, EINTR);
	wait->fuse = NULL;
}

static void examine(struct wait *wait, int64_t now)
{
	if (wait->is_interrupted) {
		if (wait->kind == WAIT_FOR_LOCK && now - wait->signalled_at >= SIGNAL_GRACE)
			let_go(wait);
	} else if (must_end(wait, now)) {
		if (wait->kind == WAIT_TO_CLOSE) {
			let_go(wait);
			return;
		}
		wait->signalled_at = now;
		wait->is_interrupted = true;
		nfsc_interrupt_raise(wait->interrupt);
	}
}

/* The requests are ended first: one of our threads may be in the kernel, waiting for them. */
static void end_if_silent(int64_t now)
{
	bool has_writers = handles_have_writers();

	if (watcher.given_up_at == 0) {
		if (silent_since(watcher.ending_at, now) >=
		    (has_writers ? FLUSH_WAIT : OUTAGE_AFTER))
			watcher.given_up_at = now;
	} else if (now - watcher.given_up_at >= SECOND / 2) {
		if (has_writers)
			report_failure(NFSC_KIND_UNREACHABLE, mount.settings.source,
			               "the server does not answer: what was written to files that "
			               "were not closed or synced may be lost");
		fuse_session_unmount(mount.session);
		_exit(report_exit_status());
	}
}

static void *watch(void *unused)
{
	pthread_mutex_lock(&watcher.lock);
	while (!watcher.must_stop) {
		int64_t now = clock_now();
		struct wait *wait;

		sample_progress(now);
		if (watcher.ending_at == 0 && fuse_session_exited(mount.session))
			watcher.ending_at = now;
		TAILQ_FOREACH (wait, &watcher.waits, link)
			if (wait->fuse)
				examine(wait, now);
		if (watcher.ending_at != 0)
			end_if_silent(now);
		watcher.is_asleep = TAILQ_EMPTY(&watcher.waits) && watcher.ending_at == 0;
		if (watcher.is_asleep)
			pthread_cond_wait(&watcher.changed, &watcher.lock);
		watcher.is_asleep = false;
		if (!watcher.must_stop)
			clock_wait_until(&watcher.changed, &watcher.lock, clock_now() + TICK);
	}
	pthread_mutex_unlock(&watcher.lock);
	return unused;
}

int watcher_start(void)
{
	int result;

	clock_init_condition(&watcher.changed);
	result = thread_start(&watcher.thread, 0, watch, NULL);
	watcher.is_running = result == 0;
	return result;
}

void watcher_stop(void)
{
	pthread_mutex_lock(&watcher.lock);
	watcher.must_stop = true;
	pthread_cond_signal(&watcher.changed);
	pthread_mutex_unlock(&watcher.lock);
	if (watcher.is_running)
		pthread_join(watcher.thread, NULL);
}

void watcher_note_ending(void)
{
	pthread_mutex_lock(&watcher.lock);
	if (watcher.ending_at == 0)
		watcher.ending_at = clock_now();
	pthread_cond_signal(&watcher.changed);
	pthread_mutex_unlock(&watcher.lock);
}

bool watcher_add(struct wait *wait, fuse_req_t fuse, enum wait_kind kind)
{
	*wait = (struct wait){.kind = kind,
	                      .fuse = fuse,
	                      .thread = fuse_req_ctx(fuse)->pid,
	                      .interrupt = nfsc_interrupt_new(NULL),
	                      .began_at = clock_now()};
	if (!wait->interrupt)
		return false;
	nfsc_interrupt_watch(wait->interrupt);
	pthread_mutex_lock(&watcher.lock);
	TAILQ_INSERT_TAIL(&watcher.waits, wait, link);
	if (watcher.is_asleep)
		pthread_cond_signal(&watcher.changed);
	pthread_mutex_unlock(&watcher.lock);
	return true;
}

fuse_req_t watcher_take(struct wait *wait)
{
	fuse_req_t fuse;

	pthread_mutex_lock(&watcher.lock);
	fuse = wait->fuse;
	wait->fuse = NULL;
	pthread_mutex_unlock(&watcher.lock);
	nfsc_interrupt_watch(NULL);
	return fuse;
}

void watcher_remove(struct wait *wait)
{
	pthread_mutex_lock(&watcher.lock);
	TAILQ_REMOVE(&watcher.waits, wait, link);
	pthread_mutex_unlock(&watcher.lock);
	nfsc_interrupt_free(wait->interrupt);
}
