/* The calls that find an export: rpcbind's, EXPORT and MNT. */
#include "reply.h"

#include "nfs3/mount.h"
#include "nfs3/ops.h"
#include "proto/exports.h"
#include "rpc/engine.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct proto_route *route(void)
{
	static const struct rpc_settings settings = {.host = "127.0.0.1", .resvport = RESVPORT_NO};
	static const struct rpc_caller caller;
	static struct proto_server server = {.ops = &nfs3_ops, .settings = &settings};
	static struct proto_route route = {.ops = &nfs3_ops,
	                                   .server = &server,
	                                   .caller = &caller,
	                                   .auth = NULL,
	                                   .readonly = false};

	if (!route.auth)
		REQUIRE((route.auth = rpc_auth_new(NULL)) &&
		        (server.engine = rpc_engine_new(server.settings)) &&
		        proto_server_open(&server) == 0);
	return &route;
}

void try_mount(bool accepted, struct input results)
{
	struct mount_grant grant;
	nfsc_error error;
	int result = mount_path(route(), "/export", &grant, &error);
	uint32_t status = take_word(&results);
	struct input root = take_opaque(&results, XDR_HANDLE3_MAX);
	size_t count = take_word(&results);
	struct input flavors = take_bytes(&results, 4 * LESSER(count, PROTO_FLAVORS_MAX));

	if (!accepted || status != 0 || root.size == 0 || results.ran_out) {
		require_error(result, &error);
		return;
	}
	REQUIRE(result == 0 && grant.root.size == root.size &&
	        grant.flavors.count == flavors.size / 4);
	REQUIRE(memcmp(grant.root.bytes, root.bytes, root.size) == 0);
	for (size_t i = 0; i < grant.flavors.count; i++)
		REQUIRE(grant.flavors.items[i] == take_word(&flavors));
}

/* Counts the paths and their clients, as far as the list is sound. */
static bool count_names(struct input *results, size_t *count)
{
	for (unsigned depth = 1; depth > 0;) {
		uint32_t follows = take_word(results);
		struct input name;

		if (follows == 0) {
			depth--;
			continue;
		}
		name = take_opaque(results, XDR_MOUNT_PATH_MAX);
		if (follows > 1 || memchr(name.bytes, '\0', name.size))
			return false;
		++*count;
		depth = 2;
	}
	return !results->ran_out;
}

static void require_clean(const char *path)
{
	char closed[XDR_MOUNT_PATH_MAX + 3];

	snprintf(closed, sizeof closed, "%s/", path[1] ? path : "");
	REQUIRE(path[0] == '/' && !strstr(closed, "//"));
	REQUIRE(!strstr(closed, "/./") && !strstr(closed, "/../"));
}

static void require_exports(const struct exports *exports, size_t names)
{
	const struct export_item *item;
	const char *previous = "";
	nfsc_error error;

	for (size_t i = 0; (item = exports_get(exports, i)); i++, names--) {
		const char *path = item->public.path;

		require_clean(path);
		REQUIRE(strcmp(previous, path) <= 0 && exports_find(exports, path, strlen(path)));
		for (const char *const *client = item->public.clients; *client; client++)
			names--;
		previous = path;
	}
	REQUIRE(names == 0);
	nfsc_error_set(&error, ENOENT, NULL);
	exports_hint(exports, &error);
	require_error(-ENOENT, &error);
}

void try_export(bool accepted, struct input results)
{
	bool has_dots = memmem(results.bytes, results.size, "..", 2);
	size_t names = 0;
	bool is_sound = accepted && count_names(&results, &names);
	const struct exports *exports;
	nfsc_error error;
	int result = exports_of(route(), &exports, &error);

	if (result < 0) {
		require_error(result, &error);
		REQUIRE(!is_sound || has_dots);
		return;
	}
	REQUIRE(exports->is_missing ? !accepted : is_sound);
	require_exports(exports, names);
	exports_free(atomic_exchange(&route()->server->exports, NULL));
}

/* An empty address leads on to version 2, which reads the same zero as its port. */
void try_rpcbind(bool accepted, struct input results)
{
	struct input address = take_opaque(&results, 128);
	bool is_empty = address.size == 0 && !results.ran_out;
	char ending[sizeof ".255.255"];
	nfsc_error error;
	int port =
		rpcbind_find_port(route()->server->engine, route()->caller, &nfs_program, &error);

	if (port < 0)
		require_error(port, &error);
	REQUIRE(port <= UINT16_MAX && (accepted || port < 0));
	REQUIRE(!accepted || !is_empty || port == 0);
	if (port <= 0)
		return;
	REQUIRE(!results.ran_out);
	/* Zeros may lead a number. */
	snprintf(ending, sizeof ending, ".%d.%d", port >> 8 & 0xff, port & 0xff);
	REQUIRE(memmem(address.bytes, address.size, ending, strlen(ending)) ||
	        memmem(address.bytes, address.size, ".0", 2));
}
