/* The steps that lead to a location, one at a time, so that the first to fail can be named. */
#include "base/error.h"
#include "client/node.h"
#include "client/roots.h"
#include "config/location.h"
#include "proto/hints.h"

#include <stdio.h>
#include <string.h>

static int try_name(nfsc *client, char *detail, nfsc_error *error)
{
	return rpc_probe_addresses(server_backend(client->server)->engine, detail,
	                           PROTO_DETAIL_SIZE, error);
}

static int clean_location(const nfsc *client, char path[PATH_LIMIT + 2], nfsc_error *error)
{
	if (strlen(client->server->location->path) > PATH_LIMIT)
		return path_fail_too_long(error);
	memcpy(path, "/", sizeof "/");
	path_extend(path, client->server->location->path);
	return 0;
}

int nfsc_get_version(nfsc *client, nfsc_error *error)
{
	char path[PATH_LIMIT + 2];
	struct proto_route route;
	nfsc_error failure;
	int result;

	if (!client)
		return FAIL_MISUSE(error);
	route = client_route(client, NULL);
	if ((result = client_check(client, &failure)) == 0 &&
	    (result = clean_location(client, path, &failure)) == 0)
		result = version_get(&client->server->version, &route, path, &failure);
	return error_report(result, &failure, error);
}

/* Without a choice, NFSv3's steps show what is wrong. */
static void choose_version(nfsc *client)
{
	struct proto_route route = client_route(client, NULL);
	char path[PATH_LIMIT + 2];
	nfsc_error ignored;

	if (client_check(client, &ignored) == 0 && clean_location(client, path, &ignored) == 0)
		version_settle(&client->server->version, &route, path, &ignored);
}

/* Whether exports are entered by look-ups, as in NFSv4, and not mounted. */
static bool has_one_root(nfsc *client)
{
	return !server_backend(client->server)->ops->is_root;
}

/* The root of the export that holds the location, whose clean form it leaves in `path`. */
static int find_root(nfsc *client, char path[PATH_LIMIT + 2], struct proto_root *root,
                     nfsc_error *error)
{
	int result = clean_location(client, path, error);
	nfsc_node *node;

	*root = (struct proto_root){0};
	if (result < 0 ||
	    (result = client_find_root(client, path, PROTO_ROOT_DISCOVER, root, error)) < 0 ||
	    !has_one_root(client))
		return result;
	/* The deepest part of the path that can be found is in it. */
	while (!(node = nfsc_lookup(client, NULL, path, 0, NULL, error))) {
		char *slash = strrchr(path, '/');

		if (!path[1] || (error->code != ENOENT && error->code != ENOTDIR &&
		                 (error->code != EACCES || !nfsc_error_is_answer(error))))
			return error_result(error->code);
		slash[slash == path] = '\0';
	}
	*root = (struct proto_root){.export = node->mount, .handle = node->handle};
	nfsc_node_unref(node);
	return 0;
}

static int try_export(nfsc *client, char *detail, nfsc_error *error)
{
	char path[PATH_LIMIT + 2];
	struct proto_root root;
	int result = find_root(client, path, &root, error);

	if (result < 0 && has_one_root(client) && error->kind == NFSC_KIND_DENIED) {
		snprintf(detail, PROTO_DETAIL_SIZE, "refused; the next steps say why");
		return 0;
	}
	if (result == 0 && !root.export)
		snprintf(detail, PROTO_DETAIL_SIZE, "%.200s is above the exports", path);
	else if (result == 0)
		snprintf(detail, PROTO_DETAIL_SIZE, "%s %s",
		         has_one_root(client) ? "entered" : "mounted", root.export->path);
	return result;
}

static int try_nfs(nfsc *client, char *detail, nfsc_error *error)
{
	struct proto_route route = client_route(client, NULL);

	return route.ops->ping(&route, detail, error);
}

/* The first call that a server applies the export's rules to. Gives the flavour that it used. */
static int touch_root(nfsc *client, uint32_t *flavor, bool *is_offered, nfsc_error *error)
{
	char path[PATH_LIMIT + 2];
	struct proto_root root;
	int result = find_root(client, path, &root, error);
	struct proto_route route = client_route(client, root.export);
	nfsc_attrs attrs;

	*flavor = route.flavor;
	*is_offered = !root.export || root.export->flavors.count == 0;
	if (!root.export)
		return result;
	for (uint32_t i = 0; i < root.export->flavors.count; i++)
		*is_offered |= root.export->flavors.items[i] == route.flavor;
	return result < 0 ? result : route.ops->getattr(&route, &root.handle, &attrs, error);
}

static uint32_t source_port(nfsc *client)
{
	nfsc_connection connections[4 * RPC_CONNECTIONS_MAX];
	int count = nfsc_get_connections(client, connections, COUNT_OF(connections), NULL);
	uint32_t port = 0;

	for (int i = 0; i < LESSER(count, (int)COUNT_OF(connections)); i++)
		if (strcmp(connections[i].service, "NFS") == 0 &&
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
	    (proto_error_is_too_weak(error) || result == -EPERM))
		return FAIL_WHILE(error, "the server refuses a call from port %u", port);
	if (port == 0)
		snprintf(detail, PROTO_DETAIL_SIZE, "not tried: there is no connection");
	else
		snprintf(detail, PROTO_DETAIL_SIZE, "%u, %s", port,
		         port < 1024 ? "reserved" : "unprivileged");
	return 0;
}

static int try_flavor(nfsc *client, char *detail, nfsc_error *error)
{
	uint32_t flavor;
	bool is_offered;
	int result = touch_root(client, &flavor, &is_offered, error);

	snprintf(detail, PROTO_DETAIL_SIZE, "sec=%s", options_flavor_name(flavor));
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
	snprintf(detail, PROTO_DETAIL_SIZE, "%s with mode %04o, uid %u, gid %u: %s",
	         node_is_directory(node) ? "a directory" : "a file", attrs.mode, attrs.uid,
	         attrs.gid, node->path);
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
		proto_hint_at_identity(error, &route, (node->attrs.mode & MODE_READ) == MODE_READ);
	}
	nfsc_node_unref(node);
	snprintf(detail, PROTO_DETAIL_SIZE,
	         rights > NFSC_MAY_READ ? "may read and write" : "may read, but not write");
	return LESSER(rights, 0);
}

static const struct {
	const char *name;
	int (*try)(nfsc *client, char *detail, nfsc_error *error);
} steps[] = {{.name = "name", .try = try_name},
             {.name = "export", .try = try_export},
             {.name = "source port", .try = try_source_port},
             {.name = "security flavour", .try = try_flavor},
             {.name = "NFS", .try = try_nfs},
             {.name = "path", .try = try_path},
             {.name = "access", .try = try_access}};

/* The back end's own steps come after the first. */
int nfsc_diagnose(nfsc *client, size_t index, nfsc_step *step, nfsc_error *error)
{
	const struct proto_step *own;
	char detail[PROTO_DETAIL_SIZE] = "";
	struct proto_route route;
	nfsc_error failure;
	int result;

	if (!client || !step)
		return FAIL_MISUSE(error);
	if (index == 1)
		choose_version(client);
	route = client_route(client, NULL);
	for (own = route.ops->first_steps; own->name && index > 1; own++)
		index--;
	if (index != 1 || !own->name)
		own = NULL;
	if (index >= COUNT_OF(steps))
		return 0;
	*step = (nfsc_step){0};
	snprintf(step->name, sizeof step->name, "%s", own ? own->name : steps[index].name);
	if ((result = client_check(client, &failure)) == 0)
		result = own ? own->try(&route, detail, &failure)
		             : steps[index].try(client, detail, &failure);
	if (result < 0)
		return error_report(result, &failure, error);
	nfsc_escape(step->detail, sizeof step->detail, detail);
	return 1;
}
