/*
 * The seam between the protocol versions and all that is written once above them.
 *
 * Unless its contract says otherwise, an entry blocks until the server has answered, keeps nothing
 * that it is given, and returns 0 or a negative errno value with `error` filled in. Any thread may
 * call one, with no lock held if it blocks.
 *
 * An entry that changes a file fails with EROFS under the option readonly. If it gets no answer, it
 * sets the error's outcome_unknown. It sets `*replayed`, and never clears it, if the server may
 * have had the call twice; proto/replay.h then tells what the answer means.
 */
#ifndef PROTO_PROTO_H
#define PROTO_PROTO_H

#include "proto/route.h"
#include "proto/transfer.h"

#include <string.h>

enum {
	PROTO_TARGET_MAX = 4096,      /* of a symlink */
	PROTO_EXPORT_PATH_MAX = 1024, /* of an export's root */
	PROTO_LOOKUP_MAX = 16,        /* names in one look-up */
	PROTO_DETAIL_SIZE = sizeof((nfsc_step *)NULL)->detail
};

/* What a failure means to a caller that could recover from it. */
enum proto_failure {
	PROTO_NO_ANSWER, /* it arose here or in transport, or the reply was malformed */
	PROTO_BUSY,
	/* The rest are the server's last word on the call. */
	PROTO_STALE,
	PROTO_BAD_COOKIE,
	PROTO_GUARD_FAILED,
	PROTO_STATE_LOST, /* an open or a lock, for good */
	PROTO_OTHER_REFUSAL
};

struct proto_name {
	const nfsc_handle *directory;
	struct component name;
};

struct proto_file {
	nfsc_handle handle;
	nfsc_attrs attrs;
	struct proto_export *export; /* set by lookup, only where another export starts */
};

enum proto_search {
	PROTO_ROOT_KNOWN, /* do no I/O */
	PROTO_ROOT_DISCOVER,
	PROTO_ROOT_PREPARE, /* discover, and perhaps start a call whose answer will be needed */
	PROTO_ROOT_RENEW /* of the route's export, whose handle may be stale; the path is unused */
};

/* Where resolving a path starts. */
struct proto_root {
	struct proto_export *export; /* NULL if there is none; it lives as long as the server */
	nfsc_handle handle;
	struct proto_call *pending; /* NULL, or for end_root */
};

/* A directory, a symlink or a special file that is to be made. */
struct proto_model {
	uint32_t type, mode;
	uint32_t major, minor;
	const char *target;
};

struct proto_open {
	const nfsc_handle *handle; /* of a regular file, or NULL to create one at `where` */
	struct proto_name where;
	uint32_t
		flags; /* of NFSC_READ, NFSC_WRITE, NFSC_TRUNCATE, NFSC_EXCLUSIVE, NFSC_UNCHECKED */
	uint32_t mode;
	uint64_t verifier;   /* with NFSC_EXCLUSIVE: the same for each try at one file */
	uint32_t first_read; /* the most that the caller reads at once from offset 0, or 0 */
};

enum proto_lock_kind { PROTO_UNLOCKED, PROTO_SHARED, PROTO_EXCLUSIVE };

struct proto_lock {
	uint64_t offset, length; /* a length of 0 reaches past any end of the file */
	enum proto_lock_kind kind;
};

/* They are for free(), and may be NULL if the size is 0. */
struct proto_bytes {
	char *bytes;
	size_t size;
};

struct proto_xattr {
	const char *name;
	const void *value;
	size_t size;
	/* With the values of setxattr_option4 (RFC 8276, 8.4.2). */
	enum { PROTO_XATTR_EITHER, PROTO_XATTR_CREATE, PROTO_XATTR_REPLACE } how;
};

/* A place in an open file. */
struct proto_position {
	const nfsc_handle *handle;
	void *state;
	uint64_t offset;
};

enum proto_content { PROTO_DATA, PROTO_HOLE };

/* A step of nfsc_diagnose. It describes what it found in `detail`. */
struct proto_step {
	const char *name;
	int (*try)(const struct proto_route *route, char detail[PROTO_DETAIL_SIZE],
	           nfsc_error *error);
};

struct exports;

struct proto_ops {
	uint32_t handle_max; /* the size of the longest file handle */
	uint32_t best_read;  /* larger READs are only for a long link; 0: no size is too large */

	/* Sets a server's `nfs` and `state`, with no I/O. Returns 0 or -ENOMEM. */
	int (*connect)(struct proto_server *server);
	/* Optional. Ends what the server knows of this client, while the engine still runs. */
	void (*take_leave)(struct proto_server *server);
	/* Frees what connect began, even if that failed. The engine is gone. */
	void (*disconnect)(struct proto_server *server);
	/* Never blocks. */
	enum proto_failure (*classify)(const nfsc_error *error);
	/* Returns 3, 41 or 42. */
	int (*version)(const struct proto_route *route, nfsc_error *error);

	/*
	 * Finds the export to start from for a clean absolute path; the export's path is a prefix
	 * of it. With a pseudo file system that can always be "/". Discovery gives no export only
	 * for a path above those in the server's `exports`, which is then listed from there.
	 */
	int (*root)(const struct proto_route *route, const char *path, enum proto_search search,
	            struct proto_root *root, nfsc_error *error);
	/*
	 * Frees a call that root left in flight beside the look-ups. Waits only if it
	 * `is_wanted`.
	 */
	void (*end_root)(struct proto_call *pending, bool is_wanted);
	/* Optional. Whether lookup cannot enter this path, but only root. Never blocks. */
	bool (*is_root)(const struct proto_server *server, const char *path);
	/* Fills an empty list with exports_add, or marks it as missing. */
	int (*exports)(const struct proto_route *route, struct exports *exports, nfsc_error *error);

	/*
	 * Looks up each name in the one before; none is "." or "..". It may stop after any, and
	 * must after one that is no directory. `*count` is how many there are, and then how many
	 * were found, with their attributes: at least one, unless the result is the next name's
	 * failure.
	 */
	int (*lookup)(const struct proto_route *route, const nfsc_handle *directory,
	              const struct component *names, size_t *count, struct proto_file *found,
	              nfsc_error *error);
	int (*parent)(const struct proto_route *route, const nfsc_handle *directory,
	              struct proto_file *found, nfsc_error *error);
	/* The type is never 0. */
	int (*getattr)(const struct proto_route *route, const nfsc_handle *handle,
	               nfsc_attrs *attrs, nfsc_error *error);
	/* Returns those of the NFSC_MAY_* `rights` that are granted. */
	int (*access)(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
	              nfsc_error *error);
	/* The target is for free(). */
	int (*readlink)(const struct proto_route *route, const nfsc_handle *handle, char **target,
	                nfsc_error *error);
	int (*space)(const struct proto_route *route, const nfsc_handle *handle, nfsc_space *space,
	             nfsc_error *error);
	int (*limits)(const struct proto_route *route, const nfsc_handle *handle,
	              nfsc_limits *limits, nfsc_error *error);
	int (*pathconf)(const struct proto_route *route, const nfsc_handle *handle,
	                nfsc_pathconf *pathconf, nfsc_error *error);

	/* Refuses a change that setattr could not send. Never blocks. */
	int (*check_change)(const nfsc_change *change, nfsc_error *error);
	/*
	 * These three give what the server sent with a success, and make no call for the rest: a
	 * type, or a handle's size, of 0 is unknown. `state` is an open file's, or NULL.
	 */
	int (*setattr)(const struct proto_route *route, const nfsc_handle *handle, void *state,
	               const nfsc_change *change, nfsc_attrs *after, bool *replayed,
	               nfsc_error *error);
	int (*make)(const struct proto_route *route, struct proto_name where,
	            const struct proto_model *model, struct proto_file *made, bool *replayed,
	            nfsc_error *error);
	int (*link)(const struct proto_route *route, const nfsc_handle *handle,
	            struct proto_name where, nfsc_attrs *after, bool *replayed, nfsc_error *error);
	/* A look-up found `file` there. What replaced it must stay, if only one is a directory. */
	int (*remove)(const struct proto_route *route, struct proto_name where,
	              const struct proto_file *file, bool *replayed, nfsc_error *error);
	/* Replaces what is at `to`. */
	int (*rename)(const struct proto_route *route, struct proto_name from, struct proto_name to,
	              bool *replayed, nfsc_error *error);

	/*
	 * Checks access and truncates; or creates, and fails with EEXIST if another has the name.
	 * It gives fresh attributes, and the handle of a new file. With `first_read` it may give
	 * none and leave the check to the read, or fetch those bytes and keep them for start_read.
	 * After a success, `*state` is for each call on the open file, and for close; a failure
	 * leaves it NULL.
	 */
	int (*open)(const struct proto_route *route, const struct proto_open *request,
	            struct proto_file *file, void **state, bool *replayed, nfsc_error *error);
	/* Optional. Frees a state, once its calls are released. It need not wait for the server. */
	void (*close)(const struct proto_route *route, void *state);

	/*
	 * These start a call that a window or a walk keeps in flight. They never block. The result
	 * is NULL only without memory; any other trouble shows when the call is finished.
	 */
	struct proto_call *(*start_read)(const struct proto_route *route,
	                                 const struct proto_io *io);
	struct proto_call *(*start_write)(const struct proto_route *route,
	                                  const struct proto_io *io);
	struct proto_call *(*start_commit)(const struct proto_route *route,
	                                   const struct proto_io *io);
	struct proto_call *(*start_list)(const struct proto_route *route,
	                                 const struct proto_list *list);
	/* Moves a call on, perhaps by sending it again, and says how far it is. Never blocks. */
	enum proto_state (*advance)(struct proto_call *call);
	/* These wait for a call. What they give is lent until the call is released. */
	int (*finish_io)(struct proto_call *call, struct proto_io_result *result,
	                 nfsc_error *error);
	int (*finish_list)(struct proto_call *call, struct proto_page *page, nfsc_error *error);
	/* After finish_list: 1 with the page's next entry, or 0 at its end. */
	int (*next_entry)(struct proto_call *call, struct proto_entry *entry, nfsc_error *error);
	/* Cancels a call unless it is done, and frees it. Takes NULL. */
	void (*release)(struct proto_call *call);

	/*
	 * Optional, and ENOTSUP where the server has none. get_acl's is for free(). A POSIX one is
	 * sorted, and may lack access entries. An NFSv4 one is in the server's order, with a name
	 * and an id for each user and group; it is NULL if it only restates the mode. set_acl takes
	 * what acl_copy gives. It fails with ENOTSUP for the other version's model, but NFSv4 takes
	 * a POSIX ACL that is only a mode. `after` is as for setattr.
	 */
	int (*get_acl)(const struct proto_route *route, const struct proto_file *file,
	               nfsc_acl **acl, nfsc_attrs *after, nfsc_error *error);
	int (*set_acl)(const struct proto_route *route, const struct proto_file *file,
	               const nfsc_acl *acl, nfsc_attrs *after, nfsc_error *error);

	/*
	 * The rest of the optional entries come only with NFSv4, and fail with ENOTSUP and a hint
	 * where the server lacks them. None of them flushes or drops anything that the client
	 * holds.
	 *
	 * Locks belong to a state, split and join as POSIX's do, are reclaimed after a restart of
	 * the server, and end with close. lock takes, changes or releases one. It fails at once
	 * with EAGAIN if another's is in the way, and with EBADF if the file is not open for that
	 * kind. Once one is lost, each call with that state fails as PROTO_STATE_LOST.
	 */
	int (*lock)(const struct proto_route *route, void *state, const struct proto_lock *lock,
	            nfsc_error *error);
	/* Replaces `lock` by another's that is in its way, or sets its kind to PROTO_UNLOCKED. */
	int (*test_lock)(const struct proto_route *route, void *state, struct proto_lock *lock,
	                 nfsc_error *error);
	/*
	 * Never blocks. Fails as PROTO_STATE_LOST, or with ETIMEDOUT while the lease has run out by
	 * our clock: another may then have the lock, or it may yet be reclaimed.
	 */
	int (*check_locks)(const struct proto_route *route, void *state, nfsc_error *error);

	/*
	 * Extended attributes. Names are those of Linux's user class, without "user.". A missing
	 * one is ENODATA. A value has a NUL after it; in a list, each name ends with one. These
	 * settle a replayed call themselves.
	 */
	int (*get_xattr)(const struct proto_route *route, const nfsc_handle *handle,
	                 const char *name, struct proto_bytes *value, nfsc_error *error);
	int (*list_xattrs)(const struct proto_route *route, const nfsc_handle *handle,
	                   struct proto_bytes *names, nfsc_error *error);
	int (*set_xattr)(const struct proto_route *route, const nfsc_handle *handle,
	                 const struct proto_xattr *xattr, nfsc_error *error);
	int (*remove_xattr)(const struct proto_route *route, const nfsc_handle *handle,
	                    const char *name, nfsc_error *error);

	/*
	 * As lseek with SEEK_DATA or SEEK_HOLE, ENXIO included. A server may be wrong: before
	 * leaving holes out of a copy, check the data that it finds against the space that the file
	 * uses.
	 */
	int (*seek)(const struct proto_route *route, struct proto_position from,
	            enum proto_content what, uint64_t *found, nfsc_error *error);
	/* Reserves space, which may extend the file; or makes a hole, which does not. */
	int (*allocate)(const struct proto_route *route, struct proto_position start,
	                uint64_t length, enum proto_content what, nfsc_error *error);
	/*
	 * Clones or copies on the server, from a range that lies within the source. What it has
	 * `copied` is on stable storage, and may be less than was asked for, even 0. The route is
	 * the target's. After ENOTSUP or EXDEV, read and write instead.
	 */
	int (*copy)(const struct proto_route *route, struct proto_position from,
	            struct proto_position to, uint64_t length, uint64_t *copied, nfsc_error *error);

	/* The steps that come before an export is found, up to one with no name. */
	const struct proto_step *first_steps;
	/* Makes a call that needs no export, and says which version answered, and how. */
	int (*ping)(const struct proto_route *route, char detail[PROTO_DETAIL_SIZE],
	            nfsc_error *error);
};

/* Whether the server refused a call for good, as opposed to being busy or out of reach. */
static inline bool proto_is_refusal(enum proto_failure failure)
{
	return failure > PROTO_BUSY;
}

static inline void proto_close(const struct proto_route *route, void *state)
{
	if (state && route->ops->close)
		route->ops->close(route, state);
}

static inline int proto_lookup(const struct proto_route *route, struct proto_name where,
                               struct proto_file *found, nfsc_error *error)
{
	return route->ops->lookup(route, where.directory, &where.name, &(size_t){1}, found, error);
}

static inline struct component component_of(const char *text)
{
	return (struct component){.name = text, .length = strlen(text)};
}

#endif
