#include "rpc/credential.h"

#include "base/error.h"
#include "rpc/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void encode_identity(struct rpc_auth *auth, struct auth_identity identity)
{
	char host[MAX_MACHINE_NAME + 1] = "";
	struct authunix_parms parameters = {.aup_machname = host,
	                                    .aup_uid = identity.uid,
	                                    .aup_gid = identity.gid,
	                                    .aup_len = identity.group_count,
	                                    .aup_gids = identity.groups};
	XDR xdr;

	if (gethostname(host, sizeof host - 1) != 0)
		host[0] = '\0';
	/* The longest name and the most groups fit in the body, so this cannot fail. */
	xdrmem_create(&xdr, auth->body, sizeof auth->body, XDR_ENCODE);
	xdr_authunix_parms(&xdr, &parameters);
	auth->credential = (struct opaque_auth){
		.oa_flavor = AUTH_SYS, .oa_base = auth->body, .oa_length = xdr_getpos(&xdr)};
	snprintf(auth->description, sizeof auth->description, "uid %u and gid %u", identity.uid,
	         identity.gid);
	auth->is_root = identity.uid == 0;
	auth->groups_left_out = identity.groups_left_out;
}

struct rpc_auth *rpc_auth_new(const struct auth_identity *identity)
{
	struct rpc_auth *auth = calloc(1, sizeof *auth);

	if (!auth)
		return NULL;
	atomic_init(&auth->references, 1);
	if (identity)
		encode_identity(auth, *identity);
	else
		snprintf(auth->description, sizeof auth->description, "nobody (sec=none)");
	return auth;
}

static int refuse_unproven(struct rpc_call *call, nfsc_error *error)
{
	error_format(error, EACCES, "cannot act as the user %s without Kerberos",
	             call->request.auth->description);
	error_hint(error,
	           "without Kerberos, NFS knows users only by number: give uid= and gid= in "
	           "place of the name. With it, the export and the option sec must allow krb5");
	return -EACCES;
}

struct rpc_auth *rpc_auth_new_unproven(const char *user)
{
	static const struct auth_mechanism unproven = {.admit = refuse_unproven};
	struct rpc_auth *auth = rpc_auth_new(NULL);

	if (auth) {
		auth->mechanism = &unproven;
		snprintf(auth->description, sizeof auth->description, "%s", user);
	}
	return auth;
}

struct rpc_auth *rpc_auth_ref(struct rpc_auth *auth)
{
	if (auth)
		atomic_fetch_add(&auth->references, 1);
	return auth;
}

void rpc_auth_unref(struct rpc_auth *auth)
{
	if (!auth || atomic_fetch_sub(&auth->references, 1) != 1)
		return;
	if (auth->mechanism && auth->mechanism->destroy)
		auth->mechanism->destroy(auth);
	free(auth);
}
