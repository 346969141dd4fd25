#include "nfs3/open.h"

#include "base/error.h"
#include "nfs3/call.h"
#include "nfs3/convert.h"
#include "proto/change.h"
#include "proto/hints.h"
#include "proto/replay.h"

/* Servers keep the verifier in two times, and some hold only 31 bits of each. */
#define VERIFIER_MASK UINT64_C(0x7f7f7f7f7f7f7f7f)

/* RFC 1813, 3.3.8. */
static int send_create(const struct proto_route *route, const struct proto_open *request,
                       createmode3 mode, struct proto_file *file, bool *replayed, nfsc_error *error)
{
	CREATE3args arguments = {.where = name_to_wire(request->where), .how.mode = mode};
	CREATE3resok reply;
	int result;

	if (mode == EXCLUSIVE)
		arguments.how.createhow3_u.verifier = request->verifier & VERIFIER_MASK;
	else
		arguments.how.createhow3_u.attrs.mode =
			(set_uint32){.set = TRUE, .set_uint32_u.value = request->mode};
	if ((result = nfs_run(route, NFS_CREATE, &arguments, &reply, replayed, error)) == 0)
		*file = created_from_wire(&reply);
	return result;
}

/* A server may leave a new file's handle or attributes out of its reply. */
static int complete(const struct proto_route *route, const struct proto_open *request,
                    struct proto_file *file, nfsc_error *error)
{
	if (file->handle.size > 0 && file->attrs.type != 0)
		return 0;
	return proto_lookup(route, request->where, file, error);
}

static bool is_unsupported(int result)
{
	return result == -EINVAL || result == -ENOTSUP;
}

static bool is_refused(int result)
{
	return is_unsupported(result) || result == -EPERM || result == -EACCES;
}

/* A server may refuse modes or times, and then refuses a call that holds both. */
static int set_initial(const struct proto_route *route, const nfsc_handle *handle, uint32_t mode,
                       nfsc_attrs *after, nfsc_error *error)
{
	const uint32_t times = NFSC_SET_ATIME_NOW | NFSC_SET_MTIME_NOW;
	nfsc_change change = {.set = NFSC_SET_MODE | times, .mode = mode};
	int result = change_apply(route, handle, NULL, &change, after, error);

	if (!is_refused(result))
		return result;
	if (after->type != 0) /* it took the call, and ignored the mode */
		return 0;
	change.set = NFSC_SET_MODE;
	result = change_apply(route, handle, NULL, &change, after, error);
	if (result < 0 && !is_refused(result))
		return result;
	change.set = times;
	result = change_apply(route, handle, NULL, &change, after, error);
	return is_unsupported(result) ? 0 : result;
}

static int create_guarded(const struct proto_route *route, const struct proto_open *request,
                          struct proto_file *file, bool *replayed, nfsc_error *error)
{
	int result = send_create(route, request, GUARDED, file, replayed, error);

	if (result == -ETIMEDOUT && !(request->flags & NFSC_EXCLUSIVE))
		error->kind = NFSC_KIND_UNREACHABLE; /* running this again is safe */
	if (result < 0)
		return *replayed ? replay_judge_create(route, request, file, error) : result;
	/* If a handle goes stale from here on, the second attempt finds this one's file. */
	*replayed = true;
	return complete(route, request, file, error);
}

static int create(const struct proto_route *route, const struct proto_open *request,
                  struct proto_file *file, bool *replayed, nfsc_error *error)
{
	int result;

	if (!(request->flags & NFSC_EXCLUSIVE) || route->export->lacks_exclusive_create)
		return create_guarded(route, request, file, replayed, error);
	if ((result = send_create(route, request, EXCLUSIVE, file, replayed, error)) == -ENOTSUP) {
		route->export->lacks_exclusive_create = true;
		return create_guarded(route, request, file, replayed, error);
	}
	if (result < 0 || (result = complete(route, request, file, error)) < 0)
		return result;
	/* The server has put the verifier in the times, and set no mode. */
	result = set_initial(route, &file->handle, request->mode, &file->attrs, error);
	if (result < 0 || file->attrs.type != 0)
		return result;
	return route->ops->getattr(route, &file->handle, &file->attrs, error);
}

/* ACCESS does not say why. This SETATTR does, and sets nothing, under a guard that fails. */
static bool is_export_readonly(const struct proto_route *route, const nfsc_handle *handle)
{
	SETATTR3args nothing = {.object = *handle, .guard.check = TRUE};
	nfsc_error error;

	return nfs_run(route, NFS_SETATTR, &nothing, NULL, NULL, &error) == -EROFS;
}

/* Servers let an owner write to a read-only file, and leave it to the client to refuse (4.4). */
static int check_access(const struct proto_route *route, const struct proto_open *request,
                        nfsc_attrs *attrs, nfsc_error *error)
{
	ACCESS3args arguments = {.object = *request->handle,
	                         .access = NFSC_MAY_READ | NFSC_MAY_EXECUTE};
	ACCESS3resok reply;
	bool lacks_read;
	int result;

	if (request->flags & NFSC_WRITE)
		arguments.access |= NFSC_MAY_MODIFY | NFSC_MAY_EXTEND;
	if ((result = nfs_run(route, NFS_ACCESS, &arguments, &reply, NULL, error)) < 0)
		return result;
	*attrs = attrs_from_optional(&reply.attrs);
	lacks_read = (request->flags & NFSC_READ) && !(reply.access & NFSC_MAY_READ);
	if (!lacks_read && (!(request->flags & NFSC_WRITE) || (reply.access & NFSC_MAY_MODIFY)))
		return attrs->type != 0 ? 0
		                        : route->ops->getattr(route, request->handle, attrs, error);
	error_describe(error, EACCES);
	if (!lacks_read && is_export_readonly(route, request->handle))
		error_hint(error, "the export is read-only for this client");
	else
		proto_hint_at_identity(
			error, route,
			proto_mode_allows_all(attrs->mode, lacks_read ? MODE_READ : MODE_WRITE));
	return -EACCES;
}

int nfs3_open(const struct proto_route *route, const struct proto_open *request,
              struct proto_file *file, void **state, bool *replayed, nfsc_error *error)
{
	static const nfsc_change emptying = {.set = NFSC_SET_SIZE};
	int result;

	*file = (struct proto_file){0};
	*state = NULL;
	if (!request->handle)
		return create(route, request, file, replayed, error);
	if (request->first_read > 0)
		return 0;
	if ((result = check_access(route, request, &file->attrs, error)) < 0 ||
	    !(request->flags & NFSC_TRUNCATE))
		return result;
	result = change_apply(route, request->handle, NULL, &emptying, &file->attrs, error);
	if (result < 0 || file->attrs.type != 0)
		return result;
	return route->ops->getattr(route, request->handle, &file->attrs, error);
}
