/* The exports that have been mounted. */
#ifndef NFS3_MOUNTS_H
#define NFS3_MOUNTS_H

#include "nfs3/server.h"
#include "proto/exports.h"

/* NULL if it has not been. */
struct mount *mounts_find(const struct nfs_server *server, struct component path);
/* Calls MNT. `listed_as` may be NULL. The result is for mounts_publish or free(). */
int mount_new(const struct proto_route *route, struct component path, const char *listed_as,
              struct mount **made, nfsc_error *error);
/* Adds a new mount, or frees it if another thread was first. Returns the one for its path. */
struct mount *mounts_publish(struct nfs_server *server, struct mount *mount);
nfsc_handle mount_root(struct nfs_server *server, const struct mount *mount);
/* Mounts the route's export again if its root's handle has gone stale. */
int mount_renew(const struct proto_route *route, nfsc_handle *root, nfsc_error *error);
/* Whether the server denied a MNT, so that one for another path might work. */
bool mount_was_refused(const nfsc_error *error);

/*
 * Linux lists the exports of every host, and grants a MNT of another host's if one of ours holds
 * it. If `item` may be such a one, this mounts it or marks it foreign, and sets `has_learned`.
 */
int boundary_settle(const struct proto_route *route, struct export_item *item, bool *has_learned,
                    nfsc_error *error);

/* Their contracts are in proto/proto.h. */
int nfs3_root(const struct proto_route *route, const char *path, enum proto_search search,
              struct proto_root *root, nfsc_error *error);
void nfs3_end_root(struct proto_call *pending, bool is_wanted);
bool nfs3_is_root(const struct proto_server *server, const char *path);

#endif
