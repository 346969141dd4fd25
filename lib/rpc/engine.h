/*
 * The inside of rpc/. One lock guards all of it; the I/O thread lets go of it while it moves bytes.
 *
 * A service has transports. A transport is a place for one connection, and keeps its calls while
 * one connection replaces another. Connections are opened by dialling threads, which may block, and
 * closed only by the I/O thread.
 */
#ifndef RPC_ENGINE_H
#define RPC_ENGINE_H

#include "base/clock.h"
#include "base/fork_guard.h"
#include "base/pool.h"
#include "base/wakeup.h"
#include "rpc/address.h"
#include "rpc/call.h"
#include "rpc/message.h"
#include "rpc/record.h"
#include "rpc/stream.h"

enum { CALLS_PER_CONNECTION = 128, SERVICES_MAX = 4 };
enum { TRANSPORTS_PER_SERVICE = 2 * RPC_CONNECTIONS_MAX };

/* A NULL call that asks whether the server still answers on a connection. Any record says yes. */
struct liveness_probe {
	bool is_queued, is_unanswered;
	uint64_t wire_start;
	int64_t active_at; /* when it was made, or the bytes ahead of it last moved */
};

struct connection {
	struct stream stream;
	union address local, remote;
	struct record_reader reader;
	struct outgoing outgoing;
	uint64_t written, acknowledged;
	int64_t received_at; /* part of a reply that was awaited */
	int64_t heard_at;    /* any whole record */
	struct liveness_probe probe;
	int64_t newest_answer_to; /* when the latest call to be answered was sent */
	bool has_answered;
	bool doomed; /* a reply showed that it must be replaced */
};

enum transport_state { TRANSPORT_CLOSED, TRANSPORT_DIALLING, TRANSPORT_OPEN, TRANSPORT_RESTING };

struct transport {
	struct list link;
	struct rpc_service *service;
	unsigned index;
	bool reserved;
	enum transport_state state;
	struct connection connection;
	struct list waiting, sent;
	unsigned sent_count;
	size_t load;       /* the bytes that its calls will move */
	int64_t timeout;   /* of the latest caller, for dialling */
	unsigned failures; /* since the last answer */
	int64_t resume_at, used_at;
	unsigned detour; /* with `spread`: how far from its own address it has had to go */
	uint16_t source_port;
	struct job dial;
	const char *phase;  /* what dialling is waiting for */
	nfsc_error trouble; /* the latest, until an answer comes */
};

struct rpc_service {
	struct rpc_engine *engine;
	struct rpc_service_settings settings;
	struct transport
		*transports[TRANSPORTS_PER_SERVICE]; /* made on demand; the reserved half last */
	uint16_t port;
	bool reserved;
	bool has_connected, has_served;
	int64_t progress_at;
	_Atomic int64_t round_trip;
};

struct rpc_engine {
	pthread_mutex_t lock;
	const struct rpc_settings *settings;
	struct buffer_pool buffers;
	struct rpc_service *services[SERVICES_MAX], *rpcbind;
	unsigned service_count;
	struct list transports;
	struct list calls;  /* the oldest first */
	struct list ending; /* finished by the I/O thread, which has yet to say so */
	struct address_list addresses;
	unsigned preferred_address;
	struct tls_client *tls;

	struct fork_guard fork_guard; /* claimed when the thread starts */
	pthread_t thread;
	struct wakeup wake, stop;
	bool stopping, asleep;
	int64_t next_tick, busy_at;
	struct pool dialers;
	struct rpc_caller own_caller; /* cancelled when the engine stops */

	uint32_t next_xid;
	nfsc_counters counters;
	uint64_t latency_sum, latency_count;
};

/* Unless noted, these need the lock. */

/* engine.c */
int engine_start(struct rpc_engine *engine, nfsc_error *error);
/* Makes sure that the I/O thread is keeping time. */
void engine_mind_clock(struct rpc_engine *engine, int64_t now);

/* call.c */
/* Takes the call off its transport, if it is on one. */
void call_unlink(struct rpc_call *call);
void call_finish(struct rpc_call *call, int result);
/* For the I/O thread: unlocks before it wakes the waiters, or they would run into the lock. */
void call_unlock_and_announce(struct rpc_engine *engine);
void call_fail(struct rpc_call *call, const nfsc_error *error);
/* Puts the call on a transport as a new try, with a new XID. */
void call_dispatch(struct rpc_call *call, int64_t now);

/* reply.c */
void reply_deliver(struct transport *transport, struct slice record, int64_t now);
void reply_note_partial(struct transport *transport, int64_t now);

/* manager.c */
struct transport *manager_choose(struct rpc_call *call, int64_t now);

/* transport.c */
size_t transport_load_of(const struct rpc_call *call);
void transport_add(struct transport *transport, struct rpc_call *call, int64_t now);
/* Takes back a call that was sent, to go out again before those that wait. */
void transport_requeue(struct transport *transport, struct rpc_call *call);
void transport_dial(struct transport *transport);
void transport_connected(struct transport *transport, struct stream stream, int64_t now);
/* The connection, or the attempt to make it, has failed. */
void transport_failed(struct transport *transport, const nfsc_error *why, int64_t now);
void transport_close(struct transport *transport, bool abortively);
bool transport_is_idle(const struct transport *transport);

/* transfer.c. The two that serve are for the I/O thread, and let go of the lock meanwhile. */
void transfer_start(struct transport *transport, int64_t now);
/* Sends the connection's probe, ahead of the calls that wait. */
void transfer_probe(struct transport *transport, int64_t now);
int transfer_serve_output(struct transport *transport, nfsc_error *error);
int transfer_serve_input(struct transport *transport, uint8_t *spill, size_t spill_size,
                         nfsc_error *error);

/* retry.c */
int64_t retry_patience(int64_t timeout);
/* The next of a series of jittered waits, of which `count` have passed. */
int64_t retry_back_off(unsigned count);
void retry_tick(struct rpc_engine *engine, int64_t now);

/* dial.c. The job takes the lock itself. */
void dial_run(struct job *job);

/* rpcbind.c, without the lock. Returns the port, or 0 if the program is not registered. */
extern const struct rpc_program rpcbind_program;
int rpcbind_find_port(struct rpc_engine *engine, const struct rpc_caller *caller,
                      const struct rpc_program *program, nfsc_error *error);

static inline struct rpc_engine *engine_of(const struct rpc_call *call)
{
	return call->request.service->engine;
}

static inline struct rpc_call *call_on_transport(struct list *link)
{
	return CONTAINER_OF(link, struct rpc_call, tracking.transport_link);
}

static inline struct rpc_call *call_on_engine(struct list *link)
{
	return CONTAINER_OF(link, struct rpc_call, tracking.engine_link);
}

static inline const struct auth_mechanism *mechanism_of(const struct rpc_call *call)
{
	return call->request.auth ? call->request.auth->mechanism : NULL;
}

static inline const char *transport_name(const struct transport *transport)
{
	return transport->service->settings.program->name;
}

#endif
