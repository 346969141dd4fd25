/*
 * ONC RPC over TCP (RFC 5531), with many calls in flight and each one retried until it is answered.
 * This is all that higher layers see: start a call, wait for it, release it.
 */
#ifndef RPC_CALL_H
#define RPC_CALL_H

#include "base/buffer.h"
#include "base/event.h"
#include "base/log.h"
#include "rpc/credential.h"
#include "rpc/settings.h"

#include <nfsclient.h>
#include <rpc/rpc.h>
#include <semaphore.h>

/* The longest record that is accepted; each request can set a lower bound. */
#define RPC_RECORD_MAX (8 * MIB)
#define RPC_ARGUMENTS_MAX (8 * KIB)

/* One host's connections, and the thread that serves them. */
struct rpc_engine;
/* One port on that host. */
struct rpc_service;

struct rpc_program {
	const char *name;
	uint32_t number, version;
};

enum rpc_verdict {
	RPC_ACCEPT, /* the reply ends the call */
	RPC_AGAIN,  /* send it again at once, as a new try */
	RPC_LATER   /* the same after a back-off */
};

/*
 * Gives each call its turn, as NFSv4.1's slots do. All of these run under the engine's lock, on any
 * thread, and never block or call rpc/.
 */
struct rpc_sequencer {
	/* Before each try. Returns an admission, or a failure. May overwrite the arguments. */
	int (*admit)(struct rpc_sequencer *sequencer, struct rpc_call *call, nfsc_error *error);
	/* May set the request's busy_status and busy_limit. */
	enum rpc_verdict (*answer)(struct rpc_sequencer *sequencer, struct rpc_call *call,
	                           struct slice results);
	/* The call has finished, or is being withdrawn. */
	void (*end)(struct rpc_sequencer *sequencer, struct rpc_call *call);
	/* A reply that matches no call, such as that to one that was given up. */
	void (*stray)(struct rpc_sequencer *sequencer, uint32_t xid);
};

struct rpc_service_settings {
	struct rpc_sequencer *sequencer; /* may be NULL */
	const struct rpc_program *program;
	uint16_t port;          /* 0: ask rpcbind */
	uint16_t fallback_port; /* for when rpcbind is absent, or does not know the program */
	bool carries_data;      /* it keeps its connections, may have several, and gets TLS */
	bool shared;            /* other programs are called through it too */
	uint16_t usual_port; /* connected to while rpcbind is asked, in case it is right; 0: none */
};

/* On whose behalf calls are made. Cancelling a parent cancels its children. */
struct rpc_caller {
	int64_t timeout; /* 0: none */
	atomic_bool cancelled;
	const struct rpc_caller *parent;
};

struct rpc_request {
	struct rpc_service *service;
	const struct rpc_caller *caller;
	struct rpc_auth *auth;
	const struct rpc_program *program;
	const char *name;
	uint32_t procedure;
	struct slice payload; /* follows the arguments; the call takes its own reference */
	size_t reply_max;     /* of the results */
	uint32_t busy_status; /* a first result word that means "try later"; 0: none */
	int busy_protocol;    /* whose status that is */
	uint32_t affinity;    /* with `spread`, equal values go to the same address */
	bool is_change;       /* a late copy could undo later work: sent once on a connection */
	bool single_try;
	/*
	 * No memory is set aside for it. Its payload is kept only until it is sent, and its reply
	 * only if buffers are not scarce. Where either is then missing, it fails with ENOBUFS.
	 */
	bool is_expendable;
	bool is_sequenced;   /* it goes through the service's sequencer */
	int64_t busy_limit;  /* "try later" is borne this long, if that is above the timeout */
	struct event *event; /* raised when the call ends */
};

/* What became of a call. Read it only once the call is done. */
struct rpc_outcome {
	int result;
	struct slice results;
	bool sent;     /* the server may have it */
	bool replayed; /* it may have had it twice */
	bool from_reserved_port;
	uint64_t peer;   /* tells the host's addresses apart */
	int64_t latency; /* of the last try */
	nfsc_error error;
};

enum rpc_call_state { CALL_WAITING, CALL_SENT, CALL_DELAYED, CALL_ENDING, CALL_DONE };

/* The engine's own record of a call. */
struct rpc_tracking {
	_Atomic enum rpc_call_state state;
	TAILQ_ENTRY(rpc_call) engine_link, transport_link;
	struct transport *transport;
	struct slice arguments;
	sem_t done;     /* posted once the engine no longer touches the call */
	sem_t *watcher; /* posted just before, for a waiter that watches an interrupt */
	bool has_been_awaited;
	uint32_t xid;
	bool detached;
	bool unanswered_try;
	bool is_slow;        /* this try is overdue on a connection that is alive */
	bool is_repeated;    /* the reply to an earlier try may still come, and will do */
	int64_t progress_at; /* when it, or a call ahead of it, last moved */
	int64_t sent_at, active_at, busy_since, resume_at;
	int64_t retransmit_timeout; /* how long a try may go unanswered */
	unsigned busy_count;
	uint64_t wire_start, wire_size;
	uint64_t most_acknowledged, most_received; /* over all tries, so that each counts once */
	struct auth_try auth_try;
};

struct rpc_call {
	struct rpc_request request;
	struct rpc_tracking tracking;
	struct rpc_outcome outcome;
};

/* All but `fire` starts as zero. */
struct rpc_timer {
	/* Runs on the I/O thread, and must not block. It may set the timer, but not cancel it. */
	void (*fire)(struct rpc_timer *timer);
	LIST_ENTRY(rpc_timer) link;
	int64_t at;
	bool is_set;
};

/* Does no I/O. The settings, and the strings in them, must outlive the engine. */
struct rpc_engine *rpc_engine_new(const struct rpc_settings *settings);
/* All calls but detached ones must have been released. */
void rpc_engine_free(struct rpc_engine *engine);
/* Whether this process was forked from one that had used the engine, whose threads it lacks. */
bool rpc_engine_is_inherited(const struct rpc_engine *engine);
/* In such a process: closes its copies of the descriptors, and leaves the parent's working. */
void rpc_engine_close_inherited(struct rpc_engine *engine);
struct buffer_pool *rpc_engine_buffers(struct rpc_engine *engine);
void rpc_engine_count(struct rpc_engine *engine, nfsc_counters *counters);
size_t rpc_engine_describe(struct rpc_engine *engine, nfsc_connection *connections,
                           size_t capacity);

/* Belongs to the engine. NULL without memory. */
struct rpc_service *rpc_service_new(struct rpc_engine *engine,
                                    const struct rpc_service_settings *settings);
/* Starts to connect, so that the first call need not wait for it. */
void rpc_service_preconnect(struct rpc_service *service, const struct rpc_caller *caller);
/* Offers the waiting calls to the sequencer again. */
void rpc_service_resume(struct rpc_service *service);
/* Moves later calls to a reserved port. False if the options or the system forbid it. */
bool rpc_service_reserve(struct rpc_service *service);
/* The shortest round trip on the present route; 0 before the first. */
int64_t rpc_service_round_trip(const struct rpc_service *service);

/*
 * For an engine that has made a call. It fires once; if it is set already, the
 * earlier time wins.
 */
void rpc_timer_set(struct rpc_engine *engine, struct rpc_timer *timer, int64_t at);
/* Afterwards it is neither set nor firing. */
void rpc_timer_cancel(struct rpc_engine *engine, struct rpc_timer *timer);

void rpc_caller_cancel(struct rpc_engine *engine, struct rpc_caller *caller);
bool rpc_caller_is_cancelled(const struct rpc_caller *caller);

/* Never blocks and never fails: a call that cannot start is done at once, with its error. */
void rpc_call_start(struct rpc_call *call, const struct rpc_request *request, xdrproc_t encode,
                    const void *arguments);
/* Sends a call that is done again, as a new one. */
void rpc_call_restart(struct rpc_call *call);
bool rpc_call_is_done(const struct rpc_call *call);
/* This thread's interrupt ends the call with EINTR, unless it has ended otherwise. */
int rpc_call_wait(struct rpc_call *call, nfsc_error *error);
/* Cancels the call unless it is done, and frees what it holds. */
void rpc_call_release(struct rpc_call *call);
/* Sends a call once, if it can, and lets nobody wait for it. */
void rpc_call_detached(const struct rpc_request *request, xdrproc_t encode, const void *arguments);

/* Look-ups that a connection makes by itself, one at a time, for diagnosis. */
int rpc_probe_addresses(struct rpc_engine *engine, char *text, size_t size, nfsc_error *error);
/* Returns the service's port, and says whether it was given, found or assumed. */
int rpc_probe_port(struct rpc_service *service, const struct rpc_caller *caller,
                   const char **source, nfsc_error *error);

#endif
