/*
 * NFSACL version 3, which carries POSIX ACLs beside NFSv3. It has no RFC: Solaris's nfs_acl.x
 * defines it. As in nfs3.x, a status is read by hand, and so are the two lists, the access ACL and
 * the default one, that end GETACL's result and SETACL's arguments.
 */
%#include "xdr/nfs3_x.h"

const NFSACL3_PROGRAM = 100227;
const NFSACL3_VERSION = 3;
const NFSACL3_ENTRIES_MAX = 1024;

enum nfsaclproc3 { NFSACL3_GETACL = 1, NFSACL3_SETACL = 2 };

/* The bits of a mask, which says what a call is about. */
const NFSACL3_ACCESS = 0x1;
const NFSACL3_ACCESS_COUNT = 0x2;
const NFSACL3_DEFAULT = 0x4;
const NFSACL3_DEFAULT_COUNT = 0x8;

/* An entry's type is one of the lowest six bits, with this one in a default ACL. */
const NFSACL3_TYPE_DEFAULT = 0x1000;

struct aclent3 {
	unsigned type;
	unsigned id;
	unsigned perm;
};

/* Precedes each list. */
struct aclhead3 {
	unsigned count;
	unsigned length;
};

struct ACL3args {
	nfs_fh3 object;
	unsigned mask;
};

struct GETACL3resok {
	post_op_attr attrs;
	unsigned mask;
};
