#include "client/writers.h"

#include "base/clock.h"
#include "base/hash.h"
#include "client/client.h"

static void saw(struct proto_observer *observer, const nfsc_handle *handle, const nfsc_attrs *attrs,
                int64_t started_at)
{
	struct writers *table = CONTAINER_OF(observer, struct writers, observer);
	const struct writer_hooks *hooks = table->hooks;

	if (hooks)
		hooks->note(table, handle, attrs, started_at);
}

static void changed(struct proto_observer *observer, const nfsc_handle *handle)
{
	saw(observer, handle, NULL, 0);
}

void writers_init(struct writers *table)
{
	*table = (struct writers){.observer = {.saw = saw, .changed = changed},
	                          .lock = PTHREAD_MUTEX_INITIALIZER};
}

int writers_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	const struct writer_hooks *hooks = client->server->writers.hooks;

	return hooks ? hooks->flush(client, handle, true, error) : 0;
}

size_t writers_bucket(const nfsc_handle *handle)
{
	return hash_bytes(0, handle->bytes, handle->size) % WRITERS_BUCKETS;
}

void writers_note_stable(struct writers *table, const nfsc_handle *handle)
{
	pthread_mutex_lock(&table->lock);
	table->stable_at[writers_bucket(handle)] = clock_now();
	pthread_mutex_unlock(&table->lock);
}

int writers_await(nfsc *client, const nfsc_handle *handle, int64_t since, nfsc_error *error)
{
	struct writers *table = &client->server->writers;
	const struct writer_hooks *hooks = table->hooks;
	int result = hooks ? hooks->flush(client, handle, false, error) : 0;

	return result != 0 ? result : table->stable_at[writers_bucket(handle)] >= since;
}

void writers_wake(nfsc *client)
{
	const struct writer_hooks *hooks = client->server->writers.hooks;

	if (hooks)
		hooks->wake(&client->server->writers);
}
