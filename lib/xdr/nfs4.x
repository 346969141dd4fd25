/*
 * The parts of NFS versions 4.1 (RFC 5661, 5662) and 4.2 (RFC 7862, 7863, 8276) that we use.
 *
 * Operations are coded one at a time, and a result's status is read first, by hand, so each type
 * here is one arm of the RFCs' unions. Lists are read item by item, and a payload that ends a call
 * bypasses XDR. Names, handles, bitmaps and other fields of variable length are in nfs4_fields.h.
 */
%#include "xdr/nfs4_fields.h"

enum nfsstat4 {
	NFS4_OK = 0,
	NFS4ERR_PERM = 1,
	NFS4ERR_NOENT = 2,
	NFS4ERR_IO = 5,
	NFS4ERR_NXIO = 6,
	NFS4ERR_ACCESS = 13,
	NFS4ERR_EXIST = 17,
	NFS4ERR_XDEV = 18,
	NFS4ERR_NOTDIR = 20,
	NFS4ERR_ISDIR = 21,
	NFS4ERR_INVAL = 22,
	NFS4ERR_FBIG = 27,
	NFS4ERR_NOSPC = 28,
	NFS4ERR_ROFS = 30,
	NFS4ERR_MLINK = 31,
	NFS4ERR_NAMETOOLONG = 63,
	NFS4ERR_NOTEMPTY = 66,
	NFS4ERR_DQUOT = 69,
	NFS4ERR_STALE = 70,
	NFS4ERR_BADHANDLE = 10001,
	NFS4ERR_BAD_COOKIE = 10003,
	NFS4ERR_NOTSUPP = 10004,
	NFS4ERR_TOOSMALL = 10005,
	NFS4ERR_SERVERFAULT = 10006,
	NFS4ERR_BADTYPE = 10007,
	NFS4ERR_DELAY = 10008,
	NFS4ERR_SAME = 10009,
	NFS4ERR_DENIED = 10010,
	NFS4ERR_EXPIRED = 10011,
	NFS4ERR_LOCKED = 10012,
	NFS4ERR_GRACE = 10013,
	NFS4ERR_FHEXPIRED = 10014,
	NFS4ERR_SHARE_DENIED = 10015,
	NFS4ERR_WRONGSEC = 10016,
	NFS4ERR_CLID_INUSE = 10017,
	NFS4ERR_RESOURCE = 10018,
	NFS4ERR_MOVED = 10019,
	NFS4ERR_MINOR_VERS_MISMATCH = 10021,
	NFS4ERR_STALE_CLIENTID = 10022,
	NFS4ERR_STALE_STATEID = 10023,
	NFS4ERR_OLD_STATEID = 10024,
	NFS4ERR_BAD_STATEID = 10025,
	NFS4ERR_NOT_SAME = 10027,
	NFS4ERR_LOCK_RANGE = 10028,
	NFS4ERR_SYMLINK = 10029,
	NFS4ERR_ATTRNOTSUPP = 10032,
	NFS4ERR_NO_GRACE = 10033,
	NFS4ERR_BADXDR = 10036,
	NFS4ERR_LOCKS_HELD = 10037,
	NFS4ERR_OPENMODE = 10038,
	NFS4ERR_BADOWNER = 10039,
	NFS4ERR_BADCHAR = 10040,
	NFS4ERR_BADNAME = 10041,
	NFS4ERR_BAD_RANGE = 10042,
	NFS4ERR_LOCK_NOTSUPP = 10043,
	NFS4ERR_OP_ILLEGAL = 10044,
	NFS4ERR_DEADLOCK = 10045,
	NFS4ERR_FILE_OPEN = 10046,
	NFS4ERR_ADMIN_REVOKED = 10047,
	NFS4ERR_BADSESSION = 10052,
	NFS4ERR_BADSLOT = 10053,
	NFS4ERR_COMPLETE_ALREADY = 10054,
	NFS4ERR_CONN_NOT_BOUND_TO_SESSION = 10055,
	NFS4ERR_SEQ_MISORDERED = 10063,
	NFS4ERR_REQ_TOO_BIG = 10065,
	NFS4ERR_REP_TOO_BIG = 10066,
	NFS4ERR_REP_TOO_BIG_TO_CACHE = 10067,
	NFS4ERR_RETRY_UNCACHED_REP = 10068,
	NFS4ERR_TOO_MANY_OPS = 10070,
	NFS4ERR_CLIENTID_BUSY = 10074,
	NFS4ERR_SEQ_FALSE_RETRY = 10076,
	NFS4ERR_BAD_HIGH_SLOT = 10077,
	NFS4ERR_DEADSESSION = 10078,
	NFS4ERR_WRONG_TYPE = 10083,
	NFS4ERR_UNION_NOTSUPP = 10090,
	NFS4ERR_OFFLOAD_DENIED = 10091,
	NFS4ERR_OFFLOAD_NO_REQS = 10094,
	NFS4ERR_NOXATTR = 10095,
	NFS4ERR_XATTR2BIG = 10096
};

enum nfs_opnum4 {
	OP_ACCESS = 3,
	OP_CLOSE = 4,
	OP_COMMIT = 5,
	OP_CREATE = 6,
	OP_DELEGRETURN = 8,
	OP_GETATTR = 9,
	OP_GETFH = 10,
	OP_LINK = 11,
	OP_LOCK = 12,
	OP_LOCKT = 13,
	OP_LOCKU = 14,
	OP_LOOKUP = 15,
	OP_LOOKUPP = 16,
	OP_NVERIFY = 17,
	OP_OPEN = 18,
	OP_PUTFH = 22,
	OP_PUTROOTFH = 24,
	OP_READ = 25,
	OP_READDIR = 26,
	OP_READLINK = 27,
	OP_REMOVE = 28,
	OP_RENAME = 29,
	OP_RESTOREFH = 31,
	OP_SAVEFH = 32,
	OP_SECINFO = 33,
	OP_SETATTR = 34,
	OP_VERIFY = 37,
	OP_WRITE = 38,
	OP_EXCHANGE_ID = 42,
	OP_CREATE_SESSION = 43,
	OP_DESTROY_SESSION = 44,
	OP_FREE_STATEID = 45,
	OP_SECINFO_NO_NAME = 52,
	OP_SEQUENCE = 53,
	OP_TEST_STATEID = 55,
	OP_DESTROY_CLIENTID = 57,
	OP_RECLAIM_COMPLETE = 58,
	OP_ALLOCATE = 59,
	OP_COPY = 60,
	OP_DEALLOCATE = 62,
	OP_SEEK = 69,
	OP_CLONE = 71,
	OP_GETXATTR = 72,
	OP_SETXATTR = 73,
	OP_LISTXATTRS = 74,
	OP_REMOVEXATTR = 75,
	OP_ILLEGAL = 10044
};

/* ---- Common types (RFC 5661, 3.3) ---- */

enum nfs_ftype4 { NF4REG = 1, NF4DIR = 2, NF4BLK = 3, NF4CHR = 4, NF4LNK = 5, NF4SOCK = 6, NF4FIFO = 7 };
enum time_how4 { SET_TO_SERVER_TIME4 = 0, SET_TO_CLIENT_TIME4 = 1 };

typedef opaque sessionid4[16];

struct nfstime4 {
	int64_t seconds;
	unsigned nseconds;
};

union settime4 switch (time_how4 how) {
case SET_TO_CLIENT_TIME4:
	nfstime4 time;
default:
	void;
};

struct specdata4 {
	unsigned major;
	unsigned minor;
};

struct fsid4 {
	uint64_t major;
	uint64_t minor;
};

struct fattr4 {
	bitmap4 mask;
	data4 values;
};

struct change_info4 {
	bool is_atomic;
	uint64_t before;
	uint64_t after;
};

struct stateid4 {
	unsigned seqid;
	opaque other[12];
};

struct state_owner4 {
	uint64_t clientid;
	name4 owner;
};

struct nfsace4 {
	unsigned type;
	unsigned flags;
	unsigned mask;
	name4 who;
};

/* ---- Compounds and sessions (RFC 5661, 16.2, 18.35, 18.36, 18.46) ---- */

struct COMPOUND4args {
	name4 tag;
	unsigned minor_version;
	unsigned count;
};

struct COMPOUND4res {
	unsigned status;
	name4 tag;
	unsigned count;
};

/* With no state protection and no implementation id. */
struct EXCHANGE_ID4args {
	uint64_t verifier;
	name4 owner;
	unsigned flags;
	unsigned protection;
	unsigned implementation_count;
};

/* Its start. The rest names the server. */
struct EXCHANGE_ID4resok {
	uint64_t clientid;
	unsigned sequence;
	unsigned flags;
};

/* Without RDMA. */
struct channel_attrs4 {
	unsigned header_padding;
	unsigned request_max;
	unsigned response_max;
	unsigned cached_response_max;
	unsigned operations_max;
	unsigned requests_max;
	unsigned rdma_count;
};

/* With one flavor for callbacks, which has no parameters. */
struct CREATE_SESSION4args {
	uint64_t clientid;
	unsigned sequence;
	unsigned flags;
	channel_attrs4 fore;
	channel_attrs4 back;
	unsigned callback_program;
	unsigned flavor_count;
	unsigned flavor;
};

/* Its start. The rest is about the back channel. */
struct CREATE_SESSION4resok {
	sessionid4 session;
	unsigned sequence;
	unsigned flags;
	channel_attrs4 fore;
};

struct SEQUENCE4args {
	sessionid4 session;
	unsigned sequence;
	unsigned slot;
	unsigned highest_slot;
	bool cache_this;
};

const SEQ4_STATUS_EXPIRED_ALL_STATE_REVOKED = 0x08;
const SEQ4_STATUS_EXPIRED_SOME_STATE_REVOKED = 0x10;
const SEQ4_STATUS_ADMIN_STATE_REVOKED = 0x20;
const SEQ4_STATUS_RESTART_RECLAIM_NEEDED = 0x100;

struct SEQUENCE4resok {
	sessionid4 session;
	unsigned sequence;
	unsigned slot;
	unsigned highest_slot;
	unsigned target_highest_slot;
	unsigned flags;
};

/* These two are for one stateid. */
struct TEST_STATEID4args {
	unsigned count;
	stateid4 stateid;
};

struct TEST_STATEID4resok {
	unsigned count;
	unsigned status;
};

/* ---- Names and attributes ---- */

struct ACCESS4resok {
	unsigned supported;
	unsigned granted;
};

union createtype4 switch (nfs_ftype4 type) {
case NF4LNK:
	path4 target;
case NF4BLK:
case NF4CHR:
	specdata4 device;
default:
	void;
};

struct CREATE4args {
	createtype4 what;
	name4 name;
	fattr4 attrs;
};

struct CREATE4resok {
	change_info4 change;
	bitmap4 attrs_set;
};

struct RENAME4args {
	name4 from;
	name4 to;
};

struct RENAME4resok {
	change_info4 from;
	change_info4 to;
};

/* The values are the payload, or follow. */
struct SETATTR4args {
	stateid4 stateid;
	bitmap4 mask;
	unsigned values_size;
};

struct READDIR4args {
	uint64_t cookie;
	uint64_t verifier;
	unsigned names_max;
	unsigned size_max;
	bitmap4 mask;
};

struct entry4 {
	uint64_t cookie;
	name4 name;
	fattr4 attrs;
};

struct rpcsec_gss_info {
	name4 oid;
	unsigned qop;
	unsigned service;
};

union secinfo4 switch (unsigned flavor) {
case 6:
	rpcsec_gss_info gss;
default:
	void;
};

/* ---- Opens and locks (RFC 5661, 18.16, 18.10 to 18.12) ---- */

const OPEN4_SHARE_ACCESS_READ = 1;
const OPEN4_SHARE_ACCESS_WRITE = 2;
const OPEN4_SHARE_ACCESS_WANT_NO_DELEG = 0x400;

enum createmode4 { GUARDED4 = 1, EXCLUSIVE4_1 = 3 };
enum open_claim_type4 { CLAIM_NULL = 0, CLAIM_PREVIOUS = 1, CLAIM_FH = 4 };
enum open_delegation_type4 {
	OPEN_DELEGATE_NONE = 0,
	OPEN_DELEGATE_READ = 1,
	OPEN_DELEGATE_WRITE = 2,
	OPEN_DELEGATE_NONE_EXT = 3
};
enum nfs_lock_type4 { READ_LT = 1, WRITE_LT = 2, READW_LT = 3, WRITEW_LT = 4 };

struct creatverfattr {
	uint64_t verifier;
	fattr4 attrs;
};

union createhow4 switch (createmode4 mode) {
case GUARDED4:
	fattr4 attrs;
case EXCLUSIVE4_1:
	creatverfattr exclusive;
};

union openflag4 switch (bool creates) {
case TRUE:
	createhow4 how;
default:
	void;
};

union open_claim4 switch (open_claim_type4 type) {
case CLAIM_NULL:
	name4 name;
case CLAIM_PREVIOUS:
	unsigned delegation;
case CLAIM_FH:
	void;
};

struct OPEN4args {
	unsigned seqid;
	unsigned access;
	unsigned deny;
	state_owner4 owner;
	openflag4 how;
	open_claim4 claim;
};

struct open_read_delegation4 {
	stateid4 stateid;
	bool recall;
	nfsace4 permissions;
};

/* Both kinds of space limit take 64 bits. */
struct open_write_delegation4 {
	stateid4 stateid;
	bool recall;
	unsigned limit_kind;
	uint64_t limit;
	nfsace4 permissions;
};

/* WND4_CONTENTION and WND4_RESOURCE say more. */
union open_none_delegation4 switch (unsigned why) {
case 1:
case 2:
	bool will_tell;
default:
	void;
};

union open_delegation4 switch (open_delegation_type4 type) {
case OPEN_DELEGATE_NONE:
	void;
case OPEN_DELEGATE_READ:
	open_read_delegation4 read;
case OPEN_DELEGATE_WRITE:
	open_write_delegation4 write;
case OPEN_DELEGATE_NONE_EXT:
	open_none_delegation4 none;
};

struct OPEN4resok {
	stateid4 stateid;
	change_info4 change;
	unsigned flags;
	bitmap4 attrs_set;
	open_delegation4 delegation;
};

struct CLOSE4args {
	unsigned seqid;
	stateid4 stateid;
};

struct range4 {
	uint64_t offset;
	uint64_t length;
};

struct open_to_lock_owner4 {
	unsigned open_seqid;
	stateid4 open_stateid;
	unsigned lock_seqid;
	state_owner4 owner;
};

struct exist_lock_owner4 {
	stateid4 stateid;
	unsigned seqid;
};

union locker4 switch (bool is_new) {
case TRUE:
	open_to_lock_owner4 first;
case FALSE:
	exist_lock_owner4 later;
};

struct LOCK4args {
	unsigned type;
	bool reclaim;
	range4 range;
	locker4 locker;
};

struct LOCK4denied {
	range4 range;
	unsigned type;
	state_owner4 owner;
};

struct LOCKT4args {
	unsigned type;
	range4 range;
	state_owner4 owner;
};

struct LOCKU4args {
	unsigned type;
	unsigned seqid;
	stateid4 stateid;
	range4 range;
};

/* ---- Data ---- */

struct READ4args {
	stateid4 stateid;
	uint64_t offset;
	unsigned count;
};

struct READ4resok {
	bool eof;
	data4 data;
};

struct WRITE4args {
	stateid4 stateid;
	uint64_t offset;
	unsigned stable;
	unsigned payload_size;
};

struct WRITE4resok {
	unsigned count;
	unsigned committed;
	uint64_t verifier;
};

struct COMMIT4args {
	uint64_t offset;
	unsigned count;
};

/* ---- NFSv4.2 (RFC 7862, 15) ---- */

enum data_content4 { NFS4_CONTENT_DATA = 0, NFS4_CONTENT_HOLE = 1 };

/* DEALLOCATE's are the same. */
struct ALLOCATE4args {
	stateid4 stateid;
	range4 range;
};

struct SEEK4args {
	stateid4 stateid;
	uint64_t offset;
	data_content4 what;
};

struct SEEK4resok {
	bool eof;
	uint64_t offset;
};

struct CLONE4args {
	stateid4 source;
	stateid4 target;
	uint64_t source_offset;
	uint64_t target_offset;
	uint64_t count;
};

/* Within one server. */
struct COPY4args {
	CLONE4args what;
	bool is_consecutive;
	bool is_synchronous;
	unsigned server_count;
};

union callback_id4 switch (unsigned count) {
case 0:
	void;
case 1:
	stateid4 stateid;
};

struct COPY4resok {
	callback_id4 callback;
	uint64_t count;
	unsigned committed;
	uint64_t verifier;
	bool is_consecutive;
	bool is_synchronous;
};

/* ---- Extended attributes (RFC 8276, 8.4) ---- */

struct SETXATTR4args {
	unsigned option;
	name4 name;
	unsigned payload_size;
};

struct LISTXATTRS4args {
	uint64_t cookie;
	unsigned size_max;
};

/* The names and an eof flag follow. */
struct LISTXATTRS4resok {
	uint64_t cookie;
	unsigned count;
};
