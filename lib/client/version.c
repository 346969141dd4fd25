#include "client/version.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/pool.h"
#include "config/options.h"
#include "nfs3/ops.h"
#include "nfs3/server.h"
#include "nfs4/ops.h"

/* NFSv3 has this long before a firewall is suspected of hiding rpcbind or mountd. */
#define HEAD_START (3 * SECOND)
/* How long the NFS port may take to answer, once NFSv3 has failed. */
#define PROBE_WAIT (2 * SECOND)
#define STACK_SIZE (512 * KIB)

/* What the client was first asked for: a path, a saved handle, or with neither the export list. */
struct goal {
	const char *path;
	const nfsc_handle *handle;
	nfsc_attrs *attrs;
};

enum finding { FOUND_NOTHING, FOUND_NO_V3, FOUND_GOAL_IN_V4 };

/* NFSv3 is tried on the caller's thread, and meanwhile the NFS port on another. */
struct race {
	struct version *version;
	const struct proto_route *route;
	struct goal goal;
	struct rpc_caller v3_caller, v4_caller;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool v3_has_ended, has_answer;
	enum finding finding;
};

static int open_backend(struct proto_server *server, const struct proto_ops *ops)
{
	server->ops = ops;
	return proto_server_open(server);
}

/*
 * Where mountd's port is given, NFSv3 is meant. Where only rpcbind's is, NFS's cannot be guessed.
 * The services that take TLS from the first byte have only NFSv4.
 */
static unsigned narrow(const struct proto_server *model, unsigned wanted)
{
	if (wanted != VERSION_AUTO)
		return wanted;
	if (model->mount_port != 0 ||
	    (model->nfs_port == 0 && model->settings->rpcbind_port != RPCBIND_PORT))
		return VERSION_3;
	return model->settings->tls.mode == XPRTSEC_TUNNEL ? VERSION_4 : VERSION_AUTO;
}

int version_open(struct version *version, const struct proto_server *model, unsigned wanted)
{
	const struct rpc_service_settings probe = {
		.program = &nfs_program, .port = model->nfs_port ? model->nfs_port : NFS_PORT};

	wanted = narrow(model, wanted);
	*version = (struct version){.v3 = *model, .v4 = *model};
	version->v4.minor_version = wanted > VERSION_4 ? wanted % 10 : 0;
	if (!(version->v3.engine = version->v4.engine = rpc_engine_new(model->settings)) ||
	    (wanted <= VERSION_3 && open_backend(&version->v3, &nfs3_ops) < 0) ||
	    (wanted != VERSION_3 && open_backend(&version->v4, &nfs4_ops) < 0))
		return -ENOMEM;
	if (wanted == VERSION_AUTO)
		return (version->probe = rpc_service_new(version->v3.engine, &probe)) ? 0 : -ENOMEM;
	version->chosen = wanted == VERSION_3 ? &version->v3 : &version->v4;
	return 0;
}

void version_close(struct version *version)
{
	if (!version->v3.engine)
		return;
	if (version->v4.ops)
		version->v4.ops->take_leave(&version->v4);
	rpc_engine_free(version->v3.engine);
	proto_server_close(&version->v3);
	proto_server_close(&version->v4);
}

/* A route that has an export before the choice is a saved handle's. */
static struct proto_route route_on(const struct proto_route *route, struct proto_server *server,
                                   const struct rpc_caller *caller)
{
	struct proto_route other = *route;

	other.ops = server->ops;
	other.server = server;
	other.caller = caller;
	return proto_route_to(&other, route->export);
}

static int try_v3(const struct race *race, nfsc_error *error)
{
	struct proto_route route = route_on(race->route, &race->version->v3, &race->v3_caller);
	const struct exports *exports;
	struct proto_root root;

	if (race->goal.handle && race->goal.handle->size > route.ops->handle_max)
		return FAIL(error, ESTALE, "the file handle is too long for NFSv3");
	if (race->goal.handle)
		return route.ops->getattr(&route, race->goal.handle, race->goal.attrs, error);
	if (race->goal.path)
		return route.ops->root(&route, race->goal.path, PROTO_ROOT_DISCOVER, &root, error);
	return exports_of(&route, &exports, error);
}

/*
 * Paths can differ between the versions. This one counts if it exists, or if it leads below the
 * root to a directory in which the rest could be made.
 */
static bool serves_path(const struct proto_route *to_server, const char *path)
{
	struct proto_file found[PROTO_LOOKUP_MAX], last = {0};
	struct component names[PROTO_LOOKUP_MAX];
	struct proto_route route;
	struct proto_root root;
	nfsc_error error;
	int result = to_server->ops->root(to_server, path, PROTO_ROOT_KNOWN, &root, &error);

	route = proto_route_to(to_server, root.export);
	route.wants_no_hints = true;
	last.handle = root.handle;
	if (path_is_spent(path))
		return route.ops->getattr(&route, &last.handle, &last.attrs, &error) == 0;
	while (result == 0 && !path_is_spent(path)) {
		const char *rest = path;
		size_t count = 0;

		while (count < PROTO_LOOKUP_MAX && !path_is_spent(rest))
			names[count++] = path_next(&rest);
		result = route.ops->lookup(&route, &last.handle, names, &count, found, &error);
		for (size_t i = 0; i < count; i++, path_next(&path)) {
			last = found[i];
			if (last.attrs.type != NFSC_TYPE_DIRECTORY)
				return true;
			if (last.export)
				route = proto_route_to(&route, last.export);
		}
	}
	return result == 0 ||
	       (result == -ENOENT && last.attrs.type != 0 &&
	        route.ops->access(&route, &last.handle, NFSC_MAY_MODIFY, &error) > 0);
}

static bool v4_has_goal(const struct race *race)
{
	struct proto_route route = route_on(race->route, &race->version->v4, &race->v4_caller);
	nfsc_attrs attrs;
	nfsc_error error;

	if (race->goal.handle)
		return route.ops->getattr(&route, race->goal.handle, &attrs, &error) == 0;
	return serves_path(&route, race->goal.path ? race->goal.path : "/");
}

/* Returns 0 if the port has NFSv3. */
static int ask_nfs_port(const struct race *race, nfsc_error *error)
{
	const struct rpc_request request = {.service = race->version->probe,
	                                    .caller = &race->v4_caller,
	                                    .program = &nfs_program,
	                                    .name = "NULL",
	                                    .procedure = NULLPROC,
	                                    .reply_max = KIB};
	struct rpc_call call;
	int result;

	rpc_call_start(&call, &request, NULL, NULL);
	result = rpc_call_wait(&call, error);
	rpc_call_release(&call);
	return result;
}

/* Waits until `*flag` is set, or for so long. */
static bool await_flag(struct race *race, const bool *flag, int64_t duration)
{
	int64_t deadline = clock_now() + duration;
	bool is_set;

	pthread_mutex_lock(&race->lock);
	while (!(is_set = *flag) && clock_now() < deadline)
		clock_wait_until(&race->changed, &race->lock, deadline);
	pthread_mutex_unlock(&race->lock);
	return is_set;
}

static void set_flag(struct race *race, bool *flag)
{
	pthread_mutex_lock(&race->lock);
	*flag = true;
	pthread_cond_broadcast(&race->changed);
	pthread_mutex_unlock(&race->lock);
}

static void *watch_nfs_port(void *argument)
{
	struct race *race = argument;
	int64_t timeout = race->v4_caller.timeout;
	nfsc_error error;
	int result = ask_nfs_port(race, &error);

	set_flag(race, &race->has_answer);
	if (result < 0 && error.protocol == NFSC_PROTOCOL_RPC && error.status == PROG_MISMATCH) {
		race->finding = FOUND_NO_V3;
	} else if (result == 0) {
		await_flag(race, &race->v3_has_ended,
		           timeout > 0 ? LESSER(HEAD_START, timeout / 2) : HEAD_START);
		if (!rpc_caller_is_cancelled(&race->v4_caller) && v4_has_goal(race))
			race->finding = FOUND_GOAL_IN_V4;
	}
	if (race->finding != FOUND_NOTHING)
		rpc_caller_cancel(race->version->v3.engine, &race->v3_caller);
	return NULL;
}

/* Returns NFSv3's result, and leaves a finding. */
static int run_race(struct race *race, nfsc_error *error)
{
	int result = thread_start(&race->thread, STACK_SIZE, watch_nfs_port, race);

	if (result < 0)
		return nfsc_error_set(error, -result,
		                      "cannot start a thread to choose the version");
	result = try_v3(race, error);
	/* After a timeout, NFSv4 has had its turn meanwhile. */
	if (result == 0 || result == -ETIMEDOUT || result == -EINTR ||
	    !await_flag(race, &race->has_answer, PROBE_WAIT))
		rpc_caller_cancel(race->version->v3.engine, &race->v4_caller);
	set_flag(race, &race->v3_has_ended);
	pthread_join(race->thread, NULL);
	return result;
}

/* Views that start together each run a race, and the first to end decides for all. */
static int choose(struct version *version, const struct proto_route *route, struct goal goal,
                  nfsc_error *error)
{
	struct race race = {
		.version = version,
		.route = route,
		.goal = goal,
		.v3_caller = {.timeout = route->caller->timeout, .parent = route->caller},
		.v4_caller = {.timeout = route->caller->timeout, .parent = route->caller},
		.lock = PTHREAD_MUTEX_INITIALIZER};
	struct proto_server *none = NULL;
	bool takes_v3;
	int result;

	clock_init_condition(&race.changed);
	result = run_race(&race, error);
	pthread_cond_destroy(&race.changed);
	pthread_mutex_destroy(&race.lock);
	if (result < 0 && race.finding == FOUND_NOTHING)
		return result;
	takes_v3 = result == 0 && race.finding != FOUND_NO_V3;
	version->v4.is_fallback = race.finding == FOUND_GOAL_IN_V4;
	if (atomic_compare_exchange_strong(&version->chosen, &none,
	                                   takes_v3 ? &version->v3 : &version->v4) &&
	    !takes_v3)
		log_line(&version->v4.settings->log, NFSC_LOG_INFO,
		         "NFS: using version 4, since %s",
		         race.finding == FOUND_NO_V3 ? "the server has no version 3"
		                                     : "version 3 does not reach the path");
	return 0;
}

int version_settle(struct version *version, const struct proto_route *route, const char *path,
                   nfsc_error *error)
{
	return version->chosen ? 0 : choose(version, route, (struct goal){.path = path}, error);
}

int version_get(struct version *version, const struct proto_route *route, const char *path,
                nfsc_error *error)
{
	int result = version_settle(version, route, path, error);
	struct proto_route chosen = route_on(route, version_backend(version), route->caller);

	return result < 0 ? result : chosen.ops->version(&chosen, error);
}

/* What NFSv3 has discovered during the choice it does not ask again. */
int version_root(struct version *version, const struct proto_route *route, const char *path,
                 enum proto_search search, struct proto_root *root, nfsc_error *error)
{
	struct proto_route chosen;
	int result;

	*root = (struct proto_root){0};
	if (search == PROTO_ROOT_KNOWN && !version->chosen)
		return 0;
	if ((result = version_settle(version, route, path, error)) < 0)
		return result;
	chosen = route_on(route, version->chosen, route->caller);
	return chosen.ops->root(&chosen, path, search, root, error);
}

int version_getattr(struct version *version, const struct proto_route *route,
                    const nfsc_handle *handle, nfsc_attrs *attrs, nfsc_error *error)
{
	struct proto_route chosen;
	int result;

	attrs->type = 0;
	if (!version->chosen &&
	    (result = choose(version, route, (struct goal){.handle = handle, .attrs = attrs},
	                     error)) < 0)
		return result;
	if (attrs->type != 0 && version->chosen == &version->v3)
		return 0;
	chosen = route_on(route, version->chosen, route->caller);
	return chosen.ops->getattr(&chosen, handle, attrs, error);
}

int version_exports(struct version *version, const struct proto_route *route,
                    const struct exports **exports, nfsc_error *error)
{
	int result = version_settle(version, route, NULL, error);
	struct proto_route chosen = route_on(route, version_backend(version), route->caller);

	return result < 0 ? result : exports_of(&chosen, exports, error);
}
