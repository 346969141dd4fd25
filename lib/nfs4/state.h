/*
 * What the server knows of one open file (RFC 5661, sections 8 and 9).
 *
 * Usually that is nothing: I/O goes under the anonymous stateid (8.2.3), which spares OPEN, CLOSE,
 * renewals and recovery. The file is opened on the server once it is locked, or once the server
 * has refused that stateid. Each state is its own open owner and lock owner.
 */
#ifndef NFS4_STATE_H
#define NFS4_STATE_H

#include "nfs4/call.h"
#include "nfs4/ranges.h"

#include <errno.h>

struct nfs4_state {
	nfsc_handle handle;
	struct rpc_auth *auth;
	uint32_t access; /* OPEN4_SHARE_ACCESS_* */
	uint64_t owner;

	pthread_mutex_t locking; /* held across a change of its locks */

	/* Under the session's lock. */
	TAILQ_ENTRY(nfs4_state) link;
	unsigned references;
	bool is_listed;
	unsigned epoch; /* of its stateids */
	bool has_open, has_lock_id;
	stateid4 open_id, lock_id;
	struct vector ranges; /* that it has locked */
	bool is_lost;         /* a lock was, so its I/O fails for good */
	/* Work for the manager. */
	bool wants_open, is_suspect, is_closed;
	nfsc_error *refusal; /* of the manager's OPEN, or NULL */
};

/* A state's ids at one moment. */
struct state_ids {
	unsigned epoch;
	uint64_t clientid;
	bool needs_open, has_open, has_lock_id, is_lost;
	stateid4 open_id, lock_id;
};

/* What state_send_lock returns if the ids are of an earlier client id. */
enum { STATE_OUTDATED = -ENETRESET };

/* `flags` are those of nfsc_open. NULL without memory. */
struct nfs4_state *state_new(const struct proto_route *route, const nfsc_handle *handle,
                             uint32_t flags);
void nfs4_close(const struct proto_route *route, void *opaque);
struct state_ids state_ids(struct session *session, const struct nfs4_state *state);
state_owner4 state_owner(const struct nfs4_state *state, uint64_t clientid);
OPEN4args state_open_arguments(const struct nfs4_state *state, uint64_t clientid);
/* Takes on the open that `call` made, unless the client id has changed since. */
void state_adopt_open(struct nfs4_state *state, const struct nfs4_call *call,
                      const OPEN4resok *reply, uint32_t lease_seconds);
/* Opens it on the server by its handle, or reclaims that open. */
int state_open(const struct proto_route *route, struct nfs4_state *state, bool reclaims,
               nfsc_error *error);
/* Sends LOCK or LOCKU for a state that is open, and gives the new stateid of its locks. */
int state_send_lock(const struct proto_route *route, const struct nfs4_state *state,
                    const struct state_ids *ids, struct range range, bool reclaims,
                    stateid4 *lock_id, nfsc_error *error);
range4 range_to_wire(struct range range);
/* Whether a status says that the server no longer has a stateid. */
bool state_is_revocation(uint32_t status);
/* Asks the server which of its stateids it still has, and forgets the others. */
int state_settle_suspicion(const struct proto_route *route, struct nfs4_state *state,
                           nfsc_error *error);

/* For the manager, and for the session's end. */
int state_reclaim_all(struct session *session, nfsc_error *error);
int state_tend(struct session *session, struct nfs4_state *state);
/* Frees the states that could not be closed when their files were. */
int state_close_all(struct session *session, const struct rpc_caller *caller);

/* The rest need the session's lock. */

/* As a sequencer's admit: gives the stateid for I/O, unless the manager has to get one first. */
int state_admit(struct session *session, struct nfs4_state *state, stateid4 *stateid,
                nfsc_error *error);
/* Whether I/O that was refused under `stateid` is worth another try. */
bool state_note_refusal(struct session *session, struct nfs4_state *state, const stateid4 *stateid,
                        uint32_t status);
/* The server says that it has revoked some. */
void state_suspect_all(struct session *session);
struct nfs4_state *state_find_work(struct session *session);
void state_unref(struct session *session, struct nfs4_state *state);

#endif
