#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* Monotonic nanoseconds. */
int64_t clock_now(void);
double clock_seconds(int64_t nanoseconds);
/* A wait as poll takes it, rounded up. */
int clock_poll_timeout(int64_t nanoseconds);

#endif
