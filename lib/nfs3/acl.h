/* POSIX ACLs through NFSACL, the side protocol of Solaris and Linux, which has no RFC. */
#ifndef NFS3_ACL_H
#define NFS3_ACL_H

#include "proto/acl.h"
#include "proto/proto.h"
#include "xdr/nfsacl3_x.h"

/* The most that the two lists take on the wire. */
#define ACL_WIRE_MAX (2 * (sizeof(aclhead3) + NFSACL3_ENTRIES_MAX * sizeof(aclent3)))

/* Reads the two lists. The result is for free(), and lacks access entries if none were sent. */
int acl_decode(XDR *xdr, nfsc_acl **acl, nfsc_error *error);
/* The room that acl_encode needs. */
size_t acl_wire_size(const nfsc_acl *acl);
/* Writes the two lists of a checked ACL, for a file with these attributes. */
void acl_encode(XDR *xdr, const nfsc_acl *acl, const nfsc_attrs *attrs);

int nfs3_get_acl(const struct proto_route *route, const struct proto_file *file, nfsc_acl **acl,
                 nfsc_attrs *after, nfsc_error *error);
int nfs3_set_acl(const struct proto_route *route, const struct proto_file *file,
                 const nfsc_acl *acl, nfsc_attrs *after, nfsc_error *error);

#endif
