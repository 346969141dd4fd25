#include "client/client.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "client/node.h"

#include <stdlib.h>

/* `auth` may be NULL. */
static nfsc *view_new(struct server *server, const struct view_settings *settings, nfsc_node *base,
                      struct rpc_auth *auth, nfsc_error *error)
{
	nfsc *view = malloc(sizeof *view);

	auth = auth ? rpc_auth_ref(auth) : rpc_auth_new(&settings->identity);
	if (!view || !auth) {
		rpc_auth_unref(auth);
		free(view);
		return NULL_AFTER(fail_memory(error));
	}
	*view = (nfsc){.references = 1,
	               .server = server_ref(server),
	               .settings = *settings,
	               .caller.timeout = settings->timeout,
	               .auth = auth,
	               .base = nfsc_node_ref(base),
	               .gate.lock = PTHREAD_MUTEX_INITIALIZER};
	event_init(&view->gate.opened);
	return view;
}

nfsc *nfsc_new(const char *location, const nfsc_options *options, nfsc_error *error)
{
	struct server *server = server_new(location, options, error);
	nfsc *client;

	if (!server)
		return NULL;
	client = view_new(server, &server->settings.view, NULL, NULL, error);
	server_unref(server);
	return client;
}

nfsc *nfsc_view_at(nfsc *client, nfsc_node *at, const nfsc_options *options, nfsc_error *error)
{
	struct view_settings settings;

	if (!client || (at && at->server != client->server))
		return NULL_AFTER(FAIL_MISUSE(error));
	settings = client->settings;
	if (server_check(client->server, error) < 0 ||
	    (options && options_read_view(options, &settings, error) < 0))
		return NULL;
	return view_new(client->server, &settings, at ? at : client->base, NULL, error);
}

nfsc *nfsc_view(nfsc *client, const nfsc_options *options, nfsc_error *error)
{
	return nfsc_view_at(client, NULL, options, error);
}

nfsc *nfsc_view_as(nfsc *client, uint32_t uid, uint32_t gid, const uint32_t *groups, size_t count,
                   nfsc_error *error)
{
	struct view_settings settings;
	uint32_t sent = (uint32_t)LESSER(count, (size_t)AUTH_GROUPS_MAX);

	if (!client || (!groups && count > 0) || count > UINT32_MAX)
		return NULL_AFTER(FAIL_MISUSE(error));
	if (server_check(client->server, error) < 0)
		return NULL;
	settings = client->settings;
	if (settings.flavor >= FLAVOR_KRB5 && settings.flavor <= FLAVOR_KRB5P)
		return NULL_AFTER(
			FAIL_USAGE(error, "under Kerberos the ticket says who calls, not the ids"));
	if (settings.flavor == FLAVOR_ANY)
		settings.flavor = FLAVOR_SYS;
	settings.has_given_uid = true;
	settings.identity = (struct auth_identity){.uid = uid,
	                                           .gid = gid,
	                                           .group_count = sent,
	                                           .groups_left_out = (uint32_t)count - sent};
	for (uint32_t i = 0; i < sent; i++)
		settings.identity.groups[i] = groups[i];
	return view_new(client->server, &settings, client->base, NULL, error);
}

/* It reads only what never changes, and takes no lock, so it is safe after a fork. */
nfsc *nfsc_clone(nfsc *client, nfsc_error *error)
{
	struct server *server;
	nfsc_node *base = NULL;
	nfsc *clone = NULL;
	char *url;

	if (!client)
		return NULL_AFTER(FAIL_MISUSE(error));
	if (!(url = nfsc_location_url(client->server->location, NULL, error)))
		return NULL;
	server = server_new(url, client->server->options, error);
	free(url);
	if (!server)
		return NULL;
	if (!client->base || node_copy_to(server, client->base, &base, error) == 0)
		clone = view_new(server, &client->settings, base, NULL, error);
	nfsc_node_unref(base);
	server_unref(server);
	return clone;
}

nfsc *client_ref(nfsc *client)
{
	atomic_fetch_add(&client->references, 1);
	return client;
}

nfsc *client_scope(nfsc *client, nfsc_error *error)
{
	nfsc *scope =
		view_new(client->server, &client->settings, client->base, client->auth, error);

	if (scope) {
		scope->parent = client_ref(client);
		scope->caller.parent = &client->caller;
	}
	return scope;
}

void nfsc_free(nfsc *client)
{
	/* References may be held by threads that the fork left behind, so the last never comes. */
	if (client && server_is_inherited(client->server)) {
		rpc_engine_close_inherited(server_backend(client->server)->engine);
		return;
	}
	while (client && atomic_fetch_sub(&client->references, 1) == 1) {
		nfsc *parent = client->parent;

		nfsc_node_unref(client->base);
		event_destroy(&client->gate.opened);
		rpc_auth_unref(client->auth);
		server_unref(client->server);
		free(client);
		client = parent;
	}
}

void nfsc_cancel(nfsc *client)
{
	if (!client || server_is_inherited(client->server))
		return;
	rpc_caller_cancel(server_backend(client->server)->engine, &client->caller);
	writers_wake(client);
}

void nfsc_resume(nfsc *client)
{
	if (client)
		client->caller.cancelled = false;
}

int client_check(const nfsc *client, nfsc_error *error)
{
	if (rpc_caller_is_cancelled(&client->caller))
		return fail_errno(error, ECANCELED);
	if (interrupt_is_pending())
		return fail_errno(error, EINTR);
	return server_check(client->server, error);
}

enum proto_failure client_failure(const nfsc *client, const nfsc_error *error)
{
	return server_backend(client->server)->ops->classify(error);
}

struct proto_route client_route(nfsc *client, struct proto_export *mount)
{
	const struct view_settings *settings = &client->settings;
	struct proto_server *backend = server_backend(client->server);
	struct proto_route route = {.ops = backend->ops,
	                            .server = backend,
	                            .caller = &client->caller,
	                            .readonly = settings->readonly,
	                            .sys_auth = client->auth,
	                            .given_flavor = settings->flavor,
	                            .has_given_flavor = settings->flavor != FLAVOR_ANY,
	                            .has_given_uid = settings->has_given_uid};

	return proto_route_to(&route, mount);
}

int nfsc_get_counters(nfsc *client, nfsc_counters *counters, nfsc_error *error)
{
	int result = client && counters ? server_check(client->server, error) : FAIL_MISUSE(error);

	if (result == 0)
		rpc_engine_count(server_backend(client->server)->engine, counters);
	return result;
}

int nfsc_get_connections(nfsc *client, nfsc_connection *connections, size_t capacity,
                         nfsc_error *error)
{
	int result = client && (connections || capacity == 0) ? server_check(client->server, error)
	                                                      : FAIL_MISUSE(error);

	if (result < 0)
		return result;
	return (int)rpc_engine_describe(server_backend(client->server)->engine, connections,
	                                capacity);
}
