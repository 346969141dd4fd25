/* The steps that lead to a location, one at a time, so that the first to fail can be named. */
#include "base/error.h"
#include "config/location.h"
#include "names/node.h"
#include "nfs3/status.h"

#include <stdio.h>
#include <string.h>

enum { DETAIL_SIZE = sizeof((nfsc_step *)NULL)->detail };

static int try_name(nfsc *client, char *detail, nfsc_error *error)
{
	return rpc_probe_addresses(client->server->backend.engine, detail, DETAIL_SIZE, error);
}

static int try_rpcbind(nfsc *client, char *detail, nfsc_error *error)
{
	const struct proto_server *server = &client->server->backend;
	const char *mount_source, *nfs_source;
	int mount_port = rpc_probe_port(((struct nfs_server *)server->state)->mount,
	                                &client->caller, &mount_source, error),
	    nfs_port;

	if (mount_port < 0)
		return mount_port;
	if ((nfs_port = rpc_probe_port(server->nfs, &client->caller, &nfs_source, error)) < 0)
		return nfs_port;
	snprintf(detail, DETAIL_SIZE, "mountd on port %d (%s), NFS on port %d (%s)", mount_port,
	         mount_source, nfs_port, nfs_source);
	return 0;
}

static int try_mountd(nfsc *client, char *detail, nfsc_error *error)
{
	struct proto_route route = client_route(client, NULL);

	snprintf(detail, DETAIL_SIZE, "answers in version 3");
	return mount_ping(&route, error);
}

/* The root of the export that holds the location. NULL on failure. */
static nfsc_node *find_export(nfsc *client, nfsc_error *error)
{
	char path[PATH_LIMIT + 2] = "/";
	nfsc_node *top = NULL;

	if (strlen(client->server->location->path) > PATH_LIMIT)
		return NULL_AFTER(path_fail_too_long(error));
	path_extend(path, client->server->location->path);
	mounts_enter(client, path, NULL, &top, error);
	return top;
}

static int try_export(nfsc *client, char *detail, nfsc_error *error)
{
	nfsc_node *top = find_export(client, error);

	if (!top)
		return error_result(error->code);
	snprintf(detail, DETAIL_SIZE, top->mount ? "mounted %s" : "%s is above the exports",
	         top->path);
	nfsc_node_unref(top);
	return 0;
}

static int try_nfs(nfsc *client, char *detail, nfsc_error *error)
{
	struct proto_route route = client_route(client, NULL);

	snprintf(detail, DETAIL_SIZE, "answers in version 3, %s",
	         client->server->settings.rpc.tls.mode == XPRTSEC_NONE ? "without TLS"
	                                                               : "with TLS");
	return nfs_run(&route, NFS_NULL, NULL, NULL, NULL, error);
}

/* The first call that a server applies the export's rules to. Gives the flavour that it used. */
static int touch_root(nfsc *client, uint32_t *flavor, bool *is_offered, nfsc_error *error)
{
	nfsc_node *top = find_export(client, error);
	const struct mount *mount = top ? top->mount : NULL;
	int result = top ? 0 : error_result(error->code);
	nfsc_attrs attrs;

	*flavor = client_route(client, mount).flavor;
	*is_offered = true;
	if (mount) {
		pthread_mutex_lock(&client->server->mounts.lock);
		*is_offered = mount->grant.flavors.count == 0;
		for (uint32_t i = 0; i < mount->grant.flavors.count; i++)
			*is_offered |= mount->grant.flavors.items[i] == *flavor;
		pthread_mutex_unlock(&client->server->mounts.lock);
		result = node_getattr(client, mount, &top->handle, &attrs, error);
	}
	nfsc_node_unref(top);
	return result;
}

static uint32_t source_port(nfsc *client)
{
	nfsc_connection connections[4 * RPC_CONNECTIONS_MAX];
	int count = nfsc_get_connections(client, connections, COUNT_OF(connections), NULL);
	uint32_t port = 0;

	for (int i = 0; i < LESSER(count, (int)COUNT_OF(connections)); i++)
		if (strcmp(connections[i].service, nfs_program.name) == 0 &&
		    (port == 0 || connections[i].local_port < port))
			port = connections[i].local_port;
	return port;
}

/* Any other failure is left to the step that it belongs to. */
static int try_source_port(nfsc *client, char *detail, nfsc_error *error)
{
	uint32_t flavor, port;
	bool is_offered;
	int result = touch_root(client, &flavor, &is_offered, error);

	port = source_port(client);
	if (result < 0 && is_offered && port >= 1024 &&
	    (nfs_error_is_too_weak(error) || result == -EPERM))
		return FAIL_WHILE(error, "the server refuses a call from port %u", port);
	if (port == 0)
		snprintf(detail, DETAIL_SIZE, "not tried: there is no connection");
	else
		snprintf(detail, DETAIL_SIZE, "%u, %s", port,
		         port < 1024 ? "reserved" : "unprivileged");
	return 0;
}

static int try_flavor(nfsc *client, char *detail, nfsc_error *error)
{
	uint32_t flavor;
	bool is_offered;
	int result = touch_root(client, &flavor, &is_offered, error);

	snprintf(detail, DETAIL_SIZE, "sec=%s", options_flavor_name(flavor));
	if (result < 0 && !is_offered && error->protocol == NFSC_PROTOCOL_AUTH)
		error_hint(error,
		           "the export does not offer %s; leave the option sec out, to use one "
		           "that it does",
		           detail);
	if (result < 0 && error->protocol == NFSC_PROTOCOL_TLS)
		return FAIL_WHILE(error, "cannot use TLS");
	return result < 0 && error->kind == NFSC_KIND_DENIED
	               ? FAIL_WHILE(error, "cannot use %s", detail)
	               : 0;
}

static int try_path(nfsc *client, char *detail, nfsc_error *error)
{
	nfsc_attrs attrs;
	nfsc_node *node = nfsc_lookup(client, NULL, "", 0, &attrs, error);

	if (!node)
		return error_result(error->code);
	snprintf(detail, DETAIL_SIZE, "%s with mode %04o, uid %u, gid %u: %s",
	         node_is_directory(node) ? "a folder" : "a file", attrs.mode, attrs.uid, attrs.gid,
	         node->path);
	nfsc_node_unref(node);
	return 0;
}

static int try_access(nfsc *client, char *detail, nfsc_error *error)
{
	nfsc_node *node = nfsc_lookup(client, NULL, "", 0, NULL, error);
	int rights = node ? nfsc_access(client, node, "", 0, NFSC_MAY_READ | NFSC_MAY_MODIFY, error)
	                  : error_result(error->code);

	if (node && rights >= 0 && !(rights & NFSC_MAY_READ)) {
		struct proto_route route = client_route(client, node->mount);

		rights = FAIL(error, EACCES, "cannot read it: %s", strerror(EACCES));
		nfs_hint_at_identity(error, &route, (node->attrs.mode & MODE_READ) == MODE_READ);
	}
	nfsc_node_unref(node);
	snprintf(detail, DETAIL_SIZE,
	         rights > NFSC_MAY_READ ? "may read and write" : "may read, but not write");
	return LESSER(rights, 0);
}

static const struct {
	const char *name;
	int (*try)(nfsc *client, char *detail, nfsc_error *error);
} steps[] = {{"name", try_name},
             {"rpcbind", try_rpcbind},
             {"mountd", try_mountd},
             {"export", try_export},
             {"source port", try_source_port},
             {"security flavour", try_flavor},
             {"NFS", try_nfs},
             {"path", try_path},
             {"access", try_access}};

int nfsc_diagnose(nfsc *client, size_t index, nfsc_step *step, nfsc_error *error)
{
	char detail[DETAIL_SIZE] = "";
	nfsc_error failure;
	int result;

	if (!client || !step)
		return FAIL_MISUSE(error);
	if (index >= COUNT_OF(steps))
		return 0;
	*step = (nfsc_step){0};
	snprintf(step->name, sizeof step->name, "%s", steps[index].name);
	if ((result = client_check(client, &failure)) < 0 ||
	    (result = steps[index].try(client, detail, &failure)) < 0)
		return error_report(result, &failure, error);
	nfsc_escape(step->detail, sizeof step->detail, detail);
	return 1;
}
