/* Questions about a path, which change nothing. */
#include "base/error.h"
#include "names/attrs.h"
#include "names/operation.h"
#include "nfs3/convert.h"

#include <string.h>

enum { ALL_RIGHTS = 2 * NFSC_MAY_EXECUTE - 1 };

static int ask(struct operation operation, nfsc_error *error)
{
	struct origin origin = operation.origin;
	int result = operation_check(operation.client, origin.at, origin.path, origin.how,
	                             PATH_FLAGS, error);

	if (result < 0)
		return result;
	if (!operation.output)
		return FAIL_USAGE(error, "%s: there is nowhere to put the result", operation.what);
	return operation_run(&operation, error);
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
	struct found found = {NULL, attrs};

	ask(
		(struct operation){
			client, {at, path, flags}, "cannot access", act_lookup, .output = &found},
		error);
	return found.node;
}

static int act_stat(struct operation *operation, nfsc_error *error)
{
	return place_attrs(operation->client, &operation->place, operation->output, error);
}

int nfsc_stat(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_attrs *attrs,
              nfsc_error *error)
{
	return ask(
		(struct operation){
			client, {at, path, flags}, "cannot examine", act_stat, .output = attrs},
		error);
}

static int act_access(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	uint32_t rights = *(uint32_t *)operation->output;
	ACCESS3resok reply = {.access = NFSC_MAY_READ | NFSC_MAY_LOOKUP};
	int result = 0;

	if (node->mount)
		result = node_run(operation->client, node, NFS_ACCESS,
		                  &(ACCESS3args){node->handle, rights}, &reply, NULL, error);
	if (operation->client->settings.readonly)
		rights &= ~(uint32_t)(NFSC_MAY_MODIFY | NFSC_MAY_EXTEND | NFSC_MAY_DELETE);
	return result < 0 ? result : (int)(reply.access & rights);
}

int nfsc_access(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t rights,
                nfsc_error *error)
{
	if (rights > ALL_RIGHTS)
		return FAIL_MISUSE(error);
	return ask((struct operation){client,
	                              {at, path, flags},
	                              "cannot check access",
	                              act_access,
	                              .output = &rights},
	           error);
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

	ask(
		(struct operation){
			client, {at, path, flags}, "cannot resolve", act_realpath, .output = &real},
		error);
	return real;
}

static int act_readlink(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;

	if (node->attrs.type != NFSC_TYPE_SYMLINK)
		return FAIL(error, EINVAL, "it is not a symlink");
	return node_readlink(operation->client, node->mount, &node->handle, operation->output,
	                     error);
}

char *nfsc_readlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_error *error)
{
	char *target = NULL;

	ask((struct operation){client,
	                       {at, path, flags | NFSC_NOFOLLOW},
	                       "cannot read the link",
	                       act_readlink,
	                       .output = &target},
	    error);
	return target;
}

static int ask_node(struct operation *operation, enum nfs_procedure procedure, void *reply,
                    nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;

	return node_run(operation->client, node, procedure, &node->handle, reply, NULL, error);
}

static int act_space(struct operation *operation, nfsc_error *error)
{
	FSSTAT3resok reply;
	int result = ask_node(operation, NFS_FSSTAT, &reply, error);

	if (result == 0)
		*(nfsc_space *)operation->output = space_from_wire(&reply);
	return result;
}

int nfsc_get_space(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_space *space,
                   nfsc_error *error)
{
	return ask((struct operation){client,
	                              {at, path, flags},
	                              "cannot get the free space",
	                              act_space,
	                              .output = space},
	           error);
}

static int act_limits(struct operation *operation, nfsc_error *error)
{
	FSINFO3resok reply;
	int result = ask_node(operation, NFS_FSINFO, &reply, error);

	if (result == 0)
		*(nfsc_limits *)operation->output = limits_from_wire(&reply);
	return result;
}

int nfsc_get_limits(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_limits *limits, nfsc_error *error)
{
	return ask((struct operation){client,
	                              {at, path, flags},
	                              "cannot get the limits",
	                              act_limits,
	                              .output = limits},
	           error);
}

static int act_pathconf(struct operation *operation, nfsc_error *error)
{
	PATHCONF3resok reply;
	int result = ask_node(operation, NFS_PATHCONF, &reply, error);

	if (result == 0)
		*(nfsc_pathconf *)operation->output = pathconf_from_wire(&reply);
	return result;
}

int nfsc_get_pathconf(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                      nfsc_pathconf *pathconf, nfsc_error *error)
{
	return ask((struct operation){client,
	                              {at, path, flags},
	                              "cannot get the rules for names",
	                              act_pathconf,
	                              .output = pathconf},
	           error);
}
