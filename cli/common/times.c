#include "times.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

nfsc_time time_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (nfsc_time){.seconds = now.tv_sec, .nanoseconds = now.tv_nsec};
}

double stopwatch(void)
{
	return clock_seconds(clock_now());
}

nfsc_time time_round_down(nfsc_time time, int64_t step)
{
	if (step < NANOSECONDS)
		return (nfsc_time){.seconds = time.seconds,
		                   .nanoseconds = time.nanoseconds - time.nanoseconds % step};
	return (nfsc_time){.seconds = time.seconds - time.seconds % (step / NANOSECONDS)};
}

const char *time_text(char text[TIME_TEXT_SIZE], nfsc_time time)
{
	struct tm fields = {0};

	gmtime_r(&(time_t){time.seconds}, &fields);
	size_t length = strftime(text, TIME_TEXT_SIZE, "%FT%T", &fields);

	snprintf(text + length, TIME_TEXT_SIZE - length, ".%09" PRId64 "Z", time.nanoseconds);
	return text;
}

const char *time_local_text(char text[TIME_TEXT_SIZE], nfsc_time time)
{
	struct tm fields = {0};

	localtime_r(&(time_t){time.seconds}, &fields);
	size_t length = strftime(text, TIME_TEXT_SIZE, "%F %T", &fields);

	length += (size_t)snprintf(text + length, TIME_TEXT_SIZE - length, ".%09" PRId64,
	                           time.nanoseconds);
	strftime(text + length, TIME_TEXT_SIZE - length, " %z", &fields);
	return text;
}
