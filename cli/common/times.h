/* Clocks, and points in time. */
#ifndef CLI_COMMON_TIMES_H
#define CLI_COMMON_TIMES_H

#include "base/attrs.h"

enum { NANOSECONDS = 1000000000 };
/* In seconds. */
enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
enum { TIME_TEXT_SIZE = 64 };

/* By the wall clock. */
nfsc_time time_now(void);
/* Seconds on a clock that never steps, to time things with. */
double stopwatch(void);

/* Rounds down to a multiple of `step` nanoseconds. */
nfsc_time time_round_down(nfsc_time time, int64_t step);
/* RFC 3339, in UTC, with nine decimals. Returns `text`. */
const char *time_text(char text[TIME_TEXT_SIZE], nfsc_time time);

/* As ls --full-time and stat print it, in local time. Returns `text`. */
const char *time_local_text(char text[TIME_TEXT_SIZE], nfsc_time time);

#endif
