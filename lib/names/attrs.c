#include "names/attrs.h"

#include "base/error.h"
#include "names/operation.h"
#include "proto/change.h"

int node_getattr(nfsc *client, struct proto_export *mount, const nfsc_handle *handle,
                 nfsc_attrs *attrs, nfsc_error *error)
{
	struct proto_route route = client_route(client, mount);

	return route.ops->getattr(&route, handle, attrs, error);
}

int place_attrs(nfsc *client, const struct place *place, nfsc_attrs *attrs, nfsc_error *error)
{
	const nfsc_node *node = place->node;
	int flushed =
		node->mount ? writers_await(client, &node->handle, place->started_at, error) : 0;

	if (flushed < 0)
		return flushed;
	if (node->mount && (flushed || !place->is_fresh))
		return node_getattr(client, node->mount, &node->handle, attrs, error);
	*attrs = node->attrs;
	return 0;
}

int attrs_change(nfsc *client, struct proto_export *mount, const nfsc_handle *handle, void *state,
                 const nfsc_change *change, nfsc_attrs *after, nfsc_error *error)
{
	struct proto_route route = client_route(client, mount);
	int result = route.ops->check_change(change, error);

	after->type = 0;
	if (result == 0 && !mount)
		result = node_fail_above_exports(error);
	if (result < 0 || (result = writers_flush(client, handle, error)) < 0)
		return result;
	return change_apply(&route, handle, state, change, after, error);
}

static int act_setattr(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	const nfsc_change *change = operation->input;
	nfsc_attrs after, *wanted = operation->output;
	int result;

	if ((change->set & NFSC_SET_SIZE) && node_is_directory(node))
		return fail_errno(error, EISDIR);
	result = attrs_change(operation->client, node->mount, &node->handle, NULL, change, &after,
	                      error);
	if (result < 0 || !wanted)
		return result;
	if (after.type == 0 && (result = node_getattr(operation->client, node->mount, &node->handle,
	                                              &after, error)) < 0)
		error->outcome_unknown = true;
	else
		*wanted = after;
	return result;
}

int nfsc_update(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                const nfsc_change *change, nfsc_attrs *attrs, nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot set attributes",
	                              .act = act_setattr,
	                              .input = change,
	                              .output = attrs};
	int result = change ? operation_check(client, at, path, flags, PATH_FLAGS, error)
	                    : FAIL_MISUSE(error);

	return result < 0 ? result : operation_run(&operation, error);
}

int nfsc_setattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                 const nfsc_change *change, nfsc_error *error)
{
	return nfsc_update(client, at, path, flags, change, NULL, error);
}
