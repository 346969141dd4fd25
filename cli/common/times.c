#include "times.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

nfsc_time time_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (nfsc_time){now.tv_sec, now.tv_nsec};
}

double stopwatch(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS;
}

nfsc_time time_round_down(nfsc_time time, int64_t step)
{
	if (step < NANOSECONDS)
		return (nfsc_time){time.seconds, time.nanoseconds - time.nanoseconds % step};
	return (nfsc_time){time.seconds - time.seconds % (step / NANOSECONDS), 0};
}

const char *time_text(char text[TIME_TEXT_SIZE], nfsc_time time)
{
	struct tm fields = {0};

	gmtime_r(&(time_t){time.seconds}, &fields);
	size_t length = strftime(text, TIME_TEXT_SIZE, "%FT%T", &fields);

	snprintf(text + length, TIME_TEXT_SIZE - length, ".%09" PRId64 "Z", time.nanoseconds);
	return text;
}
