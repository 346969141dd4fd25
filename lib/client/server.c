#include "client/server.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "config/location.h"

#include <stdlib.h>

enum { POOL_THREADS = 128 };
#define POOL_STACK_SIZE (512 * KIB)
/* What all of a server's files together may hold. */
#define READ_AHEAD_BUDGET (32 * MIB)
#define WRITE_BEHIND_BUDGET (44 * MIB)

bool server_is_inherited(struct server *server)
{
	return server_backend(server)->engine &&
	       rpc_engine_is_inherited(server_backend(server)->engine);
}

int server_check(struct server *server, nfsc_error *error)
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
	interrupt_block();
	pool_destroy(&server->pool);
	version_close(&server->version);
	interrupt_unblock();
	cache_destroy(&server->cache);
	nfsc_options_free(server->options);
	nfsc_location_free(server->location);
	free(server);
}

static int configure(struct server *server, const char *location, const nfsc_options *options,
                     nfsc_error *error)
{
	struct settings *settings = &server->settings;
	struct proto_server model;

	if (!(server->location = nfsc_location_parse(location, error)) ||
	    !(server->options = nfsc_options_new(error)) ||
	    nfsc_options_merge(server->options, server->location->options, error) < 0 ||
	    (options && nfsc_options_merge(server->options, options, error) < 0) ||
	    options_read(server->options, settings, error) < 0)
		return -1;
	settings->rpc.host = server->location->host;
	model = (struct proto_server){.settings = &settings->rpc,
	                              .nfs_port = settings->nfs_port,
	                              .mount_port = settings->mount_port,
	                              .export_path = settings->export_path,
	                              .observer = &server->writers.observer,
	                              .user = server->location->user};
	return version_open(&server->version, &model, settings->version) < 0 ? fail_memory(error)
	                                                                     : 0;
}

struct server *server_new(const char *location, const nfsc_options *options, nfsc_error *error)
{
	struct server *server = malloc(sizeof *server);

	if (!server)
		return NULL_AFTER(fail_memory(error));
	*server = (struct server){.references = 1};
	pool_init(&server->pool, POOL_THREADS, POOL_STACK_SIZE, POOL_QUEUES);
	cache_init(&server->cache);
	flow_init(&server->reading, READ_AHEAD_BUDGET);
	flow_init(&server->writing, WRITE_BEHIND_BUDGET);
	writers_init(&server->writers);
	if (configure(server, location, options, error) == 0)
		return server;
	server_unref(server);
	return NULL;
}

bool server_is_root(struct server *server, const char *path)
{
	const struct proto_server *backend = server_backend(server);

	return backend->ops->is_root && backend->ops->is_root(backend, path);
}
