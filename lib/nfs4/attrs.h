/* File attributes on the wire (RFC 5661, section 5). Nothing here does I/O. */
#ifndef NFS4_ATTRS_H
#define NFS4_ATTRS_H

#include "xdr/nfs4_x.h"

enum nfs4_attr {
	ATTR_TYPE = 1,
	ATTR_SIZE = 4,
	ATTR_LINK_SUPPORT = 5,
	ATTR_SYMLINK_SUPPORT = 6,
	ATTR_FSID = 8,
	ATTR_LEASE_TIME = 10,
	ATTR_RDATTR_ERROR = 11,
	ATTR_ACL = 12,
	ATTR_CANSETTIME = 15,
	ATTR_CASE_INSENSITIVE = 16,
	ATTR_CASE_PRESERVING = 17,
	ATTR_CHOWN_RESTRICTED = 18,
	ATTR_FILEHANDLE = 19,
	ATTR_FILEID = 20,
	ATTR_FILES_AVAIL = 21,
	ATTR_FILES_FREE = 22,
	ATTR_FILES_TOTAL = 23,
	ATTR_FS_LOCATIONS = 24,
	ATTR_HOMOGENEOUS = 26,
	ATTR_MAXFILESIZE = 27,
	ATTR_MAXLINK = 28,
	ATTR_MAXNAME = 29,
	ATTR_MAXREAD = 30,
	ATTR_MAXWRITE = 31,
	ATTR_MODE = 33,
	ATTR_NO_TRUNC = 34,
	ATTR_NUMLINKS = 35,
	ATTR_OWNER = 36,
	ATTR_OWNER_GROUP = 37,
	ATTR_RAWDEV = 41,
	ATTR_SPACE_AVAIL = 42,
	ATTR_SPACE_FREE = 43,
	ATTR_SPACE_TOTAL = 44,
	ATTR_SPACE_USED = 45,
	ATTR_TIME_ACCESS = 47,
	ATTR_TIME_ACCESS_SET = 48,
	ATTR_TIME_DELTA = 51,
	ATTR_TIME_METADATA = 52,
	ATTR_TIME_MODIFY = 53,
	ATTR_TIME_MODIFY_SET = 54
};

#define ATTR(name) (UINT64_C(1) << ATTR_##name)
/* Those of an nfsc_attrs. */
#define ATTRS_OF_FILE                                                                              \
	(ATTR(TYPE) | ATTR(SIZE) | ATTR(FSID) | ATTR(FILEID) | ATTR(MODE) | ATTR(NUMLINKS) |       \
	 ATTR(OWNER) | ATTR(OWNER_GROUP) | ATTR(RAWDEV) | ATTR(SPACE_USED) | ATTR(TIME_ACCESS) |   \
	 ATTR(TIME_METADATA) | ATTR(TIME_MODIFY))

enum { NFS4_OWNER_SIZE = 256, NFS4_VALUES_SIZE = 2 * NFS4_OWNER_SIZE + 128 };

/* What is not in `mask` is zero. Once decoded, the texts point into the reply. */
struct nfs4_attrs {
	bitmap4 mask;
	u_int type, lease_time, rdattr_error, maxlink, maxname, mode, numlinks;
	bool_t link_support, symlink_support, cansettime, case_insensitive, case_preserving;
	bool_t chown_restricted, homogeneous, no_trunc;
	uint64_t size, fileid, files_avail, files_free, files_total, maxfilesize, maxread, maxwrite;
	uint64_t space_avail, space_free, space_total, space_used;
	fsid4 fsid;
	specdata4 rawdev;
	name4 owner, owner_group;
	nfstime4 time_access, time_delta, time_metadata, time_modify;
	settime4 time_access_set, time_modify_set;
	nfs_fh4 filehandle;
	data4 list;        /* an ACL or locations, undecoded; each is asked for by itself */
	uint32_t uid, gid; /* the owners, once they have been mapped */
};

/* Holds the values of an fattr4 that is to be sent. */
struct nfs4_values {
	uint32_t words[NFS4_VALUES_SIZE / sizeof(uint32_t)];
};

bool nfs4_attrs_decode(const fattr4 *wire, struct nfs4_attrs *attrs);
fattr4 nfs4_attrs_encode(const struct nfs4_attrs *attrs, struct nfs4_values *room);
/* The type is 0 if the server left out what every file has. */
nfsc_attrs nfs4_attrs_to_public(const struct nfs4_attrs *attrs);
/* The same, where a file without them is a malformed reply. */
int nfs4_attrs_require(const struct nfs4_attrs *wire, nfsc_attrs *attrs, nfsc_error *error);
/* All but the owners and the guard, of a change that has been checked. */
struct nfs4_attrs nfs4_attrs_from_change(const nfsc_change *change);
nfsc_time nfs4_time_from_wire(nfstime4 time);
nfstime4 nfs4_time_to_wire(nfsc_time time);
/* Opens a stream over bytes of a reply. */
void nfs4_decode_data(XDR *xdr, data4 data);

#endif
