#include "fs/session.h"

#include "base/error.h"
#include "fs/location.h"
#include "rpc/gss.h"

#include <stdlib.h>

enum { POOL_THREADS = 128 };
#define POOL_STACK_SIZE (512 * KIB)
/* What all of a session's files together may hold. */
#define READ_AHEAD_BUDGET (32 * MIB)
#define WRITE_BEHIND_BUDGET (44 * MIB)

bool session_is_inherited(const struct session *session)
{
	return session->server.engine && rpc_engine_is_inherited(session->server.engine);
}

int session_check(const struct session *session, nfsc_error *error)
{
	if (!session_is_inherited(session))
		return 0;
	return FAIL(error, ENOTCONN,
	            "the client was used before a fork; make a new one in the child");
}

struct session *session_ref(struct session *session)
{
	atomic_fetch_add(&session->references, 1);
	return session;
}

void session_unref(struct session *session)
{
	if (atomic_fetch_sub(&session->references, 1) != 1 || session_is_inherited(session))
		return;
	pool_destroy(&session->pool);
	nfs_server_close(&session->server);
	rpc_auth_unref(session->anonymous);
	rpc_auth_unref(session->unproven);
	for (size_t i = 0; i < KERBEROS_FLAVORS; i++)
		rpc_auth_unref(session->kerberos[i]);
	cache_destroy(&session->cache);
	mounts_destroy(&session->mounts);
	nfsc_options_free(session->options);
	nfsc_location_free(session->location);
	free(session);
}

static int make_credentials(struct session *session, nfsc_error *error)
{
	bool made = (session->anonymous = rpc_auth_new(NULL)) != NULL;

	for (uint32_t i = 0; i < KERBEROS_FLAVORS && made; i++)
		made = (session->kerberos[i] =
		                rpc_gss_new(session->server.nfs, session->location->user,
		                            FLAVOR_KRB5 + i)) != NULL;
	session->server.has_named_user = session->location->user != NULL;
	if (made && session->location->user)
		made = (session->unproven = rpc_auth_new_unproven(session->location->user)) != NULL;
	return made ? 0 : fail_memory(error);
}

static int configure(struct session *session, const char *location, const nfsc_options *options,
                     nfsc_error *error)
{
	struct settings *settings = &session->settings;

	if (!(session->location = nfsc_location_parse(location, error)) ||
	    !(session->options = nfsc_options_new(error)) ||
	    nfsc_options_merge(session->options, session->location->options, error) < 0 ||
	    (options && nfsc_options_merge(session->options, options, error) < 0) ||
	    options_read(session->options, settings, error) < 0)
		return -1;
	settings->rpc.host = session->location->host;
	if (nfs_server_open(&session->server, &settings->rpc, settings->nfs_port,
	                    settings->mount_port) < 0)
		return fail_memory(error);
	return make_credentials(session, error);
}

struct session *session_new(const char *location, const nfsc_options *options, nfsc_error *error)
{
	struct session *session = malloc(sizeof *session);

	if (!session)
		return NULL_AFTER(fail_memory(error));
	*session = (struct session){.references = 1};
	pool_init(&session->pool, POOL_THREADS, POOL_STACK_SIZE, true);
	cache_init(&session->cache);
	flow_init(&session->reading, READ_AHEAD_BUDGET);
	flow_init(&session->writing, WRITE_BEHIND_BUDGET);
	mounts_init(&session->mounts);
	written_init(&session->written);
	if (configure(session, location, options, error) == 0)
		return session;
	session_unref(session);
	return NULL;
}

bool session_has_ticket(struct session *session)
{
	if (session->ticket == TICKET_UNKNOWN)
		session->ticket = rpc_gss_has_credentials(session->location->user) ? TICKET_PRESENT
		                                                                   : TICKET_ABSENT;
	return session->ticket == TICKET_PRESENT;
}
