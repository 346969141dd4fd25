/* The thread that makes sessions, recovers state and renews the lease. See session.h. */
#include "base/clock.h"
#include "base/error.h"
#include "base/pool.h"
#include "nfs4/call.h"
#include "nfs4/state.h"

#define STACK_SIZE (512 * KIB)
#define RETRY_AFTER (250 * MILLISECOND)
/* The replies to abandoned calls are taken for lost after this long without one. */
#define CLOGGED_FOR (1 * SECOND)

/* These three are called with the lock, and let go of it meanwhile. */

static void establish(struct session *session)
{
	nfsc_error error;
	int result;

	session->phase = SESSION_DOWN;
	pthread_mutex_unlock(&session->lock);
	result = session_establish(session, &error);
	pthread_mutex_lock(&session->lock);
	session->is_wanted = false;
	session->ready_at = clock_now();
	session->retry_at = result < 0 ? session->ready_at + RETRY_AFTER : 0;
	/* After silence, each waiting call goes by its own timeout. */
	if (result < 0 && result != -ETIMEDOUT && result != -ECONNRESET) {
		session->failure = error;
		session->failures++;
	}
}

static void tend(struct session *session, struct nfs4_state *state)
{
	int result;

	state->references++;
	pthread_mutex_unlock(&session->lock);
	result = state_tend(session, state);
	pthread_mutex_lock(&session->lock);
	state_unref(session, state);
	session->retry_at = result < 0 ? clock_now() + RETRY_AFTER : 0;
}

static void renew(struct session *session)
{
	struct proto_route route = session_route(session, &session->caller);
	struct compound compound;
	nfsc_error ignored;
	int result;

	/* So that revocations which go on are looked into again. */
	session->revocations = 0;
	pthread_mutex_unlock(&session->lock);
	compound_begin(&compound, NULL);
	result = nfs4_run(&route, &compound, NULL, &ignored);
	pthread_mutex_lock(&session->lock);
	session->retry_at =
		result < 0 && session->phase != SESSION_DOWN ? clock_now() + RETRY_AFTER : 0;
}

/* Does what is due. Returns when to look again: 0 for at once, and INT64_MAX for never. */
static int64_t work(struct session *session)
{
	bool has_state = !TAILQ_EMPTY(&session->states);
	bool is_clogged = slots_are_clogged(&session->slots);
	int64_t now = clock_now();
	int64_t renew_at = has_state ? session->renewed_at + session->lease / 3 : INT64_MAX;
	int64_t replace_at = is_clogged ? session->slots.changed_at + CLOGGED_FOR : INT64_MAX;
	struct nfs4_state *state;

	if (session->phase == SESSION_DOWN && !session->is_wanted && !has_state)
		return INT64_MAX;
	if (now < session->retry_at)
		return session->retry_at;
	if (session->phase == SESSION_DOWN || now >= replace_at)
		establish(session);
	else if (is_clogged)
		return replace_at;
	else if (now >= renew_at)
		renew(session);
	else if ((state = state_find_work(session)))
		tend(session, state);
	else
		return renew_at;
	return 0;
}

static void *run(void *argument)
{
	struct session *session = argument;
	int64_t next;

	pthread_mutex_lock(&session->lock);
	while (!session->is_stopping && (next = work(session)) != INT64_MAX) {

		if (next > 0) {
			clock_wait_until(&session->has_work, &session->lock, next);
			continue;
		}
		pthread_mutex_unlock(&session->lock);
		rpc_service_resume(session->server->nfs);
		pthread_mutex_lock(&session->lock);
	}
	session->manager = MANAGER_ENDED;
	pthread_mutex_unlock(&session->lock);
	return NULL;
}

int manager_wake(struct session *session, nfsc_error *error)
{
	int result;

	if (session->manager == MANAGER_RUNNING || session->is_stopping) {
		pthread_cond_signal(&session->has_work);
		return 0;
	}
	/* It has let go of the lock, and has only to return. */
	if (session->manager == MANAGER_ENDED)
		pthread_join(session->thread, NULL);
	result = thread_start(&session->thread, STACK_SIZE, run, session);
	session->manager = result == 0 ? MANAGER_RUNNING : MANAGER_NONE;
	return result == 0 ? 0 : nfsc_error_set(error, -result, "cannot start a thread for NFSv4");
}

void manager_stop(struct session *session)
{
	bool has_thread;

	pthread_mutex_lock(&session->lock);
	session->is_stopping = true;
	has_thread = session->manager != MANAGER_NONE;
	pthread_cond_signal(&session->has_work);
	pthread_mutex_unlock(&session->lock);
	if (!has_thread)
		return;
	rpc_caller_cancel(session->server->engine, &session->caller);
	pthread_join(session->thread, NULL);
}
