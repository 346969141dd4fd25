/* The MOUNT protocol (RFC 1813, appendix I). */
#ifndef NFS3_MOUNT_H
#define NFS3_MOUNT_H

#include "nfs3/server.h"
#include "xdr/fields.h"

struct mount_grant {
	nfsc_handle root;
	struct proto_flavors flavors;
};

/* UMNT follows at once: the handle stays good, and the server's table of mounts stays clean. */
int mount_path(const struct proto_route *route, const char *path, struct mount_grant *grant,
               nfsc_error *error);
int nfs3_exports(const struct proto_route *route, struct exports *exports, nfsc_error *error);
/* rpcbind's and mountd's part of a diagnosis. */
extern const struct proto_step nfs3_first_steps[];

#endif
