/*
 * A counter of things that happened, to wait on without holding another lock: read the count, look
 * at the state, and wait for the count to move. Raising it is safe under any lock.
 */
#ifndef BASE_EVENT_H
#define BASE_EVENT_H

#include "base/interrupt.h"
#include "base/macros.h"
#include "base/queue.h"
#include "base/wakeup.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct event {
	pthread_mutex_t lock;
	pthread_cond_t raised;
	uint64_t count;
	LIST_HEAD(, event_listener) listeners;
	LIST_HEAD(, event_waiter) waiters; /* the threads that watch an interrupt */
};

/* For one who polls instead of waiting: the wakeup is signalled whenever the event is raised. */
struct event_listener {
	LIST_ENTRY(event_listener) link;
	bool is_listening;
	const struct wakeup *wakeup;
	atomic_bool heard;
};

void event_init(struct event *event);
void event_destroy(struct event *event);
uint64_t event_count(struct event *event);
void event_raise(struct event *event);
/* Also returns while this thread's interrupt is pending. */
void event_wait(struct event *event, uint64_t seen);
void event_wait_uninterrupted(struct event *event, uint64_t seen);
void event_listen(struct event *event, struct event_listener *listener);
void event_stop_listening(struct event *event, struct event_listener *listener);

#endif
