/* NFSv4's statuses (RFC 5661, section 15) as errors. */
#ifndef NFS4_STATUS_H
#define NFS4_STATUS_H

#include "proto/proto.h"
#include "xdr/nfs4_x.h"

int nfs4_fail_status(nfsc_error *error, uint32_t status);
/* Fails as PROTO_STATE_LOST. */
int nfs4_fail_lost(nfsc_error *error);
enum proto_failure nfs4_classify(const nfsc_error *error);

/* Whether a call failed with this status. */
static inline bool nfs4_is(int result, const nfsc_error *error, uint32_t status)
{
	return result < 0 && error->protocol == NFSC_PROTOCOL_NFS4 && error->status == status;
}

static inline bool nfs4_is_refusal(int result, const nfsc_error *error)
{
	return result < 0 && proto_is_refusal(nfs4_classify(error));
}

#endif
