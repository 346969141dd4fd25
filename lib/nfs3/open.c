#include "nfs3/open.h"

#include "base/error.h"
#include "nfs3/call.h"
#include "nfs3/convert.h"
#include "proto/open.h"

/* RFC 1813, 3.3.8. */
static int send_create(const struct proto_route *route, const struct proto_open *request,
                       uint64_t verifier, struct proto_file *file, void *state, bool *replayed,
                       nfsc_error *error)
{
	CREATE3args arguments = {.where = name_to_wire(request->where),
	                         .how.mode = verifier != 0 ? EXCLUSIVE : GUARDED};
	CREATE3resok reply;
	int result;

	(void)state;
	if (verifier != 0)
		arguments.how.createhow3_u.verifier = verifier;
	else
		arguments.how.createhow3_u.attrs.mode =
			(set_uint32){.set = TRUE, .set_uint32_u.value = request->mode};
	if ((result = nfs_run(route, NFS_CREATE, &arguments, &reply, replayed, error)) == 0)
		*file = created_from_wire(&reply);
	return result;
}

/* ACCESS does not say why. This SETATTR does, and sets nothing, under a guard that fails. */
static bool is_export_readonly(const struct proto_route *route, const nfsc_handle *handle)
{
	SETATTR3args nothing = {.object = *handle, .guard.check = TRUE};
	nfsc_error error;

	return nfs_run(route, NFS_SETATTR, &nothing, NULL, NULL, &error) == -EROFS;
}

int nfs3_access(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
                nfsc_attrs *attrs, nfsc_error *error)
{
	ACCESS3args arguments = {.object = *handle, .access = rights};
	ACCESS3resok reply;
	int result = nfs_run(route, NFS_ACCESS, &arguments, &reply, NULL, error);

	*attrs = attrs_from_optional(&reply.attrs);
	return result < 0 ? result : (int)(reply.access & rights);
}

int nfs3_open(const struct proto_route *route, const struct proto_open *request,
              struct proto_file *file, void **state, bool *replayed, nfsc_error *error)
{
	static const struct open_steps steps = {.create = send_create,
	                                        .access = nfs3_access,
	                                        .is_export_readonly = is_export_readonly};

	*state = NULL;
	return open_with(&steps, route, request, file, NULL, replayed, error);
}
