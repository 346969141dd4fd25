/* Sends a compound, and turns its reply into results or an error. */
#ifndef NFS4_CALL_H
#define NFS4_CALL_H

#include "base/attrs.h"
#include "nfs4/compound.h"
#include "nfs4/session.h"
#include "nfs4/status.h"

struct nfs4_request {
	struct event *event; /* raised when the call ends */
	/* If not 0, the arguments hold ids of this epoch, and in another it fails as outdated. */
	unsigned epoch;
	bool is_unobserved; /* the server's observer is not told of it */
	bool single_try, is_expendable;
};

/* A call's place in the session, under the session's lock. */
struct turn {
	int slot;
	unsigned generation, epoch; /* in which it was last sent */
	uint32_t sequence;
	int64_t sent_at;
	bool is_unanswered; /* its latest try */
	bool was_resent;    /* with this slot and sequence number */
	bool is_in_doubt;   /* it may have been carried out, and the reply is lost for good */
	bool is_mismatched; /* the reply was for another slot */
	bool is_outdated;
	bool has_waited;
	unsigned failures_before; /* the session's, when it began to wait */
	unsigned recoveries;
	stateid4 stateids[COMPOUND_STATEIDS_MAX];
};

struct nfs4_call {
	struct rpc_call rpc;
	struct proto_route route;
	struct nfs4_request request;
	struct plan plan;
	struct turn turn;
	struct nfs4_reply reply;
	int64_t started_at;
	bool refused_here; /* by the option readonly; `rpc` is then unused */
};

/* Never blocks and never fails. `request` may be NULL. Release every started call. */
void nfs4_start(struct nfs4_call *call, const struct proto_route *route,
                const struct compound *compound, const struct nfs4_request *request);
/* Sends a call again if it needs a reserved port, and says how far it is. Never blocks. */
enum proto_state nfs4_call_advance(struct nfs4_call *call);
/* Waits, and fills in the results, which may point into the call. */
int nfs4_finish(struct nfs4_call *call, nfsc_error *error);
void nfs4_release(struct nfs4_call *call);

/* Starts and finishes a call, under another security flavour if the export demands one. */
int nfs4_call(struct nfs4_call *call, const struct proto_route *route,
              const struct compound *compound, const struct nfs4_request *request,
              nfsc_error *error);
/* The same, for results that do not point into the call. `replayed` is only ever set. */
int nfs4_run(const struct proto_route *route, const struct compound *compound, bool *replayed,
             nfsc_error *error);
/* The operation that failed, or 0. */
uint32_t nfs4_failed_op(const struct nfs4_call *call);
/* Says which version has what the server refused with ENOTSUP. Returns `result`. */
int nfs4_hint_at_version(const struct proto_route *route, int result, const char *what,
                         nfsc_error *error);

#endif
