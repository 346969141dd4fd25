/* A listing is mostly attributes, for which rpcgen's decoder would make 21 calls into libtirpc. */
#include "xdr/nfs3_x.h"

#include <arpa/inet.h>

enum { FATTR3_WORDS = 21 };

static uint64_t join(const uint32_t *words)
{
	return (uint64_t)words[0] << 32 | words[1];
}

/* Only servers encode it. */
bool_t xdr_fattr3(XDR *xdr, fattr3 *attrs)
{
	uint32_t words[FATTR3_WORDS];

	if (xdr->x_op != XDR_DECODE || !xdr_opaque(xdr, (char *)words, sizeof words))
		return FALSE;
	for (size_t i = 0; i < FATTR3_WORDS; i++)
		words[i] = ntohl(words[i]);
	*attrs = (fattr3){.type = words[0],
	                  .mode = words[1],
	                  .nlink = words[2],
	                  .uid = words[3],
	                  .gid = words[4],
	                  .size = join(words + 5),
	                  .used = join(words + 7),
	                  .rdev = {words[9], words[10]},
	                  .fsid = join(words + 11),
	                  .fileid = join(words + 13),
	                  .atime = {words[15], words[16]},
	                  .mtime = {words[17], words[18]},
	                  .ctime = {words[19], words[20]}};
	return TRUE;
}
