/*
 * The inside of rpc/. One lock guards all of it; the I/O thread lets go of it while it moves bytes.
 *
 * A service has transports. A transport is a place for one connection, and keeps its calls while
 * one connection replaces another. Connections are opened by threads of a pool, which may block,
 * and closed only by the I/O thread.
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

#include <assert.h>

enum { USUAL_CONNECTIONS = 2, CALLS_PER_CONNECTION = 256, SERVICES_MAX = 6, CIPHER_THREADS = 8 };
enum { TRANSPORTS_PER_SERVICE = 2 * RPC_CONNECTIONS_MAX };

TAILQ_HEAD(call_queue, rpc_call);

/* A NULL call that asks whether the server still answers on a connection. Any record will do. */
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
	int64_t paused_at;        /* when it was first left unread for lack of memory, or 0 */
	bool has_answered;
	bool must_replace; /* the program is no longer on its port */
};

/* Tells a descriptor from a later one of the same number. */
struct descriptor_identity {
	int fd;
	dev_t device;
	ino_t inode; /* 0: none */
};

enum transport_state {
	TRANSPORT_CLOSED,
	TRANSPORT_CONNECTING,
	TRANSPORT_OPEN,
	TRANSPORT_BACKING_OFF
};

struct transport {
	TAILQ_ENTRY(transport) link;
	struct rpc_service *service;
	unsigned index;
	bool reserved;
	enum transport_state state;
	struct connection connection;
	struct descriptor_identity socket; /* the latest */
	struct call_queue waiting, sent;
	unsigned sent_count;
	bool all_lack_slots; /* as each waiting call did when it was last tried */
	size_t load;         /* the bytes that its calls will move */
	int64_t timeout;     /* of its most patient caller, for connecting */
	unsigned failures;   /* since the last answer */
	int64_t resume_at, used_at;
	unsigned address_offset; /* with `spread`: how many addresses have failed it */
	uint16_t source_port;
	struct job connect_job;
	const char *phase;       /* what connecting is waiting for */
	nfsc_error last_failure; /* the latest, until an answer comes */
};

struct rpc_service {
	struct rpc_engine *engine;
	struct rpc_service_settings settings;
	struct transport
		*transports[TRANSPORTS_PER_SERVICE]; /* made on demand; the reserved half last */
	uint16_t port;
	bool reserved;
	bool has_connected, has_served;
	size_t load; /* of all its transports */
	int64_t progress_at;
	struct transport *run;      /* which has the latest call with an expendable reply */
	int64_t expendable_kept_at; /* when such a reply last found memory */
	_Atomic int64_t round_trip;
};

struct rpc_engine {
	pthread_mutex_t lock;
	pthread_t holder; /* of the lock, while `is_locked`; for assertions */
	bool is_locked;
	const struct rpc_settings *settings;
	struct buffer_pool buffers;
	struct rpc_service *services[SERVICES_MAX], *rpcbind;
	unsigned service_count;
	TAILQ_HEAD(, transport) transports;
	struct call_queue calls;  /* the oldest first */
	struct call_queue ending; /* finished by the I/O thread, but their waiters not yet woken */
	struct address_list addresses;
	unsigned preferred_address;
	unsigned tuned_connections_max; /* for a service, by the limit on descriptors */
	struct tls_client *tls;

	struct fork_guard fork_guard; /* armed when the thread starts */
	pthread_t thread;
	struct wakeup wake, stop;
	struct descriptor_identity pipe_ends[4]; /* of those two */
	bool stopping, asleep;
	int64_t next_tick, busy_at;
	LIST_HEAD(, rpc_timer) timers;
	pthread_mutex_t firing; /* held while a timer fires; taken before `lock` */
	struct event offloads;  /* raised when one ends, and when the engine stops */
	struct pool connect_pool;
	struct pool cipher_pool;      /* for a mechanism's work on long bodies */
	struct rpc_caller own_caller; /* cancelled when the engine stops */

	uint32_t next_xid;
	nfsc_counters counters;
	uint64_t latency_sum, latency_count;
};

static inline void engine_lock(struct rpc_engine *engine)
{
	log_hold();
	pthread_mutex_lock(&engine->lock);
	engine->holder = pthread_self();
	engine->is_locked = true;
}

static inline bool engine_is_held(const struct rpc_engine *engine)
{
	return engine->is_locked && pthread_equal(engine->holder, pthread_self());
}

static inline void engine_unlock(struct rpc_engine *engine)
{
	assert(engine_is_held(engine));
	engine->is_locked = false;
	pthread_mutex_unlock(&engine->lock);
	log_release();
}

static inline bool engine_is_io_thread(const struct rpc_engine *engine)
{
	return fork_guard_is_armed(&engine->fork_guard) &&
	       pthread_equal(pthread_self(), engine->thread);
}

/* Unless noted, these need the lock. */

/* engine.c */
int engine_start(struct rpc_engine *engine, nfsc_error *error);
/* Wakes the I/O thread if it has stopped checking for timeouts. */
void engine_resume_ticks(struct rpc_engine *engine, int64_t now);

/* call.c */
/* Takes the call off its transport, if it is on one. */
void call_unlink(struct rpc_call *call);
void call_finish(struct rpc_call *call, int result);
/*
 * For the I/O thread: unlocks before it wakes the waiters, so that they do not block
 * on the lock.
 */
void call_unlock_and_announce(struct rpc_engine *engine);
void call_fail(struct rpc_call *call, const nfsc_error *error);
/* Puts the call on a transport as a new try, with a new XID. */
void call_dispatch(struct rpc_call *call, int64_t now);

/* reply.c */
static inline bool call_has_expendable_reply(const struct rpc_call *call)
{
	return call->request.is_expendable && call->request.payload.size == 0;
}

void reply_deliver(struct transport *transport, struct slice record, int64_t now);
/* A duplicate, or the reply to a probe or to a call that was given up. */
void reply_note_stray(struct rpc_service *service, struct slice record);
void reply_note_partial(struct transport *transport, int64_t now);

/* manager.c */
/* Has the I/O thread look at the calls that wait for the sequencer, if there are any. */
void manager_resume(struct rpc_service *service);
struct transport *manager_choose(struct rpc_call *call, int64_t now);

/* transport.c */
size_t transport_load_of(const struct rpc_call *call);
void transport_add(struct transport *transport, struct rpc_call *call, int64_t now);
/* Takes back a call that was sent, to go out again before those that wait. */
void transport_requeue(struct transport *transport, struct rpc_call *call);
void transport_connect(struct transport *transport);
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
/* Whether to leave its replies in the socket for now. */
bool transfer_pauses_input(struct transport *transport, int64_t now);
int transfer_serve_input(struct transport *transport, uint8_t *spill, size_t spill_size,
                         nfsc_error *error);

/* retry.c */
int64_t retry_first_timeout(int64_t timeout);
/* The next of a series of jittered waits, of which `count` have passed. */
int64_t retry_back_off(unsigned count);
void retry_tick(struct rpc_engine *engine, int64_t now);

/* timer.c, for the I/O thread. */
/* Lets go of the lock meanwhile. */
void timer_fire_due(struct rpc_engine *engine);
/* When the next one is due, or INT64_MAX. */
int64_t timer_next(const struct rpc_engine *engine);

/* connect.c. The job takes the lock itself. */
void connect_run(struct job *job);

/* inherited.c, without the lock. */
void inherited_note(struct descriptor_identity *identity, int fd);

/* rpcbind.c, without the lock. Returns the port, or 0 if the program is not registered. */
extern const struct rpc_program rpcbind_program;
int rpcbind_find_port(struct rpc_engine *engine, const struct rpc_caller *caller,
                      const struct rpc_program *program, nfsc_error *error);

static inline struct rpc_engine *engine_of(const struct rpc_call *call)
{
	return call->request.service->engine;
}

static inline const struct auth_mechanism *mechanism_of(const struct rpc_call *call)
{
	static const struct auth_mechanism plain;
	const struct rpc_auth *auth = call->request.auth;

	return auth && auth->mechanism ? auth->mechanism : &plain;
}

static inline const char *transport_name(const struct transport *transport)
{
	return transport->service->settings.program->name;
}

static inline struct rpc_sequencer *sequencer_of(const struct rpc_call *call)
{
	return call->request.is_sequenced ? call->request.service->settings.sequencer : NULL;
}

/* A sequencer's session belongs to one server, so its calls stay with one address. */
static inline bool service_is_spread(const struct rpc_service *service)
{
	return service->engine->settings->spread && !service->settings.sequencer;
}

#endif
