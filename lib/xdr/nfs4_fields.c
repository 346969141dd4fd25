#include "xdr/nfs4_fields.h"

#include <string.h>

enum { DATA_MAX = 1 << 24, BITMAP_WORDS_MAX = 8 };

bool_t xdr_name4(XDR *xdr, name4 *name)
{
	return xdr_bounded_text(xdr, name, XDR_NAME_MAX);
}

bool_t xdr_path4(XDR *xdr, path4 *path)
{
	return xdr_bounded_text(xdr, path, XDR_PATH_MAX);
}

bool_t xdr_data4(XDR *xdr, data4 *data)
{
	return xdr_bounded_text(xdr, data, DATA_MAX);
}

bool_t xdr_nfs_fh4(XDR *xdr, nfs_fh4 *handle)
{
	return xdr_bounded_handle(xdr, handle, NFSC_HANDLE_MAX);
}

bool_t xdr_bitmap4(XDR *xdr, bitmap4 *bitmap)
{
	u_int words[BITMAP_WORDS_MAX] = {0}, count = 2;

	if (xdr->x_op == XDR_ENCODE) {
		words[0] = (u_int)*bitmap;
		words[1] = (u_int)(*bitmap >> 32);
	}
	if (!xdr_u_int(xdr, &count) || count > BITMAP_WORDS_MAX)
		return FALSE;
	for (u_int i = 0; i < count; i++)
		if (!xdr_u_int(xdr, &words[i]))
			return FALSE;
	if (xdr->x_op == XDR_DECODE)
		*bitmap = (uint64_t)words[1] << 32 | words[0];
	return TRUE;
}
