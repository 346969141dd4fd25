/* Questions about a path, which change nothing. */
#include "base/error.h"
#include "names/attrs.h"
#include "names/operation.h"

#include <string.h>

enum { ALL_RIGHTS = 2 * NFSC_MAY_EXECUTE - 1 };

static int ask(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const char *what,
               int (*act)(struct operation *operation, nfsc_error *error), void *output,
               nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = what,
	                              .act = act,
	                              .output = output};
	int result = operation_check(client, at, path, flags, PATH_FLAGS, error);

	if (result < 0)
		return result;
	if (!output)
		return FAIL_USAGE(error, "%s: there is nowhere to put the result", what);
	return operation_run(&operation, error);
}

static struct proto_route route_of(const struct operation *operation)
{
	return client_route(operation->client, operation->place.node->mount);
}

struct found {
	nfsc_node *node;
	nfsc_attrs *attrs;
};

static int act_lookup(struct operation *operation, nfsc_error *error)
{
	struct found *found = operation->output;
	int result = found->attrs ? place_attrs(operation->client, &operation->place, found->attrs,
	                                        error)
	                          : 0;

	if (result == 0)
		found->node = nfsc_node_ref(operation->place.node);
	return result;
}

nfsc_node *nfsc_lookup(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_attrs *attrs, nfsc_error *error)
{
	struct found found = {.attrs = attrs};

	ask(client, at, path, flags, "cannot access", act_lookup, &found, error);
	return found.node;
}

static int act_stat(struct operation *operation, nfsc_error *error)
{
	return place_attrs(operation->client, &operation->place, operation->output, error);
}

int nfsc_stat(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_attrs *attrs,
              nfsc_error *error)
{
	return ask(client, at, path, flags, "cannot examine", act_stat, attrs, error);
}

static int act_access(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	struct proto_route route = route_of(operation);
	uint32_t rights = *(uint32_t *)operation->output;
	int granted = node->mount ? route.ops->access(&route, &node->handle, rights, error)
	                          : (int)(rights & (NFSC_MAY_READ | NFSC_MAY_LOOKUP));

	if (granted > 0 && route.readonly)
		granted &= ~(NFSC_MAY_MODIFY | NFSC_MAY_EXTEND | NFSC_MAY_DELETE);
	return granted;
}

int nfsc_access(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t rights,
                nfsc_error *error)
{
	if (rights > ALL_RIGHTS)
		return FAIL_MISUSE(error);
	return ask(client, at, path, flags, "cannot check access", act_access, &rights, error);
}

static int act_realpath(struct operation *operation, nfsc_error *error)
{
	char **path = operation->output;

	return (*path = strdup(operation->place.node->path)) ? 0 : fail_memory(error);
}

char *nfsc_realpath(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_error *error)
{
	char *real = NULL;

	ask(client, at, path, flags, "cannot resolve", act_realpath, &real, error);
	return real;
}

static int act_readlink(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	struct proto_route route = route_of(operation);

	if (node->attrs.type != NFSC_TYPE_SYMLINK)
		return FAIL(error, EINVAL, "it is not a symlink");
	return route.ops->readlink(&route, &node->handle, operation->output, error);
}

char *nfsc_readlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_error *error)
{
	char *target = NULL;

	ask(client, at, path, flags | NFSC_NOFOLLOW, "cannot read the link", act_readlink, &target,
	    error);
	return target;
}

static int act_space(struct operation *operation, nfsc_error *error)
{
	struct proto_route route = route_of(operation);

	if (!route.export)
		return node_fail_above_exports(error);
	return route.ops->space(&route, &operation->place.node->handle, operation->output, error);
}

int nfsc_get_space(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_space *space,
                   nfsc_error *error)
{
	return ask(client, at, path, flags, "cannot get the free space", act_space, space, error);
}

static int act_limits(struct operation *operation, nfsc_error *error)
{
	struct proto_route route = route_of(operation);

	if (!route.export)
		return node_fail_above_exports(error);
	return route.ops->limits(&route, &operation->place.node->handle, operation->output, error);
}

int nfsc_get_limits(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_limits *limits, nfsc_error *error)
{
	return ask(client, at, path, flags, "cannot get the limits", act_limits, limits, error);
}

static int act_pathconf(struct operation *operation, nfsc_error *error)
{
	struct proto_route route = route_of(operation);

	if (!route.export)
		return node_fail_above_exports(error);
	return route.ops->pathconf(&route, &operation->place.node->handle, operation->output,
	                           error);
}

int nfsc_get_pathconf(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                      nfsc_pathconf *pathconf, nfsc_error *error)
{
	return ask(client, at, path, flags, "cannot get the rules for names", act_pathconf,
	           pathconf, error);
}
