/*
 * MOUNT version 3, from appendix I of RFC 1813. As in nfs3.x, a status is read by hand, and so are
 * the lists of flavours, exports and groups. Its statuses have the numbers of NFS's.
 */
%#include "xdr/fields.h"

const MOUNT3_PROGRAM = 100005;
const MOUNT3_VERSION = 3;

enum mountproc3 { MOUNT3_NULL = 0, MOUNT3_MNT = 1, MOUNT3_UMNT = 3, MOUNT3_EXPORT = 5 };

struct mountres3_ok {
	nfs_fh3 root;
	unsigned flavor_count;
};
