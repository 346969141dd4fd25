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
