/* Making and ending the client id and the session (RFC 5661, 18.35 to 18.37, 18.50, 18.51). */
#include "nfs4/session.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "nfs4/call.h"
#include "nfs4/exports.h"
#include "nfs4/state.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* All of a message but its data: RPC's header with Kerberos, and the other operations. */
#define OVERHEAD ((uint32_t)(2 * KIB))
#define MESSAGE_MAX ((uint32_t)PROTO_TRANSFER_MAX + 2 * OVERHEAD)
#define MESSAGE_LEAST 512
#define MANAGER_TIMEOUT (30 * SECOND)
/* Until the server has told its own. */
#define SHORTEST_LEASE (10 * SECOND)
/* A server that does not answer must not hold up the end of a program. */
#define FAREWELL_TIMEOUT (1 * SECOND)

/* No compound but a look-up, which adapts, has more operations than this. */
enum { OPERATIONS_LEAST = 8, EXCHGID4_FLAG_USE_NON_PNFS = 0x10000 };

const struct rpc_program nfs4_program = {.name = "NFS", .number = 100003, .version = 4};

int nfs4_connect(struct proto_server *server)
{
	struct session *session = calloc(1, sizeof *session);
	struct rpc_service_settings settings = {.program = &nfs4_program,
	                                        .port = server->nfs_port ? server->nfs_port
	                                                                 : NFS_PORT,
	                                        .carries_data = true};

	if (!(server->state = session))
		return -ENOMEM;
	session->server = server;
	session->sequencer = nfs4_sequencer;
	session->operations_max = COMPOUND_STEPS_MAX;
	session->request_max = session->response_max = MESSAGE_MAX;
	session->lease = SHORTEST_LEASE;
	session->caller.timeout = MANAGER_TIMEOUT;
	owners_init(&session->owners);
	TAILQ_INIT(&session->states);
	pthread_mutex_init(&session->lock, NULL);
	clock_init_condition(&session->has_work);
	settings.sequencer = &session->sequencer;
	server->nfs = rpc_service_new(server->engine, &settings);
	return server->nfs ? nfs4_exports_init(session) : -ENOMEM;
}

struct proto_route session_route(struct session *session, const struct rpc_caller *caller)
{
	return (struct proto_route){.ops = session->server->ops,
	                            .server = session->server,
	                            .caller = caller,
	                            .auth = session->auth};
}

/* A multiple of the page size where there is room for that. */
static uint32_t data_max(uint32_t message_max)
{
	uint32_t room = message_max - LESSER(OVERHEAD, message_max / 4 * 3);

	return (uint32_t)LESSER(room < 4 * KIB ? room : room - room % (4 * KIB),
	                        PROTO_TRANSFER_MAX);
}

uint32_t session_read_max(const struct session *session)
{
	return data_max(session->response_max);
}

uint32_t session_write_max(const struct session *session)
{
	return data_max(session->request_max);
}

static uint32_t within(uint64_t stated, uint32_t most)
{
	return stated > 0 && stated < most ? (uint32_t)stated : most;
}

nfsc_limits nfs4_limits_of(const struct session *session, const struct nfs4_attrs *attrs)
{
	uint32_t read_max = within(attrs->maxread, session_read_max(session));
	uint32_t write_max = within(attrs->maxwrite, session_write_max(session));

	return (nfsc_limits){.read_max = read_max,
	                     .read_preferred = read_max,
	                     .read_multiple = 1,
	                     .write_max = write_max,
	                     .write_preferred = write_max,
	                     .write_multiple = 1,
	                     .list_preferred = read_max,
	                     .properties = (attrs->link_support ? NFSC_FS_LINK : 0U) |
	                                   (attrs->symlink_support ? NFSC_FS_SYMLINK : 0U) |
	                                   (attrs->homogeneous ? NFSC_FS_HOMOGENEOUS : 0U) |
	                                   (attrs->cansettime ? NFSC_FS_SET_TIME : 0U),
	                     .file_size_max = attrs->maxfilesize,
	                     .time_delta = nfs4_time_from_wire(attrs->time_delta)};
}

static int run_alone(const struct proto_route *route, uint32_t minor_version, nfs_opnum4 op,
                     const void *arguments, void *result, nfsc_error *error)
{
	struct compound compound;

	compound_begin_alone(&compound, minor_version);
	compound_add(&compound, op, arguments, result);
	return nfs4_run(route, &compound, NULL, error);
}

static int explain_minor_version(uint32_t wanted, nfsc_error *error)
{
	if (wanted == 0) {
		snprintf(error->message, sizeof error->message,
		         "the server speaks only NFSv4.0, and this client needs 4.1 or later");
		error_hint(error, "turn on NFSv4.1 or NFSv3 on the server");
	} else {
		snprintf(error->message, sizeof error->message,
		         "the server does not speak NFSv4.%u", wanted);
		error_hint(error, "version=4 takes the best minor version that it has");
	}
	return error_result(error->code);
}

/* The owner is random, since containers share host names and process ids. */
static int exchange_id(struct session *session, const struct proto_route *route, nfsc_error *error)
{
	uint32_t fixed =
		session->minor_version ? session->minor_version : session->server->minor_version;
	uint32_t minor_version = fixed ? fixed : NFS4_MINOR_BEST;
	EXCHANGE_ID4args arguments = {.verifier = hash_random(),
	                              .flags = EXCHGID4_FLAG_USE_NON_PNFS};
	EXCHANGE_ID4resok reply;
	char owner[64];
	int result;

	for (size_t i = 0; i < COUNT_OF(session->name) && session->epoch == 0; i++)
		session->name[i] = hash_random();
	snprintf(owner, sizeof owner, "libnfsclient %016" PRIx64 "%016" PRIx64, session->name[0],
	         session->name[1]);
	arguments.owner = xdr_text_of(owner);
	while ((result = run_alone(route, minor_version, OP_EXCHANGE_ID, &arguments, &reply,
	                           error)) < 0) {
		if (!nfs4_is(result, error, NFS4ERR_MINOR_VERS_MISMATCH))
			return result;
		if (fixed || --minor_version < NFS4_MINOR_LEAST)
			return explain_minor_version(fixed, error);
	}
	pthread_mutex_lock(&session->lock);
	session->clientid = reply.clientid;
	session->epoch++;
	pthread_mutex_unlock(&session->lock);
	session->minor_version = minor_version;
	session->create_sequence = reply.sequence;
	session->has_clientid = session->must_reclaim = true;
	return 0;
}

static int adopt_session(struct session *session, const CREATE_SESSION4resok *reply,
                         nfsc_error *error)
{
	const channel_attrs4 *fore = &reply->fore;
	bool is_usable = fore->requests_max > 0 && fore->operations_max >= OPERATIONS_LEAST &&
	                 LESSER(fore->request_max, fore->response_max) >= MESSAGE_LEAST;

	pthread_mutex_lock(&session->lock);
	memcpy(session->id, reply->session, sizeof session->id);
	session->has_id = true;
	session->generation++;
	if (is_usable) {
		slots_init(&session->slots, fore->requests_max);
		session->operations_max = fore->operations_max;
		session->request_max = fore->request_max;
		session->response_max = fore->response_max;
		session->revocations = 0;
		session->phase = SESSION_RECLAIMING;
	}
	pthread_mutex_unlock(&session->lock);
	if (!is_usable)
		return FAIL(error, EPROTO,
		            "the server's session is too small: %u slots, %u operations, %u bytes",
		            fore->requests_max, fore->operations_max,
		            LESSER(fore->request_max, fore->response_max));
	log_line(&session->server->settings->log, NFSC_LOG_TRACE,
	         "NFS: a session of version 4.%u, with %u slots", session->minor_version,
	         fore->requests_max);
	return 0;
}

/* It has no back channel, so the server grants no delegations or layouts. */
static int create_session(struct session *session, const struct proto_route *route,
                          nfsc_error *error)
{
	const CREATE_SESSION4args arguments = {.clientid = session->clientid,
	                                       .sequence = session->create_sequence,
	                                       .fore = {.request_max = MESSAGE_MAX,
	                                                .response_max = MESSAGE_MAX,
	                                                .cached_response_max = 4 * KIB,
	                                                .operations_max = COMPOUND_STEPS_MAX,
	                                                .requests_max = SLOTS_MAX},
	                                       .back = {.request_max = 4 * KIB,
	                                                .response_max = 4 * KIB,
	                                                .operations_max = 2,
	                                                .requests_max = 1},
	                                       .flavor_count = 1,
	                                       .flavor = AUTH_NONE};
	CREATE_SESSION4resok reply;
	int result = run_alone(route, session->minor_version, OP_CREATE_SESSION, &arguments, &reply,
	                       error);

	if (result == 0 || nfs4_is_refusal(result, error))
		session->create_sequence++;
	if (nfs4_is(result, error, NFS4ERR_STALE_CLIENTID) ||
	    nfs4_is(result, error, NFS4ERR_EXPIRED) ||
	    nfs4_is(result, error, NFS4ERR_SEQ_MISORDERED))
		session->has_clientid = false;
	return result < 0 ? result : adopt_session(session, &reply, error);
}

/* Once this is answered, no call of that session can still be carried out. */
static int destroy_session(struct session *session, const struct proto_route *route,
                           nfsc_error *error)
{
	int result = session->has_id ? run_alone(route, session->minor_version, OP_DESTROY_SESSION,
	                                         session->id, NULL, error)
	                             : 0;

	if (result < 0 && !nfs4_is_refusal(result, error))
		return result;
	session->has_id = false;
	return 0;
}

/* Unless the session has been lost again meanwhile. */
static void enter_phase(struct session *session, enum session_phase phase)
{
	pthread_mutex_lock(&session->lock);
	if (session->phase != SESSION_DOWN)
		session->phase = phase;
	pthread_mutex_unlock(&session->lock);
	rpc_service_resume(session->server->nfs);
}

static int reclaim(struct session *session, const struct proto_route *route, nfsc_error *error)
{
	struct compound compound;
	int result = state_reclaim_all(session, error);

	if (result < 0)
		return result;
	enter_phase(session, SESSION_COMPLETING);
	compound_begin(&compound, NULL);
	compound_add(&compound, OP_RECLAIM_COMPLETE, &(bool_t){FALSE}, NULL);
	if ((result = nfs4_run(route, &compound, NULL, error)) < 0 &&
	    !nfs4_is_refusal(result, error))
		return result;
	session->must_reclaim = false;
	return 0;
}

int session_establish(struct session *session, nfsc_error *error)
{
	struct proto_route route = session_route(session, &session->caller);
	int result = destroy_session(session, &route, error);

	if (result == 0 && session->has_clientid)
		result = create_session(session, &route, error);
	/* A new id can be stale at once, if the server restarts between the two calls. */
	for (int tries = 0; tries < 3 && !session->has_clientid; tries++) {
		if ((result = exchange_id(session, &route, error)) < 0)
			break;
		result = create_session(session, &route, error);
	}
	if (result == 0 && session->must_reclaim)
		result = reclaim(session, &route, error);
	enter_phase(session, result == 0 ? SESSION_READY : SESSION_DOWN);
	return result;
}

static void start_destroy(struct nfs4_call *call, const struct proto_route *route, nfs_opnum4 op)
{
	const struct session *session = session_of(route);
	struct compound compound;

	compound_begin_alone(&compound, session->minor_version);
	compound_add(&compound, op,
	             op == OP_DESTROY_SESSION ? (const void *)session->id : &session->clientid,
	             NULL);
	nfs4_start(call, route, &compound, &(struct nfs4_request){.single_try = true});
}

/* Returns whether the server is still busy with what the call was to end. */
static bool finish_destroy(struct nfs4_call *call)
{
	nfsc_error error;
	int result = nfs4_finish(call, &error);

	nfs4_release(call);
	return nfs4_is(result, &error, NFS4ERR_DELAY) ||
	       nfs4_is(result, &error, NFS4ERR_CLIENTID_BUSY);
}

/*
 * Each must be alone in its compound, so both go out together, and again if the server takes them
 * in the wrong order or is still working on calls that were given up. What is left ends with the
 * lease.
 */
static void destroy_all(struct session *session)
{
	struct rpc_caller caller = {.timeout = FAREWELL_TIMEOUT +
	                                       4 * rpc_service_round_trip(session->server->nfs)};
	struct proto_route route = session_route(session, &caller);
	int64_t deadline = clock_now() + caller.timeout;
	struct nfs4_call of_session, of_client;

	if (state_close_all(session, &caller) < 0)
		return;
	for (int pause = 0; session->has_clientid; pause = 2 * pause + 1) {
		if (session->has_id)
			start_destroy(&of_session, &route, OP_DESTROY_SESSION);
		start_destroy(&of_client, &route, OP_DESTROY_CLIENTID);
		session->has_id = session->has_id && finish_destroy(&of_session);
		session->has_clientid =
			finish_destroy(&of_client) && (pause == 0 || clock_now() < deadline);
		if (session->has_clientid)
			poll(NULL, 0, pause);
	}
}

void nfs4_take_leave(struct proto_server *server)
{
	struct session *session = server->state;

	if (!session || !server->nfs)
		return;
	manager_stop(session);
	interrupt_block();
	destroy_all(session);
	interrupt_unblock();
}

void nfs4_disconnect(struct proto_server *server)
{
	struct session *session = server->state;

	if (!session)
		return;
	nfs4_exports_free(session);
	owners_destroy(&session->owners);
	rpc_auth_unref(session->auth);
	pthread_cond_destroy(&session->has_work);
	pthread_mutex_destroy(&session->lock);
	free(session);
}
