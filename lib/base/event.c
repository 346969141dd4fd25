#include "base/event.h"

void event_init(struct event *event)
{
	*event = (struct event){.lock = PTHREAD_MUTEX_INITIALIZER,
	                        .raised = PTHREAD_COND_INITIALIZER};
	list_init(&event->listeners);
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
	pthread_mutex_lock(&event->lock);
	event->count++;
	pthread_cond_broadcast(&event->raised);
	LIST_EACH (link, &event->listeners) {
		struct event_listener *listener = CONTAINER_OF(link, struct event_listener, link);

		if (!atomic_exchange(&listener->heard, true))
			wakeup_signal(listener->wakeup);
	}
	pthread_mutex_unlock(&event->lock);
}

void event_wait(struct event *event, uint64_t seen)
{
	pthread_mutex_lock(&event->lock);
	while (event->count == seen)
		pthread_cond_wait(&event->raised, &event->lock);
	pthread_mutex_unlock(&event->lock);
}

void event_listen(struct event *event, struct event_listener *listener)
{
	pthread_mutex_lock(&event->lock);
	list_append(&event->listeners, &listener->link);
	pthread_mutex_unlock(&event->lock);
}

void event_stop_listening(struct event *event, struct event_listener *listener)
{
	pthread_mutex_lock(&event->lock);
	list_remove(&listener->link);
	pthread_mutex_unlock(&event->lock);
}
