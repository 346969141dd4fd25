/* The MOUNT protocol. */
#ifndef NFS3_MOUNT_H
#define NFS3_MOUNT_H

#include "nfs3/server.h"
#include "xdr/fields.h"

struct mount_grant {
	nfsc_handle root;
	struct proto_flavors flavors;
};

/* Is given each export's path, and after it each of its clients. The text is lent. */
typedef int mount_export_fn(void *context, struct xdr_text text, bool is_path, nfsc_error *error);

/* UMNT follows at once: the handle stays good, and the server's table of mounts stays clean. */
int mount_path(const struct proto_route *route, const char *path, struct mount_grant *grant,
               nfsc_error *error);
int mount_list_exports(const struct proto_route *route, mount_export_fn *each, void *context,
                       nfsc_error *error);
int mount_ping(const struct proto_route *route, nfsc_error *error);

#endif
