#include "proto/route.h"

#include "base/error.h"
#include "proto/exports.h"
#include "proto/proto.h"
#include "rpc/gss/gss.h"

int proto_server_open(struct proto_server *server)
{
	if (server->ops->connect(server) < 0 || !(server->anonymous = rpc_auth_new(NULL)) ||
	    (server->user && !(server->unproven = rpc_auth_new_unproven(server->user))))
		return -ENOMEM;
	for (uint32_t i = 0; i < KERBEROS_FLAVORS; i++)
		if (!(server->kerberos[i] =
		              rpc_gss_new(server->nfs, server->user, FLAVOR_KRB5 + i)))
			return -ENOMEM;
	return 0;
}

void proto_server_close(struct proto_server *server)
{
	if (!server->ops)
		return;
	server->ops->disconnect(server);

	exports_free(server->exports);
	rpc_auth_unref(server->anonymous);
	rpc_auth_unref(server->unproven);
	for (size_t i = 0; i < KERBEROS_FLAVORS; i++)
		rpc_auth_unref(server->kerberos[i]);
}

/* Ask only when a choice depends on it, since it starts Kerberos. */
static bool has_ticket(struct proto_server *server)
{
	if (server->ticket == TICKET_UNKNOWN)
		server->ticket =
			rpc_gss_has_credentials(server->user) ? TICKET_PRESENT : TICKET_ABSENT;
	return server->ticket == TICKET_PRESENT;
}

/* A user whom the URL names is never replaced by this process's identity. */
static bool needs_kerberos(const struct proto_route *route)
{
	return route->server->user && !route->has_given_uid;
}

/* Where only Kerberos will do, trying it says what is missing, and AUTH_SYS would not. */
static uint32_t choose_flavor(const struct proto_route *route, const struct proto_flavors *offered)
{
	uint32_t kerberos = FLAVOR_NONE;
	bool has_alternative = false, prefers_sys = false;

	for (uint32_t i = 0; i < offered->count; i++) {
		uint32_t flavor = offered->items[i];

		prefers_sys |= flavor == FLAVOR_SYS && kerberos == FLAVOR_NONE;
		if (flavor < FLAVOR_KRB5 || flavor > FLAVOR_KRB5P)
			has_alternative = true;
		else if (kerberos == FLAVOR_NONE)
			kerberos = flavor;
	}
	if (kerberos == FLAVOR_NONE)
		return FLAVOR_SYS;
	if (needs_kerberos(route) || !has_alternative)
		return kerberos;
	return !prefers_sys && has_ticket(route->server) ? kerberos : FLAVOR_SYS;
}

struct proto_route proto_route_to(const struct proto_route *route, struct proto_export *export)
{
	struct proto_route other = *route;

	other.export = export;
	if (route->has_given_flavor && (export || route->given_flavor == FLAVOR_NONE))
		other.flavor = route->given_flavor;
	else
		other.flavor = export ? choose_flavor(route, &export->flavors) : FLAVOR_SYS;
	if (other.flavor >= FLAVOR_KRB5)
		other.auth = route->server->kerberos[other.flavor - FLAVOR_KRB5];
	else if (export && needs_kerberos(route))
		other.auth = route->server->unproven;
	else
		other.auth =
			other.flavor == FLAVOR_SYS ? route->sys_auth : route->server->anonymous;
	return other;
}

int64_t proto_round_trip(const struct proto_route *route)
{
	return rpc_service_round_trip(route->server->nfs);
}

void proto_note_limits(struct proto_export *export, const nfsc_limits *limits)
{
	export->read_max = limits->read_max;
	export->write_max = limits->write_max;
	export->has_limits = true;
}

int proto_fail_readonly(nfsc_error *error)
{
	return FAIL(error, EROFS, "the option readonly forbids changes");
}

void proto_saw(const struct proto_server *server, const nfsc_handle *handle,
               const nfsc_attrs *attrs, int64_t started_at)
{
	if (server->observer && handle->size > 0 && attrs->type != 0)
		server->observer->saw(server->observer, handle, attrs, started_at);
}

void proto_changed(const struct proto_server *server, const nfsc_handle *handle)
{
	if (server->observer)
		server->observer->changed(server->observer, handle);
}

bool proto_retry_reserved(struct rpc_call *call)
{
	if (call->outcome.from_reserved_port || call->request.single_try ||
	    !rpc_service_reserve(call->request.service))
		return false;
	rpc_call_restart(call);
	return true;
}
