/* The MOUNT protocol. */
#ifndef NFS3_MOUNT_H
#define NFS3_MOUNT_H

#include "nfs3/server.h"
#include "xdr/fields.h"

enum { MOUNT_FLAVORS_MAX = 16 };

struct mount_grant {
	nfsc_handle root;
	uint32_t flavors[MOUNT_FLAVORS_MAX];
	uint32_t flavor_count;
};

/* Is given each export's path, and after it each of its clients. The text is lent. */
typedef int mount_export_fn(void *context, struct xdr_text text, bool is_path, nfsc_error *error);

/* UMNT follows at once: the handle stays good, and the server's table of mounts stays clean. */
int mount_path(const struct nfs_route *route, const char *path, struct mount_grant *grant,
               nfsc_error *error);
int mount_list_exports(const struct nfs_route *route, mount_export_fn *each, void *context,
                       nfsc_error *error);
int mount_ping(const struct nfs_route *route, nfsc_error *error);

#endif
