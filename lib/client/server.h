/* All that the views of one client share: connections, exports, caches and memory budgets. */
#ifndef CLIENT_SERVER_H
#define CLIENT_SERVER_H

#include "base/pool.h"
#include "client/cache.h"
#include "client/version.h"
#include "client/writers.h"
#include "config/options.h"
#include "proto/flow.h"
#include "proto/proto.h"

struct server {
	atomic_uint references;
	nfsc_location *location;
	nfsc_options *options;
	struct settings settings;
	struct version version;
	struct pool pool;
	struct cache cache;
	struct flow reading, writing;
	atomic_bool has_large_pages; /* one of its listers */
	struct writers writers;
};

/* It may change until the version is chosen, so do not keep it across the first call. */
static inline struct proto_server *server_backend(struct server *server)
{
	return version_backend(&server->version);
}

/* Does no I/O. */
struct server *server_new(const char *location, const nfsc_options *options, nfsc_error *error);
struct server *server_ref(struct server *server);
void server_unref(struct server *server);
/* After a fork the threads are gone and the locks may be held: nothing may be touched or freed. */
bool server_is_inherited(struct server *server);
int server_check(struct server *server, nfsc_error *error);

/* Whether reaching a path means asking for an export's root, rather than a look-up. */
bool server_is_root(struct server *server, const char *path);

#endif
