/*
 * NFS version 3, from RFC 1813.
 *
 * A result's status is read first, by hand, so each type here is one arm of the RFC's unions.
 * Lists are read item by item, and the payload that ends READ's result and WRITE's arguments
 * bypasses XDR. Names, paths and handles are in fields.h.
 */
%#include "xdr/fields.h"

enum nfsstat3 {
	NFS3_OK = 0,
	NFS3ERR_PERM = 1,
	NFS3ERR_NOENT = 2,
	NFS3ERR_IO = 5,
	NFS3ERR_NXIO = 6,
	NFS3ERR_ACCES = 13,
	NFS3ERR_EXIST = 17,
	NFS3ERR_XDEV = 18,
	NFS3ERR_NODEV = 19,
	NFS3ERR_NOTDIR = 20,
	NFS3ERR_ISDIR = 21,
	NFS3ERR_INVAL = 22,
	NFS3ERR_FBIG = 27,
	NFS3ERR_NOSPC = 28,
	NFS3ERR_ROFS = 30,
	NFS3ERR_MLINK = 31,
	NFS3ERR_NAMETOOLONG = 63,
	NFS3ERR_NOTEMPTY = 66,
	NFS3ERR_DQUOT = 69,
	NFS3ERR_STALE = 70,
	NFS3ERR_REMOTE = 71,
	NFS3ERR_BADHANDLE = 10001,
	NFS3ERR_NOT_SYNC = 10002,
	NFS3ERR_BAD_COOKIE = 10003,
	NFS3ERR_NOTSUPP = 10004,
	NFS3ERR_TOOSMALL = 10005,
	NFS3ERR_SERVERFAULT = 10006,
	NFS3ERR_BADTYPE = 10007,
	NFS3ERR_JUKEBOX = 10008
};

enum ftype3 { NF3REG = 1, NF3DIR = 2, NF3BLK = 3, NF3CHR = 4, NF3LNK = 5, NF3SOCK = 6, NF3FIFO = 7 };
enum time_how { DONT_CHANGE = 0, SET_TO_SERVER_TIME = 1, SET_TO_CLIENT_TIME = 2 };
enum createmode3 { UNCHECKED = 0, GUARDED = 1, EXCLUSIVE = 2 };

struct specdata3 {
	unsigned major;
	unsigned minor;
};

struct nfstime3 {
	unsigned seconds;
	unsigned nseconds;
};

/* Its decoder is in fattr3.c. */
#ifndef RPC_XDR
struct fattr3 {
	unsigned type;
	unsigned mode;
	unsigned nlink;
	unsigned uid;
	unsigned gid;
	uint64_t size;
	uint64_t used;
	specdata3 rdev;
	uint64_t fsid;
	uint64_t fileid;
	nfstime3 atime;
	nfstime3 mtime;
	nfstime3 ctime;
};
#endif

struct wcc_attr {
	uint64_t size;
	nfstime3 mtime;
	nfstime3 ctime;
};

union post_op_attr switch (bool present) { case TRUE: fattr3 attrs; case FALSE: void; };
union pre_op_attr switch (bool present) { case TRUE: wcc_attr attrs; case FALSE: void; };
union post_op_fh3 switch (bool present) { case TRUE: nfs_fh3 handle; case FALSE: void; };
union set_uint32 switch (bool set) { case TRUE: unsigned value; case FALSE: void; };
union set_uint64 switch (bool set) { case TRUE: uint64_t value; case FALSE: void; };
union set_time switch (time_how how) { case SET_TO_CLIENT_TIME: nfstime3 time; default: void; };
union sattrguard3 switch (bool check) { case TRUE: nfstime3 ctime; case FALSE: void; };

struct wcc_data {
	pre_op_attr before;
	post_op_attr after;
};

struct sattr3 {
	set_uint32 mode;
	set_uint32 uid;
	set_uint32 gid;
	set_uint64 size;
	set_time atime;
	set_time mtime;
};

struct diropargs3 {
	nfs_fh3 dir;
	filename3 name;
};

struct SETATTR3args {
	nfs_fh3 object;
	sattr3 attrs;
	sattrguard3 guard;
};

struct LOOKUP3resok {
	nfs_fh3 object;
	post_op_attr attrs;
	post_op_attr dir_attrs;
};

struct ACCESS3args {
	nfs_fh3 object;
	unsigned access;
};

struct ACCESS3resok {
	post_op_attr attrs;
	unsigned access;
};

struct READLINK3resok {
	post_op_attr attrs;
	nfspath3 target;
};

/* COMMIT's arguments too. */
struct READ3args {
	nfs_fh3 file;
	uint64_t offset;
	unsigned count;
};

struct READ3resok {
	post_op_attr attrs;
	unsigned count;
	bool eof;
	unsigned payload_size;
};

struct WRITE3args {
	nfs_fh3 file;
	uint64_t offset;
	unsigned count;
	unsigned stable;
	unsigned payload_size;
};

/* Here and below, a verifier's eight opaque bytes travel as one number. */
struct WRITE3resok {
	wcc_data wcc;
	unsigned count;
	unsigned committed;
	uint64_t verifier;
};

union createhow3 switch (createmode3 mode) {
case UNCHECKED:
case GUARDED:
	sattr3 attrs;
case EXCLUSIVE:
	uint64_t verifier;
};

struct CREATE3args {
	diropargs3 where;
	createhow3 how;
};

/* The result of MKDIR, SYMLINK and MKNOD too. */
struct CREATE3resok {
	post_op_fh3 object;
	post_op_attr attrs;
	wcc_data dir_wcc;
};

struct MKDIR3args {
	diropargs3 where;
	sattr3 attrs;
};

struct SYMLINK3args {
	diropargs3 where;
	sattr3 attrs;
	nfspath3 target;
};

struct devicedata3 {
	sattr3 attrs;
	specdata3 spec;
};

union mknoddata3 switch (ftype3 type) {
case NF3CHR:
case NF3BLK:
	devicedata3 device;
case NF3SOCK:
case NF3FIFO:
	sattr3 attrs;
default:
	void;
};

struct MKNOD3args {
	diropargs3 where;
	mknoddata3 what;
};

struct RENAME3args {
	diropargs3 from;
	diropargs3 to;
};

struct RENAME3res {
	wcc_data from_wcc;
	wcc_data to_wcc;
};

struct LINK3args {
	nfs_fh3 file;
	diropargs3 link;
};

struct LINK3res {
	post_op_attr attrs;
	wcc_data dir_wcc;
};

struct READDIR3args {
	nfs_fh3 dir;
	uint64_t cookie;
	uint64_t verifier;
	unsigned count;
};

struct READDIRPLUS3args {
	READDIR3args page;
	unsigned maxcount;
};

/* Both kinds of listing start so; the entries and the eof flag follow. */
struct READDIR3resok {
	post_op_attr attrs;
	uint64_t verifier;
};

struct entry3 {
	uint64_t fileid;
	filename3 name;
	uint64_t cookie;
};

struct entryplus3 {
	entry3 entry;
	post_op_attr attrs;
	post_op_fh3 object;
};

struct FSSTAT3resok {
	post_op_attr attrs;
	uint64_t tbytes;
	uint64_t fbytes;
	uint64_t abytes;
	uint64_t tfiles;
	uint64_t ffiles;
	uint64_t afiles;
	unsigned invarsec;
};

struct FSINFO3resok {
	post_op_attr attrs;
	unsigned rtmax;
	unsigned rtpref;
	unsigned rtmult;
	unsigned wtmax;
	unsigned wtpref;
	unsigned wtmult;
	unsigned dtpref;
	uint64_t maxfilesize;
	nfstime3 time_delta;
	unsigned properties;
};

struct PATHCONF3resok {
	post_op_attr attrs;
	unsigned linkmax;
	unsigned name_max;
	bool no_trunc;
	bool chown_restricted;
	bool case_insensitive;
	bool case_preserving;
};

struct COMMIT3resok {
	wcc_data wcc;
	uint64_t verifier;
};
