/* The numbers of RFC 5531, RFC 1813 and RFC 1833, and their names. */
#ifndef SERVER_PROTOCOL_H
#define SERVER_PROTOCOL_H

#include <stdint.h>

enum program { NFS, MOUNT, RPCBIND, NFSACL, PROGRAMS };
enum { FLAVOR_NONE, FLAVOR_SYS };
enum { UNSTABLE, DATA_SYNC, FILE_SYNC };
enum { UNCHECKED, GUARDED, EXCLUSIVE };
enum { KEEP_TIME, SERVER_TIME, CLIENT_TIME };
enum { NF3REG = 1, NF3DIR, NF3BLK, NF3CHR, NF3LNK, NF3SOCK, NF3FIFO };

/* Each with its errno value, or 0. MOUNT's statuses are among them. */
/* clang-format off */
#define STATUSES(X) \
	X(OK, 0, 0) X(PERM, 1, EPERM) X(NOENT, 2, ENOENT) X(IO, 5, EIO) X(NXIO, 6, ENXIO) \
	X(ACCES, 13, EACCES) X(EXIST, 17, EEXIST) X(XDEV, 18, EXDEV) X(NODEV, 19, ENODEV) \
	X(NOTDIR, 20, ENOTDIR) X(ISDIR, 21, EISDIR) X(INVAL, 22, EINVAL) X(FBIG, 27, EFBIG) \
	X(NOSPC, 28, ENOSPC) X(ROFS, 30, EROFS) X(MLINK, 31, EMLINK) \
	X(NAMETOOLONG, 63, ENAMETOOLONG) X(NOTEMPTY, 66, ENOTEMPTY) X(DQUOT, 69, EDQUOT) \
	X(STALE, 70, ESTALE) X(REMOTE, 71, 0) X(BADHANDLE, 10001, 0) X(NOT_SYNC, 10002, 0) \
	X(BAD_COOKIE, 10003, 0) X(NOTSUPP, 10004, ENOTSUP) X(TOOSMALL, 10005, 0) \
	X(SERVERFAULT, 10006, 0) X(BADTYPE, 10007, 0) X(JUKEBOX, 10008, 0)

/* Refusals by RPC itself: an accept_stat or an auth_stat above a base. */
enum { ACCEPT_BASE = 0x7f000000, AUTH_BASE = 0x7f000100 };
#define REJECTIONS(X) \
	X(PROG_UNAVAIL, ACCEPT_BASE + 1, 0) X(PROG_MISMATCH, ACCEPT_BASE + 2, 0) \
	X(PROC_UNAVAIL, ACCEPT_BASE + 3, 0) X(GARBAGE_ARGS, ACCEPT_BASE + 4, 0) \
	X(SYSTEM_ERR, ACCEPT_BASE + 5, 0) X(RPC_MISMATCH, AUTH_BASE, 0) \
	X(AUTH_BADCRED, AUTH_BASE + 1, 0) X(AUTH_REJECTEDCRED, AUTH_BASE + 2, 0) \
	X(AUTH_BADVERF, AUTH_BASE + 3, 0) X(AUTH_REJECTEDVERF, AUTH_BASE + 4, 0) \
	X(AUTH_TOOWEAK, AUTH_BASE + 5, 0)
/* clang-format on */

#define AS_CONSTANT(name, number, code) STATUS_##name = (number),
enum { STATUSES(AS_CONSTANT) REJECTIONS(AS_CONSTANT) };

typedef uint32_t status;

extern const char *const program_names[PROGRAMS];

/* PROGRAMS if it is none of ours. */
enum program program_of(uint32_t number);
/* NULL, or -1, if there is none. */
const char *status_name(status value);
int64_t status_named(const char *name);
/* The status for what a system call returned, from errno if that is negative. */
status status_of(int64_t result);

#endif
