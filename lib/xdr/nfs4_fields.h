/* The variable-length fields of nfs4.x, which are bounded as those of fields.h are. */
#ifndef XDR_NFS4_FIELDS_H
#define XDR_NFS4_FIELDS_H

#include "xdr/fields.h"

typedef struct xdr_text name4, path4, data4;
typedef nfsc_handle nfs_fh4;
/* The first 64 bits, which hold every attribute that we ask for. Decoding drops the others. */
typedef uint64_t bitmap4;

bool_t xdr_name4(XDR *xdr, name4 *name);
bool_t xdr_path4(XDR *xdr, path4 *path);
/* Bounded only by the record that it is in. */
bool_t xdr_data4(XDR *xdr, data4 *data);
bool_t xdr_nfs_fh4(XDR *xdr, nfs_fh4 *handle);
bool_t xdr_bitmap4(XDR *xdr, bitmap4 *bitmap);

#endif
