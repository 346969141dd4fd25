/*
 * Exports, which NFSv4 joins into one name space below a root (RFC 5661, section 7). One starts
 * wherever the file system id changes, and each has its own security flavours (2.6).
 */
#ifndef NFS4_EXPORTS_H
#define NFS4_EXPORTS_H

#include "nfs4/call.h"
#include "proto/exports.h"

/* Returns 0 or -ENOMEM. */
int nfs4_exports_init(struct session *session);
void nfs4_exports_free(struct session *session);
/* The session's one export with this path and these flavours. NULL without memory. */
struct nfs4_export *nfs4_export_at(struct session *session, const char *path,
                                   const struct proto_flavors *flavors);
/* The latest that is known to be on this file system, or NULL. */
struct nfs4_export *nfs4_export_on(struct session *session, uint64_t fsid);
/* Takes in the attributes of a file of the export. */
void nfs4_export_note(struct session *session, struct nfs4_export *export,
                      const struct nfs4_attrs *attrs);
/* Whether a file is known to be on another file system than the export. */
bool nfs4_export_ends_at(const struct nfs4_export *export, uint64_t fsid);
/* Asks which flavours `handle` takes, and gives a route with another if there is one to try. */
bool nfs4_negotiate(const struct proto_route *route, const nfsc_handle *handle,
                    struct proto_route *other);
/* Those of `name` in the directory, or with NULL of the handle itself. */
int nfs4_get_flavors(const struct proto_route *route, const nfsc_handle *handle,
                     const struct component *name, struct proto_flavors *flavors,
                     nfsc_error *error);

int nfs4_root(const struct proto_route *route, const char *path, enum proto_search search,
              struct proto_root *root, nfsc_error *error);
/* pseudo.c */
int nfs4_exports(const struct proto_route *route, struct exports *exports, nfsc_error *error);

/* NULL for a saved handle, or a call that concerns no export. */
static inline struct nfs4_export *nfs4_export_of(const struct proto_route *route)
{
	return route->export && route->export->path
	               ? CONTAINER_OF(route->export, struct nfs4_export, head)
	               : NULL;
}

#endif
