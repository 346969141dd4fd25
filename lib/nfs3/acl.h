/* POSIX ACLs: their rules, and their form in NFSACL. Every result is sorted, and for free(). */
#ifndef NFS3_ACL_H
#define NFS3_ACL_H

#include "xdr/nfsacl3_x.h"

/* The most that the two lists take on the wire. */
#define ACL_WIRE_MAX (2 * (sizeof(aclhead3) + NFSACL3_ENTRIES_MAX * sizeof(aclent3)))

/* A checked copy of a caller's ACL. */
int acl_copy(const nfsc_acl *acl, nfsc_acl **copy, nfsc_error *error);
/* Reads the two lists. The result lacks access entries if the server sent none. */
int acl_decode(XDR *xdr, nfsc_acl **acl, nfsc_error *error);
/* Gives `*acl`, which is NULL or lacks access entries, the three that a mode stands for. */
int acl_add_mode(nfsc_acl **acl, uint32_t mode, nfsc_error *error);
bool acl_has_access(const nfsc_acl *acl);
bool acl_has_default(const nfsc_acl *acl);
/* The nine permission bits of a file that has this ACL. */
uint32_t acl_mode(const nfsc_acl *acl);

/* The room that acl_encode needs. */
size_t acl_wire_size(const nfsc_acl *acl);
/* Writes the two lists of a checked ACL, for a file with these attributes. */
void acl_encode(XDR *xdr, const nfsc_acl *acl, const nfsc_attrs *attrs);

#endif
