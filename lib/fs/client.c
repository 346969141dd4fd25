#include "fs/client.h"

#include "base/error.h"
#include "fs/file.h"
#include "fs/location.h"
#include "fs/node.h"
#include "rpc/gss.h"

#include <stdlib.h>

enum { POOL_THREADS = 128 };
#define POOL_STACK_SIZE (512 * KIB)
/* What all of a session's files together may hold. */
#define READ_AHEAD_BUDGET (32 * MIB)
#define WRITE_BEHIND_BUDGET (52 * MIB)

bool session_is_inherited(const struct session *session)
{
	return session->server.engine && rpc_engine_is_inherited(session->server.engine);
}

int session_check(const struct session *session, nfsc_error *error)
{
	if (!session_is_inherited(session))
		return 0;
	return FAIL(error, ENOTCONN,
	            "the client was used before a fork; make a new one in the child");
}

struct session *session_ref(struct session *session)
{
	atomic_fetch_add(&session->references, 1);
	return session;
}

void session_unref(struct session *session)
{
	if (atomic_fetch_sub(&session->references, 1) != 1 || session_is_inherited(session))
		return;
	pool_destroy(&session->pool);
	nfs_server_close(&session->server);
	rpc_auth_unref(session->anonymous);
	for (size_t i = 0; i < KERBEROS_FLAVORS; i++)
		rpc_auth_unref(session->kerberos[i]);
	cache_destroy(&session->cache);
	mounts_destroy(&session->mounts);
	nfsc_options_free(session->options);
	nfsc_location_free(session->location);
	free(session);
}

static int make_credentials(struct session *session, nfsc_error *error)
{
	bool made = (session->anonymous = rpc_auth_new(NULL)) != NULL;

	for (uint32_t i = 0; i < KERBEROS_FLAVORS && made; i++)
		made = (session->kerberos[i] =
		                rpc_gss_new(session->server.nfs, session->location->user,
		                            FLAVOR_KRB5 + i)) != NULL;
	return made ? 0 : fail_memory(error);
}

static int configure(struct session *session, const char *location, const nfsc_options *options,
                     nfsc_error *error)
{
	struct settings *settings = &session->settings;

	if (!(session->location = nfsc_location_parse(location, error)) ||
	    !(session->options = nfsc_options_new(error)) ||
	    nfsc_options_merge(session->options, session->location->options, error) < 0 ||
	    (options && nfsc_options_merge(session->options, options, error) < 0) ||
	    options_read(session->options, settings, error) < 0)
		return -1;
	settings->rpc.host = session->location->host;
	if (nfs_server_open(&session->server, &settings->rpc, settings->nfs_port,
	                    settings->mount_port) < 0)
		return fail_memory(error);
	return make_credentials(session, error);
}

static struct session *session_new(void)
{
	struct session *session = malloc(sizeof *session);

	if (!session)
		return NULL;
	*session = (struct session){.references = 1, .writers_lock = PTHREAD_MUTEX_INITIALIZER};
	pool_init(&session->pool, POOL_THREADS, POOL_STACK_SIZE, true);
	cache_init(&session->cache);
	flow_init(&session->reading, READ_AHEAD_BUDGET);
	flow_init(&session->writing, WRITE_BEHIND_BUDGET);
	mounts_init(&session->mounts);
	list_init(&session->writers);
	return session;
}

/* `auth` may be NULL. */
static nfsc *view_new(struct session *session, const struct view_settings *settings,
                      nfsc_node *base, struct rpc_auth *auth, nfsc_error *error)
{
	nfsc *view = malloc(sizeof *view);

	auth = auth ? rpc_auth_ref(auth) : rpc_auth_new(&settings->identity);
	if (!view || !auth) {
		rpc_auth_unref(auth);
		free(view);
		return NULL_AFTER(fail_memory(error));
	}
	*view = (nfsc){.references = 1,
	               .session = session_ref(session),
	               .settings = *settings,
	               .caller.timeout = settings->timeout,
	               .auth = auth,
	               .base = nfsc_node_ref(base),
	               .gate = MOUNT_GATE_OPEN};
	return view;
}

nfsc *nfsc_new(const char *location, const nfsc_options *options, nfsc_error *error)
{
	struct session *session = session_new();
	nfsc *client = NULL;

	if (!session)
		return NULL_AFTER(fail_memory(error));
	if (configure(session, location, options, error) == 0)
		client = view_new(session, &session->settings.view, NULL, NULL, error);
	session_unref(session);
	return client;
}

nfsc *nfsc_view_at(nfsc *client, nfsc_node *at, const nfsc_options *options, nfsc_error *error)
{
	struct view_settings settings;

	if (!client || (at && at->session != client->session))
		return NULL_AFTER(FAIL_MISUSE(error));
	settings = client->settings;
	if (session_check(client->session, error) < 0 ||
	    (options && options_read_view(options, &settings, error) < 0))
		return NULL;
	return view_new(client->session, &settings, at ? at : client->base, NULL, error);
}

nfsc *nfsc_view(nfsc *client, const nfsc_options *options, nfsc_error *error)
{
	return nfsc_view_at(client, NULL, options, error);
}

nfsc *client_ref(nfsc *client)
{
	atomic_fetch_add(&client->references, 1);
	return client;
}

nfsc *client_scope(nfsc *client, nfsc_error *error)
{
	nfsc *scope =
		view_new(client->session, &client->settings, client->base, client->auth, error);

	if (scope) {
		scope->parent = client_ref(client);
		scope->caller.parent = &client->caller;
	}
	return scope;
}

void nfsc_free(nfsc *client)
{
	while (client && atomic_fetch_sub(&client->references, 1) == 1) {
		nfsc *parent = client->parent;

		nfsc_node_unref(client->base);
		rpc_auth_unref(client->auth);
		session_unref(client->session);
		free(client);
		client = parent;
	}
}

void nfsc_cancel(nfsc *client)
{
	if (!client || session_is_inherited(client->session))
		return;
	rpc_caller_cancel(client->session->server.engine, &client->caller);
	files_wake(client->session);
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
	return session_check(client->session, error);
}

/* Asked only when a choice hangs on it, since it starts Kerberos. */
static bool has_ticket(struct session *session)
{
	if (session->ticket == TICKET_UNKNOWN)
		session->ticket = rpc_gss_has_credentials(session->location->user) ? TICKET_PRESENT
		                                                                   : TICKET_ABSENT;
	return session->ticket == TICKET_PRESENT;
}

uint32_t client_flavor(const nfsc *client, const struct mount *mount)
{
	uint32_t flavor = client->settings.flavor;

	if (!mount)
		return flavor == FLAVOR_NONE ? FLAVOR_NONE : FLAVOR_SYS;
	if (flavor != FLAVOR_ANY)
		return flavor;
	if (mount->flavor != FLAVOR_SYS && mount->has_alternative && !has_ticket(client->session))
		return FLAVOR_SYS;
	return mount->flavor;
}

struct nfs_route client_route(nfsc *client, const struct mount *mount)
{
	struct session *session = client->session;
	struct nfs_route route = {&session->server, &client->caller, client->auth,
	                          client->settings.readonly};
	uint32_t flavor = client_flavor(client, mount);

	if (flavor == FLAVOR_NONE)
		route.auth = session->anonymous;
	else if (flavor != FLAVOR_SYS)
		route.auth = session->kerberos[flavor - FLAVOR_KRB5];
	return route;
}

int nfsc_get_counters(nfsc *client, nfsc_counters *counters, nfsc_error *error)
{
	int result =
		client && counters ? session_check(client->session, error) : FAIL_MISUSE(error);

	if (result == 0)
		rpc_engine_count(client->session->server.engine, counters);
	return result;
}

int nfsc_get_connections(nfsc *client, nfsc_connection *connections, size_t capacity,
                         nfsc_error *error)
{
	int result = client && (connections || capacity == 0)
	                     ? session_check(client->session, error)
	                     : FAIL_MISUSE(error);

	if (result < 0)
		return result;
	return (int)rpc_engine_describe(client->session->server.engine, connections, capacity);
}
