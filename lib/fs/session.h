/* All that the views of one client share: connections, exports, caches and memory budgets. */
#ifndef FS_SESSION_H
#define FS_SESSION_H

#include "base/pool.h"
#include "fs/cache.h"
#include "fs/flow.h"
#include "fs/mounts.h"
#include "fs/options.h"
#include "fs/written.h"
#include "nfs/call.h"

enum { KERBEROS_FLAVORS = FLAVOR_KRB5P - FLAVOR_KRB5 + 1 };

struct session {
	atomic_uint references;
	nfsc_location *location;
	nfsc_options *options;
	struct settings settings;
	struct nfs_server server;
	struct rpc_auth *anonymous, *kerberos[KERBEROS_FLAVORS];
	struct rpc_auth *unproven; /* NULL unless the URL names a user */
	_Atomic enum { TICKET_UNKNOWN, TICKET_ABSENT, TICKET_PRESENT } ticket;
	struct pool pool;
	struct cache cache;
	struct flow reading, writing;
	atomic_bool has_large_pages; /* one of its listers */
	atomic_bool lacks_acls;      /* the server has no NFSACL */
	struct mounts mounts;
	struct written_files written;
};

/* Does no I/O. */
struct session *session_new(const char *location, const nfsc_options *options, nfsc_error *error);
struct session *session_ref(struct session *session);
void session_unref(struct session *session);
/* After a fork the threads are gone and the locks may be held: nothing may be touched or freed. */
bool session_is_inherited(const struct session *session);
int session_check(const struct session *session, nfsc_error *error);
/* Ask only when a choice hangs on it, since it starts Kerberos. */
bool session_has_ticket(struct session *session);

#endif
