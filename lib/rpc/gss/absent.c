/* Stands in for gss.c in a build without Kerberos: every call that asks for it is refused. */
#include "rpc/gss/gss.h"

#include "base/error.h"

static int refuse(struct rpc_call *call, nfsc_error *error)
{
	(void)call;
	error_format(error, EACCES, "this build of libnfsclient has no Kerberos");
	error_hint(error, "use one that was configured with MIT's GSS-API library at hand");
	error->protocol = NFSC_PROTOCOL_GSS;
	return -EACCES;
}

struct rpc_auth *rpc_gss_new(struct rpc_service *service, const char *principal, uint32_t flavor)
{
	static const struct auth_mechanism absent = {.admit = refuse};
	struct rpc_auth *auth = rpc_auth_new(NULL);

	(void)service, (void)principal, (void)flavor;
	if (auth)
		auth->mechanism = &absent;
	return auth;
}

bool rpc_gss_has_credentials(const char *principal)
{
	(void)principal;
	return false;
}
