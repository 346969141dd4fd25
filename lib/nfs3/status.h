/* What NFSv3's and MOUNT's statuses mean (RFC 1813, 2.6 and 5.1.5). */
#ifndef NFS3_STATUS_H
#define NFS3_STATUS_H

#include "proto/proto.h"
#include "xdr/nfs3_x.h"

int nfs_fail_status(nfsc_error *error, int protocol, uint32_t status);
enum proto_failure nfs3_classify(const nfsc_error *error);
/* Whether the server answered the call for good, as opposed to being busy or out of reach. */
bool nfs_error_is_status(const nfsc_error *error);
bool nfs_error_is(const nfsc_error *error, uint32_t status);

#endif
