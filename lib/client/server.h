/* All that the views of one client share: connections, exports, caches and memory budgets. */
#ifndef CLIENT_SERVER_H
#define CLIENT_SERVER_H

#include "base/pool.h"
#include "client/mounts.h"
#include "config/options.h"
#include "file/writers.h"
#include "names/cache.h"
#include "nfs3/call.h"
#include "proto/flow.h"

struct server {
	atomic_uint references;
	nfsc_location *location;
	nfsc_options *options;
	struct settings settings;
	struct proto_server backend;
	struct pool pool;
	struct cache cache;
	struct flow reading, writing;
	atomic_bool has_large_pages; /* one of its listers */
	atomic_bool lacks_acls;      /* the server has no NFSACL */
	struct mounts mounts;
	struct writers writers;
};

/* Does no I/O. */
struct server *server_new(const char *location, const nfsc_options *options, nfsc_error *error);
struct server *server_ref(struct server *server);
void server_unref(struct server *server);
/* After a fork the threads are gone and the locks may be held: nothing may be touched or freed. */
bool server_is_inherited(const struct server *server);
int server_check(const struct server *server, nfsc_error *error);

#endif
