#include "client/writers.h"

#include "base/error.h"
#include "client/client.h"

void writers_init(struct writers *files)
{
	*files = (struct writers){.lock = PTHREAD_MUTEX_INITIALIZER};
	TAILQ_INIT(&files->list);
}

int writers_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	const struct writer_hooks *hooks = client->server->writers.hooks;

	return hooks ? hooks->flush(client, handle, error) : 0;
}

int writers_await(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	int result = writers_flush(client, handle, error);

	if (result >= 0 || result == -ENOMEM)
		return result;
	return (result = client_check(client, error)) < 0 ? result : 1;
}

void writers_wake(nfsc *client)
{
	const struct writer_hooks *hooks = client->server->writers.hooks;

	if (hooks)
		hooks->wake(client);
}
