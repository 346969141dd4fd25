#include "proto/open.h"

#include "base/error.h"
#include "proto/change.h"
#include "proto/hints.h"
#include "proto/replay.h"

/* Servers keep the verifier in two times, and some hold only 31 bits of each. */
#define VERIFIER_MASK UINT64_C(0x7f7f7f7f7f7f7f7f)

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

static int create_guarded(const struct open_steps *steps, const struct proto_route *route,
                          const struct proto_open *request, struct proto_file *file, void *state,
                          bool *replayed, nfsc_error *error)
{
	int result = steps->create(route, request, 0, file, state, replayed, error);

	if (result == -ETIMEDOUT && !(request->flags & NFSC_EXCLUSIVE))
		error->kind = NFSC_KIND_UNREACHABLE; /* running this again is safe */
	if (result < 0)
		return *replayed ? replay_judge_create(route, request, file, error) : result;
	/* If a handle goes stale from here on, the second attempt finds this one's file. */
	*replayed = true;
	return complete(route, request, file, error);
}

static int create(const struct open_steps *steps, const struct proto_route *route,
                  const struct proto_open *request, struct proto_file *file, void *state,
                  bool *replayed, nfsc_error *error)
{
	uint64_t verifier = (request->verifier & VERIFIER_MASK) | 1;
	int result;

	if (!(request->flags & NFSC_EXCLUSIVE) || route->export->lacks_exclusive_create)
		return create_guarded(steps, route, request, file, state, replayed, error);
	if ((result = steps->create(route, request, verifier, file, state, replayed, error)) ==
	    -ENOTSUP) {
		route->export->lacks_exclusive_create = true;
		return create_guarded(steps, route, request, file, state, replayed, error);
	}
	if (result < 0 || (result = complete(route, request, file, error)) < 0)
		return result;
	/* The server has put the verifier in the times, and may have set no mode. */
	result = set_initial(route, &file->handle, request->mode, &file->attrs, error);
	if (result < 0 || file->attrs.type != 0)
		return result;
	return route->ops->getattr(route, &file->handle, &file->attrs, error);
}

/*
 * Servers let an owner write to a read-only file, and leave it to the client to refuse (RFC 1813,
 * 4.4).
 */
static int check_access(const struct open_steps *steps, const struct proto_route *route,
                        const struct proto_open *request, nfsc_attrs *attrs, nfsc_error *error)
{
	uint32_t rights = NFSC_MAY_READ | NFSC_MAY_EXECUTE |
	                  (request->flags & NFSC_WRITE ? NFSC_MAY_MODIFY | NFSC_MAY_EXTEND : 0);
	int granted = steps->access(route, request->handle, rights, attrs, error);
	bool lacks_read;

	if (granted < 0)
		return granted;
	lacks_read = (request->flags & NFSC_READ) && !(granted & NFSC_MAY_READ);
	if (!lacks_read && (!(request->flags & NFSC_WRITE) || (granted & NFSC_MAY_MODIFY)))
		return attrs->type != 0 ? 0
		                        : route->ops->getattr(route, request->handle, attrs, error);
	error_describe(error, EACCES);
	if (!lacks_read && steps->is_export_readonly(route, request->handle))
		error_hint(error, "the export is read-only for this client");
	else
		proto_hint_at_identity(
			error, route,
			proto_mode_allows_all(attrs->mode, lacks_read ? MODE_READ : MODE_WRITE));
	return -EACCES;
}

int open_with(const struct open_steps *steps, const struct proto_route *route,
              const struct proto_open *request, struct proto_file *file, void *state,
              bool *replayed, nfsc_error *error)
{
	static const nfsc_change emptying = {.set = NFSC_SET_SIZE};
	int result = 0;

	*file = (struct proto_file){0};
	if (!request->handle)
		return create(steps, route, request, file, state, replayed, error);
	if (request->first_read > 0)
		return 0;
	if (!(request->flags & NFSC_UNCHECKED))
		result = check_access(steps, route, request, &file->attrs, error);
	if (result < 0 || !(request->flags & NFSC_TRUNCATE))
		return result;
	result = change_apply(route, request->handle, state, &emptying, &file->attrs, error);
	if (result < 0 || file->attrs.type != 0)
		return result;
	return route->ops->getattr(route, request->handle, &file->attrs, error);
}
