#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* Monotonic nanoseconds. */
int64_t clock_now(void);
double clock_seconds(int64_t nanoseconds);
/* A wait as poll takes it, rounded up. */
int clock_poll_timeout(int64_t nanoseconds);

/* A condition variable whose timed waits go by this clock. */
void clock_init_condition(pthread_cond_t *condition);
/* False if the deadline has passed. */
bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline);

#endif
