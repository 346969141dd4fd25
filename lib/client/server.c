#include "client/server.h"

#include "base/error.h"
#include "config/location.h"
#include "rpc/gss/gss.h"

#include <stdlib.h>

enum { POOL_THREADS = 128 };
#define POOL_STACK_SIZE (512 * KIB)
/* What all of a server's files together may hold. */
#define READ_AHEAD_BUDGET (32 * MIB)
#define WRITE_BEHIND_BUDGET (44 * MIB)

bool server_is_inherited(const struct server *server)
{
	return server->backend.engine && rpc_engine_is_inherited(server->backend.engine);
}

int server_check(const struct server *server, nfsc_error *error)
{
	if (!server_is_inherited(server))
		return 0;
	return FAIL(error, ENOTCONN,
	            "the client was used before a fork; make a new one in the child");
}

struct server *server_ref(struct server *server)
{
	atomic_fetch_add(&server->references, 1);
	return server;
}

void server_unref(struct server *server)
{
	if (atomic_fetch_sub(&server->references, 1) != 1 || server_is_inherited(server))
		return;
	pool_destroy(&server->pool);
	nfs_server_close(&server->backend);
	rpc_auth_unref(server->anonymous);
	rpc_auth_unref(server->unproven);
	for (size_t i = 0; i < KERBEROS_FLAVORS; i++)
		rpc_auth_unref(server->kerberos[i]);
	cache_destroy(&server->cache);
	mounts_destroy(&server->mounts);
	nfsc_options_free(server->options);
	nfsc_location_free(server->location);
	free(server);
}

static int make_credentials(struct server *server, nfsc_error *error)
{
	bool made = (server->anonymous = rpc_auth_new(NULL)) != NULL;

	for (uint32_t i = 0; i < KERBEROS_FLAVORS && made; i++)
		made = (server->kerberos[i] =
		                rpc_gss_new(server->backend.nfs, server->location->user,
		                            FLAVOR_KRB5 + i)) != NULL;
	server->backend.has_named_user = server->location->user != NULL;
	if (made && server->location->user)
		made = (server->unproven = rpc_auth_new_unproven(server->location->user)) != NULL;
	return made ? 0 : fail_memory(error);
}

static int configure(struct server *server, const char *location, const nfsc_options *options,
                     nfsc_error *error)
{
	struct settings *settings = &server->settings;

	if (!(server->location = nfsc_location_parse(location, error)) ||
	    !(server->options = nfsc_options_new(error)) ||
	    nfsc_options_merge(server->options, server->location->options, error) < 0 ||
	    (options && nfsc_options_merge(server->options, options, error) < 0) ||
	    options_read(server->options, settings, error) < 0)
		return -1;
	settings->rpc.host = server->location->host;
	if (nfs_server_open(&server->backend, &settings->rpc, settings->nfs_port,
	                    settings->mount_port) < 0)
		return fail_memory(error);
	return make_credentials(server, error);
}

struct server *server_new(const char *location, const nfsc_options *options, nfsc_error *error)
{
	struct server *server = malloc(sizeof *server);

	if (!server)
		return NULL_AFTER(fail_memory(error));
	*server = (struct server){.references = 1};
	pool_init(&server->pool, POOL_THREADS, POOL_STACK_SIZE, true);
	cache_init(&server->cache);
	flow_init(&server->reading, READ_AHEAD_BUDGET);
	flow_init(&server->writing, WRITE_BEHIND_BUDGET);
	mounts_init(&server->mounts);
	writers_init(&server->writers);
	if (configure(server, location, options, error) == 0)
		return server;
	server_unref(server);
	return NULL;
}

bool server_has_ticket(struct server *server)
{
	if (server->ticket == TICKET_UNKNOWN)
		server->ticket = rpc_gss_has_credentials(server->location->user) ? TICKET_PRESENT
		                                                                 : TICKET_ABSENT;
	return server->ticket == TICKET_PRESENT;
}
