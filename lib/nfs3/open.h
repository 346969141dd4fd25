/* NFSv3 has no open: this creates a file, or checks access to one. It keeps no state. */
#ifndef NFS3_OPEN_H
#define NFS3_OPEN_H

#include "proto/proto.h"

int nfs3_open(const struct proto_route *route, const struct proto_open *request,
              struct proto_file *file, void **state, bool *replayed, nfsc_error *error);

/* As the access of proto/open.h. */
int nfs3_access(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
                nfsc_attrs *attrs, nfsc_error *error);

#endif
