#include "base/event.h"

struct event_waiter {
	LIST_ENTRY(event_waiter) link;
	sem_t *wake;
};

void event_init(struct event *event)
{
	*event = (struct event){.lock = PTHREAD_MUTEX_INITIALIZER,
	                        .raised = PTHREAD_COND_INITIALIZER};
}

void event_destroy(struct event *event)
{
	pthread_cond_destroy(&event->raised);
	pthread_mutex_destroy(&event->lock);
}

uint64_t event_count(struct event *event)
{
	uint64_t count;

	pthread_mutex_lock(&event->lock);
	count = event->count;
	pthread_mutex_unlock(&event->lock);
	return count;
}

void event_raise(struct event *event)
{
	struct event_listener *listener;
	struct event_waiter *waiter;

	pthread_mutex_lock(&event->lock);
	event->count++;
	pthread_cond_broadcast(&event->raised);
	LIST_FOREACH (waiter, &event->waiters, link)
		sem_post(waiter->wake);
	LIST_FOREACH (listener, &event->listeners, link)
		if (!atomic_exchange(&listener->heard, true))
			wakeup_signal(listener->wakeup);
	pthread_mutex_unlock(&event->lock);
}

void event_wait_uninterrupted(struct event *event, uint64_t seen)
{
	pthread_mutex_lock(&event->lock);
	while (event->count == seen)
		pthread_cond_wait(&event->raised, &event->lock);
	pthread_mutex_unlock(&event->lock);
}

void event_wait(struct event *event, uint64_t seen)
{
	struct event_waiter waiter = {.wake = interrupt_semaphore()};

	if (!waiter.wake) {
		event_wait_uninterrupted(event, seen);
		return;
	}
	pthread_mutex_lock(&event->lock);
	LIST_INSERT_HEAD(&event->waiters, &waiter, link);
	while (event->count == seen && !interrupt_is_pending()) {
		pthread_mutex_unlock(&event->lock);
		sem_wait(waiter.wake);
		pthread_mutex_lock(&event->lock);
	}
	LIST_REMOVE(&waiter, link);
	pthread_mutex_unlock(&event->lock);
}

void event_listen(struct event *event, struct event_listener *listener)
{
	pthread_mutex_lock(&event->lock);
	LIST_INSERT_HEAD(&event->listeners, listener, link);
	listener->is_listening = true;
	pthread_mutex_unlock(&event->lock);
}

void event_stop_listening(struct event *event, struct event_listener *listener)
{
	pthread_mutex_lock(&event->lock);
	if (listener->is_listening)
		LIST_REMOVE(listener, link);
	listener->is_listening = false;
	pthread_mutex_unlock(&event->lock);
}
