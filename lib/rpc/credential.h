/* Credentials. AUTH_NONE and AUTH_SYS (RFC 5531, section 10.1 and appendix A) are fixed bytes;
 * other flavours bring a mechanism. */
#ifndef RPC_CREDENTIAL_H
#define RPC_CREDENTIAL_H

#include "base/buffer.h"
#include "base/queue.h"

#include <nfsclient.h>
#include <rpc/rpc.h>
#include <stdbool.h>

/* As MOUNT numbers them: RFC 2623, section 4.2, gives the three for Kerberos. */
enum {
	FLAVOR_NONE = 0,
	FLAVOR_SYS = 1,
	FLAVOR_KRB5 = 390003,
	FLAVOR_KRB5I = 390004,
	FLAVOR_KRB5P = 390005
};

enum { AUTH_GROUPS_MAX = 16 };

struct auth_identity {
	uint32_t uid, gid, group_count, groups[AUTH_GROUPS_MAX];
	uint32_t groups_left_out; /* of the process's own, for lack of room */
};

/* What a mechanism remembers about one try of one call. */
struct auth_try {
	TAILQ_ENTRY(auth_try) link;
	struct gss_context *context;
	struct gss_work *work; /* on its message or its reply, by another thread */
	uint32_t sequence;
	bool has_arrived;  /* the server has answered what was sent after it */
	unsigned renewals; /* over all tries */
};

struct rpc_auth;
struct rpc_call;
struct outgoing;

enum admission {
	ADMIT_LATER,
	ADMIT_NOW,
	ADMIT_NO_SLOT /* only from a sequencer: the call waits for a slot, and any would do */
};

/* Each may be NULL, for what AUTH_SYS does. All but `destroy` run under the engine's lock. */
struct auth_mechanism {
	/* Returns an admission, or a failure. */
	int (*admit)(struct rpc_call *call, nfsc_error *error);
	/* Likewise. After ADMIT_LATER the try has work, and this alone is asked again. */
	int (*seal)(struct rpc_call *call, struct outgoing *message, nfsc_error *error);
	/*
	 * Whether it has taken a successful reply, to deliver it again when it can open
	 * it at once.
	 */
	bool (*defer)(struct rpc_call *call, struct slice record);
	/* Checks an accepted reply. `results` is NULL if it has none; else it becomes plain. */
	int (*open)(struct rpc_call *call, const struct opaque_auth *verifier,
	            struct slice *results, nfsc_error *error);
	/* Whether a call that was denied for this reason should be sent again. */
	bool (*recover)(struct rpc_call *call, uint32_t why);
	/* This try of the call is over. */
	void (*forget)(struct rpc_call *call);
	void (*destroy)(struct rpc_auth *auth);
};

struct rpc_auth {
	atomic_uint references;
	const struct auth_mechanism *mechanism;
	struct opaque_auth credential;
	char body[MAX_AUTH_BYTES];
	char description[128]; /* who the server is told that we are, for hints */
	bool is_root;
	uint32_t groups_left_out;
};

/* AUTH_SYS, or for a NULL identity AUTH_NONE. NULL without memory. */
struct rpc_auth *rpc_auth_new(const struct auth_identity *identity);
/* For a user whom only Kerberos could prove: every call is refused. NULL without memory. */
struct rpc_auth *rpc_auth_new_unproven(const char *user);
struct rpc_auth *rpc_auth_ref(struct rpc_auth *auth);
void rpc_auth_unref(struct rpc_auth *auth);

#endif
