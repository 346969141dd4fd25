/*
 * What a server knows of this client: its id, its session and its lease (RFC 5661, 2.4, 2.10, 8.3).
 *
 * Callers only start calls. sequence.c holds each one back until there is a session and a slot,
 * and sends it again after the answers that call for that. Whatever must block meanwhile, such as
 * making a session, reclaiming locks or renewing the lease, is done by the thread of manager.c,
 * which runs only while there is such work or state to keep.
 *
 * The lock is taken after the engine's, so nothing in rpc/ may be called with it held.
 */
#ifndef NFS4_SESSION_H
#define NFS4_SESSION_H

#include "base/queue.h"
#include "nfs4/owners.h"
#include "nfs4/slots.h"
#include "proto/proto.h"

enum { NFS4_MINOR_LEAST = 1, NFS4_MINOR_BEST = 2 };

enum session_phase {
	SESSION_DOWN,
	SESSION_RECLAIMING, /* only the manager may call */
	SESSION_COMPLETING, /* RECLAIM_COMPLETE is on its way, and OPEN must wait for it */
	SESSION_READY
};

struct nfs4_export {
	struct proto_export head;
	struct nfs4_export *next;
	_Atomic uint64_t fsid;
	atomic_bool has_fsid;
};

struct session {
	struct proto_server *server;
	struct rpc_sequencer sequencer;
	struct owners owners;
	struct nfs4_export *_Atomic root;
	atomic_uint minor_version; /* 0 until the server has agreed to one */
	/* Of the latest session; before the first, what is asked for. */
	atomic_uint operations_max, request_max, response_max;
	atomic_bool has_found_name;
	_Atomic uint64_t next_owner;

	pthread_mutex_t lock; /* guards the next three groups, and each nfs4_state */
	struct nfs4_export *exports;
	TAILQ_HEAD(, nfs4_state) states; /* those that the manager looks after */
	bool needs_opens;                /* the server has refused the anonymous stateid */

	enum session_phase phase;
	unsigned generation; /* counts sessions */
	unsigned epoch;      /* counts client ids; a stateid is good only in its own */
	uint64_t clientid;
	sessionid4 id;
	struct slots slots;
	uint32_t revocations; /* the flags of the latest SEQUENCE that say so */
	int64_t lease, renewed_at, ready_at;

	struct rpc_auth *auth; /* of the first caller; NULL before */
	bool is_wanted;        /* a call waits for a session, or for an abandoned slot */
	unsigned failures;     /* to make a session */
	nfsc_error failure;
	enum { MANAGER_NONE, MANAGER_RUNNING, MANAGER_ENDED } manager;
	pthread_t thread;
	pthread_cond_t has_work;
	bool is_stopping;

	/* Only the manager uses these, and whoever has joined it. */
	struct rpc_caller caller;
	uint64_t name[2]; /* of the client's owner */
	uint32_t create_sequence;
	bool has_clientid, has_id, must_reclaim;
	int64_t retry_at;
};

extern const struct rpc_program nfs4_program;

int nfs4_connect(struct proto_server *server);
void nfs4_take_leave(struct proto_server *server);
void nfs4_disconnect(struct proto_server *server);
/* The route of calls that are made for the session itself. */
struct proto_route session_route(struct session *session, const struct rpc_caller *caller);
/* For the manager: makes a session, and a client id with its state reclaimed if need be. */
int session_establish(struct session *session, nfsc_error *error);
/* The most that a READ, a WRITE or a listing can move in this session. */
uint32_t session_read_max(const struct session *session);
uint32_t session_write_max(const struct session *session);
/* The lesser of the file system's and the session's. */
nfsc_limits nfs4_limits_of(const struct session *session, const struct nfs4_attrs *attrs);

/* sequence.c */
extern const struct rpc_sequencer nfs4_sequencer;

/* manager.c. Waking needs the lock, and fails only if there can be no thread. */
int manager_wake(struct session *session, nfsc_error *error);
void manager_stop(struct session *session);

static inline struct session *session_of(const struct proto_route *route)
{
	return route->server->state;
}

#endif
