/* NFSv3 as a back end. This header names no wire type, so the client may include it. */
#ifndef NFS3_OPS_H
#define NFS3_OPS_H

#include "proto/proto.h"

extern const struct proto_ops nfs3_ops;

#endif
