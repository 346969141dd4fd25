/* A server, an export and a caller, as every version has them, and the credential that results. */
#ifndef PROTO_ROUTE_H
#define PROTO_ROUTE_H

#include "rpc/call.h"

/* As IANA assigns it. */
enum { NFS_PORT = 2049 };
enum { KERBEROS_FLAVORS = FLAVOR_KRB5P - FLAVOR_KRB5 + 1, PROTO_FLAVORS_MAX = 16 };

struct proto_flavors {
	uint32_t count, items[PROTO_FLAVORS_MAX]; /* the server's first choice first */
};

/* All but its atomic members are fixed before a second thread sees it. */
struct proto_export {
	const char *path; /* NULL for that of a saved handle */
	struct proto_flavors flavors;
	atomic_bool lacks_listed_attrs, lacks_exclusive_create, lacks_clone;
	atomic_bool is_directory; /* false until that has shown; an export may be one file */
	atomic_bool trusts_root;  /* it has shown that it does not squash root */
	atomic_uint name_max;     /* beyond which the server cuts names short; 0 until asked */
	atomic_bool has_limits;   /* set after the next two, in which 0 is no stated limit */
	atomic_uint read_max, write_max;
};

/* Is told what calls show of files. No lock is held, and no read, write or commit is reported. */
struct proto_observer {
	/* `started_at` is from before the call was first sent. The type of `attrs` is never 0. */
	void (*saw)(struct proto_observer *observer, const nfsc_handle *handle,
	            const nfsc_attrs *attrs, int64_t started_at);
	/* A call that sets this file's size or bytes has ended, with any outcome. */
	void (*changed)(struct proto_observer *observer, const nfsc_handle *handle);
};

struct proto_server {
	const struct proto_ops *ops;
	const struct rpc_settings *settings;
	struct proto_observer *observer; /* may be NULL */
	uint16_t nfs_port, mount_port;   /* 0 unless given */
	uint32_t minor_version;          /* of NFSv4, or 0 for the best */
	const char *export_path;         /* the option, or NULL */
	const char *user;                /* whom the URL names, or NULL */
	struct rpc_engine *engine;
	struct rpc_service *nfs;
	void *state;                     /* the back end's own */
	struct exports *_Atomic exports; /* NULL until fetched */
	struct proto_export unknown;     /* of saved handles */
	struct rpc_auth *anonymous, *kerberos[KERBEROS_FLAVORS];
	struct rpc_auth *unproven; /* NULL without a user */
	_Atomic enum { TICKET_UNKNOWN, TICKET_ABSENT, TICKET_PRESENT } ticket;
	atomic_bool is_fallback;  /* NFSv3 was tried first, and may have other paths */
	atomic_bool has_accepted; /* a call from this kind of source port */
};

/* Who calls, and on which export. It is passed by address, and need not outlive a start. */
struct proto_route {
	const struct proto_ops *ops;
	struct proto_server *server;
	const struct rpc_caller *caller;
	bool readonly;
	/* What the caller asks for. */
	struct rpc_auth *sys_auth;
	uint32_t given_flavor;
	bool has_given_flavor, has_given_uid;
	const char *directory_path; /* for lookup, which names a new export by it */
	bool wants_no_hints;        /* that would take further calls */
	/* What proto_route_to makes of that. */
	struct proto_export *export; /* NULL for calls that concern none */
	uint32_t flavor;
	struct rpc_auth *auth;
};

/*
 * Set the members up to `engine` first. No I/O. Returns 0 or -ENOMEM. Close it either way, once the
 * engine is freed.
 */
int proto_server_open(struct proto_server *server);
void proto_server_close(struct proto_server *server);
/* The same caller's route to another export. */
struct proto_route proto_route_to(const struct proto_route *route, struct proto_export *export);
/* The shortest so far, in nanoseconds; 0 before the first. */
int64_t proto_round_trip(const struct proto_route *route);
void proto_note_limits(struct proto_export *export, const nfsc_limits *limits);
int proto_fail_readonly(nfsc_error *error);

/* These tell the observer. The first passes over a handle or attributes that are unknown. */
void proto_saw(const struct proto_server *server, const nfsc_handle *handle,
               const nfsc_attrs *attrs, int64_t started_at);
void proto_changed(const struct proto_server *server, const nfsc_handle *handle);
/* Sends a refused call again from a reserved port, if it was not from one and may be. */
bool proto_retry_reserved(struct rpc_call *call);

#endif
