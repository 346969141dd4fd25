/* A session is all that the views of one client share; `struct nfsc` is one view. */
#ifndef FS_CLIENT_H
#define FS_CLIENT_H

#include "base/pool.h"
#include "fs/cache.h"
#include "fs/flow.h"
#include "fs/mounts.h"
#include "fs/options.h"
#include "nfs/call.h"

enum { KERBEROS_FLAVORS = FLAVOR_KRB5P - FLAVOR_KRB5 + 1 };

struct session {
	atomic_uint references;
	nfsc_location *location;
	nfsc_options *options;
	struct settings settings;
	struct nfs_server server;
	struct rpc_auth *anonymous, *kerberos[KERBEROS_FLAVORS];
	_Atomic enum { TICKET_UNKNOWN, TICKET_ABSENT, TICKET_PRESENT } ticket;
	struct pool pool;
	struct cache cache;
	struct flow reading, writing;
	struct mounts mounts;
	pthread_mutex_t writers_lock;
	struct list writers; /* the files that are open for writing */
};

struct nfsc {
	atomic_uint references;
	struct session *session;
	struct view_settings settings;
	struct rpc_caller caller;
	struct rpc_auth *auth; /* AUTH_SYS */
	nfsc_node *base;       /* NULL: the location */
	nfsc *parent;          /* of a scope */
	struct mount_gate gate;
};

struct session *session_ref(struct session *session);
void session_unref(struct session *session);
/* After a fork the threads are gone and the locks may be held: nothing may be touched or freed. */
bool session_is_inherited(const struct session *session);
int session_check(const struct session *session, nfsc_error *error);

nfsc *client_ref(nfsc *client);
/* A view that can be cancelled by itself, and is cancelled with `client` too. */
nfsc *client_scope(nfsc *client, nfsc_error *error);
/* Fails if the client was inherited through a fork, or is cancelled. */
int client_check(const nfsc *client, nfsc_error *error);
uint32_t client_flavor(const nfsc *client, const struct mount *mount);
/* For NFS calls to an export; with NULL, for MOUNT's. */
struct nfs_route client_route(nfsc *client, const struct mount *mount);

#endif
