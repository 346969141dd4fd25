#include "client/writers.h"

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

int writers_await(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	const struct writer_hooks *hooks = client->server->writers.hooks;

	return hooks ? hooks->flush(client, handle, false, error) : 0;
}

void writers_wake(nfsc *client)
{
	const struct writer_hooks *hooks = client->server->writers.hooks;

	if (hooks)
		hooks->wake(&client->server->writers);
}
