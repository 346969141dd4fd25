#include "nfs3/mounts.h"

#include "base/error.h"
#include "nfs3/mount.h"
#include "nfs3/status.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct mount *mounts_find(const struct nfs_server *server, struct component path)
{
	struct mount *mount = server->latest;

	while (mount && !component_is(path, mount->export.path))
		mount = mount->next;
	return mount;
}

struct mount *mounts_publish(struct nfs_server *server, struct mount *mount)
{
	struct mount *earlier;

	pthread_mutex_lock(&server->lock);
	if (!(earlier = mounts_find(server, component_of(mount->export.path)))) {
		mount->next = server->latest;
		server->latest = mount;
	}
	pthread_mutex_unlock(&server->lock);
	if (!earlier)
		return mount;
	free(mount);
	return earlier;
}

int mount_new(const struct proto_route *route, struct component path, const char *listed_as,
              struct mount **made, nfsc_error *error)
{
	struct mount *mount = calloc(1, sizeof *mount + path.length + 1);
	struct mount_grant grant;
	int result;

	assert(!route->export);
	if (!mount)
		return fail_memory(error);
	mount->export.path = memcpy(mount + 1, path.name, path.length);
	mount->listed_as = listed_as ? listed_as : mount->export.path;
	if ((result = mount_path(route, mount->listed_as, &grant, error)) < 0) {
		error_prefix(error, "cannot mount %s", mount->export.path);
		free(mount);
		return result;
	}
	mount->root = grant.root;
	mount->export.flavors = grant.flavors;
	*made = mount;
	return 0;
}

nfsc_handle mount_root(struct nfs_server *server, const struct mount *mount)
{
	nfsc_handle root;

	pthread_mutex_lock(&server->lock);
	root = mount->root;
	pthread_mutex_unlock(&server->lock);
	return root;
}

int mount_renew(const struct proto_route *route, nfsc_handle *root, nfsc_error *error)
{
	struct mount *mount = CONTAINER_OF(route->export, struct mount, export);
	struct proto_route to_mountd = proto_route_to(route, NULL);
	struct nfs_server *server = nfs_server_of(route);
	struct mount_grant grant;
	nfsc_attrs attrs;
	int result;

	assert(route->export != &route->server->unknown);
	*root = mount_root(server, mount);
	if ((result = route->ops->getattr(route, root, &attrs, error)) != -ESTALE)
		return result;
	if (mount_path(&to_mountd, mount->listed_as, &grant, error) < 0)
		return FAIL_WHILE(error, "cannot mount %s again", mount->export.path);
	pthread_mutex_lock(&server->lock);
	*root = mount->root = grant.root;
	pthread_mutex_unlock(&server->lock);
	return 0;
}

bool mount_was_refused(const nfsc_error *error)
{
	return nfs_error_is_status(error) || error->protocol == NFSC_PROTOCOL_AUTH;
}
