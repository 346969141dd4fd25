/* Getting and setting POSIX ACLs. */
#include "proto/acl.h"
#include "base/error.h"
#include "names/operation.h"

#include <stdlib.h>

static int check_support(const nfsc_node *node, nfsc_error *error)
{
	if (node->attrs.type == NFSC_TYPE_SYMLINK)
		return FAIL(error, ENOTSUP, "a symlink has no ACL");
	return server_backend(node->server)->ops->get_acl ? 0 : fail_errno(error, ENOTSUP);
}

static int act_get(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	struct proto_route route = client_route(operation->client, node->mount);
	struct proto_file file = node_file(node);
	nfsc_attrs attrs = node->attrs;
	nfsc_acl *acl = NULL;
	int result = check_support(node, error);

	if (result == 0 && node->mount)
		result = route.ops->get_acl(&route, &file, &acl, &attrs, error);
	if (result == 0 && !(acl && acl_has_access(acl))) {
		if (attrs.type == 0)
			result = route.ops->getattr(&route, &node->handle, &attrs, error);
		if (result == 0)
			result = acl_add_mode(&acl, attrs.mode, error);
	}
	if (result == 0)
		*(nfsc_acl **)operation->output = acl;
	else
		free(acl);
	return result;
}

nfsc_acl *nfsc_get_acl(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_error *error)
{
	nfsc_acl *acl = NULL;
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot get the ACL",
	                              .act = act_get,
	                              .output = &acl};

	if (operation_check(client, at, path, flags, PATH_FLAGS, error) == 0)
		operation_run(&operation, error);
	return acl;
}

static int act_set(struct operation *operation, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;
	struct proto_route route = client_route(operation->client, node->mount);
	struct proto_file file = node_file(node);
	const nfsc_acl *acl = operation->input;
	nfsc_attrs after;
	int result;

	if (operation->client->settings.readonly)
		return proto_fail_readonly(error);
	if (!node->mount)
		return node_fail_above_exports(error);
	if ((result = check_support(node, error)) < 0)
		return result;
	if (acl_has_default(acl) && !node_is_directory(node))
		return FAIL_AS(error, NFSC_KIND_FAILED, ENOTDIR,
		               "only a directory can have a default ACL");
	if ((result = writers_flush(operation->client, &node->handle, error)) < 0 ||
	    (result = route.ops->set_acl(&route, &file, acl, &after, error)) < 0)
		return result;
	if (after.type != 0 && (after.mode & 0777) != acl_mode(acl))
		return FAIL(error, EPERM, "the server accepted the ACL, but the mode is %04o",
		            after.mode);
	return 0;
}

int nfsc_set_acl(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const nfsc_acl *acl,
                 nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .what = "cannot set the ACL",
	                              .act = act_set};
	int result = acl ? operation_check(client, at, path, flags, PATH_FLAGS, error)
	                 : FAIL_MISUSE(error);
	nfsc_acl *sorted = NULL;

	if (result < 0 || (result = acl_copy(acl, &sorted, error)) < 0)
		return result;
	operation.input = sorted;
	result = operation_run(&operation, error);
	free(sorted);
	return result;
}
