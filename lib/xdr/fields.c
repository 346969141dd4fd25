#include "xdr/fields.h"

#include "base/error.h"

#include <string.h>

struct xdr_text xdr_text_of(const char *string)
{
	return (struct xdr_text){string, (u_int)strnlen(string, XDR_PATH_MAX + 1)};
}

bool xdr_text_has(struct xdr_text text, char byte)
{
	return memchr(text.bytes, byte, text.size) != NULL;
}

bool_t xdr_bounded_text(XDR *xdr, struct xdr_text *text, u_int most)
{
	if (!xdr_u_int(xdr, &text->size) || text->size > most)
		return FALSE;
	if (xdr->x_op == XDR_ENCODE)
		return xdr_opaque(xdr, (char *)text->bytes, text->size);
	text->bytes = (const char *)xdr_inline(xdr, RNDUP(text->size));
	return text->bytes != NULL;
}

int xdr_list_next(XDR *xdr)
{
	u_int follows;

	return xdr_u_int(xdr, &follows) && follows <= 1 ? (int)follows : -1;
}

bool_t xdr_filename3(XDR *xdr, filename3 *name)
{
	return xdr_bounded_text(xdr, name, XDR_NAME_MAX);
}

bool_t xdr_nfspath3(XDR *xdr, nfspath3 *path)
{
	return xdr_bounded_text(xdr, path, XDR_PATH_MAX);
}

bool_t xdr_dirpath3(XDR *xdr, dirpath3 *path)
{
	return xdr_bounded_text(xdr, path, XDR_MOUNT_PATH_MAX);
}

bool_t xdr_bounded_handle(XDR *xdr, nfsc_handle *handle, u_int most)
{
	struct xdr_text text = {(const char *)handle->bytes, 0};

	if (xdr->x_op == XDR_ENCODE)
		text.size = handle->size;
	if (!xdr_bounded_text(xdr, &text, most))
		return FALSE;
	if (xdr->x_op == XDR_DECODE) {
		handle->size = text.size;
		memcpy(handle->bytes, text.bytes, text.size);
	}
	return TRUE;
}

bool_t xdr_nfs_fh3(XDR *xdr, nfs_fh3 *handle)
{
	return xdr_bounded_handle(xdr, handle, XDR_HANDLE3_MAX);
}

int xdr_check_entry_name(struct xdr_text name, nfsc_error *error)
{
	if (name.size > 0 && !xdr_text_has(name, '/') && !xdr_text_has(name, '\0'))
		return 1;
	return FAIL_MALFORMED(error, "the name '%.*s' is empty, or holds a slash or a NUL",
	                      (int)LESSER(name.size, 100), name.bytes);
}
