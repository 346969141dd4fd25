/*
 * libnfsclient: files on an NFS server, without a mount. libnfsclient(3) is the manual.
 *
 * Failures  A function returns a negative errno value or NULL, and describes the failure in
 *           `error`, which may be NULL, is written only on failure and needs no freeing.
 * Paths     Functions take (client, at, path), as openat does. A NULL `at` is the client's
 *           location, an empty path is `at` itself, and a leading "/" is the server's root.
 *           Paths are bytes: never decoded, never globbed.
 * Lifetime  Files, listings and nodes keep their client alive; release them in any order.
 *           Every function that releases takes NULL. Strings that are not const are for free().
 * Threads   Clients, nodes and files may be shared. Use any other object from one thread at a time.
 * Growth    Unknown flag bits are refused. Zero a struct before filling it in.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef NFSCLIENT_H
#define NFSCLIENT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nfsc nfsc;
typedef struct nfsc_options nfsc_options;
typedef struct nfsc_location nfsc_location;
typedef struct nfsc_node nfsc_node;
typedef struct nfsc_file nfsc_file;
typedef struct nfsc_walk nfsc_walk;
typedef struct nfsc_dir nfsc_dir;
typedef struct nfsc_matches nfsc_matches;
typedef struct nfsc_loop nfsc_loop;
typedef struct nfsc_interrupt nfsc_interrupt;

/* The library's version, such as "1.0.0". */
const char *nfsc_version(void);

/* ---- Errors ---- */

/* The kinds of failure. Each is also the exit status that the tools give it. */
enum {
	NFSC_KIND_FAILED = 1,
	NFSC_KIND_USAGE = 2,
	NFSC_KIND_NOT_FOUND = 3,
	NFSC_KIND_DENIED = 4,
	NFSC_KIND_UNREACHABLE = 5,
	NFSC_KIND_MISMATCH = 6,
	NFSC_KIND_CHANGED = 7,
	NFSC_KIND_NO_SPACE = 8
};

/* Whose status an error's `status` is. */
enum {
	NFSC_PROTOCOL_NONE = 0,
	NFSC_PROTOCOL_RPC = 1,  /* accept_stat */
	NFSC_PROTOCOL_AUTH = 2, /* auth_stat */
	NFSC_PROTOCOL_MOUNT3 = 3,
	NFSC_PROTOCOL_NFS3 = 4,
	NFSC_PROTOCOL_TLS = 5, /* an X.509 verification result or an alert */
	NFSC_PROTOCOL_GSS = 6, /* a major status */
	NFSC_PROTOCOL_NFS4 = 7
};

typedef struct nfsc_error {
	int32_t code; /* a positive errno value */
	int32_t kind;
	int32_t protocol;
	uint32_t status;
	uint32_t outcome_unknown; /* the server may have made the change all the same */
	uint32_t reserved[11];
	char message[512]; /* "what failed: why", on one line and safe for a terminal */
	char hint[512];    /* what to change, or empty */
} nfsc_error;

/* Fills `error` with "WHAT: the errno value's text" and its usual kind. Returns -code. */
int nfsc_error_set(nfsc_error *error, int code, const char *what);
/* Whether the NFS server itself gave the status, in any version. "Busy" counts. */
int nfsc_error_is_answer(const nfsc_error *error);

/*
 * Copies text, with control characters and bytes that are not UTF-8 written as \xNN. As with
 * snprintf, the result is terminated, and the length that all of it needs is returned.
 */
size_t nfsc_escape(char *buffer, size_t size, const char *text);

/* ---- Options and locations: see nfsclient(7) ---- */

enum { NFSC_LOG_INFO = 1 /* trouble */, NFSC_LOG_TRACE = 2 /* also routine, and each call */ };

/* Runs on any thread, several at once, and must not call the library. */
typedef void nfsc_log_fn(void *context, int level, const char *line);

nfsc_options *nfsc_options_new(nfsc_error *error);
void nfsc_options_free(nfsc_options *options);
/* A NULL value is a bare key, which turns a yes-or-no option on. */
int nfsc_options_set(nfsc_options *options, const char *key, const char *value, nfsc_error *error);
/* Sets each of "KEY=VALUE,KEY,...". */
int nfsc_options_parse(nfsc_options *options, const char *list, nfsc_error *error);
/* Sets all that `overrides` has set. */
int nfsc_options_merge(nfsc_options *options, const nfsc_options *overrides, nfsc_error *error);
/* The value as it was set, or NULL. Valid until `options` changes. */
const char *nfsc_options_get(const nfsc_options *options, const char *key);
int nfsc_options_set_log(nfsc_options *options, int level, nfsc_log_fn *log, void *context,
                         nfsc_error *error);

/* Reads a size such as "4096", "64k", "1.5G" or "10MiB". The units are powers of 1024. */
int nfsc_parse_size(const char *text, uint64_t *size, nfsc_error *error);

/* Whether text has the form SCHEME://... or HOST:/..., and so is no local path. */
int nfsc_is_location(const char *text);
nfsc_location *nfsc_location_parse(const char *text, nfsc_error *error);
void nfsc_location_free(nfsc_location *location);
const char *nfsc_location_host(const nfsc_location *location);
/* Decoded, with its slashes and dots as they were typed. Empty for "nfs://HOST". */
const char *nfsc_location_path(const nfsc_location *location);
/* The path as a pattern for nfsc_glob, or NULL if it has no wildcard. */
const char *nfsc_location_pattern(const nfsc_location *location);
const nfsc_options *nfsc_location_options(const nfsc_location *location);
/* A URL with the location's host and options, for `path` on the server (NULL: its own). */
char *nfsc_location_url(const nfsc_location *location, const char *path, nfsc_error *error);

/* ---- Clients ---- */

/* Does no I/O and starts no thread. `options` may be NULL, is copied, and beats the URL's. */
nfsc *nfsc_new(const char *location, const nfsc_options *options, nfsc_error *error);
/*
 * A second client on the same connections, with its own cancel state. `options` may change uid,
 * gid, groups, sec and timeout, and turn readonly on.
 */
nfsc *nfsc_view(nfsc *client, const nfsc_options *options, nfsc_error *error);
/* A view whose location is `at`. With a node from a saved handle, it never uses MOUNT. */
nfsc *nfsc_view_at(nfsc *client, nfsc_node *at, const nfsc_options *options, nfsc_error *error);
/* A view that calls as these ids. Only the first 16 of the supplementary `groups` are sent. */
nfsc *nfsc_view_as(nfsc *client, uint32_t uid, uint32_t gid, const uint32_t *groups, size_t count,
                   nfsc_error *error);
/* A client like this one, which shares nothing with it. It works after a fork, and does no I/O. */
nfsc *nfsc_clone(nfsc *client, nfsc_error *error);
void nfsc_free(nfsc *client);

/* Fails the client's calls, those blocked now too, with ECANCELED until it is resumed. */
void nfsc_cancel(nfsc *client);
void nfsc_resume(nfsc *client);

nfsc_interrupt *nfsc_interrupt_new(nfsc_error *error);
void nfsc_interrupt_free(nfsc_interrupt *interrupt);
/* Has this thread watch it (NULL: none), and forgets an earlier raise. */
void nfsc_interrupt_watch(nfsc_interrupt *interrupt);
/* Fails that thread's calls with EINTR until it watches anew. A signal handler may call it. */
void nfsc_interrupt_raise(nfsc_interrupt *interrupt);

/* The client's version of NFS: 3, 41 or 42. It asks the server if none is chosen yet. */
int nfsc_get_version(nfsc *client, nfsc_error *error);

/* Totals for a client and all views that share its connections. */
typedef struct nfsc_counters {
	uint64_t calls;
	uint64_t retries;
	uint64_t connections; /* opened so far */
	uint64_t bytes_sent;
	uint64_t bytes_received;
	uint64_t rtt_min_ns;
	uint64_t rtt_mean_ns;
	uint64_t reserved[9];
} nfsc_counters;

int nfsc_get_counters(nfsc *client, nfsc_counters *counters, nfsc_error *error);

typedef struct nfsc_connection {
	char service[16]; /* "rpcbind", "mountd" or "NFS" */
	char local_address[64];
	char remote_address[64];
	uint32_t local_port;
	uint32_t remote_port;
	uint32_t reserved[10];
} nfsc_connection;

/* Describes up to `capacity` open connections, and returns how many there are. */
int nfsc_get_connections(nfsc *client, nfsc_connection *connections, size_t capacity,
                         nfsc_error *error);

/* One of the steps that lead to the client's location. */
typedef struct nfsc_step {
	char name[32];    /* such as "rpcbind" */
	char detail[256]; /* what was found */
	uint64_t reserved[4];
} nfsc_step;

/*
 * Tries step `index`, counted from 0, and changes nothing on the server. Returns 1 if it works
 * and 0 past the last step. The step's name is set on failure too.
 */
int nfsc_diagnose(nfsc *client, size_t index, nfsc_step *step, nfsc_error *error);

/* ---- Attributes ---- */

enum {
	NFSC_TYPE_FILE = 1,
	NFSC_TYPE_DIRECTORY = 2,
	NFSC_TYPE_BLOCK = 3,
	NFSC_TYPE_CHAR = 4,
	NFSC_TYPE_SYMLINK = 5,
	NFSC_TYPE_SOCKET = 6,
	NFSC_TYPE_FIFO = 7
};

typedef struct nfsc_time {
	int64_t seconds; /* since 1970, UTC */
	int64_t nanoseconds;
} nfsc_time;

/* The uid or gid of an NFSv4 owner whose name has no local account. It cannot be set. */
#define NFSC_ID_UNKNOWN UINT32_MAX

typedef struct nfsc_attrs {
	uint32_t type;
	uint32_t mode; /* the low 12 bits; no type */
	uint32_t nlink;
	uint32_t uid;
	uint32_t gid;
	uint32_t major; /* of a device */
	uint32_t minor;
	uint32_t reserved32;
	uint64_t size;
	uint64_t used; /* bytes on disk */
	uint64_t fsid;
	uint64_t fileid;
	nfsc_time atime;
	nfsc_time mtime;
	nfsc_time ctime;
	uint64_t reserved[4];
} nfsc_attrs;

/* Which fields of an nfsc_change count. */
enum {
	NFSC_SET_MODE = 1 << 0,
	NFSC_SET_UID = 1 << 1,
	NFSC_SET_GID = 1 << 2,
	NFSC_SET_SIZE = 1 << 3,
	NFSC_SET_ATIME = 1 << 4,
	NFSC_SET_MTIME = 1 << 5,
	NFSC_SET_ATIME_NOW = 1 << 6, /* by the server's clock */
	NFSC_SET_MTIME_NOW = 1 << 7,
	NFSC_SET_IF_CTIME = 1 << 8 /* fail with EAGAIN unless the file's ctime is `if_ctime` */
};

typedef struct nfsc_change {
	uint32_t set;
	uint32_t mode;
	uint32_t uid;
	uint32_t gid;
	uint64_t size;
	nfsc_time atime;
	nfsc_time mtime;
	nfsc_time if_ctime;
	uint64_t reserved[4];
} nfsc_change;

/* ---- Flags ---- */

enum {
	/* For every function that takes a path and flags. */
	NFSC_NOFOLLOW = 1 << 0, /* a symlink in the last place is not followed */
	NFSC_BENEATH = 1 << 1,  /* fail with EXDEV rather than leave `at` */

	/* For nfsc_open. */
	NFSC_READ = 1 << 2,
	NFSC_WRITE = 1 << 3,
	NFSC_CREATE = 1 << 4,
	NFSC_EXCLUSIVE = 1 << 5, /* with NFSC_CREATE: fail if the name exists */
	NFSC_UNIQUE = 1 << 6,    /* the same, in one call, for a name that nobody else can guess */
	NFSC_TRUNCATE = 1 << 7,
	NFSC_APPEND = 1 << 8,
	NFSC_DATA_SYNC = 1 << 9,   /* a write returns once its bytes are on stable storage */
	NFSC_FILE_SYNC = 1 << 10,  /* and the attributes too */
	NFSC_DIRECT = 1 << 11,     /* no read-ahead, no write-behind */
	NFSC_SEQUENTIAL = 1 << 12, /* it will be read from start to end: begin while opening */

	/* For nfsc_mkdir: make the missing parents, and accept a directory that exists. */
	NFSC_PARENTS = 1 << 13,

	/*
	 * For nfsc_open: do not ask for permission first, but leave it to each read and write.
	 * For nfsc_unlink, nfsc_rmdir and nfsc_rename of `at` itself: act on its name, whichever
	 * file has it now.
	 */
	NFSC_UNCHECKED = 1 << 14
};

/* ---- Nodes: a file or directory that has been found ---- */

enum { NFSC_HANDLE_MAX = 128 };

/* The server's name for a file. It may be saved, and used by another process. */
typedef struct nfsc_handle {
	uint32_t size;
	uint8_t bytes[NFSC_HANDLE_MAX];
} nfsc_handle;

/* Finds a path. `attrs` may be NULL; otherwise it gets fresh attributes. */
nfsc_node *nfsc_lookup(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_attrs *attrs, nfsc_error *error);
/* Does no I/O. The node's path is ".". */
nfsc_node *nfsc_node_from_handle(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
nfsc_node *nfsc_node_ref(nfsc_node *node);
void nfsc_node_unref(nfsc_node *node);
/* Its path on the server when it was found, with no symlinks. */
const char *nfsc_node_path(const nfsc_node *node);
/* Of size 0 for a directory above the exports. */
const nfsc_handle *nfsc_node_handle(const nfsc_node *node);
/* The path of the export that holds it, or NULL. It equals the node's for an export's root. */
const char *nfsc_node_export(const nfsc_node *node);

/* ---- Paths ---- */

enum {
	NFSC_MAY_READ = 1 << 0,
	NFSC_MAY_LOOKUP = 1 << 1,
	NFSC_MAY_MODIFY = 1 << 2,
	NFSC_MAY_EXTEND = 1 << 3,
	NFSC_MAY_DELETE = 1 << 4,
	NFSC_MAY_EXECUTE = 1 << 5
};

/* With NFSC_NOFOLLOW, this is lstat. */
int nfsc_stat(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_attrs *attrs,
              nfsc_error *error);
/* Returns those of `rights` that the server grants. */
int nfsc_access(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t rights,
                nfsc_error *error);
int nfsc_setattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                 const nfsc_change *change, nfsc_error *error);
char *nfsc_realpath(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_error *error);

/* These act on the name itself, and never follow a symlink in the last place. */
char *nfsc_readlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_error *error);
int nfsc_mkdir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t mode,
               nfsc_error *error);
int nfsc_symlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const char *target,
                 nfsc_error *error);
/* Makes a device, socket or FIFO with the type, mode, major and minor of `model`. */
int nfsc_mknod(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
               const nfsc_attrs *model, nfsc_error *error);
int nfsc_unlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error);
int nfsc_rmdir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error);
/* Always replaces what is at the new path. */
int nfsc_rename(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
                const char *new_path, uint32_t flags, nfsc_error *error);
int nfsc_link(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
              const char *new_path, uint32_t flags, nfsc_error *error);

/* What nfsc_make makes: anything but a regular file, or else one more name for `source`. */
typedef struct nfsc_model {
	uint32_t type; /* 0 with a source */
	uint32_t mode;
	uint32_t major; /* of a device */
	uint32_t minor;
	const char *target; /* of a symlink */
	nfsc_node *source;
	uint64_t reserved[4];
} nfsc_model;

/* As mkdir, symlink, mknod or link, and gives the node. `attrs` may be NULL. */
nfsc_node *nfsc_make(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                     const nfsc_model *model, nfsc_attrs *attrs, nfsc_error *error);
/* As nfsc_setattr, and gives the attributes that result. */
int nfsc_update(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                const nfsc_change *change, nfsc_attrs *attrs, nfsc_error *error);

/* ---- Access control lists ---- */

enum { NFSC_ACL_POSIX = 1, NFSC_ACL_NFS4 = 2 };

/* Whom an entry is for. */
enum {
	NFSC_ACE_OWNER = 1,
	NFSC_ACE_USER = 2,
	NFSC_ACE_OWNING_GROUP = 3,
	NFSC_ACE_GROUP = 4,
	NFSC_ACE_MASK = 5,
	NFSC_ACE_OTHER = 6
};

/* An entry's flags. The low 16 bits are NFSv4's (RFC 5661, 6.2.1.4). */
enum { NFSC_ACE_DEFAULT = 1 << 16 };

typedef struct nfsc_ace {
	uint32_t who;
	uint32_t id;     /* 0 unless it is for NFSC_ACE_USER or NFSC_ACE_GROUP */
	uint32_t rights; /* POSIX: read 4, write 2, execute 1. NFSv4: its access mask */
	uint32_t flags;
	uint32_t type; /* 0: allow. NFSv4 also has 1: deny, 2: audit, 3: alarm */
	uint32_t reserved32;
	const char *name; /* NFSv4's name for a user or group, which overrides `id`; or NULL */
} nfsc_ace;

typedef struct nfsc_acl {
	uint32_t model;
	uint32_t count;
	nfsc_ace *entries;
} nfsc_acl;

/*
 * POSIX: the access entries, at least three, and then the default ones, each sorted by `who` and
 * `id`. NFSv4: the server's entries in their order, unless they only restate the mode, which then
 * comes as three POSIX entries. It is one allocation, for free(). Fails with ENOTSUP where there
 * are no ACLs.
 */
nfsc_acl *nfsc_get_acl(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_error *error);
/* Replaces the access ACL, the default ACL and the permission bits. POSIX's take any order. */
int nfsc_set_acl(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const nfsc_acl *acl,
                 nfsc_error *error);

/* ---- Extended attributes ---- */

/* These need NFSv4.2. Names begin with "user.", as on Linux. A missing one is ENODATA. */

/* For nfsc_set_xattr: fail if the attribute exists, or if it does not. */
enum { NFSC_XATTR_CREATE = 1 << 15, NFSC_XATTR_REPLACE = 1 << 16 };

/* The value is for free(), and has a NUL after it that `size` does not count. */
void *nfsc_get_xattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                     const char *name, size_t *size, nfsc_error *error);
/* The names, each ending with a NUL, and then an empty one. For free(). */
char *nfsc_list_xattrs(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       nfsc_error *error);
int nfsc_set_xattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, const char *name,
                   const void *value, size_t size, nfsc_error *error);
int nfsc_remove_xattr(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                      const char *name, nfsc_error *error);

/* ---- File systems and exports ---- */

typedef struct nfsc_space {
	uint64_t total_bytes;
	uint64_t free_bytes;
	uint64_t available_bytes; /* to this identity */
	uint64_t total_files;
	uint64_t free_files;
	uint64_t available_files;
	uint32_t steady_seconds; /* how long the server expects these to hold */
	uint32_t reserved[7];
} nfsc_space;

enum {
	NFSC_FS_LINK = 1 << 0,
	NFSC_FS_SYMLINK = 1 << 1,
	NFSC_FS_HOMOGENEOUS = 1 << 3,
	NFSC_FS_SET_TIME = 1 << 4
};

/* As the server gives them. */
typedef struct nfsc_limits {
	uint32_t read_max;
	uint32_t read_preferred;
	uint32_t read_multiple;
	uint32_t write_max;
	uint32_t write_preferred;
	uint32_t write_multiple;
	uint32_t list_preferred;
	uint32_t properties; /* NFSC_FS_* */
	uint64_t file_size_max;
	nfsc_time time_delta;
	uint64_t reserved[4];
} nfsc_limits;

typedef struct nfsc_pathconf {
	uint32_t link_max;
	uint32_t name_max;
	uint32_t no_truncation;
	uint32_t chown_restricted;
	uint32_t case_insensitive;
	uint32_t case_preserving;
	uint32_t reserved[6];
} nfsc_pathconf;

int nfsc_get_space(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_space *space,
                   nfsc_error *error);
int nfsc_get_limits(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                    nfsc_limits *limits, nfsc_error *error);
int nfsc_get_pathconf(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                      nfsc_pathconf *pathconf, nfsc_error *error);

typedef struct nfsc_export {
	const char *path;
	const char *const *clients; /* who may mount it, ending with NULL; none means everyone */
} nfsc_export;

/*
 * Lends export `index`, in the order of their paths, for as long as the client lives. Returns 1,
 * or 0 past the last one. Fails with ENOTSUP if the server gives no list.
 */
int nfsc_get_export(nfsc *client, size_t index, const nfsc_export **item, nfsc_error *error);

/* ---- Open files ---- */

/* Laid out as struct iovec is. */
typedef struct nfsc_iovec {
	void *base;
	size_t size;
} nfsc_iovec;

enum { NFSC_SEEK_SET = 0, NFSC_SEEK_CURRENT = 1, NFSC_SEEK_END = 2 };
/* As lseek's SEEK_DATA and SEEK_HOLE. They need NFSv4.2: see nfsc_lock(3). */
enum { NFSC_SEEK_DATA = 3, NFSC_SEEK_HOLE = 4 };

/* `mode` is for a file that is created, and is sent as given: no umask applies. */
nfsc_file *nfsc_open(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, uint32_t mode,
                     nfsc_error *error);
/* Succeeds only if all that was written is on stable storage. Always frees the file. */
int nfsc_close(nfsc_file *file, nfsc_error *error);
/* Frees the file at once; what is not yet stable may be lost. */
void nfsc_abandon(nfsc_file *file);

/* A read is short only at the end of the file. */
int64_t nfsc_read(nfsc_file *file, void *buffer, size_t size, nfsc_error *error);
int64_t nfsc_readv(nfsc_file *file, const nfsc_iovec *vector, size_t count, nfsc_error *error);
int64_t nfsc_pread(nfsc_file *file, void *buffer, size_t size, uint64_t offset, nfsc_error *error);
int64_t nfsc_preadv(nfsc_file *file, const nfsc_iovec *vector, size_t count, uint64_t offset,
                    nfsc_error *error);

/* A write is never short. If it fails in the background, so do later writes, fsync and close. */
int64_t nfsc_write(nfsc_file *file, const void *buffer, size_t size, nfsc_error *error);
int64_t nfsc_writev(nfsc_file *file, const nfsc_iovec *vector, size_t count, nfsc_error *error);
int64_t nfsc_pwrite(nfsc_file *file, const void *buffer, size_t size, uint64_t offset,
                    nfsc_error *error);
int64_t nfsc_pwritev(nfsc_file *file, const nfsc_iovec *vector, size_t count, uint64_t offset,
                     nfsc_error *error);

/* Takes the next bytes, which are only lent. Returns 0 or a negative errno value. */
typedef int nfsc_sink_fn(void *context, const void *bytes, size_t size);
/* Gives the next bytes. Returns how many (0 at the end), or a negative errno value. */
typedef int64_t nfsc_source_fn(void *context, void *buffer, size_t size);

/*
 * Move up to `size` bytes (UINT64_MAX: all) through the library's own buffers, with no copy, and
 * return how many. The callback runs on the caller's thread, and must not use the same file. If
 * it fails, its errno value is the result.
 */
int64_t nfsc_pread_to(nfsc_file *file, nfsc_sink_fn *sink, void *context, uint64_t size,
                      uint64_t offset, nfsc_error *error);
int64_t nfsc_pwrite_from(nfsc_file *file, nfsc_source_fn *source, void *context, uint64_t size,
                         uint64_t offset, nfsc_error *error);
/*
 * Promises that every byte written from now on is the one that the local file `fd` has at the same
 * offset. The library can then read bytes again in place of keeping them, and so fill a long link.
 */
int nfsc_file_set_original(nfsc_file *file, int fd, nfsc_error *error);

int64_t nfsc_seek(nfsc_file *file, int64_t offset, uint32_t whence, nfsc_error *error);
int nfsc_fsync(nfsc_file *file, nfsc_error *error);
/* These first make the file's writes stable. */
int nfsc_ftruncate(nfsc_file *file, uint64_t size, nfsc_error *error);
int nfsc_fsetattr(nfsc_file *file, const nfsc_change *change, nfsc_error *error);
int nfsc_fstat(nfsc_file *file, nfsc_attrs *attrs, nfsc_error *error);
/* Attributes with the size that our own writes give the file. It waits for none of them. */
int nfsc_file_peek(nfsc_file *file, nfsc_attrs *attrs, nfsc_error *error);
/* Waits until the server has all that was written, though not yet on stable storage. */
int nfsc_file_send(nfsc_file *file, nfsc_error *error);
/* Drops what was read ahead, and the size that was known. */
int nfsc_file_forget(nfsc_file *file, nfsc_error *error);

/* Lent until the file is closed: its node, and the attributes that it had when opened. */
nfsc_node *nfsc_file_node(const nfsc_file *file);
const nfsc_attrs *nfsc_file_attrs(const nfsc_file *file);
/*
 * Fails with NFSC_KIND_CHANGED unless all that was read so far is from the file as it was when
 * opened, by its size, mtime and ctime. It asks the server, unless a READ has shown a change.
 */
int nfsc_check_unchanged(nfsc_file *file, nfsc_error *error);

/* ---- Locks, space and copies on the server. Under NFSv3 these fail with ENOTSUP. ---- */

enum { NFSC_UNLOCKED = 0, NFSC_LOCK_SHARED = 1, NFSC_LOCK_EXCLUSIVE = 2, NFSC_LOCK_WAIT = 4 };

/*
 * Takes, changes or releases this open file's lock on `size` bytes (0: all) from `offset`. If
 * another's is in the way it fails with EAGAIN, unless NFSC_LOCK_WAIT is added to `kind`.
 */
int nfsc_lock(nfsc_file *file, uint32_t kind, uint64_t size, uint64_t offset, nfsc_error *error);
/* Returns NFSC_UNLOCKED, or the kind of a lock that is in the way, and then gives its range. */
int nfsc_test_lock(nfsc_file *file, uint32_t kind, uint64_t *size, uint64_t *offset,
                   nfsc_error *error);
/* Fails if a lock is lost, or with ETIMEDOUT while it may be. It never blocks. */
int nfsc_check_locks(nfsc_file *file, nfsc_error *error);
/* Reserves space for a range, which may extend the file. */
int nfsc_allocate(nfsc_file *file, uint64_t size, uint64_t offset, nfsc_error *error);
/* Makes a range a hole, which reads as zeros. The file keeps its size. */
int nfsc_deallocate(nfsc_file *file, uint64_t size, uint64_t offset, nfsc_error *error);
/* Has the server copy up to `size` bytes, and returns how many: 0 only at the end of `from`. */
int64_t nfsc_copy_range(nfsc_file *from, uint64_t from_offset, nfsc_file *to, uint64_t to_offset,
                        uint64_t size, nfsc_error *error);

/* ---- Listing, walking and globs ---- */

enum {
	NFSC_ENTRY_FOUND = 1,
	NFSC_ENTRY_LEFT = 2, /* a directory that was entered, again, after all below it */
	NFSC_ENTRY_ERROR =
		3 /* this name could not be examined, or this directory not listed whole */
};

typedef struct nfsc_entry {
	uint32_t event;
	uint32_t depth;   /* 1 for the listed directory's own entries */
	const char *path; /* relative to the listed directory; for a glob, as matched */
	const char *name;
	const nfsc_attrs *attrs; /* NULL for an error, and with NFSC_WALK_NAMES_ONLY */
	nfsc_node *node;         /* NULL when `attrs` is; nfsc_node_ref keeps it */
	const char *target;      /* of a symlink, with NFSC_WALK_TARGETS; else NULL */
	const nfsc_error *error; /* for NFSC_ENTRY_ERROR; else NULL */
} nfsc_entry;

enum {
	NFSC_WALK_RECURSIVE = 1 << 0,
	/*
	 * Depth first, with names in byte order. Each directory is listed whole before any of its
	 * entries is given, and none is given while a listing that had to restart catches up.
	 * Otherwise entries come as they arrive, each after the directory that holds it.
	 */
	NFSC_WALK_SORTED = 1 << 1,
	NFSC_WALK_FOLLOW = 1 << 2,     /* a symlink stands for its target */
	NFSC_WALK_LEAVE = 1 << 3,      /* give NFSC_ENTRY_LEFT, also for directories not reported */
	NFSC_WALK_TARGETS = 1 << 4,    /* read each symlink */
	NFSC_WALK_NAMES_ONLY = 1 << 5, /* fetch no attributes, unless a rule or flag needs them */
	NFSC_WALK_SNAPSHOTS = 1 << 6   /* enter .snapshot and .zfs too */
};

/* A verdict on an entry is any of these, or 0. */
enum { NFSC_REPORT = 1 << 0, NFSC_ENTER = 1 << 1 };

/* Runs inside nfsc_readdir, perhaps long before the entry is due. `attrs` is as in nfsc_entry. */
typedef int nfsc_filter_fn(void *context, const char *path, const nfsc_attrs *attrs);

/* How to list, and which entries. Each rule and the filter can only narrow the verdict. */
nfsc_walk *nfsc_walk_new(uint32_t flags, nfsc_error *error);
void nfsc_walk_free(nfsc_walk *walk);
/* Globs as in .gitignore. With includes, only a match, or what is below one, is reported. */
int nfsc_walk_include(nfsc_walk *walk, const char *glob, nfsc_error *error);
int nfsc_walk_exclude(nfsc_walk *walk, const char *glob, nfsc_error *error);
/* Report only this type, and those of other calls. */
int nfsc_walk_type(nfsc_walk *walk, uint32_t type, nfsc_error *error);
int nfsc_walk_max_depth(nfsc_walk *walk, uint32_t depth, nfsc_error *error);
/* Report only what was modified after, or before, a time. */
int nfsc_walk_newer(nfsc_walk *walk, nfsc_time when, nfsc_error *error);
int nfsc_walk_older(nfsc_walk *walk, nfsc_time when, nfsc_error *error);
int nfsc_walk_filter(nfsc_walk *walk, nfsc_filter_fn *filter, void *context, nfsc_error *error);
/* The verdict on a relative path, so that another tree can be walked by the same rules. */
int nfsc_walk_judge(const nfsc_walk *walk, const char *path, const nfsc_attrs *attrs);

/*
 * `walk` is copied; NULL lists one directory, unsorted. "." and ".." are never given. NFSC_BENEATH
 * cannot go with NFSC_WALK_FOLLOW.
 */
nfsc_dir *nfsc_opendir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags,
                       const nfsc_walk *walk, nfsc_error *error);
/*
 * Lends the next entry until the next call. Returns 1, or 0 at the end. It fails, for good, if the
 * listed directory itself cannot be read whole, the server is lost or the client is cancelled.
 */
int nfsc_readdir(nfsc_dir *dir, const nfsc_entry **entry, nfsc_error *error);
/* The position of the next entry, unless the walk is recursive. Entries are kept from then on. */
int64_t nfsc_telldir(nfsc_dir *dir, nfsc_error *error);
/* Goes to a position that this listing has told. At 0 it lists the directory afresh. */
int nfsc_seekdir(nfsc_dir *dir, int64_t position, nfsc_error *error);
void nfsc_closedir(nfsc_dir *dir);

/*
 * Expands "*", "?" and "[...]" as a shell does, sorted; a backslash makes a character literal,
 * and a name that exists literally wins. No match is ENOENT. A match that is a symlink is not
 * followed. A directory that could not be searched is an NFSC_ENTRY_ERROR among the matches.
 */
nfsc_matches *nfsc_glob(nfsc *client, nfsc_node *at, const char *pattern, uint32_t flags,
                        nfsc_error *error);
/* Lends match `index` until the matches are freed. NULL past the last one. */
const nfsc_entry *nfsc_matches_get(const nfsc_matches *matches, size_t index);
void nfsc_matches_free(nfsc_matches *matches);

/* ---- Event loops ---- */

/* Runs exactly once, inside dispatch. `error` is NULL unless `result` is negative. */
typedef void nfsc_done_fn(void *context, int64_t result, const nfsc_error *error);
/* Blocking work, on one of the loop's threads. If it returns a negative value, it fills `error`. */
typedef int64_t nfsc_job_fn(void *context, nfsc_error *error);

/* Serves any number of clients. It starts up to `threads` threads as jobs need them; 0 means 16. */
nfsc_loop *nfsc_loop_new(uint32_t threads, nfsc_error *error);
/* Cancels all requests, waits for the jobs that have begun, and runs every completion. */
void nfsc_loop_free(nfsc_loop *loop);
/* Readable when there is something to dispatch. It never changes. */
int nfsc_loop_fd(const nfsc_loop *loop);
/* Runs the completions that are due, without blocking, and returns how many. */
int nfsc_loop_dispatch(nfsc_loop *loop, nfsc_error *error);

/*
 * These start a request and return its positive number; they never block or call back. The vector
 * is copied, but its buffers and the file must last until the completion.
 */
int64_t nfsc_loop_read(nfsc_loop *loop, nfsc_file *file, const nfsc_iovec *vector, size_t count,
                       uint64_t offset, nfsc_done_fn *done, void *context, nfsc_error *error);
int64_t nfsc_loop_write(nfsc_loop *loop, nfsc_file *file, const nfsc_iovec *vector, size_t count,
                        uint64_t offset, nfsc_done_fn *done, void *context, nfsc_error *error);
int64_t nfsc_loop_submit(nfsc_loop *loop, nfsc_job_fn *job, nfsc_done_fn *done, void *context,
                         nfsc_error *error);
/* Completes a request with ECANCELED, unless it is finished or is a job that has begun. */
int nfsc_loop_cancel(nfsc_loop *loop, int64_t request, nfsc_error *error);

#ifdef __cplusplus
}
#endif

#endif
