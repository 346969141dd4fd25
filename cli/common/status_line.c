#include "status_line.h"

#include "output.h"
#include "report.h"
#include "terminal.h"
#include "times.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void (*on_tick)(void);
static long tick_milliseconds;
static bool running;
static bool on_screen; /* guarded by report_lock */
static pthread_t painter;
static sem_t stop;

/*
 * The cursor rests at the line's start. If a narrower window wraps the line, the rest lies below,
 * so erasing to the end of the screen gets all of it.
 */
static void wipe(void *unused)
{
	(void)unused;
	if (on_screen)
		fputs("\r\033[J", stderr);
	on_screen = false;
}

static bool wait_for_tick(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += tick_milliseconds * 1000000;
	until.tv_sec += until.tv_nsec / NANOSECONDS;
	until.tv_nsec %= NANOSECONDS;
	return sem_timedwait(&stop, &until) < 0;
}

static void *keep_ticking(void *unused)
{
	while (wait_for_tick())
		on_tick();
	return unused;
}

void status_line_start(void (*tick)(void), long milliseconds)
{
	on_tick = tick;
	tick_milliseconds = milliseconds;
	report_set_hook(wipe, NULL);
	running = sem_init(&stop, 0, 0) == 0 &&
	          pthread_create(&painter, NULL, keep_ticking, NULL) == 0;
}

size_t status_line_width(void)
{
	size_t width = terminal_width(STDERR_FILENO);

	return width > STATUS_LINE_MAX ? STATUS_LINE_MAX : width - 1;
}

void status_line_show(const char *text)
{
	bool shares_screen = output_is_terminal();

	if (shares_screen)
		output_lock();
	report_lock();
	fprintf(stderr, "\r%.*s\033[J\r", (int)status_line_width(), text);
	on_screen = true;
	report_unlock();
	if (shares_screen)
		output_unlock();
}

void status_line_stop(void)
{
	if (running) {
		sem_post(&stop);
		pthread_join(painter, NULL);
		sem_destroy(&stop);
	}
	running = false;
	report_clear();
	report_set_hook(NULL, NULL);
}
