#include "names/operation.h"

#include "base/error.h"
#include "config/location.h"

int operation_check(const nfsc *client, const nfsc_node *at, const char *path, uint32_t flags,
                    uint32_t allowed, nfsc_error *error)
{
	if (!client || !path)
		return FAIL_USAGE(error, "the client or the path is null");
	if (at && at->server != client->server)
		return FAIL_USAGE(error, "the node belongs to another client");
	if (flags & ~allowed)
		return FAIL_USAGE(error, "the flags 0x%x do not apply here", flags & ~allowed);
	return client_check(client, error);
}

static int attempt(struct operation *operation, nfsc_error *error)
{
	int result = resolve(operation->client, operation->origin, &operation->place, error);

	if (result == 0)
		result = operation->act(operation, error);
	place_release(&operation->place);
	return result;
}

int operation_try(struct operation *operation, nfsc_error *error)
{
	int result = attempt(operation, error);

	if (result != -ESTALE || (operation->origin.how & RESOLVE_AFRESH))
		return result;
	operation->origin.how |= RESOLVE_AFRESH;
	return attempt(operation, error);
}

int operation_run(struct operation *operation, nfsc_error *error)
{
	nfsc_error failure;
	int result = operation_try(operation, &failure);

	if (result < 0)
		error_prefix(&failure, "%s", operation->what);
	if (result == -EHOSTUNREACH && operation->client->server->location->may_lack_slash)
		error_hint(&failure, "this location names a host called nfs; a URL has two "
		                     "slashes, as in nfs://HOST/PATH");
	return error_report(result, &failure, error);
}
