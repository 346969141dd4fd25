#include "base/clock.h"

#include "base/macros.h"

#include <limits.h>
#include <time.h>

int64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

double clock_seconds(int64_t nanoseconds)
{
	return (double)nanoseconds / (double)SECOND;
}

int clock_poll_timeout(int64_t nanoseconds)
{
	return nanoseconds <= 0 ? 0 : (int)LESSER(nanoseconds / MILLISECOND + 1, INT_MAX);
}

void clock_init_condition(pthread_cond_t *condition)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &attributes);
	pthread_condattr_destroy(&attributes);
}

bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline)
{
	const struct timespec until = {.tv_sec = deadline / SECOND, .tv_nsec = deadline % SECOND};

	return pthread_cond_timedwait(condition, lock, &until) == 0;
}
