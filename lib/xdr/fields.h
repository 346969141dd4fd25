/*
 * The variable-length fields of the .x files. rpcgen would allocate whatever length a reply claims;
 * these have a bound, and decode in place or into a fixed buffer, so no result needs freeing.
 */
#ifndef XDR_FIELDS_H
#define XDR_FIELDS_H

#include <nfsclient.h>
#include <rpc/rpc.h>
#include <stdbool.h>

enum {
	XDR_NAME_MAX = 1024, /* 255 characters of UTF-16 can take 765 bytes */
	XDR_PATH_MAX = 4096,
	XDR_MOUNT_PATH_MAX = 1024,
	XDR_HANDLE3_MAX = 64
};

/* Opaque bytes with no terminator. Once decoded, they point into the stream's buffer. */
struct xdr_text {
	const char *bytes;
	u_int size;
};

typedef struct xdr_text filename3, nfspath3, dirpath3;
typedef nfsc_handle nfs_fh3;

struct xdr_text xdr_text_of(const char *string);
bool xdr_text_has(struct xdr_text text, char byte);
bool_t xdr_bounded_text(XDR *xdr, struct xdr_text *text, u_int most);
bool_t xdr_bounded_handle(XDR *xdr, nfsc_handle *handle, u_int most);
/* Returns 1 for a name that a directory can hold. */
int xdr_check_entry_name(struct xdr_text name, nfsc_error *error);
/* Decodes the mark before each item of a linked list: 1 if one follows, 0 at the end, or -1. */
int xdr_list_next(XDR *xdr);

bool_t xdr_filename3(XDR *xdr, filename3 *name);
bool_t xdr_nfspath3(XDR *xdr, nfspath3 *path);
bool_t xdr_dirpath3(XDR *xdr, dirpath3 *path);
bool_t xdr_nfs_fh3(XDR *xdr, nfs_fh3 *handle);

#endif
