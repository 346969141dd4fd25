/* Extended attributes, under the names that Linux gives them. */
#include "base/error.h"
#include "names/operation.h"

#include <stdlib.h>
#include <string.h>

static const char prefix[] = "user.";
enum { PREFIX_LENGTH = sizeof prefix - 1 };

static int begin(const struct operation *operation, struct proto_route *route, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;

	*route = client_route(operation->client, node->mount);
	if (server_backend(node->server)->ops->get_xattr)
		return 0;
	error_format(error, ENOTSUP, "NFSv3 has no extended attributes");
	error_hint(error, "they need NFSv4.2: use version=4, if the server has it");
	return -ENOTSUP;
}

static int run(struct operation *operation, nfsc_error *error)
{
	int result =
		operation_check(operation->client, operation->origin.at, operation->origin.path,
	                        operation->origin.how, PATH_FLAGS, error);

	return result < 0 ? result : operation_run(operation, error);
}

/* NFS carries only the user's class, and without its prefix (RFC 8276, section 5). */
static int run_named(struct operation *operation, struct proto_xattr xattr, nfsc_error *error)
{
	if (!xattr.name || (!xattr.value && xattr.size > 0))
		return FAIL_MISUSE(error);
	if (strncmp(xattr.name, prefix, PREFIX_LENGTH) != 0 || !xattr.name[PREFIX_LENGTH])
		return FAIL_USAGE(error, "%s: its name must be of the form user.NAME",
		                  operation->what);
	xattr.name += PREFIX_LENGTH;
	operation->input = &xattr;

	int result = run(operation, error);

	operation->input = NULL;
	return result;
}

static int act_get(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	const struct proto_xattr *xattr = operation->input;
	struct proto_route route;
	int result = begin(operation, &route, error);

	if (result < 0)
		return result;
	if (!node->mount)
		return FAIL(error, ENODATA, "it has no such extended attribute");
	return route.ops->get_xattr(&route, &node->handle, xattr->name, operation->output, error);
}

void *nfsc_get_xattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                     const char *name, size_t *size, nfsc_error *error)
{
	struct proto_bytes value = {0};
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot get an extended attribute",
	                              .act = act_get,
	                              .output = &value};

	if (run_named(&operation, (struct proto_xattr){.name = name}, error) < 0)
		return NULL;
	if (size)
		*size = value.size;
	return value.bytes;
}

static char *with_prefixes(const char *names, size_t size)
{
	size_t count = 0;

	for (size_t at = 0; at < size; at++)
		count += names[at] == '\0';

	char *list = calloc(1, size + count * PREFIX_LENGTH + 1), *end = list;

	for (size_t at = 0; list && at < size; at += strlen(names + at) + 1)
		end = stpcpy(stpcpy(end, prefix), names + at) + 1;
	return list;
}

static int act_list(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	struct proto_bytes names = {0};
	struct proto_route route;
	char **list = operation->output;
	int result = begin(operation, &route, error);

	if (result == 0 && node->mount)
		result = route.ops->list_xattrs(&route, &node->handle, &names, error);
	if (result == 0 && !(*list = with_prefixes(names.bytes, names.size)))
		result = fail_memory(error);
	free(names.bytes);
	return result;
}

char *nfsc_list_xattrs(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_error *error)
{
	char *list = NULL;
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot list the extended attributes",
	                              .act = act_list,
	                              .output = &list};

	run(&operation, error);
	return list;
}

/* Without a value, it removes. */
static int act_change(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	const struct proto_xattr *xattr = operation->input;
	struct proto_route route;
	int result = begin(operation, &route, error);

	if (result < 0)
		return result;
	if (operation->client->settings.readonly)
		return proto_fail_readonly(error);
	if (!node->mount)
		return node_fail_above_exports(error);
	return xattr->value ? route.ops->set_xattr(&route, &node->handle, xattr, error)
	                    : route.ops->remove_xattr(&route, &node->handle, xattr->name, error);
}

int nfsc_set_xattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const char *name,
                   const void *value, size_t size, nfsc_error *error)
{
	uint32_t guard = flags & (NFSC_XATTR_CREATE | NFSC_XATTR_REPLACE);
	struct proto_xattr xattr = {.name = name, .value = size > 0 ? value : "", .size = size};
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags & ~guard},
	                              .what = "cannot set an extended attribute",
	                              .act = act_change};

	if (guard == (NFSC_XATTR_CREATE | NFSC_XATTR_REPLACE))
		return FAIL_USAGE(error, "%s: it cannot be both new and replaced", operation.what);
	if (guard)
		xattr.how = guard == NFSC_XATTR_CREATE ? PROTO_XATTR_CREATE : PROTO_XATTR_REPLACE;
	return run_named(&operation, xattr, error);
}

int nfsc_remove_xattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                      const char *name, nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot remove an extended attribute",
	                              .act = act_change};

	return run_named(&operation, (struct proto_xattr){.name = name}, error);
}
